use jiff::Timestamp;
use skillshelf_api_types::{AccessLevel, AccountRole, Role};
use skillshelf_db::{
    AccountId, CredentialId, FromRow, Query, SkillId, Statement, Text, UserId, WorkspaceId, sql,
};
use skillshelf_format::{Digest, Name};

use super::caller::{CredentialKind, Scope};
use crate::stored::Enum;

/// A credential with its user. The workspace columns are NULL unless the requested workspace exists
/// and the credential is valid in it.
#[derive(Clone, FromRow)]
pub struct PrincipalRow {
    pub credential_id: CredentialId,
    pub kind: Enum<CredentialKind>,
    pub credential_name: String,
    pub scope: Enum<Scope>,
    pub user_id: UserId,
    pub handle: Text<Name>,
    pub account_id: AccountId,
    pub account_role: Enum<AccountRole>,
    pub workspace_id: Option<WorkspaceId>,
    pub is_personal: Option<bool>,
    pub generation: Option<i64>,
    pub member_role: Option<Enum<Role>>,
}

#[derive(FromRow)]
pub struct GrantRow {
    pub skill_id: SkillId,
    pub access: Enum<AccessLevel>,
    pub first_visible_revision: i64,
}

pub struct CredentialRow<'a> {
    pub id: CredentialId,
    pub secret_hash: Digest,
    pub kind: CredentialKind,
    pub name: &'a str,
    pub scope: Scope,
    pub user_id: UserId,
    pub workspace_id: Option<WorkspaceId>,
    pub expires_at: Option<Timestamp>,
}

pub fn select_principal(secret_hash: Digest, slug: Option<&Name>) -> Query<PrincipalRow> {
    sql!(
        "SELECT c.id AS credential_id, c.kind, c.name AS credential_name, c.scope,
                u.id AS user_id, u.handle, u.account_id, u.role AS account_role,
                w.id AS workspace_id, w.personal AS is_personal, w.generation, m.role AS member_role
         FROM credentials c
         JOIN users u ON u.id = c.user_id
         LEFT JOIN workspaces w ON w.account_id = u.account_id AND w.slug = $2
                               AND (c.workspace_id IS NULL OR c.workspace_id = w.id)
         LEFT JOIN members m ON m.workspace_id = w.id AND m.user_id = u.id
         WHERE c.secret_hash = $1 AND (c.expires_at IS NULL OR c.expires_at > $3)",
        secret_hash,
        slug,
        Timestamp::now()
    )
    .into_rows()
}

pub fn select_grant(user_id: UserId, workspace_id: WorkspaceId, name: &Name) -> Query<GrantRow> {
    sql!(
        "SELECT g.skill_id, g.access, g.first_visible_revision
         FROM grants g JOIN skills s ON s.id = g.skill_id
         WHERE g.user_id = $1 AND s.workspace_id = $2 AND s.name = $3",
        user_id,
        workspace_id,
        name
    )
    .into_rows()
}

pub fn select_credential(id: CredentialId) -> Statement {
    sql!("SELECT 1 FROM credentials WHERE id = $1", id)
}

pub fn insert_credential(row: &CredentialRow) -> Statement {
    sql!(
        "INSERT INTO credentials (id, secret_hash, kind, name, scope, user_id, workspace_id, expires_at, created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
        row.id,
        row.secret_hash,
        Enum(row.kind),
        row.name,
        Enum(row.scope),
        row.user_id,
        row.workspace_id,
        row.expires_at,
        Timestamp::now()
    )
}
