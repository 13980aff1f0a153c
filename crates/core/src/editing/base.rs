//! The version that an edit starts from, and the checks that the caller has seen that version.

use skillshelf_api_types::{ErrorCode, ProposalState};
use skillshelf_db::SkillId;
use skillshelf_format::{Digest, FileEntry, FilePath, Manifest, Name};

use crate::{
    catalog::Skill,
    error::{Error, Result},
    review::Proposal,
    skills::create_conflict_error,
};

const MIN_VERSION_CHARS: usize = 6;

/// A file that the caller has loaded, and the prefix of its SHA-256 that the load returned.
#[derive(Clone, Copy)]
pub struct FileVersion<'a> {
    pub path: &'a FilePath,
    pub version: &'a str,
}

impl FileVersion<'_> {
    fn is_in(self, manifest: Option<&Manifest>) -> bool {
        let file = manifest.and_then(|manifest| manifest.get(self.path.as_str()));
        file.is_some() && find_version_error(self.path, file, Some(self.version)).is_none()
    }
}

/// The current skill and, for a caller whose writes are reviewed, the proposal that the edit continues.
pub struct EditBase {
    pub skill_id: SkillId,
    pub current: Option<Skill>,
    pub open_draft: Option<Proposal>,
    /// The files of a rejected proposal that the caller has loaded and is now correcting.
    rejected_draft_files: Option<Manifest>,
}

impl EditBase {
    pub fn new(current: Option<Skill>) -> Self {
        let skill_id = current.as_ref().map_or_else(SkillId::generate, |skill| skill.id);
        Self { skill_id, current, open_draft: None, rejected_draft_files: None }
    }

    /// Continues `proposal` if it is open, or if it was rejected and `loaded_file` comes from it.
    pub fn continue_proposal(&mut self, proposal: Proposal, loaded_file: Option<FileVersion>) {
        let has_loaded = |manifest| loaded_file.is_some_and(|file| file.is_in(manifest));
        match proposal.metadata.state {
            ProposalState::Open => {
                self.skill_id = proposal.skill_id;
                self.open_draft = Some(proposal);
            }
            ProposalState::Rejected
                if has_loaded(proposal.manifest.as_ref()) && !has_loaded(self.manifest()) =>
            {
                self.skill_id = proposal.skill_id;
                self.rejected_draft_files = proposal.manifest;
            }
            ProposalState::Rejected | ProposalState::Approved => {}
        }
    }

    /// Returns the files that the edit starts from, or `None` for a new skill.
    pub fn manifest(&self) -> Option<&Manifest> {
        let draft_files = self.open_draft.as_ref().and_then(|draft| draft.manifest.as_ref());
        draft_files
            .or(self.rejected_draft_files.as_ref())
            .or(self.current.as_ref().map(Skill::manifest))
    }

    pub fn get_file(&self, path: &FilePath) -> Option<&FileEntry> {
        self.manifest()?.get(path.as_str())
    }

    /// Fails unless `version` identifies the file at `path`, or both are absent.
    pub fn check_file_version(&self, path: &FilePath, version: Option<&str>) -> Result<()> {
        let Some(mut detail) = find_version_error(path, self.get_file(path), version) else {
            return Ok(());
        };
        if self.open_draft.is_some() {
            detail += " Saves build on your draft, so load it with draft: true.";
        }
        Err(Error::new(ErrorCode::StaleVersion, detail))
    }

    /// Fails unless `base_hash` is the hash of the current skill or of the draft. It is absent or
    /// empty to create the skill `name`.
    pub fn check_hash(&self, name: &Name, base_hash: Option<&str>) -> Result<()> {
        let base_hash = base_hash.filter(|hash| !hash.is_empty());
        let is_base =
            |hash: Option<Digest>| hash.map(|hash| hash.to_string()).as_deref() == base_hash;
        if is_base(self.current.as_ref().map(Skill::hash))
            || is_base(self.manifest().map(Manifest::compute_hash))
        {
            return Ok(());
        }
        Err(create_conflict_error(name, base_hash.is_some(), self.current.as_ref()))
    }
}

/// Returns an error message unless `version` is a prefix of the SHA-256 of `file`, or both are absent.
fn find_version_error(
    path: &FilePath,
    file: Option<&FileEntry>,
    version: Option<&str>,
) -> Option<String> {
    let version = version.map(str::trim).filter(|version| !version.is_empty());
    match (file, version) {
        (None, None) => None,
        (None, Some(_)) => Some(format!(
            "{path} does not exist, or was deleted since it was loaded. Save it without a version to create it."
        )),
        (Some(_), None) => {
            Some(format!("{path} exists. Load it, then save with the version from its header."))
        }
        (Some(_), Some(version)) if version.len() < MIN_VERSION_CHARS => Some(format!(
            "A version has at least {MIN_VERSION_CHARS} characters. Load {path}, and use the one in its header."
        )),
        (Some(file), Some(version)) if file.sha256.to_string().starts_with(version) => None,
        (Some(_), Some(_)) => Some(format!(
            "{path} has changed since that version. Load it again, redo the change on the new text, and save with the new version."
        )),
    }
}
