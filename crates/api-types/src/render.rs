//! Rendered files, previews and diffs. The server renders them, to keep the browser bundle small.

use serde::{Deserialize, Serialize};
use skillshelf_format::{Digest, FileEntry, FilePath, Notice};
use utoipa::{IntoParams, ToSchema};

use crate::string_enum;

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RenderQuery {
    /// The breadcrumbs that lead to this file. They are propagated to the links in the result.
    pub via: Option<String>,
    /// Whether to return the exact text instead of HTML.
    #[serde(default)]
    pub plain: bool,
    /// With `plain`, the maximum number of bytes of text to return.
    pub limit: Option<usize>,
}

/// The maximum number of bytes of a file that are rendered.
pub const MAX_RENDERED_BYTES: usize = 512 << 10;

/// A rendered file or directory of a skill.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[schema(as = Rendered)]
pub enum RenderedFile {
    Markdown(Document),
    /// Highlighted source code. If `truncated` is true, `html` has only the start of the file.
    Code {
        html: String,
        truncated: bool,
    },
    Plain {
        text: String,
        tokens: u64,
        truncated: bool,
    },
    Image,
    Binary,
    #[serde(rename = "folder")]
    Directory {
        files: Vec<FileEntry>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Document {
    /// The frontmatter fields. Nested keys are joined with dots.
    pub fields: Vec<Field>,
    /// A sentence that describes the tools or hooks that the frontmatter grants, if any.
    pub permissions: Option<String>,
    /// The sanitized HTML, which is safe to insert into a page.
    pub html: String,
    /// Whether `html` has only the start of the file.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Field {
    pub key: String,
    pub value: String,
}

/// The parts of an unsaved skill that are needed to validate it and to render one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Draft {
    pub name: String,
    pub skill_md: String,
    /// Every file, including SKILL.md.
    pub files: Vec<DraftEntry>,
    /// The file to render.
    #[serde(rename = "shown")]
    pub selected_file: Option<TextFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DraftEntry {
    pub path: String,
    pub size: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ShownFile)]
pub struct TextFile {
    pub path: FilePath,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Preview {
    /// The reason that a save would be rejected, if any.
    pub error: Option<String>,
    pub warnings: Vec<Notice>,
    /// Advice on making the skill easier to find in a search.
    pub advice: Vec<String>,
    pub rendered: Option<RenderedFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DiffQuery {
    /// The hash of the older revision.
    pub from: Digest,
    /// The hash of the newer revision. The default is the current revision.
    pub to: Option<Digest>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Diff {
    pub files: Vec<FileDiff>,
}

string_enum! {
    pub enum Change { Added, Removed, Changed, Same }
}

impl Change {
    /// Returns the prefix of a line with this change in a unified diff.
    pub fn get_sign(self) -> char {
        match self {
            Self::Added => '+',
            Self::Removed => '-',
            Self::Changed | Self::Same => ' ',
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FileDiff {
    pub path: FilePath,
    pub change: Change,
    /// The new executable bit, if it changed.
    pub executable: Option<bool>,
    /// Whether the file is binary, in which case `hunks` is empty.
    pub binary: bool,
    /// The groups of changed lines, each with its context lines.
    pub hunks: Vec<Vec<DiffLine>>,
    /// Whether `hunks` has only the start of the diff. The `patch` routes return the whole diff.
    #[serde(default)]
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DiffLine {
    pub change: Change,
    /// The line number in the new file, or in the old file for a removed line.
    pub number: usize,
    pub text: String,
}
