//! A local or remote skill in a listing or a search result.

use std::path::PathBuf;

use skillshelf_api_types::Skill;
use skillshelf_format::Name;

use super::installed::InstalledSkill;
use crate::skill_ref::SkillSpec;

#[derive(Clone)]
pub struct CatalogEntry {
    pub name: Name,
    pub description: String,
    /// The workspace through which a remote skill is accessed, unless that is the default one.
    pub workspace: Option<Name>,
    /// The path of a local skill's SKILL.md. It is `None` for a remote skill.
    pub skill_md_path: Option<PathBuf>,
}

impl CatalogEntry {
    /// Returns the spec that selects this skill in a command or a URI.
    pub fn to_spec(&self) -> SkillSpec {
        SkillSpec { workspace: self.workspace.clone(), name: self.name.clone() }
    }
}

impl From<&InstalledSkill> for CatalogEntry {
    fn from(skill: &InstalledSkill) -> Self {
        Self {
            name: skill.name.clone(),
            description: skill.description.clone(),
            workspace: None,
            skill_md_path: skill.skill_md_path.file_name().map(|name| skill.path.join(name)),
        }
    }
}

impl From<Skill> for CatalogEntry {
    fn from(skill: Skill) -> Self {
        Self {
            name: skill.name,
            description: skill.description,
            workspace: None,
            skill_md_path: None,
        }
    }
}
