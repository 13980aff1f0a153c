use jiff::Timestamp;
use skillshelf_api_types::{Author, Origin, Revision, Source};
use skillshelf_db::{
    AccountId, FromRow, Millis, Query, SkillId, Statement, Text, WorkspaceId, sql,
};
use skillshelf_format::{Digest, FileEntry, Manifest, Name, Package};

use crate::{
    stored::{Enum, Json},
    workspaces::bump_skill_generations_sql,
};

#[derive(FromRow)]
struct RevisionRow {
    number: i64,
    hash: Text<Digest>,
    author: Json<Author>,
    created_at: Millis,
}

impl From<RevisionRow> for Revision {
    fn from(row: RevisionRow) -> Self {
        let created_at = row.created_at.into();
        Self { number: row.number, hash: row.hash.0, author: row.author.0, created_at }
    }
}

#[derive(FromRow)]
pub struct RevisionFilesRow {
    pub number: i64,
    pub files: Json<Manifest>,
}

/// A row of `workspace_skills`: a skill's name in one workspace.
#[derive(FromRow)]
pub struct LinkRow {
    pub workspace_id: WorkspaceId,
    pub name: Text<Name>,
}

pub fn select_revisions(skill_id: SkillId, min_number: i64) -> Query<Revision> {
    sql!(
        "SELECT number, hash, author, created_at FROM revisions
         WHERE skill_id = $1 AND number >= $2 ORDER BY number DESC",
        skill_id,
        min_number
    )
    .into_converted::<RevisionRow, _>()
}

/// Selects the newest revision from `min_number` on that has `hash`.
pub fn select_revision_files(
    skill_id: SkillId,
    hash: Digest,
    min_number: i64,
) -> Query<RevisionFilesRow> {
    sql!(
        "SELECT number, files FROM revisions WHERE skill_id = $1 AND hash = $2 AND number >= $3
         ORDER BY number DESC LIMIT 1",
        skill_id,
        hash,
        min_number
    )
    .into_rows()
}

/// Selects the current names of the skills of the workspace `slug` that have a revision `hash`.
pub fn select_names_by_revision(
    account_id: AccountId,
    slug: Option<Name>,
    hash: Digest,
) -> Query<String> {
    sql!(
        "SELECT s.name FROM revisions r JOIN skills s ON s.id = r.skill_id JOIN workspaces w ON w.id = s.workspace_id
         WHERE r.hash = $3 AND w.account_id = $1 AND w.slug = $2 AND s.deleted_at IS NULL
         ORDER BY r.created_at DESC",
        account_id,
        slug,
        hash
    )
    .into_scalar()
}

/// Selects the files of each revision of `skill_id`, and of each proposal that still needs them.
pub fn select_referenced_files(skill_id: SkillId) -> Query<Json<Vec<FileEntry>>> {
    sql!(
        "SELECT files FROM revisions WHERE skill_id = $1
         UNION ALL SELECT files FROM proposals WHERE skill_id = $1 AND state <> 'approved' AND files IS NOT NULL",
        skill_id
    )
    .into_scalar()
}

pub fn insert_skill(
    id: SkillId,
    workspace_id: WorkspaceId,
    name: &Name,
    origin: Origin,
) -> Statement {
    sql!(
        "INSERT INTO skills (id, workspace_id, name, revision, origin, enabled, created_at)
         VALUES ($1, $2, $3, 0, $4, TRUE, $5)",
        id,
        workspace_id,
        name,
        Enum(origin),
        Timestamp::now()
    )
}

/// Inserts `package` as the next revision of `skill_id`, and makes it the current one.
pub fn insert_revision(
    account_id: AccountId,
    skill_id: SkillId,
    package: &Package,
    author: &Author,
) -> Statement {
    sql!(
        "UPDATE skills SET revision = revision + 1 WHERE id = $1;
         INSERT INTO revisions (skill_id, number, hash, description, files, notices, author, created_at, account_id, size)
         SELECT id, revision, $2, $3, $4, $5, $6, $7, $8, LENGTH($4) FROM skills WHERE id = $1",
        skill_id,
        package.manifest.compute_hash(),
        package.description,
        Json(&package.manifest),
        Json(&package.notices),
        Json(author),
        Timestamp::now(),
        account_id
    )
}

