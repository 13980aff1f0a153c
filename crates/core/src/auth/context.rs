//! A caller's role in one workspace.

use skillshelf_api_types::{AccountRole, Role};
use skillshelf_db::{AccountId, SkillId, Transaction, WorkspaceId};
use skillshelf_format::Name;

use super::caller::Caller;
use crate::{
    error::{Error, Result},
    events::Event,
};

/// The workspace that a request addresses, as the authorization query read it.
#[derive(Clone)]
pub struct WorkspaceRef {
    pub id: WorkspaceId,
    pub account_id: AccountId,
    pub slug: Name,
    pub is_personal: bool,
    /// Incremented by every change to the workspace's skills. Caches are valid for one value.
    pub generation: i64,
}

pub(super) struct Grant {
    pub skill_id: SkillId,
    pub first_visible_revision: i64,
}

/// The caller, the workspace and the role for which an `Access` or a `SkillAccess` was created.
pub struct AuthContext {
    pub(crate) caller: Caller,
    pub(crate) workspace: WorkspaceRef,
    pub(crate) role: Role,
    /// Set if `role` comes from a grant, and therefore applies to one skill only.
    pub(super) grant: Option<Grant>,
    /// Whether the caller is connected over MCP to a different workspace.
    pub(crate) is_cross_workspace: bool,
}

impl AuthContext {
    pub fn slug(&self) -> &Name {
        &self.workspace.slug
    }

    /// Returns a string that changes whenever the workspace's skills do.
    pub fn format_version_tag(&self) -> String {
        format!("{}-{}", self.workspace.id, self.workspace.generation)
    }

    /// Records `event` in this workspace's log, with the caller as the actor.
    pub(crate) async fn record_event(
        &self,
        transaction: &mut Transaction,
        event: &Event,
    ) -> Result<()> {
        self.caller.record_event(transaction, self.workspace.id, event).await
    }
}

/// Returns a user's effective role in a workspace. An account's owners and admins manage every team
/// workspace, but no other user's personal one.
pub fn resolve_role(
    is_personal: bool,
    account_role: AccountRole,
    member_role: Option<Role>,
) -> Option<Role> {
    if !is_personal && account_role >= AccountRole::Admin {
        Some(Role::Manager)
    } else {
        member_role
    }
}

pub fn create_workspace_not_found_error() -> Error {
    Error::not_found("There is no such workspace, or you have no access to it.")
}
