use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A repair or a warning that is reported to the author of an accepted skill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Notice {
    pub code: NoticeCode,
    pub message: String,
    /// The 1-based line of SKILL.md that the notice refers to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum NoticeCode {
    RenamedSkillMd,
    RemovedByteOrderMark,
    RemovedLeadingSpace,
    MovedComment,
    ReplacedLineEnds,
    ReplacedNoBreakSpace,
    QuotedValue,
    AddedName,
    ReplacedName,
    LongDescription,
    UnportableField,
    PartialDescription,
    FragileSyntax,
}

impl Notice {
    pub(crate) fn new(code: NoticeCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), line: None }
    }

    pub(crate) fn on_line(code: NoticeCode, line: usize, message: &str) -> Self {
        Self { code, message: format!("SKILL.md, line {line}: {message}"), line: Some(line) }
    }

    /// Returns whether the notice reports a change to the submitted file.
    pub fn is_repair(&self) -> bool {
        !self.is_unportable()
            && !matches!(self.code, NoticeCode::PartialDescription | NoticeCode::FragileSyntax)
    }

    /// Returns whether the notice reports something that an agent application's built-in skill
    /// loader may reject.
    pub fn is_unportable(&self) -> bool {
        matches!(self.code, NoticeCode::LongDescription | NoticeCode::UnportableField)
    }
}
