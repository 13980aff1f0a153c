use std::{borrow::Borrow, fmt, str::FromStr};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use utoipa::ToSchema;

use crate::text::is_control;

pub const SKILL_MD: &str = "SKILL.md";

const MAX_PATH_BYTES: usize = 1024;
/// The maximum length of a file name on common file systems.
const MAX_COMPONENT_BYTES: usize = 255;

const URL_ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The path of a file within its skill. It is relative, `/`-separated, in Unicode NFC, and safe to
/// join to a directory on disk. Paths sort by their UTF-8 bytes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct FilePath(String);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    #[error("A file's path is empty. Give each file a name.")]
    Empty,
    #[error("A path has {0} bytes, and the limit is {MAX_PATH_BYTES}. Shorten it.")]
    TooLong(usize),
    #[error("A part of {0:?} has {1} bytes, and the limit is {MAX_COMPONENT_BYTES}. Shorten it.")]
    ComponentTooLong(String, usize),
    #[error("{0:?} is an absolute path. Write it relative to the skill's folder.")]
    Absolute(String),
    #[error("{0:?} has a backslash. Put / between folders.")]
    Backslash(String),
    #[error("{0:?} has a control character. Rename the file.")]
    ControlCharacter(String),
    #[error("{0:?} has a \"..\" part. A skill's files must stay inside its folder.")]
    Traversal(String),
    #[error("{0:?} has an empty or \".\" part. Write it plainly, as in scripts/run.sh.")]
    EmptyComponent(String),
    #[error("{0:?} is git's own data, which a skill cannot hold. Leave .git out.")]
    Git(String),
}

impl FilePath {
    pub fn skill_md() -> Self {
        Self(SKILL_MD.to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_skill_md(&self) -> bool {
        self.0 == SKILL_MD
    }

    pub fn is_markdown(&self) -> bool {
        matches!(self.extension().as_deref(), Some("md" | "markdown" | "mdx"))
    }

    /// Returns the parent directory, or "" for a file at the root of the skill.
    pub fn parent(&self) -> &str {
        self.0.rsplit_once('/').map_or("", |(directory, _)| directory)
    }

    /// Yields each ancestor directory, outermost first.
    pub fn ancestors(&self) -> impl Iterator<Item = &str> {
        self.0.match_indices('/').map(|(end, _)| &self.0[..end])
    }

    pub fn file_name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// Returns the extension in lowercase, without the dot.
    pub fn extension(&self) -> Option<String> {
        self.file_name().rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase())
    }

    /// Returns the path percent-encoded for a URL, with `/` unescaped.
    pub fn to_url_encoded(&self) -> impl fmt::Display {
        utf8_percent_encode(&self.0, URL_ESCAPED)
    }
}

impl TryFrom<String> for FilePath {
    type Error = PathError;

    fn try_from(text: String) -> Result<Self, PathError> {
        let path = if text.is_ascii() { text } else { text.nfc().collect() };
        let has_drive = matches!(path.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic());
        let components = || path.split('/');
        let max_component_bytes = components().map(str::len).max().unwrap_or_default();

        if path.is_empty() {
            Err(PathError::Empty)
        } else if path.len() > MAX_PATH_BYTES {
            Err(PathError::TooLong(path.len()))
        } else if path.chars().any(is_control) {
            Err(PathError::ControlCharacter(path))
        } else if path.starts_with('/') || has_drive {
            Err(PathError::Absolute(path))
        } else if path.contains('\\') {
            Err(PathError::Backslash(path))
        } else if components().any(|component| component == "..") {
            Err(PathError::Traversal(path))
        } else if components().any(|component| trim_windows_suffix(component).is_empty()) {
            Err(PathError::EmptyComponent(path))
        } else if components().any(is_git_directory) {
            Err(PathError::Git(path))
        } else if max_component_bytes > MAX_COMPONENT_BYTES {
            Err(PathError::ComponentTooLong(path, max_component_bytes))
        } else {
            Ok(Self(path))
        }
    }
}

/// Removes the trailing dots and spaces of `component`, which Windows ignores.
fn trim_windows_suffix(component: &str) -> &str {
    component.trim_end_matches(['.', ' '])
}

/// Returns whether `component` is `.git` or its Windows short name.
fn is_git_directory(component: &str) -> bool {
    [".git", "git~1"]
        .iter()
        .any(|git_name| trim_windows_suffix(component).eq_ignore_ascii_case(git_name))
}

impl FromStr for FilePath {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        text.to_owned().try_into()
    }
}

impl Borrow<str> for FilePath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for FilePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
