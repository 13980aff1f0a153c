//! Adds MCP servers and the prompt hook to the settings of an agent harness.

mod agent_token;
mod entries;
mod settings_file;
mod setup;

pub use self::{
    settings_file::SettingsFile,
    setup::{SetupEvent, SetupOptions, set_up_harness},
};
