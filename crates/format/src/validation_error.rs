use crate::{Count, FilePath, Name, NameError, PathError, Size};

/// The reason that a skill is rejected. Each message tells the author what to change.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ValidationError {
    #[error(transparent)]
    #[strum(serialize = "invalid_name")]
    Name(#[from] NameError),
    #[error(transparent)]
    #[strum(serialize = "invalid_path")]
    Path(#[from] PathError),

    #[error("{0} is listed twice, perhaps in two Unicode forms. Keep one.")]
    DuplicatePath(FilePath),
    #[error("{0} and {1} differ only in letter case, so many disks cannot hold both. Rename one.")]
    CaseCollision(String, String),
    #[error("{0} is both a file and a folder. Rename one of them.")]
    #[strum(serialize = "file_and_folder")]
    FileAndDirectory(String),

    #[error("The skill has {} files, and the limit is {}. Remove files, or split the skill.", Count(*count), Count(*limit))]
    TooManyFiles { count: u64, limit: u64 },
    #[error(
        "{path} is {:#}, and the limit is {:#}. {}", Size(*size), Size(*limit),
        if path.is_skill_md() { "Move detail into other files that it refers to." } else { "Shrink it, split it or leave it out." }
    )]
    FileTooLarge { path: FilePath, size: u64, limit: u64 },
    #[error("The skill's files total {:#}, and the limit is {:#}. Remove or shrink its largest files.", Size(*size), Size(*limit))]
    SkillTooLarge { size: u64, limit: u64 },
    #[error("The description has {} characters, and the limit is {}. Shorten it, and move detail into the body.", Count(*chars), Count(*limit))]
    DescriptionTooLong { chars: u64, limit: u64 },
    #[error(
        "{0} is not UTF-8 text, and this server stores only text. Leave it out, or save it as UTF-8."
    )]
    BinaryFile(FilePath),

    #[error("The skill has no SKILL.md. Add one at the top of its folder.")]
    MissingSkillMd,
    #[error("SKILL.md is not UTF-8 text, from line {line} on. Save it with the UTF-8 encoding.")]
    NotUtf8 { line: usize },
    #[error(
        "SKILL.md has no frontmatter. Start it with a line of ---, a line such as \"description: When to use this skill\", and another line of ---."
    )]
    MissingFrontmatter,
    #[error("The frontmatter of SKILL.md never ends. Close it with a line of ---.")]
    UnclosedFrontmatter,
    #[error(
        "The frontmatter of SKILL.md is not valid YAML, on line {line}: {reason}. If the value is text, put it in quotes."
    )]
    #[strum(serialize = "invalid_yaml")]
    Yaml { line: usize, reason: String },
    #[error(
        "The frontmatter of SKILL.md expands past the limit of {limit}. Remove its aliases, or move data into another file."
    )]
    FrontmatterTooComplex { limit: String },
    #[error(
        "SKILL.md has no description. Add \"description:\" to its frontmatter, saying what the skill does and when to use it."
    )]
    MissingDescription,
    #[error(
        "The description in SKILL.md is a list, a mapping or a number. Write it as text, in quotes."
    )]
    DescriptionNotText,
    #[error(
        "SKILL.md names the skill \"{actual}\", but it is being saved as \"{expected}\". Make the two agree."
    )]
    NameMismatch { actual: Name, expected: Name },
    #[error(
        "SKILL.md has no usable name. Add \"name:\" to its frontmatter, in lowercase letters, digits and hyphens."
    )]
    MissingName,
}

impl ValidationError {
    /// Returns the stable identifier of this kind of error, such as `file_too_large`.
    pub fn code(&self) -> &'static str {
        self.into()
    }

    /// Returns the 1-based line of SKILL.md that has the error. An error in the frontmatter as a
    /// whole is reported on line 1.
    pub fn line(&self) -> Option<usize> {
        match self {
            Self::NotUtf8 { line } | Self::Yaml { line, .. } => Some(*line),
            Self::MissingFrontmatter
            | Self::UnclosedFrontmatter
            | Self::FrontmatterTooComplex { .. }
            | Self::MissingDescription
            | Self::DescriptionNotText
            | Self::DescriptionTooLong { .. }
            | Self::MissingName => Some(1),
            _ => None,
        }
    }

    /// Returns whether the skill exceeds a limit on its size or file count.
    pub fn is_too_large(&self) -> bool {
        matches!(
            self,
            Self::TooManyFiles { .. } | Self::FileTooLarge { .. } | Self::SkillTooLarge { .. }
        )
    }
}
