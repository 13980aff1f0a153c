use jiff::Timestamp;
use skillshelf_api_types::{AccountRole, AgentToken, Invite, User};
use skillshelf_db::{
    AccountId, CredentialId, FromRow, InviteId, Millis, Query, Statement, Text, UserId, sql,
};
use skillshelf_format::{Digest, Name};

use crate::stored::Enum;

#[derive(FromRow)]
pub struct ProfileRow {
    pub account_name: String,
    pub allows_feeds: bool,
    pub has_password: bool,
    pub has_identity: bool,
}

#[derive(FromRow)]
pub struct IdentityRow {
    pub user_id: UserId,
    pub connected: bool,
}

#[derive(FromRow)]
struct UserRow {
    handle: Text<Name>,
    role: Enum<AccountRole>,
}

impl From<UserRow> for User {
    fn from(row: UserRow) -> Self {
        Self { handle: row.handle.0, role: row.role.0 }
    }
}

#[derive(FromRow)]
struct InviteRow {
    id: String,
    role: Enum<AccountRole>,
    handle: Text<Name>,
    created_at: Millis,
}

impl From<InviteRow> for Invite {
    fn from(row: InviteRow) -> Self {
        let created_at = row.created_at.into();
        Self { id: row.id, role: row.role.0, created_by: row.handle.0, created_at }
    }
}

#[derive(FromRow)]
struct AgentTokenRow {
    id: String,
    name: String,
    slug: Text<Name>,
}

impl From<AgentTokenRow> for AgentToken {
    fn from(row: AgentTokenRow) -> Self {
        Self { id: row.id, name: row.name, workspace: row.slug.0 }
    }
}

pub fn select_account_count() -> Query<i64> {
    sql!("SELECT COUNT(*) FROM accounts").into_scalar()
}

pub fn select_account_id(folded_name: &str) -> Query<AccountId> {
    sql!("SELECT id FROM accounts WHERE folded_name = $1", folded_name).into_scalar()
}

/// Inserts an account, unless one has `folded_name` already.
pub fn insert_account(id: AccountId, name: &str, folded_name: &str) -> Statement {
    sql!(
        "INSERT INTO accounts (id, name, folded_name, created_at) VALUES ($1, $2, $3, $4)
         ON CONFLICT DO NOTHING",
        id,
        name,
        folded_name,
        Timestamp::now()
    )
}

pub fn delete_setup_tokens() -> Statement {
    sql!("DELETE FROM one_time_tokens WHERE user_id IS NULL")
}

pub fn select_profile(user_id: UserId) -> Query<ProfileRow> {
    sql!(
        "SELECT a.name AS account_name, a.allows_feeds, u.password_hash IS NOT NULL AS has_password,
                EXISTS (SELECT 1 FROM identities WHERE user_id = $1 AND connected) AS has_identity
         FROM users u JOIN accounts a ON a.id = u.account_id WHERE u.id = $1",
        user_id
    )
    .into_rows()
}

pub fn select_users(account_id: AccountId) -> Query<User> {
    sql!("SELECT handle, role FROM users WHERE account_id = $1", account_id)
        .into_converted::<UserRow, _>()
}

pub fn select_owner(account_id: AccountId) -> Statement {
    sql!("SELECT 1 FROM users WHERE account_id = $1 AND role = 'owner' LIMIT 1", account_id)
}

pub fn insert_user(
    id: UserId,
    account_id: AccountId,
    handle: &Name,
    role: AccountRole,
) -> Statement {
    sql!(
        "INSERT INTO users (id, account_id, handle, role, created_at) VALUES ($1, $2, $3, $4, $5)",
        id,
        account_id,
        handle,
        Enum(role),
        Timestamp::now()
    )
}

/// Sets a user's role, and deletes the reset links and invites that the new role may not allow.
pub fn update_role(user_id: UserId, role: AccountRole) -> Statement {
    sql!(
        "UPDATE users SET role = $2 WHERE id = $1;
         DELETE FROM one_time_tokens WHERE created_by = $1 OR user_id = $1 AND created_by IS NOT NULL;
         DELETE FROM invites WHERE created_by = $1 AND $2 <> 'owner'",
        user_id,
        Enum(role)
    )
}

