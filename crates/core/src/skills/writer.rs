//! The write protocol.
//!
//! A write is prepared against the skill as it was read, with no lock held, and commits only if the
//! skill is still that version. Of several writes from one base, one succeeds.

use std::{collections::HashSet, sync::Arc};

use skillshelf_api_types::ErrorCode;
use skillshelf_concurrency::run_blocking;
use skillshelf_db::{Database, SkillId, Transaction};
use skillshelf_format::{
    Content, Digest, DraftFile, FileEntry, Finding, Limits, Manifest, NamePolicy, Package,
};
use skillshelf_storage::{BlobOwner, BlobStore, StagedBlobs};

use super::{
    queries,
    write::{SavedSkill, Write, create_conflict_error},
};
use crate::{
    auth::{SkillAccess, permission::Save},
    catalog::{Skill, select_workspace_skill},
    error::{Error, Result},
    quota::Quota,
};

/// The stored size of a manifest entry, without its path.
const MANIFEST_ENTRY_BYTES: usize = 120;

/// Validates and commits writes. It performs no review, so a write for which
/// `Caller::may_need_review` is true must go through `ReviewService`.
pub struct SkillWriter {
    pub database: Database,
    pub blobs: Arc<BlobStore>,
    pub quota: Arc<Quota>,
    pub limits: Limits,
}

impl SkillWriter {
    /// Reads the skill that a write through `access` would replace, bypassing the cache.
    pub async fn read_current(&self, access: &SkillAccess<Save>) -> Result<Option<Skill>> {
        let current = select_workspace_skill(access.workspace.id, access.name())
            .fetch_optional(&self.database)
            .await?;
        access.check_grant_covers(current.as_ref().map(|skill| skill.id))?;
        Ok(current)
    }

    /// Validates and repairs `files`, which may refer to blobs that `skill_id` already has.
    pub async fn validate_package(
        &self,
        skill_id: SkillId,
        name_policy: NamePolicy,
        mut files: Vec<DraftFile>,
    ) -> Result<Package> {
        if let Some(file) = files.iter_mut().find(|file| file.is_skill_md())
            && let Content::Stored { sha256, size } = file.content
        {
            let entry = FileEntry { path: file.path.clone(), size, sha256, executable: false };
            file.content = Content::Bytes(self.blobs.read(skill_id, &entry).await?);
        }
        let limits = self.limits;
        Ok(run_blocking(move || Package::validate(files, &name_policy, &limits)).await?)
    }

    /// Validates the files in `manifest`, all of whose blobs `skill_id` has.
    pub async fn validate_revision(
        &self,
        skill_id: SkillId,
        name_policy: NamePolicy,
        manifest: &Manifest,
    ) -> Result<Package> {
        let files = manifest.files().iter().map(DraftFile::from).collect();
        self.validate_package(skill_id, name_policy, files).await
    }

    /// Runs every step of the protocol for `write`. Returns `None` for a deletion.
    pub async fn commit(&self, write: &Write<'_>) -> Result<Option<SavedSkill>> {
        let staged = self.stage(write).await?;
        let result = async {
            let mut transaction = self.begin(write, &staged).await?;
            let saved = write.apply(&mut transaction).await?;
            transaction.commit().await?;
            Ok(saved)
        }
        .await;
        self.discard_if_rejected(staged, result).await
    }

    /// Uploads the contents of `write` that have no intact blob, which also repairs corrupt ones.
    pub async fn stage(&self, write: &Write<'_>) -> Result<StagedBlobs> {
        if let Some(base) = write.base {
            base.check_owned_by(write.context)?;
        }
        let Some(package) = &write.package else { return Ok(StagedBlobs::default()) };
        let workspace = &write.context.workspace;
        let digests = package.contents.keys().copied().collect();
        let missing_digests = self.blobs.find_missing(write.skill_id, digests).await?;
        let mut contents = package.contents.clone();
        contents.retain(|sha256, _| missing_digests.contains(sha256));

        let mut byte_count: usize = contents.values().map(|content| content.len()).sum();
        if !write.is_no_op() {
            let paths = package.manifest.paths();
            byte_count +=
                paths.map(|path| MANIFEST_ENTRY_BYTES + path.as_str().len()).sum::<usize>();
        }
        if byte_count > 0 {
            self.quota.add_usage(workspace.account_id, byte_count as u64).await?;
        }
        let owner = BlobOwner {
            account_id: workspace.account_id,
            workspace_id: workspace.id,
            skill_id: write.skill_id,
        };
        Ok(self.blobs.stage(owner, &contents).await?)
    }

