//! Reads every stored revision back, and verifies it against its hashes.

use futures::{StreamExt, TryStreamExt, stream};
use skillshelf_db::{Database, SkillId};
use skillshelf_format::Manifest;
use skillshelf_storage::BlobStore;

use super::{
    operator::Operator,
    queries::{self, VersionRow},
};
use crate::error::Result;

const MAX_CONCURRENT_SKILLS: usize = 4;

#[derive(Default)]
pub struct IntegrityReport {
    pub skill_count: usize,
    pub revision_count: usize,
    /// One line for each missing or corrupt item.
    pub errors: Vec<String>,
}

impl Operator {
    pub async fn check_integrity(&self) -> Result<IntegrityReport> {
        check_integrity(&self.database, &self.blobs).await
    }
}

pub async fn check_integrity(database: &Database, blobs: &BlobStore) -> Result<IntegrityReport> {
    let errors = database.find_integrity_errors().await?;
    let mut report = IntegrityReport { errors, ..IntegrityReport::default() };
    for name in queries::select_skills_without_current_revision().fetch_all(database).await? {
        report.errors.push(format!("{name}: its current revision is missing"));
    }

    let check_with_retry = async |skill_id| -> Result<_> {
        let mut skill_report = check_skill(database, blobs, skill_id).await?;
        // A concurrent purge or draft update causes errors that a second check does not find.
        if !skill_report.errors.is_empty() {
            let second_report = check_skill(database, blobs, skill_id).await?;
            skill_report.errors.retain(|error| second_report.errors.contains(error));
        }
        Ok(skill_report)
    };
    let skill_ids = queries::select_skill_ids().fetch_all(database).await?;
    let mut skill_reports =
        stream::iter(skill_ids).map(check_with_retry).buffered(MAX_CONCURRENT_SKILLS);
    while let Some(skill_report) = skill_reports.try_next().await? {
        report.skill_count += skill_report.skill_count;
        report.revision_count += skill_report.revision_count;
        report.errors.extend(skill_report.errors);
    }
    report.errors.sort();
    Ok(report)
}

async fn check_skill(
    database: &Database,
    blobs: &BlobStore,
    skill_id: SkillId,
) -> Result<IntegrityReport> {
    let versions = queries::select_versions(skill_id).fetch_all(database).await?;
    let manifests: Vec<_> = versions.iter().map(parse_manifest).collect();
    let files = manifests.iter().flatten().flat_map(Manifest::files);
    let missing_digests =
        blobs.find_missing(skill_id, files.map(|file| file.sha256).collect()).await?;

    let mut errors = Vec::new();
    for (version, manifest) in versions.iter().zip(manifests) {
        let Some(manifest) = manifest else {
            errors.push(format_error(version, "its list of files is damaged"));
            continue;
        };
        for file in manifest.files().iter().filter(|file| missing_digests.contains(&file.sha256)) {
            errors.push(format_error(version, &format!("{} is missing or damaged", file.path)));
        }
    }
    let revision_count = versions.iter().filter(|version| version.number.is_some()).count();
    Ok(IntegrityReport { skill_count: usize::from(revision_count > 0), revision_count, errors })
}

/// Returns the manifest of `version`, or `None` if it is malformed or does not match the stored hash.
fn parse_manifest(version: &VersionRow) -> Option<Manifest> {
    let manifest: Manifest = serde_json::from_str(&version.files).ok()?;
    (manifest.compute_hash() == version.hash.0).then_some(manifest)
}

fn format_error(version: &VersionRow, message: &str) -> String {
    let label = match version.number {
        Some(number) => format!("revision {number}"),
        None => format!("proposal {}", version.hash.to_short_hex()),
    };
    format!("{}, {label}: {message}", version.qualified_name)
}