/// Deletes a user. Their personal workspace becomes a team workspace, so that no skill is lost.
/// Their imports are cancelled, since a running import keeps the access that it started with.
pub fn delete_user(account_id: AccountId, user_id: UserId, handle: &Name) -> Statement {
    sql!(
        "UPDATE workspaces SET personal = FALSE WHERE account_id = $1 AND slug = $3;
         UPDATE imports SET cancelled = TRUE WHERE outcome = 'running' AND run_by = $3
             AND workspace_id IN (SELECT id FROM workspaces WHERE account_id = $1);
         DELETE FROM users WHERE id = $2",
        account_id,
        user_id,
        handle
    )
}

pub fn select_agent_tokens(user_id: UserId) -> Query<AgentToken> {
    sql!(
        "SELECT c.id, c.name, w.slug FROM credentials c JOIN workspaces w ON w.id = c.workspace_id
         WHERE c.user_id = $1 ORDER BY c.id",
        user_id
    )
    .into_converted::<AgentTokenRow, _>()
}

pub fn reassign_agent_token(
    id: CredentialId,
    old_user_id: UserId,
    new_user_id: UserId,
) -> Statement {
    sql!(
        "UPDATE credentials SET user_id = $3 WHERE id = $1 AND user_id = $2 AND kind = 'agent'",
        id,
        old_user_id,
        new_user_id
    )
}

pub fn delete_credential(id: CredentialId) -> Statement {
    sql!("DELETE FROM credentials WHERE id = $1", id)
}

pub fn select_invites(account_id: AccountId, created_after: Timestamp) -> Query<Invite> {
    sql!(
        "SELECT i.id, i.role, u.handle, i.created_at FROM invites i JOIN users u ON u.id = i.created_by
         WHERE u.account_id = $1 AND i.created_at > $2 ORDER BY i.id",
        account_id,
        created_after
    )
    .into_converted::<InviteRow, _>()
}

pub fn select_invite_account(secret_hash: Digest) -> Query<AccountId> {
    sql!(
        "SELECT u.account_id FROM invites i JOIN users u ON u.id = i.created_by WHERE i.secret_hash = $1",
        secret_hash
    )
    .into_scalar()
}

pub fn insert_invite(secret_hash: Digest, role: AccountRole, created_by: UserId) -> Statement {
    sql!(
        "INSERT INTO invites (id, secret_hash, role, created_by, created_at) VALUES ($1, $2, $3, $4, $5)",
        InviteId::generate(),
        secret_hash,
        Enum(role),
        created_by,
        Timestamp::now()
    )
}

pub fn delete_invite(account_id: AccountId, id: InviteId) -> Statement {
    sql!(
        "DELETE FROM invites WHERE id = $2 AND created_by IN (SELECT id FROM users WHERE account_id = $1)",
        account_id,
        id
    )
}

/// Deletes an unexpired invite, and returns its role.
pub fn consume_invite(secret_hash: Digest, created_after: Timestamp) -> Query<Enum<AccountRole>> {
    sql!(
        "DELETE FROM invites WHERE secret_hash = $1 AND created_at > $2 RETURNING role",
        secret_hash,
        created_after
    )
    .into_scalar()
}

pub fn select_identity(issuer: &str, subject: &str) -> Query<IdentityRow> {
    sql!(
        "SELECT user_id, connected FROM identities WHERE issuer = $1 AND subject = $2",
        issuer,
        subject
    )
    .into_rows()
}

pub fn delete_identity(user_id: UserId) -> Statement {
    sql!("DELETE FROM identities WHERE user_id = $1", user_id)
}

/// Connects an identity to `user_id`. It affects no row if the identity is connected to another user.
pub fn upsert_identity(issuer: &str, subject: &str, user_id: UserId) -> Statement {
    sql!(
        "INSERT INTO identities AS i (issuer, subject, user_id, connected) VALUES ($1, $2, $3, TRUE)
         ON CONFLICT (issuer, subject) DO UPDATE SET user_id = $3, connected = TRUE WHERE NOT i.connected",
        issuer,
        subject,
        user_id
    )
}
