//! Lookups and inserts that other services also run inside their own transactions.

use skillshelf_api_types::{AccountRole, AgentWrites, ErrorCode, Role, Workspace};
use skillshelf_db::{AccountId, Database, Executor, Transaction, UserId, WorkspaceId};
use skillshelf_format::Name;

use super::queries::{self, WorkspaceRow};
use crate::{
    auth::{AuthContext, Caller, resolve_role},
    error::{Error, Result},
};

/// A workspace of the caller's account.
pub struct WorkspaceRecord {
    pub id: WorkspaceId,
    pub slug: Name,
    pub is_personal: bool,
    pub agent_writes: AgentWrites,
    /// The caller's role, if they have one.
    pub role: Option<Role>,
}

impl WorkspaceRecord {
    fn from_row(row: WorkspaceRow, caller: &Caller) -> Self {
        let member_role = row.member_role.map(|role| role.0);
        Self {
            id: row.id,
            slug: row.slug.0,
            is_personal: row.personal,
            agent_writes: row.agent_writes.0,
            role: resolve_role(row.personal, caller.account_role, member_role),
        }
    }

    /// Converts this to the wire type, or returns `None` if the caller has no role in it.
    pub fn into_visible(self) -> Option<Workspace> {
        Some(Workspace {
            slug: self.slug,
            personal: self.is_personal,
            role: self.role?,
            agent_writes: self.agent_writes,
        })
    }
}

pub struct UserRecord {
    pub id: UserId,
    pub handle: Name,
    pub role: AccountRole,
}

/// Lists all workspaces of the caller's account: the personal ones first, and then by slug.
pub async fn list_account_workspaces(
    database: &Database,
    caller: &Caller,
) -> Result<Vec<WorkspaceRecord>> {
    let mut rows = queries::select_workspaces(caller).fetch_all(database).await?;
    rows.sort_by(|left, right| {
        right.personal.cmp(&left.personal).then_with(|| left.slug.0.cmp(&right.slug.0))
    });
    Ok(rows.into_iter().map(|row| WorkspaceRecord::from_row(row, caller)).collect())
}

/// Lists the workspaces in which `caller` has a role: their personal one first, and then by slug.
pub async fn list_visible_workspaces(
    database: &Database,
    caller: &Caller,
) -> Result<Vec<Workspace>> {
    let workspaces = list_account_workspaces(database, caller).await?;
    Ok(workspaces.into_iter().filter_map(WorkspaceRecord::into_visible).collect())
}

/// Finds the workspace `slug` in the caller's account, even if the caller has no role in it.
pub async fn find_workspace(
    executor: impl Into<Executor<'_>>,
    caller: &Caller,
    slug: &Name,
) -> Result<Option<WorkspaceRecord>> {
    let row = queries::select_workspace(caller, slug).fetch_optional(executor).await?;
    Ok(row.map(|row| WorkspaceRecord::from_row(row, caller)))
}

/// Returns the user of `account_id` who has `handle`, or fails.
pub async fn get_user(
    transaction: &mut Transaction,
    account_id: AccountId,
    handle: &str,
) -> Result<UserRecord> {
    let handle: Name = handle.parse().map_err(Error::not_found)?;
    match queries::select_user(account_id, &handle).fetch_optional(transaction).await? {
        Some(row) => Ok(UserRecord { id: row.id, handle, role: row.role.0 }),
        None => Err(Error::not_found(format!("Nobody in the account has the handle {handle}."))),
    }
}

/// Creates a workspace and returns its id, or fails if `slug` is taken.
pub async fn insert_workspace(
    transaction: &mut Transaction,
    account_id: AccountId,
    slug: &Name,
    is_personal: bool,
    agent_writes: AgentWrites,
) -> Result<WorkspaceId> {
    check_slug_is_available(transaction, account_id, slug).await?;
    let id = WorkspaceId::generate();
    queries::insert_workspace(id, account_id, slug, is_personal, agent_writes)
        .execute(transaction)
        .await?;
    Ok(id)
}

pub async fn set_member_role(
    transaction: &mut Transaction,
    workspace_id: WorkspaceId,
    user_id: UserId,
    role: Role,
) -> Result<()> {
    queries::upsert_member(workspace_id, user_id, role).execute(transaction).await?;
    Ok(())
}

/// Returns whether a workspace has `slug`. A user's handle is the slug of their personal workspace.
pub async fn is_slug_taken(
    transaction: &mut Transaction,
    account_id: AccountId,
    slug: &Name,
) -> Result<bool> {
    Ok(queries::select_slug(account_id, slug).has_rows(transaction).await?)
}

pub async fn check_slug_is_available(
    transaction: &mut Transaction,
    account_id: AccountId,
    slug: &Name,
) -> Result<()> {
    if is_slug_taken(transaction, account_id, slug).await? {
        let detail = format!(
            "A workspace or a person in this account is already named {slug}. Choose another name."
        );
        return Err(Error::new(ErrorCode::NameTaken, detail));
    }
    Ok(())
}

/// Fails if the workspace of `context` is personal. `restriction` completes "A personal workspace …".
pub fn check_is_team(context: &AuthContext, restriction: &str) -> Result<()> {
    if context.workspace.is_personal {
        let detail =
            format!("A personal workspace {restriction}. Create a team workspace for that.");
        return Err(Error::forbidden(detail));
    }
    Ok(())
}
