use skillshelf_api_types::{self as api, Author, Origin, Source};
use skillshelf_db::{FromRow, Millis, Query, SkillId, Statement, Text, WorkspaceId, sql};
use skillshelf_format::{Digest, Manifest, Name, Notice};

use super::skill::Skill;
use crate::stored::{Enum, Json};

#[derive(FromRow)]
struct SkillRow {
    id: SkillId,
    owner_id: WorkspaceId,
    owner_slug: Text<Name>,
    name: Text<Name>,
    is_enabled_globally: bool,
    is_enabled_in_workspace: bool,
    first_visible_revision: i64,
    origin: Enum<Origin>,
    source: Option<Json<Source>>,
    hash: Text<Digest>,
    description: String,
    files: Json<Manifest>,
    notices: Json<Vec<Notice>>,
    author: Json<Author>,
    created_at: Millis,
}

impl From<SkillRow> for Skill {
    fn from(row: SkillRow) -> Self {
        Self {
            id: row.id,
            owner_id: row.owner_id,
            first_visible_revision: row.first_visible_revision,
            metadata: api::Skill {
                name: row.name.0,
                description: row.description,
                hash: row.hash.0,
                owner: row.owner_slug.0,
                read_only: true,
                enabled: row.is_enabled_globally && row.is_enabled_in_workspace,
                globally_disabled: !row.is_enabled_globally,
                origin: row.origin.0,
                source: row.source.map(|source| source.0),
                updated_at: row.created_at.into(),
                updated_by: row.author.0,
            },
            manifest: row.files.0,
            notices: row.notices.0,
        }
    }
}

#[derive(FromRow)]
pub struct VectorRow {
    pub text_hash: Text<Digest>,
    /// Little-endian 32-bit floats, in base64.
    pub vector: String,
}

#[derive(FromRow)]
pub struct UnembeddedWorkspaceRow {
    pub id: WorkspaceId,
    pub generation: i64,
    pub embedded_generation: i64,
}

macro_rules! select_skills_where {
    ($condition:literal) => {
        concat!(
            "SELECT s.id, s.workspace_id AS owner_id, o.slug AS owner_slug, ws.name, s.origin, s.source,
                    s.enabled AS is_enabled_globally, ws.enabled AS is_enabled_in_workspace,
                    ws.first_visible_revision, r.hash, r.description, r.files, r.notices, r.author, r.created_at
             FROM skill_changes c
             JOIN workspace_skills ws ON ws.workspace_id = c.workspace_id AND ws.name = c.name
             JOIN skills s ON s.id = ws.skill_id
             JOIN workspaces o ON o.id = s.workspace_id
             JOIN revisions r ON r.skill_id = s.id AND r.number = s.revision
             WHERE ",
            $condition
        )
    };
}

/// Selects the skill `name` that `workspace_id` owns or has through a share, bypassing the cache.
pub fn select_workspace_skill(workspace_id: WorkspaceId, name: &Name) -> Query<Skill> {
    sql!(select_skills_where!("c.workspace_id = $1 AND c.name = $2"), workspace_id, name)
        .into_converted::<SkillRow, _>()
}

/// Selects the skills that were added to or changed in `workspace_id` after `generation`.
pub fn select_changed_skills(workspace_id: WorkspaceId, generation: i64) -> Query<Skill> {
    sql!(
        select_skills_where!("c.workspace_id = $1 AND c.generation > $2"),
        workspace_id,
        generation
    )
    .into_converted::<SkillRow, _>()
}

/// Selects the names that were added to, changed in or removed from `workspace_id` after `generation`.
pub fn select_changed_names(workspace_id: WorkspaceId, generation: i64) -> Query<Name> {
    sql!(
        "SELECT name FROM skill_changes WHERE workspace_id = $1 AND generation > $2",
        workspace_id,
        generation
    )
    .into_parsed()
}

pub fn select_vectors(model_id: &str, text_hashes: &[Digest]) -> Query<VectorRow> {
    sql!("SELECT text_hash, vector FROM vectors WHERE model = $1 AND text_hash IN", model_id)
        .append_list(text_hashes)
        .into_rows()
}

/// Inserts a vector, unless it exists or `skill_id` has been purged.
pub fn insert_vector(
    model_id: &str,
    text_hash: Digest,
    skill_id: SkillId,
    vector: &str,
) -> Statement {
    sql!(
        "INSERT INTO vectors (model, text_hash, skill_id, vector) SELECT $1, $2, id, $4 FROM skills WHERE id = $3
         ON CONFLICT DO NOTHING",
        model_id,
        text_hash,
        skill_id,
        vector
    )
}

pub fn delete_other_vectors(skill_id: SkillId, kept_text_hash: Digest) -> Statement {
    sql!("DELETE FROM vectors WHERE skill_id = $1 AND text_hash <> $2", skill_id, kept_text_hash)
}

/// Selects the workspaces that have changed since `model_id` last embedded their skills.
pub fn select_unembedded_workspaces(model_id: &str) -> Query<UnembeddedWorkspaceRow> {
    sql!(
        "SELECT w.id, w.generation, COALESCE(p.generation, 0) AS embedded_generation FROM workspaces w
         LEFT JOIN embedding_progress p ON p.workspace_id = w.id AND p.model = $1
         WHERE w.generation > COALESCE(p.generation, 0)",
        model_id
    )
    .into_rows()
}

pub fn upsert_embedding_progress(
    model_id: &str,
    workspace_id: WorkspaceId,
    generation: i64,
) -> Statement {
    sql!(
        "INSERT INTO embedding_progress (model, workspace_id, generation)
         SELECT $1, id, $3 FROM workspaces WHERE id = $2
         ON CONFLICT (model, workspace_id) DO UPDATE SET generation = excluded.generation",
        model_id,
        workspace_id,
        generation
    )
}
