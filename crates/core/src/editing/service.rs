use std::sync::Arc;

use bytes::Bytes;
use skillshelf_api_types::{Channel, ErrorCode, RenameRequest, RestoreRequest};
use skillshelf_format::{
    Content, Digest, DraftFile, FilePath, Manifest, Name, NamePolicy, Package,
};

use super::base::{EditBase, FileVersion};
use crate::{
    auth::{
        SkillAccess,
        permission::{ManageSkills, Revert, Save},
    },
    catalog::{CatalogService, Skill, create_skill_not_found_error},
    error::{Error, Result},
    review::{ReviewService, WriteResult},
    skills::{
        SkillService, SkillWriter, Write, WriteSource, check_has_no_new_credentials,
        create_conflict_error,
    },
};

pub struct EditService {
    pub(crate) catalog: Arc<CatalogService>,
    pub(crate) skills: Arc<SkillService>,
    pub(crate) writer: Arc<SkillWriter>,
    pub(crate) review: Arc<ReviewService>,
}

pub struct NewFile {
    pub path: FilePath,
    pub content: FileContent,
    pub executable: bool,
}

pub enum FileContent {
    Bytes(Bytes),
    /// The content of the file that has this SHA-256 in the version being replaced.
    Existing(Digest),
}

impl EditService {
    /// Replaces all files of the skill, whose hash must be `base_hash`, or creates it if that is `None`.
    /// In a browser session, it fails if `files` add a secret such as an API key, unless
    /// `allow_credentials` is set. The CLI runs its own scan for secrets before it sends the files.
    pub async fn save_skill(
        &self,
        access: &SkillAccess<Save>,
        files: Vec<NewFile>,
        base_hash: Option<&str>,
        allow_credentials: bool,
    ) -> Result<WriteResult> {
        let base = match self.load_base(access, None).await {
            // The caller is creating a skill, and a shared skill has that name.
            Err(Error::Client { code: ErrorCode::ReadOnly, detail, .. }) if base_hash.is_none() => {
                return Err(Error::new(ErrorCode::NameTaken, detail));
            }
            result => result?,
        };
        let hash_check = base.check_hash(access.name(), base_hash);
        let files = files.into_iter().map(|file| to_draft_file(file, base.manifest()));
        let files = match files.collect() {
            Ok(files) => files,
            // A stale `base_hash` explains the unknown content, so its error takes precedence.
            Err(error) => return hash_check.and(Err(error)),
        };
        let package = self.validate_package(access, &base, files).await?;
        hash_check?;
        if access.caller.channel == Channel::Browser && !allow_credentials {
            let current_files = base.current.as_ref().map(Skill::manifest);
            check_has_no_new_credentials(&package, current_files).await?;
        }
        self.submit(access, base, Some(package)).await
    }

    /// Deletes the skill, whose hash must be `base_hash`.
    pub async fn delete_skill(
        &self,
        access: &SkillAccess<Save>,
        base_hash: Option<&str>,
    ) -> Result<WriteResult> {
        let base = self.load_base_for_deletion(access).await?;
        if base_hash.is_none() {
            let detail = "A deletion names the version that it removes. Add ?baseHash= with the skill's hash.";
            return Err(Error::new(ErrorCode::MissingBase, detail));
        }
        base.check_hash(access.name(), base_hash)?;
        self.submit(access, base, None).await
    }

    /// Deletes the skill at any revision, or only if its SKILL.md has `version` if that is set.
    pub async fn delete_current_skill(
        &self,
        access: &SkillAccess<Save>,
        version: Option<&str>,
    ) -> Result<WriteResult> {
        let base = self.load_base_for_deletion(access).await?;
        if version.is_some() {
            base.check_file_version(&FilePath::skill_md(), version)?;
        }
        self.submit(access, base, None).await
    }

    /// Saves the files of the revision `request.hash` as a new revision.
    pub async fn restore_revision(
        &self,
        access: &SkillAccess<Revert>,
        request: &RestoreRequest,
    ) -> Result<WriteResult> {
        let skill = self.get_skill_at(access, &request.base_hash).await?;
        let (revision_number, manifest) =
            self.skills.get_numbered_manifest(access, &skill, request.hash).await?;
        // The skill may have had another name in that revision.
        let package = self.rename_package(&skill, &manifest, skill.name().clone()).await?;
        let source = WriteSource::Restore { revision_number };
        let write = Write::new(access, Some(&skill), Some(package), source);
        self.review.submit_replacing_draft(write).await
    }

