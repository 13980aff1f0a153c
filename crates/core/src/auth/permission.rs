//! The access policy. Each type is one permission, and is used as the type parameter `P` of
//! `Access<P>`, `SkillAccess<P>` or `AccountAccess<P>`.

use skillshelf_api_types::{AccountRole, ErrorCode, Role};

use super::{
    caller::{Caller, Scope},
    context::AuthContext,
};
use crate::error::{Error, Result};

/// A permission in a workspace.
pub trait Permission: Send + Sync + 'static {
    const MIN_ROLE: Role;
    const MIN_SCOPE: Scope;
    const ALLOWS_AGENT_TOKEN: bool;
    /// Whether a grant gives the permission on its skill. A read grant counts as the viewer role,
    /// and a write grant as the editor role.
    const ALLOWS_GRANT: bool;
}

/// A permission in an account. An agent token never has one.
pub trait AccountPermission: Send + Sync + 'static {
    const MIN_ROLE: AccountRole;
    const MIN_SCOPE: Scope;
}

macro_rules! define_permissions {
    ($($(#[$doc:meta])* $name:ident: $role:ident, $scope:ident, agent: $agent:literal, grant: $grant:literal;)+) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl Permission for $name {
            const MIN_ROLE: Role = Role::$role;
            const MIN_SCOPE: Scope = Scope::$scope;
            const ALLOWS_AGENT_TOKEN: bool = $agent;
            const ALLOWS_GRANT: bool = $grant;
        }
    )+};
}

macro_rules! define_account_permissions {
    ($($(#[$doc:meta])* $name:ident: $role:ident, $scope:ident;)+) => {$(
        $(#[$doc])*
        pub enum $name {}

        impl AccountPermission for $name {
            const MIN_ROLE: AccountRole = AccountRole::$role;
            const MIN_SCOPE: Scope = Scope::$scope;
        }
    )+};
}

define_permissions! {
    /// Search and load current skills. Every other permission implies this one.
    Load: Viewer, Read, agent: true, grant: true;
    /// Read history, reports and settings.
    ReadMetadata: Viewer, Read, agent: false, grant: true;
    /// Create an agent token. One that can write also requires [`Save`].
    CreateAgentToken: Viewer, Write, agent: false, grant: false;
    /// Create, change and delete skills. An agent's writes go through review.
    Save: Editor, Write, agent: true, grant: true;
    /// Restore an earlier revision.
    Revert: Editor, Write, agent: false, grant: true;
    /// Import, share, grant, rename and disable skills.
    ManageSkills: Editor, Write, agent: false, grant: false;
    /// Read proposals and the feed's URL.
    ReadAdmin: Manager, Write, agent: false, grant: false;
    /// Approve and reject proposals, purge, and change the workspace and its members.
    Manage: Manager, Manage, agent: false, grant: false;
}

define_account_permissions! {
    /// List the account's users, and the caller's own workspaces, tokens and grants.
    ReadAccount: Member, Read;
    /// Create a workspace, and revoke a token.
    WriteAccount: Member, Write;
    /// Change the caller's own password, identity and personal tokens, and leave the account.
    ManageSelf: Member, Manage;
    /// Invite and manage users, and edit the list of MCP servers.
    ManageUsers: Admin, Manage;
    /// Change the account's settings.
    ManageAccount: Owner, Manage;
}

/// Fails unless `context` has the permission `P`.
pub(super) fn check_permission<P: Permission>(context: &AuthContext) -> Result<()> {
    let AuthContext { caller, workspace, role, grant, .. } = context;
    let slug = &workspace.slug;
    if !P::ALLOWS_AGENT_TOKEN {
        check_not_agent_token(caller)?;
    }
    // A read-only token is reported before a missing role, and a missing manage scope after it.
    caller.check_scope(P::MIN_SCOPE.min(Scope::Write))?;
    if grant.is_some() && !(P::ALLOWS_GRANT && *role >= P::MIN_ROLE) {
        let detail = format!(
            "This skill belongs to {slug}, and your grant does not allow this. Ask one of its editors."
        );
        return Err(Error::new(ErrorCode::ReadOnly, detail));
    }
    if *role < P::MIN_ROLE {
        let code = if *role == Role::Viewer { ErrorCode::ReadOnly } else { ErrorCode::Forbidden };
        let detail = format!(
            "This needs the {} role in {slug}, where {} has the {role} role. Ask one of its managers.",
            P::MIN_ROLE,
            caller.handle
        );
        return Err(Error::new(code, detail));
    }
    caller.check_scope(P::MIN_SCOPE)
}

/// Fails unless `caller` has the account permission `P`.
pub(super) fn check_account_permission<P: AccountPermission>(caller: &Caller) -> Result<()> {
    check_not_agent_token(caller)?;
    caller.check_scope(P::MIN_SCOPE)?;
    match P::MIN_ROLE {
        role if caller.account_role >= role => Ok(()),
        AccountRole::Owner => Err(Error::forbidden("Only the account's owners can do this.")),
        _ => Err(Error::forbidden("Only the account's owners and admins can do this.")),
    }
}

/// Fails unless `caller`, who is an admin or an owner, may manage a user who has `target_role`.
pub(super) fn check_can_manage_role(caller: &Caller, target_role: AccountRole) -> Result<()> {
    if caller.account_role == AccountRole::Owner || target_role == AccountRole::Member {
        return Ok(());
    }
    Err(Error::forbidden("Only the account's owners can do this to, or for, an admin or an owner."))
}

fn check_not_agent_token(caller: &Caller) -> Result<()> {
    if caller.has_agent_token() {
        let detail = "An agent token can only search, load and save skills. Use a personal token.";
        return Err(Error::forbidden(detail));
    }
    Ok(())
}
