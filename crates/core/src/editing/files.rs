//! Single-file edits. They preserve concurrent changes to the skill's other files.

use bytes::Bytes;
use skillshelf_api_types::ErrorCode;
use skillshelf_format::{DraftFile, FilePath, Manifest};

use super::{
    base::{EditBase, FileVersion},
    service::EditService,
};
use crate::{
    auth::{SkillAccess, permission::Save},
    catalog::create_skill_not_found_error,
    error::{Error, Result},
    review::WriteResult,
};

/// The maximum number of attempts at an edit, which is retried if a concurrent write changes the
/// skill.
const MAX_ATTEMPTS: usize = 64;

impl EditService {
    /// Writes `content` to `path`. To replace a file, `version` must be a prefix of its SHA-256.
    pub async fn save_file(
        &self,
        access: &SkillAccess<Save>,
        path: &FilePath,
        content: Bytes,
        version: Option<&str>,
    ) -> Result<WriteResult> {
        let create_file = |base: &EditBase| {
            let file = DraftFile::new(path.clone(), content.clone());
            if base.manifest().is_none() && !file.is_skill_md() {
                let name = access.name();
                let detail = format!("There is no skill named {name}. Save its SKILL.md first.");
                return Err(Error::not_found(detail));
            }
            base.check_file_version(path, version)?;
            let executable = base.get_file(path).is_some_and(|old_file| old_file.executable);
            Ok(Some(DraftFile { executable, ..file }))
        };
        let loaded_file = version.map(|version| FileVersion { path, version });
        self.replace_file(access, path, loaded_file, create_file).await
    }

    /// Deletes the file at `path`. If `version` is set, it must be a prefix of the file's SHA-256.
    pub async fn delete_file(
        &self,
        access: &SkillAccess<Save>,
        path: &FilePath,
        version: Option<&str>,
    ) -> Result<WriteResult> {
        let name = access.name();
        let check_deletion = |base: &EditBase| {
            if base.manifest().is_none() {
                return Err(create_skill_not_found_error(access, name));
            }
            if base.get_file(path).is_none() {
                return Err(Error::not_found(format!("The skill {name} has no file {path}.")));
            }
            if path.is_skill_md() {
                let detail = format!(
                    "A skill cannot lose its SKILL.md. To delete all of it, name skill://{name}."
                );
                return Err(Error::new(ErrorCode::MissingSkillMd, detail));
            }
            if version.is_some() {
                base.check_file_version(path, version)?;
            }
            Ok(None)
        };
        self.replace_file(access, path, None, check_deletion).await
    }

    /// Replaces the file at `path` with the result of `create_file`, or deletes it if that is `None`.
    async fn replace_file(
        &self,
        access: &SkillAccess<Save>,
        path: &FilePath,
        loaded_file: Option<FileVersion<'_>>,
        create_file: impl Fn(&EditBase) -> Result<Option<DraftFile>>,
    ) -> Result<WriteResult> {
        let mut attempt_count = 1;
        loop {
            let base = self.load_base(access, loaded_file).await?;
            let base_files = base.manifest().map(Manifest::files).unwrap_or_default();
            let other_files = base_files.iter().filter(|file| file.path != *path);
            let files = other_files.map(DraftFile::from).chain(create_file(&base)?).collect();
            let package = self.validate_package(access, &base, files).await?;
            match self.submit(access, base, Some(package)).await {
                Err(error) if is_concurrent_change(&error) && attempt_count < MAX_ATTEMPTS => {
                    attempt_count += 1;
                }
                result => return result,
            }
        }
    }
}

fn is_concurrent_change(error: &Error) -> bool {
    matches!(error.code(), ErrorCode::StaleBase | ErrorCode::NameTaken | ErrorCode::ContentDeleted)
}
