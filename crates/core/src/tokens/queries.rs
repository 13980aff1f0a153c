use jiff::Timestamp;
use skillshelf_api_types::{DeviceAuthorization, Role, Token};
use skillshelf_db::{
    CredentialId, FromRow, Millis, Query, Statement, Text, UserId, WorkspaceId, sql,
};
use skillshelf_format::{Digest, Name};

use crate::{
    auth::{Caller, Scope},
    stored::Enum,
};

#[derive(FromRow)]
struct TokenRow {
    id: String,
    name: String,
    scope: Enum<Scope>,
    handle: Text<Name>,
    created_at: Millis,
}

impl From<TokenRow> for Token {
    fn from(row: TokenRow) -> Self {
        Self {
            id: row.id,
            name: row.name,
            access: row.scope.0.to_access_level(),
            created_by: row.handle.0,
            created_at: row.created_at.into(),
        }
    }
}

#[derive(FromRow)]
pub struct TokenContextRow {
    pub account_name: String,
    /// Set only for an agent token.
    pub workspace_slug: Option<Text<Name>>,
}

#[derive(FromRow)]
pub struct TokenOwnerRow {
    pub user_id: UserId,
    /// Set only for an agent token in the caller's account.
    pub is_personal_workspace: Option<bool>,
    pub caller_role: Option<Enum<Role>>,
}

#[derive(FromRow)]
pub struct DeletedTokenRow {
    pub name: String,
    pub workspace_id: Option<WorkspaceId>,
}

#[derive(FromRow)]
struct DeviceAuthorizationRow {
    name: String,
    manage: bool,
}

impl From<DeviceAuthorizationRow> for DeviceAuthorization {
    fn from(row: DeviceAuthorizationRow) -> Self {
        Self { name: row.name, manage: row.manage }
    }
}

pub fn select_personal_tokens(user_id: UserId) -> Query<Token> {
    sql!(
        "SELECT c.id, c.name, c.scope, u.handle, c.created_at
         FROM credentials c JOIN users u ON u.id = c.user_id
         WHERE c.user_id = $1 AND c.kind = 'personal' ORDER BY c.created_at DESC",
        user_id
    )
    .into_converted::<TokenRow, _>()
}

/// Selects the agent tokens of `workspace_id`, and only those of `created_by` if it is set.
pub fn select_agent_tokens(workspace_id: WorkspaceId, created_by: Option<UserId>) -> Query<Token> {
    sql!(
        "SELECT c.id, c.name, c.scope, u.handle, c.created_at
         FROM credentials c JOIN users u ON u.id = c.user_id
         WHERE c.workspace_id = $1 AND c.user_id = COALESCE($2, c.user_id) ORDER BY c.created_at DESC",
        workspace_id,
        created_by
    )
    .into_converted::<TokenRow, _>()
}

pub fn select_token_context(caller: &Caller) -> Query<TokenContextRow> {
    sql!(
        "SELECT a.name AS account_name, w.slug AS workspace_slug
         FROM accounts a, credentials c LEFT JOIN workspaces w ON w.id = c.workspace_id
         WHERE a.id = $1 AND c.id = $2",
        caller.account_id,
        caller.credential_id
    )
    .into_rows()
}

pub fn select_token_owner(caller: &Caller, id: CredentialId) -> Query<TokenOwnerRow> {
    sql!(
        "SELECT c.user_id, w.personal AS is_personal_workspace, m.role AS caller_role FROM credentials c
         LEFT JOIN workspaces w ON w.id = c.workspace_id AND w.account_id = $2
         LEFT JOIN members m ON m.workspace_id = w.id AND m.user_id = $3
         WHERE c.id = $1",
        id,
        caller.account_id,
        caller.user_id
    )
    .into_rows()
}

pub fn delete_token(id: CredentialId) -> Query<DeletedTokenRow> {
    sql!("DELETE FROM credentials WHERE id = $1 RETURNING name, workspace_id", id).into_rows()
}

pub fn delete_expired_authorizations(now: Timestamp) -> Statement {
    sql!("DELETE FROM device_authorizations WHERE expires_at <= $1", now)
}

/// Inserts a pending authorization, unless there are `max_pending_count` already.
pub fn insert_authorization(
    user_code: &str,
    device_code_hash: Digest,
    request: &DeviceAuthorization,
    expires_at: Timestamp,
    max_pending_count: i64,
) -> Statement {
    sql!(
        "INSERT INTO device_authorizations (user_code, secret_hash, name, manage, expires_at)
         SELECT $1, $2, $3, $4, $5 WHERE (SELECT COUNT(*) FROM device_authorizations) < $6",
        user_code,
        device_code_hash,
        request.name,
        request.manage,
        expires_at,
        max_pending_count
    )
}

pub fn select_pending_authorization(user_code: &str) -> Query<DeviceAuthorization> {
    sql!(
        "SELECT name, manage FROM device_authorizations
         WHERE user_code = $1 AND expires_at > $2 AND user_id IS NULL",
        user_code,
        Timestamp::now()
    )
    .into_converted::<DeviceAuthorizationRow, _>()
}

/// Approves a pending authorization for `user_id`, and returns the token's name.
pub fn approve_authorization(user_code: &str, user_id: UserId) -> Query<String> {
    sql!(
        "UPDATE device_authorizations SET user_id = $3
         WHERE user_code = $1 AND expires_at > $2 AND user_id IS NULL RETURNING name",
        user_code,
        Timestamp::now(),
        user_id
    )
    .into_scalar()
}

pub fn delete_pending_authorization(user_code: &str) -> Statement {
    sql!(
        "DELETE FROM device_authorizations WHERE user_code = $1 AND expires_at > $2 AND user_id IS NULL",
        user_code,
        Timestamp::now()
    )
}

/// Selects the user who approved an unexpired authorization, which is NULL while it is pending.
pub fn select_approver(device_code_hash: Digest) -> Query<Option<UserId>> {
    sql!(
        "SELECT user_id FROM device_authorizations WHERE secret_hash = $1 AND expires_at > $2",
        device_code_hash,
        Timestamp::now()
    )
    .into_scalar()
}

pub fn delete_authorization(device_code_hash: Digest) -> Query<DeviceAuthorization> {
    sql!(
        "DELETE FROM device_authorizations WHERE secret_hash = $1 RETURNING name, manage",
        device_code_hash
    )
    .into_converted::<DeviceAuthorizationRow, _>()
}
