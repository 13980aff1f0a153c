//! The result of a pull, a push or a removal of one skill.

use serde::Serialize;
use skillshelf_format::Digest;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Unchanged,
    Installed,
    Updated,
    Created,
    Pushed,
    Proposed,
    Removed,
    Failed,
}

/// What an operation did to one skill.
#[derive(Serialize)]
pub struct SkillResult {
    pub outcome: Outcome,
    /// The hash of the resulting revision, if there is one.
    pub hash: Option<Digest>,
    /// A phrase that says where the change was made, such as `in .agents/skills/deploy`.
    #[serde(skip)]
    pub destination: String,
    pub notes: Vec<String>,
}

impl SkillResult {
    /// Returns a result with `outcome` and `hash`, and with no destination or notes.
    pub fn new(outcome: Outcome, hash: Option<Digest>) -> Self {
        Self { outcome, hash, destination: String::new(), notes: Vec::new() }
    }
}
