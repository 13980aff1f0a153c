//! Skills' vectors in the database, by model and text hash.

use std::collections::HashMap;

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use skillshelf_db::{Database, SkillId, Statement};
use skillshelf_embeddings::{Model, Vector};
use skillshelf_format::Digest;

use super::{
    embedder::truncate_text,
    queries::{self, VectorRow},
    skill::Skill,
};
use crate::error::Result;

pub const MAX_READ_BATCH: usize = 256;

/// Returns the text of `skill` that is embedded.
pub fn format_embedding_text(skill: &Skill) -> String {
    truncate_text(&format!("{}: {}", skill.name().as_str().replace('-', " "), skill.description()))
}

/// Returns the key of the vector of `skill`. It includes the skill's id, so that purging one skill
/// never deletes another's vector.
pub fn compute_text_hash(skill: &Skill) -> Digest {
    Digest::sha256(format!("{} {}", skill.id, format_embedding_text(skill)).as_bytes())
}

/// Returns the stored vectors for `text_hashes`, of which there are at most [`MAX_READ_BATCH`].
pub async fn read_vectors(
    database: &Database,
    model: &Model,
    text_hashes: &[Digest],
) -> Result<HashMap<Digest, Vector>> {
    let decode_row = |row: VectorRow| {
        let bytes = BASE64.decode(row.vector).ok()?;
        let values: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        Some((row.text_hash.0, values.into()))
    };
    let rows = queries::select_vectors(&model.id, text_hashes).fetch_all(database).await?;
    Ok(rows.into_iter().filter_map(decode_row).collect())
}

pub fn insert_vector(
    model: &Model,
    skill_id: SkillId,
    text_hash: Digest,
    vector: &Vector,
) -> Statement {
    let bytes: Vec<u8> = vector.iter().flat_map(|value| value.to_le_bytes()).collect();
    queries::insert_vector(&model.id, text_hash, skill_id, &BASE64.encode(bytes))
}

/// Deletes the vectors of the descriptions that `skill` no longer has, since they leak that text.
pub fn delete_outdated_vectors(skill: &Skill) -> Statement {
    queries::delete_other_vectors(skill.id, compute_text_hash(skill))
}
