use jiff::Timestamp;
use skillshelf_api_types::{self as api, Author, ProposalKind, ProposalState, Source};
use skillshelf_db::{
    AccountId, CredentialId, FromRow, Millis, ProposalId, Query, SkillId, Statement, Text,
    WorkspaceId, sql,
};
use skillshelf_format::{Digest, Finding, Manifest, Name};

use super::proposal::Proposal;
use crate::{
    auth::AuthContext,
    catalog::Skill,
    skills::Write,
    stored::{Enum, Json},
};

#[derive(FromRow)]
struct ProposalRow {
    id: ProposalId,
    skill_id: SkillId,
    name: Text<Name>,
    state: Enum<ProposalState>,
    base_hash: Option<Text<Digest>>,
    hash: Text<Digest>,
    description: String,
    files: Option<Json<Manifest>>,
    findings: Json<Vec<Finding>>,
    author: Json<Author>,
    reason: Option<String>,
    updated_at: Millis,
    source: Option<Json<Source>>,
}

impl From<ProposalRow> for Proposal {
    fn from(row: ProposalRow) -> Self {
        let kind = match (&row.base_hash, &row.files) {
            (_, None) => ProposalKind::Delete,
            (None, Some(_)) => ProposalKind::Create,
            (Some(_), Some(_)) => ProposalKind::Change,
        };
        Self {
            id: row.id,
            skill_id: row.skill_id,
            base_hash: row.base_hash.map(|hash| hash.0),
            manifest: row.files.map(|files| files.0),
            import_source: row.source.map(|source| source.0),
            metadata: api::Proposal {
                id: row.id.to_string(),
                name: row.name.0,
                kind,
                state: row.state.0,
                hash: row.hash.0,
                description: row.description,
                findings: row.findings.0,
                author: row.author.0,
                reason: row.reason,
                updated_at: row.updated_at.into(),
            },
        }
    }
}

#[derive(FromRow)]
pub struct ProposalTotalsRow {
    pub proposal_count: i64,
    pub byte_count: i64,
}

#[derive(FromRow)]
pub struct ExpiredProposalRow {
    pub account_id: AccountId,
    pub id: ProposalId,
    pub skill_id: SkillId,
}

macro_rules! select_proposals_where {
    ($clauses:literal) => {
        concat!(
            "SELECT id, skill_id, name, state, base_hash, hash, description, files, findings, author, reason, updated_at, source
             FROM proposals WHERE ",
            $clauses
        )
    };
}

pub fn select_proposal(workspace_id: WorkspaceId, id: ProposalId) -> Query<Proposal> {
    sql!(select_proposals_where!("workspace_id = $1 AND id = $2"), workspace_id, id)
        .into_converted::<ProposalRow, _>()
}

/// Selects the open proposals of `workspace_id`, oldest first.
pub fn select_open_proposals(workspace_id: WorkspaceId) -> Query<Proposal> {
    sql!(select_proposals_where!("workspace_id = $1 AND state = 'open' ORDER BY id"), workspace_id)
        .into_converted::<ProposalRow, _>()
}

/// Selects the newest proposal for `name` by the caller's credential, in any state.
pub fn select_latest_proposal(context: &AuthContext, name: &Name) -> Query<Proposal> {
    sql!(
        select_proposals_where!(
            "workspace_id = $1 AND name = $2 AND credential_id = $3 ORDER BY id DESC LIMIT 1"
        ),
        context.workspace.id,
        name,
        context.caller.credential_id
    )
    .into_converted::<ProposalRow, _>()
}

/// Selects the number and the size of the open proposals of `credential_id`, except `excluded_id`.
pub fn select_open_totals(
    credential_id: CredentialId,
    excluded_id: ProposalId,
) -> Query<ProposalTotalsRow> {
    sql!(
        "SELECT COUNT(*) AS proposal_count, CAST(COALESCE(SUM(size), 0) AS BIGINT) AS byte_count
         FROM proposals WHERE credential_id = $1 AND state = 'open' AND id <> $2",
        credential_id,
        excluded_id
    )
    .into_rows()
}

/// Stores `write` as the open proposal `id`, which may exist.
pub fn upsert_proposal(id: ProposalId, write: &Write, findings: &Vec<Finding>) -> Statement {
    let manifest = write.package.as_ref().map(|package| &package.manifest);
    let new_description = write.package.as_ref().map(|package| package.description.as_str());
    sql!(
        "INSERT INTO proposals (id, workspace_id, name, skill_id, credential_id, state, base_hash, hash,
                                description, files, findings, author, updated_at, size, source)
         VALUES ($1, $2, $3, $4, $5, 'open', $6, $7, $8, $9, $10, $11, $12, $13, $14)
         ON CONFLICT (id) DO UPDATE SET hash = excluded.hash, description = excluded.description,
             files = excluded.files, findings = excluded.findings, updated_at = excluded.updated_at,
             author = excluded.author, size = excluded.size, source = excluded.source",
        id,
        write.context.workspace.id,
        write.name,
        write.skill_id,
        write.context.caller.credential_id,
        write.base.map(Skill::hash),
        // A deletion has the hash of an empty manifest.
        manifest.map_or_else(|| Digest::sha256(b""), Manifest::compute_hash),
        new_description.or(write.base.map(Skill::description)).unwrap_or_default(),
        manifest.map(Json),
        Json(findings),
        Json(&write.resolve_author()),
        Timestamp::now(),
        manifest.map_or(0, Manifest::get_total_size) as i64,
        write.source.import_source().map(Json)
    )
}

pub fn close_proposal(id: ProposalId, state: ProposalState, reason: Option<&str>) -> Statement {
    sql!(
        "UPDATE proposals SET state = $2, reason = $3, updated_at = $4 WHERE id = $1",
        id,
        Enum(state),
        reason,
        Timestamp::now()
    )
}

pub fn delete_proposal(id: ProposalId) -> Statement {
    sql!("DELETE FROM proposals WHERE id = $1", id)
}

pub fn select_proposals_closed_before(cutoff: Timestamp) -> Query<ExpiredProposalRow> {
    sql!(
        "SELECT w.account_id, p.id, p.skill_id FROM proposals p JOIN workspaces w ON w.id = p.workspace_id
         WHERE p.state <> 'open' AND p.updated_at < $1",
        cutoff
    )
    .into_rows()
}

/// Selects the slug of each workspace that `skill_id` is shared with, and the handle of each grantee.
pub fn select_recipient_names(skill_id: SkillId, owner_id: WorkspaceId) -> Query<Name> {
    sql!(
        "SELECT w.slug FROM workspace_skills ws JOIN workspaces w ON w.id = ws.workspace_id
         WHERE ws.skill_id = $1 AND w.id <> $2
         UNION SELECT u.handle FROM grants g JOIN users u ON u.id = g.user_id WHERE g.skill_id = $1",
        skill_id,
        owner_id
    )
    .into_parsed()
}

/// Selects a row if `owner_id`, or a workspace that has `skill_id`, reviews agents' writes.
pub fn select_reviewing_workspace(skill_id: SkillId, owner_id: WorkspaceId) -> Statement {
    sql!(
        "SELECT 1 FROM workspaces WHERE agent_writes = 'review'
         AND (id = $2 OR id IN (SELECT workspace_id FROM workspace_skills WHERE skill_id = $1)) LIMIT 1",
        skill_id,
        owner_id
    )
}
