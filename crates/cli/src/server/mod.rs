//! `serve` and `admin`, the commands that open the server's database and storage directly.

mod admin;
mod monitoring;
mod serve;
mod settings;

pub use self::{admin::Admin, serve::Serve};
