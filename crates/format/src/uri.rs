use std::{fmt, str::FromStr};

use percent_encoding::percent_decode_str;

use crate::{FilePath, Name, NameError, PathError};

pub(crate) const SCHEME: &str = "skill://";

/// A URI of the form `skill://name`, `skill://name/path` or `skill://workspace:name/path`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SkillUri {
    /// The owning workspace, if the URI is qualified with one.
    pub workspace: Option<Name>,
    pub name: Name,
    pub path: Option<FilePath>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UriError {
    #[error("A skill's URI starts with skill://, as in skill://name/SKILL.md.")]
    Scheme,
    #[error("The URI's percent-escapes are not UTF-8.")]
    Encoding,
    #[error(transparent)]
    Name(#[from] NameError),
    #[error(transparent)]
    Path(#[from] PathError),
}

impl SkillUri {
    pub fn for_skill(name: &Name) -> Self {
        Self { workspace: None, name: name.clone(), path: None }
    }

    pub fn for_file(name: &Name, path: &FilePath) -> Self {
        Self { path: Some(path.clone()), ..Self::for_skill(name) }
    }

    /// Parses `text` leniently, as agents write references: the scheme is optional, and `..` may
    /// lead to a sibling skill. Use it only for reads, because a write needs an exact target.
    pub fn parse_reference(text: &str) -> Result<Self, UriError> {
        let text = text.trim();
        let (_, components) =
            crate::reference::resolve_components("", text.strip_prefix(SCHEME).unwrap_or(text));
        format!("{SCHEME}{}", components.join("/")).parse()
    }

    /// Splits `text` into the URI of the skill that it starts with, and the rest as it is written.
    pub fn split_reference(text: &str) -> Option<(Self, &str)> {
        let text = text.trim();
        let (skill, reference) = text.strip_prefix(SCHEME).unwrap_or(text).split_once('/')?;
        Some((format!("{SCHEME}{skill}").parse().ok()?, reference))
    }

    /// Returns the URI of `path` in the same skill, with the same workspace qualifier.
    pub fn with_path(&self, path: &FilePath) -> Self {
        Self { path: Some(path.clone()), ..self.clone() }
    }

    /// Returns the URI's path, which defaults to SKILL.md.
    pub fn get_path_or_skill_md(&self) -> FilePath {
        self.path.clone().unwrap_or_else(FilePath::skill_md)
    }
}

impl FromStr for SkillUri {
    type Err = UriError;

    fn from_str(text: &str) -> Result<Self, UriError> {
        let rest = text.trim().strip_prefix(SCHEME).ok_or(UriError::Scheme)?;
        let (skill, path) = rest.split_once('/').unwrap_or((rest, ""));
        let (workspace, name) = match skill.split_once(':') {
            Some((workspace, name)) => (Some(workspace.parse()?), name),
            None => (None, skill),
        };
        let path = percent_decode_str(path).decode_utf8().map_err(|_| UriError::Encoding)?;
        let path = (!path.is_empty()).then(|| path.parse()).transpose()?;
        Ok(Self { workspace, name: name.parse()?, path })
    }
}

impl fmt::Display for SkillUri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(SCHEME)?;
        if let Some(workspace) = &self.workspace {
            write!(f, "{workspace}:")?;
        }
        f.write_str(self.name.as_str())?;
        self.path.iter().try_for_each(|path| write!(f, "/{}", path.to_url_encoded()))
    }
}
