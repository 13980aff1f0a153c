//! Determines which skill a path belongs to. That depends on whether each SKILL.md above it is valid.

use skillshelf_api_types::{Note, NoteKind, SourceLocation};
use skillshelf_format::{Name, NamePolicy, SKILL_MD, SkillMd, ValidationError};

use super::{
    Candidate, Plan,
    collect::SkillFile,
    symlinks::{self, LinkTarget},
};
use crate::{Error, listing::split_path};

/// Whether a discovered directory is a skill, according to the validation of its SKILL.md.
#[derive(Clone)]
pub(super) enum SkillStatus {
    /// A skill, with its name. The name is absent if the SKILL.md exceeds a limit.
    Skill(Option<Name>),
    /// Not a skill, for this reason. Its files belong to the enclosing skill, if there is one.
    PlainDirectory(ValidationError),
}

impl SkillStatus {
    pub fn from_validation(result: Result<&Name, &ValidationError>) -> Self {
        match result {
            Ok(name) => Self::Skill(Some(name.clone())),
            Err(
                ValidationError::FileTooLarge { .. } | ValidationError::DescriptionTooLong { .. },
            ) => Self::Skill(None),
            Err(error) => Self::PlainDirectory(error.clone()),
        }
    }
}

impl Plan {
    /// Returns the status of the discovered `directory`. It reads the SKILL.md only once.
    pub(super) async fn get_skill_status(&self, directory: &str) -> Result<SkillStatus, Error> {
        if let Some(status) = self.status_by_directory.lock().get(directory) {
            return Ok(status.clone());
        }
        let skill = &self.skills[directory];
        let status = match symlinks::resolve_symlink(&self.source, &skill.skill_md).await? {
            LinkTarget::Entry(path)
                if self.source.listing.0[&path].size > self.limits.skill_md_bytes =>
            {
                SkillStatus::Skill(None)
            }
            LinkTarget::Entry(path) => {
                let name_policy = NamePolicy::Fallback(skill.default_name.clone());
                let skill_md =
                    SkillMd::validate(&self.source.read(&path).await?, &name_policy, &self.limits);
                SkillStatus::from_validation(skill_md.as_ref().map(|skill_md| &skill_md.name))
            }
            LinkTarget::Directory(_) | LinkTarget::Broken(_) => {
                SkillStatus::PlainDirectory(ValidationError::MissingSkillMd)
            }
        };
        self.status_by_directory.lock().insert(directory.to_owned(), status.clone());
        Ok(status)
    }

    /// Returns a note for each invalid SKILL.md that `candidate` includes as an ordinary file.
    pub(super) fn list_plain_directory_notes(&self, candidate: &Candidate) -> Vec<Note> {
        let statuses = self.status_by_directory.lock();
        let create_note = |file: &SkillFile| {
            let (directory, file_name) = split_path(&file.source_path);
            let status = statuses
                .get(directory)
                .filter(|_| file_name == SKILL_MD && !file.path.is_skill_md());
            let Some(SkillStatus::PlainDirectory(error)) = status else { return None };
            let message = format!(
                "{} is not a valid skill, so its folder stays in this one. {error}",
                file.path
            );
            Some(Note {
                location: Some(SourceLocation {
                    file: file.source_path.clone(),
                    line: error.line(),
                }),
                stored_path: Some(file.path.clone()),
                ..Note::new(NoteKind::Warning, Some(&candidate.directory), message)
            })
        };
        candidate.collected.files.iter().filter_map(create_note).collect()
    }

    /// Returns the directory of the innermost skill that contains `path` or is `path`. Only directories
    /// whose path is longer than `min_length` bytes are considered. If `may_read` is false, no SKILL.md
    /// is read, and each one is assumed to be valid.
    pub(super) async fn find_owning_skill(
        &self,
        path: &str,
        min_length: Option<usize>,
        may_read: bool,
    ) -> Result<Option<&str>, Error> {
        let ends =
            [path.len()].into_iter().chain(path.rmatch_indices('/').map(|(end, _)| end)).chain([0]);
        for end in Vec::from_iter(ends.take_while(|end| Some(*end) > min_length)) {
            if let Some((directory, skill)) = self.skills.get_key_value(&path[..end])
                && !skill.is_embedded
                && !(may_read
                    && matches!(
                        self.get_skill_status(directory).await?,
                        SkillStatus::PlainDirectory(_)
                    ))
            {
                return Ok(Some(directory));
            }
        }
        Ok(None)
    }
}
