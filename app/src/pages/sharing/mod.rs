//! Shares and grants: the Sharing tab, a skill's Sharing page, and the "Shared with me" page.

mod controller;
mod enabled_switch;
mod grants;
mod grid;
mod grid_state;
mod ownership;
mod shared_with_me;
mod skill_page;
mod tab;

pub use self::{shared_with_me::SharedWithMe, skill_page::SkillSharing, tab::SharingTab};