pub fn update_source(skill_id: SkillId, source: &Source) -> Statement {
    sql!("UPDATE skills SET source = $2 WHERE id = $1", skill_id, Json(source))
}

pub fn select_slug(workspace_id: WorkspaceId) -> Query<String> {
    sql!("SELECT slug FROM workspaces WHERE id = $1", workspace_id).into_scalar()
}

pub fn select_workspace_links(skill_id: SkillId) -> Query<LinkRow> {
    sql!("SELECT workspace_id, name FROM workspace_skills WHERE skill_id = $1", skill_id)
        .into_rows()
}

/// Selects the `workspace_skills` rows that give other workspaces the skills of `owner_id`.
pub fn select_outgoing_workspace_links(owner_id: WorkspaceId) -> Query<LinkRow> {
    sql!(
        "SELECT ws.workspace_id, ws.name FROM skills s JOIN workspace_skills ws ON ws.skill_id = s.id
         WHERE s.workspace_id = $1 AND ws.workspace_id <> $1",
        owner_id
    )
    .into_rows()
}

/// Adds `skill_id` to a workspace. The owner sees its whole history, and any other workspace sees
/// it from the current revision on.
pub fn insert_workspace_link(workspace_id: WorkspaceId, skill_id: SkillId) -> Statement {
    sql!(
        "INSERT INTO workspace_skills (workspace_id, name, skill_id, enabled, first_visible_revision)
         SELECT $1, name, id, TRUE, CASE WHEN workspace_id = $1 THEN 0 ELSE revision END
         FROM skills WHERE id = $2",
        workspace_id,
        skill_id
    )
}

pub fn disable_workspace_link(workspace_id: WorkspaceId, skill_id: SkillId) -> Statement {
    sql!(
        "UPDATE workspace_skills SET enabled = FALSE WHERE workspace_id = $1 AND skill_id = $2",
        workspace_id,
        skill_id
    )
}

/// Expands to SQL that sets `deleted_at` to `$2` for the skills that `$skill_ids` selects, and
/// moves their `workspace_skills` rows and grants to the tables from which a restore reinstates
/// them.
macro_rules! soft_delete_sql {
    ($skill_ids:literal) => {
        concat!(
            bump_skill_generations_sql!($skill_ids),
            "; INSERT INTO suspended_shares (skill_id, workspace_id, enabled, first_visible_revision)
             SELECT skill_id, workspace_id, enabled, first_visible_revision FROM workspace_skills WHERE skill_id IN (", $skill_ids, ");
             INSERT INTO suspended_grants (skill_id, user_id, access, first_visible_revision)
             SELECT skill_id, user_id, access, first_visible_revision FROM grants WHERE skill_id IN (", $skill_ids, ");
             DELETE FROM workspace_skills WHERE skill_id IN (", $skill_ids, ");
             DELETE FROM grants WHERE skill_id IN (", $skill_ids, ");
             UPDATE skills SET deleted_at = $2 WHERE id IN (", $skill_ids, ")"
        )
    };
}

pub fn soft_delete_skill(skill_id: SkillId) -> Statement {
    sql!(soft_delete_sql!("$1"), skill_id, Timestamp::now())
}

pub fn soft_delete_own_skills(workspace_id: WorkspaceId) -> Statement {
    sql!(
        soft_delete_sql!("SELECT id FROM skills WHERE workspace_id = $1 AND deleted_at IS NULL"),
        workspace_id,
        Timestamp::now()
    )
}

pub fn update_name(skill_id: SkillId, name: &Name) -> Statement {
    sql!(
        concat!(
            "UPDATE workspace_skills SET name = $2 WHERE skill_id = $1;
             UPDATE skills SET name = $2 WHERE id = $1;",
            bump_skill_generations_sql!("$1")
        ),
        skill_id,
        name
    )
}
