//! Workspaces, their members, and their feed URLs.

mod feed_rotation;
mod generation;
mod members;
mod queries;
mod record;
mod service;

pub(crate) use self::generation::bump_skill_generations_sql;
pub use self::{
    feed_rotation::{VisibleFeeds, assign_feed_secret},
    generation::{bump_skill_generations, bump_workspace_generation},
    record::{
        UserRecord, WorkspaceRecord, check_is_team, find_workspace, get_user, insert_workspace,
        is_slug_taken, list_account_workspaces, list_visible_workspaces, set_member_role,
    },
    service::WorkspaceService,
};