    /// Locks the account, checks that the base of `write` is still current, and makes `staged` live.
    pub async fn begin(&self, write: &Write<'_>, staged: &StagedBlobs) -> Result<Transaction> {
        let workspace = &write.context.workspace;
        let mut transaction = self.database.begin_with_account_lock(workspace.account_id).await?;
        let current = select_workspace_skill(workspace.id, write.name)
            .fetch_optional(&mut transaction)
            .await?;
        let get_version = |skill: &Skill| (skill.id, skill.owner_id, skill.hash());
        if current.as_ref().map(get_version) != write.base.map(get_version) {
            return Err(create_conflict_error(write.name, write.base.is_some(), current.as_ref()));
        }

        let is_in_base = |file: &&FileEntry| {
            write.base.is_some_and(|base| base.manifest.get(file.path.as_str()) == Some(file))
        };
        let files = write.package.iter().flat_map(|package| package.manifest.files());
        let new_digests = files.filter(|file| !is_in_base(file)).map(|file| file.sha256).collect();
        staged.mark_live(&mut transaction, write.skill_id, new_digests).await?;
        Ok(transaction)
    }

    /// Returns `result`, and deletes `staged` if it is a client error. After any other error the
    /// commit may still have succeeded, so `staged` is left to garbage collection.
    pub async fn discard_if_rejected<T>(
        &self,
        staged: StagedBlobs,
        result: Result<T>,
    ) -> Result<T> {
        if result.as_ref().is_err_and(Error::is_client_error) {
            self.blobs.discard(staged).await;
        }
        result
    }

    /// Commits `transaction`, and deletes the blobs of `skill_id` that nothing refers to any more.
    pub async fn commit_and_collect_garbage(
        &self,
        mut transaction: Transaction,
        skill_id: SkillId,
    ) -> Result<()> {
        let digests = list_referenced_digests(&mut transaction, skill_id).await?;
        Ok(self.blobs.commit_and_collect_garbage(transaction, skill_id, &digests).await?)
    }

    /// Works like [`Self::commit_and_collect_garbage`], but fails unless every copy of those blobs
    /// is erased.
    pub async fn commit_and_purge(
        &self,
        mut transaction: Transaction,
        skill_id: SkillId,
    ) -> Result<()> {
        let digests = list_referenced_digests(&mut transaction, skill_id).await?;
        Ok(self.blobs.commit_and_purge(transaction, skill_id, &digests).await?)
    }
}

async fn list_referenced_digests(
    transaction: &mut Transaction,
    skill_id: SkillId,
) -> Result<HashSet<Digest>> {
    let manifests = queries::select_referenced_files(skill_id).fetch_all(transaction).await?;
    Ok(manifests.iter().flat_map(|files| &files.0).map(|file| file.sha256).collect())
}

/// Returns the credentials that `package` has in files that `stored` lacks.
pub async fn find_new_credentials(package: &Package, stored: Option<&Manifest>) -> Vec<Finding> {
    let package = package.clone();
    let stored = stored.cloned();
    run_blocking(move || package.find_new_credentials(stored.as_ref())).await
}

/// Fails if `package` has a credential in a file that `stored` lacks.
pub async fn check_has_no_new_credentials(
    package: &Package,
    stored: Option<&Manifest>,
) -> Result<()> {
    let findings = find_new_credentials(package, stored).await;
    if findings.is_empty() {
        return Ok(());
    }
    let locations = Finding::format_locations(&findings);
    let detail = format!("Not saved: there is what looks like a credential at {locations}.");
    Err(Error::new(ErrorCode::ContainsCredential, detail))
}
