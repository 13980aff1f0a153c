//! Hints: skills that are suggested for a task without an explicit search.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Skill, string_enum};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct HintQuery {
    /// The task, or the last prompt.
    pub text: String,
    /// The names of skills to exclude because they were already suggested.
    #[serde(rename = "seen", default)]
    pub excluded_names: Vec<String>,
    /// Whether to also return the matches that are below the hint threshold.
    #[serde(default)]
    pub explain: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Hints {
    /// The suggested skills: at most four, and none if no skill is relevant.
    pub hints: Vec<Hint>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<Hint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub semantic: Option<SemanticStatus>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Hint {
    #[serde(flatten)]
    pub skill: Skill,
    /// The words of the task that occur in the skill, highest weight first.
    #[serde(rename = "matched")]
    pub matched_words: Vec<String>,
}

/// The status of semantic search, on a server that has an embedding model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Semantic)]
pub struct SemanticStatus {
    pub state: SemanticState,
    /// The number of the workspace's skills that have an embedding.
    #[serde(rename = "done")]
    pub embedded_count: usize,
    pub total: usize,
}

string_enum! {
    pub enum SemanticState { Loading, Indexing, Ready, Slow, Failed }
}

impl SemanticStatus {
    /// Returns a warning to show with search results, unless the state is `Ready`.
    pub fn format_warning(self) -> Option<String> {
        let Self { state, embedded_count, total } = self;
        Some(match state {
            SemanticState::Ready => return None,
            SemanticState::Loading => {
                "The search model is still loading, so these were found by their words alone."
                    .to_owned()
            }
            SemanticState::Slow => {
                "The search model was too slow for hints, so these were found by their words alone."
                    .to_owned()
            }
            SemanticState::Failed => {
                "The search model has failed, so these were found by their words alone.".to_owned()
            }
            SemanticState::Indexing => format!(
                "The search model has read {embedded_count} of {total} skills. The rest are found by their words alone."
            ),
        })
    }
}