    /// Renames the skill, in a new revision of its SKILL.md. Its history, shares and grants remain.
    pub async fn rename_skill(
        &self,
        access: &SkillAccess<ManageSkills>,
        request: &RenameRequest,
    ) -> Result<()> {
        let new_name: Name = request.name.trim().parse()?;
        let skill = self.get_skill_at(access, &request.base_hash).await?;
        if new_name != *skill.name() {
            let package = self.rename_package(&skill, &skill.manifest, new_name).await?;
            let write = Write::new(access, Some(&skill), Some(package), WriteSource::Rename);
            self.writer.commit(&write).await?;
        }
        Ok(())
    }

    /// Returns the base version for an edit by the caller. A draft whose base is outdated is
    /// ignored, and remains for a manager to reject.
    pub(super) async fn load_base(
        &self,
        access: &SkillAccess<Save>,
        loaded_file: Option<FileVersion<'_>>,
    ) -> Result<EditBase> {
        let name = access.name();
        let current = self.writer.read_current(access).await?;
        if let Some(skill) = &current {
            skill.check_owned_by(access)?;
            if !skill.is_visible_to(access) {
                return Err(Error::forbidden(format!(
                    "The skill {name} is switched off. Ask your user to switch it on, or use another name."
                )));
            }
        }
        let mut base = EditBase::new(current);
        if access.caller.may_need_review()
            && let Some(proposal) = self.review.find_latest_proposal(access, name).await?
            && proposal.is_based_on(access, base.current.as_ref())
        {
            base.continue_proposal(proposal, loaded_file);
        }
        Ok(base)
    }

    pub(super) async fn validate_package(
        &self,
        access: &SkillAccess<Save>,
        base: &EditBase,
        files: Vec<DraftFile>,
    ) -> Result<Package> {
        let name_policy = NamePolicy::Exact(access.name().clone());
        self.writer.validate_package(base.skill_id, name_policy, files).await
    }

    /// Replaces `base` with `package`, or deletes the skill if that is `None`, subject to review.
    pub(super) async fn submit(
        &self,
        access: &SkillAccess<Save>,
        base: EditBase,
        package: Option<Package>,
    ) -> Result<WriteResult> {
        let mut write = Write::new(access, base.current.as_ref(), package, WriteSource::Edit);
        write.skill_id = base.skill_id;
        self.review.submit(write, base.open_draft).await
    }

    async fn load_base_for_deletion(&self, access: &SkillAccess<Save>) -> Result<EditBase> {
        if access.to_workspace().is_none() {
            return Err(Error::forbidden(format!(
                "A grant does not let you delete the skill. Ask an editor of {}.",
                access.slug()
            )));
        }
        let base = self.load_base(access, None).await?;
        if base.manifest().is_none() {
            return Err(create_skill_not_found_error(access, access.name()));
        }
        Ok(base)
    }

    /// Returns the skill, or fails with a conflict unless its hash is `base_hash`.
    async fn get_skill_at<P>(
        &self,
        access: &SkillAccess<P>,
        base_hash: &str,
    ) -> Result<Arc<Skill>> {
        let skill = self.catalog.get_skill(access).await?;
        if skill.hash().to_string() != base_hash {
            return Err(create_conflict_error(skill.name(), true, Some(&skill)));
        }
        Ok(skill)
    }

    /// Returns the files in `manifest`, which is a revision of `skill`, with `name` in SKILL.md.
    async fn rename_package(
        &self,
        skill: &Skill,
        manifest: &Manifest,
        name: Name,
    ) -> Result<Package> {
        self.writer.validate_revision(skill.id, NamePolicy::Renamed(name), manifest).await
    }
}

/// Converts `file`, and looks up its content in `base_manifest` if it gives only a SHA-256.
fn to_draft_file(file: NewFile, base_manifest: Option<&Manifest>) -> Result<DraftFile> {
    let NewFile { path, content, executable } = file;
    let content = match content {
        FileContent::Bytes(bytes) => Content::Bytes(bytes),
        FileContent::Existing(sha256) => {
            let mut base_files = base_manifest.into_iter().flat_map(Manifest::files);
            let existing = base_files.find(|file| file.sha256 == sha256).ok_or_else(|| {
                let detail = format!(
                    "The skill holds no file with the sha256 given for {path}. Send its content."
                );
                Error::new(ErrorCode::UnknownContent, detail)
            })?;
            Content::Stored { sha256, size: existing.size }
        }
    };
    Ok(DraftFile { path, content, executable })
}
