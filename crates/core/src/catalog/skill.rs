use skillshelf_api_types::{self as api, AccessLevel, ErrorCode, SkillDetail};
use skillshelf_db::{SkillId, WorkspaceId};
use skillshelf_format::{Digest, FileEntry, FilePath, Manifest, Name, Notice};

use crate::{
    auth::AuthContext,
    error::{Error, Result},
};

/// A revision of a skill, with its name and state in one workspace. Only methods that require
/// authorization return a `Skill`, so code that has a `Skill` may read its files.
#[derive(Clone)]
pub struct Skill {
    pub(crate) id: SkillId,
    pub(crate) owner_id: WorkspaceId,
    /// The number of the first revision that the workspace may see.
    pub(crate) first_visible_revision: i64,
    pub(crate) metadata: api::Skill,
    pub(crate) manifest: Manifest,
    pub(crate) notices: Vec<Notice>,
}

impl Skill {
    pub fn name(&self) -> &Name {
        &self.metadata.name
    }

    pub fn description(&self) -> &str {
        &self.metadata.description
    }

    pub fn hash(&self) -> Digest {
        self.metadata.hash
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    pub fn is_enabled(&self) -> bool {
        self.metadata.enabled
    }

    pub(crate) fn owner_slug(&self) -> &Name {
        &self.metadata.owner
    }

    /// Returns the manifest entry at `path`, or fails.
    pub fn get_file(&self, path: &FilePath) -> Result<&FileEntry> {
        let create_error =
            || Error::not_found(format!("The skill {} has no file {path}.", self.name()));
        self.manifest.get(path.as_str()).ok_or_else(create_error)
    }

    /// Returns whether the caller in `context` can find and load this skill. A disabled skill is
    /// hidden from agents.
    pub(crate) fn is_visible_to(&self, context: &AuthContext) -> bool {
        self.is_enabled() || !context.caller.is_agent()
    }

    pub(crate) fn is_owned_by(&self, context: &AuthContext) -> bool {
        self.owner_id == context.workspace.id
    }

    /// Fails if the workspace of `context` has this skill through a share, which is read-only.
    pub(crate) fn check_owned_by(&self, context: &AuthContext) -> Result<()> {
        if self.is_owned_by(context) {
            return Ok(());
        }
        let owner = self.owner_slug();
        let detail = format!(
            "The skill {} belongs to {owner}, and is read-only in {}. Change it in {owner}, or use another name.",
            self.name(),
            context.slug()
        );
        Err(Error::new(ErrorCode::ReadOnly, detail))
    }

    /// Converts this to the wire type, for the caller in `context`.
    pub fn to_summary(&self, context: &AuthContext) -> api::Skill {
        let is_writable = self.is_owned_by(context) && context.can_save();
        self.to_summary_with_access(if is_writable {
            AccessLevel::Write
        } else {
            AccessLevel::Read
        })
    }

    pub(crate) fn to_summary_with_access(&self, access: AccessLevel) -> api::Skill {
        api::Skill { read_only: access == AccessLevel::Read, ..self.metadata.clone() }
    }

    /// Converts this to the wire type that also lists its files, for the caller in `context`.
    pub fn to_detail(&self, context: &AuthContext) -> SkillDetail {
        SkillDetail {
            skill: self.to_summary(context),
            files: self.manifest.files().to_vec(),
            warnings: self.notices.clone(),
        }
    }
}

pub fn create_skill_not_found_error(context: &AuthContext, name: &Name) -> Error {
    Error::not_found(format!("There is no skill named {name} in {}.", context.slug()))
}
