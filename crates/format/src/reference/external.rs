//! The reserved directory, which holds what a skill refers to outside its own directory.
//!
//! `../../shared/rules.md` is stored as `_external/up2/shared/rules.md`. A directory that is
//! another skill is not copied: the file `_external/up1/other/NAME.skill-link` says that `../other`
//! is the skill `NAME`. The mapping is encoded in the file paths, so export, pull and push preserve
//! it.

use std::fmt;

use crate::{FilePath, Name};

pub const EXTERNAL_DIRECTORY: &str = "_external";
const SKILL_LINK_SUFFIX: &str = ".skill-link";

/// A path that is relative to an ancestor of a skill's directory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ExternalPath {
    /// How many levels that ancestor is above the skill's directory. It is 0 for a nested skill.
    pub level: usize,
    pub path: String,
}

impl ExternalPath {
    /// Parses `stored_path`, if it is in the reserved directory.
    pub fn from_stored_path(stored_path: &str) -> Option<Self> {
        let rest = stored_path.strip_prefix(EXTERNAL_DIRECTORY)?.strip_prefix("/up")?;
        let (level, path) = rest.split_once('/').unwrap_or((rest, ""));
        Some(Self { level: level.parse::<u8>().ok()?.into(), path: path.to_owned() })
    }

    /// Parses `stored_path` as a skill link. Returns the linked directory, and its skill.
    pub fn from_skill_link_path(stored_path: &FilePath) -> Option<(Self, Name)> {
        let name = stored_path.file_name().strip_suffix(SKILL_LINK_SUFFIX)?.parse().ok()?;
        Some((Self::from_stored_path(stored_path.parent())?, name))
    }

    /// Returns the path under which this is stored, or `None` if that is not a valid path.
    pub fn to_stored_path(&self) -> Option<FilePath> {
        format!("{EXTERNAL_DIRECTORY}/up{}/{}", self.level, self.path)
            .trim_end_matches('/')
            .parse()
            .ok()
    }

    /// Returns the path of the file which says that this directory is the skill `name`.
    pub fn to_skill_link_path(&self, name: &Name) -> Option<FilePath> {
        format!("{}/{name}{SKILL_LINK_SUFFIX}", self.to_stored_path()?).parse().ok()
    }
}

/// Formats the path relative to the skill's directory.
impl fmt::Display for ExternalPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", "../".repeat(self.level), self.path)
    }
}

/// The directories above a skill in its repository or on disk.
pub struct AncestorDirectories<'a> {
    /// The number of levels above the skill's directory.
    pub depth: usize,
    /// The name of the source's root directory. A reference such as
    /// `~/.claude/skills/ROOT_NAME/path` assumes that the whole repository is installed under that
    /// name.
    pub root_name: &'a str,
    /// Returns whether a file or a directory is at a path.
    pub has_path: &'a dyn Fn(&ExternalPath) -> bool,
    /// Whether the skill is installed in a project. A path without `../` or a variable, such as
    /// `docs/api.md`, is then assumed to name a file of the project, not a dependency of the skill.
    pub is_in_project: bool,
}

impl AncestorDirectories<'_> {
    /// Returns whether the `/`-separated `directory` is one such as `.claude/skills/name`.
    pub fn is_project_directory(directory: &str) -> bool {
        let components = Vec::from_iter(directory.split('/'));
        components
            .array_windows()
            .any(|[parent, child]| parent.starts_with('.') && *child == "skills")
    }
}
