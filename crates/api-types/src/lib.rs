//! The wire types and URL paths that the server, the web app and the CLI share. The OpenAPI
//! document is generated from these types.

mod accounts;
mod activity;
mod breadcrumbs;
mod device_authorization;
mod error_code;
mod harness;
mod hints;
mod import_report;
mod imports;
mod mcp_servers;
pub mod pages;
mod problem;
mod render;
pub mod rest;
mod review;
mod sharing;
mod skills;
mod skip_code;
mod sync;
mod tokens;
mod updates;
mod users;
mod workspaces;

pub use accounts::*;
pub use activity::*;
pub use breadcrumbs::{Breadcrumbs, FileLocation};
pub use device_authorization::*;
pub use error_code::ErrorCode;
pub use harness::{Harness, SERVER_NAME};
pub use hints::*;
pub use import_report::*;
pub use imports::*;
pub use mcp_servers::*;
pub use problem::Problem;
pub use render::*;
pub use review::*;
pub use sharing::*;
pub use skills::*;
pub use skip_code::{RetryAction, SkipCode};
pub use sync::*;
pub use tokens::*;
pub use updates::*;
pub use users::*;
pub use workspaces::*;

/// Defines an enum whose variants are snake_case strings in JSON and in URLs.
macro_rules! string_enum {
    ($(#[$meta:meta])* pub enum $name:ident $variants:tt) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[derive(strum::Display, strum::EnumString, strum::VariantArray)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        $(#[$meta])*
        pub enum $name $variants
    };
}
pub(crate) use string_enum;
