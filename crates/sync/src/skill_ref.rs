//! References to skills on a server.

use std::{fmt, str::FromStr};

use skillshelf_format::{Name, NameError};

/// A skill as the user specifies it, with an optional workspace: `deploy` or `ana:deploy`.
#[derive(Clone, Debug, PartialEq)]
pub struct SkillSpec {
    pub workspace: Option<Name>,
    pub name: Name,
}

/// A fully qualified reference to a skill.
#[derive(Clone, Debug, PartialEq)]
pub struct SkillRef {
    pub workspace: Name,
    pub name: Name,
}

impl SkillSpec {
    /// Returns the full reference, using `default_workspace` if no workspace was specified.
    pub fn qualify(&self, default_workspace: &Name) -> SkillRef {
        SkillRef::new(self.workspace.as_ref().unwrap_or(default_workspace), &self.name)
    }
}

impl SkillRef {
    pub fn new(workspace: &Name, name: &Name) -> Self {
        Self { workspace: workspace.clone(), name: name.clone() }
    }
}

impl FromStr for SkillSpec {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        Ok(match text.split_once(':') {
            Some((workspace, name)) => {
                Self { workspace: Some(workspace.parse()?), name: name.parse()? }
            }
            None => Self { workspace: None, name: text.parse()? },
        })
    }
}

impl From<SkillRef> for SkillSpec {
    fn from(skill_ref: SkillRef) -> Self {
        Self { workspace: Some(skill_ref.workspace), name: skill_ref.name }
    }
}

impl fmt::Display for SkillSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.workspace {
            Some(workspace) => write!(formatter, "{workspace}:{}", self.name),
            None => write!(formatter, "{}", self.name),
        }
    }
}

impl fmt::Display for SkillRef {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.workspace, self.name)
    }
}
