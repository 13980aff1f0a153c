use std::ops::Range;

use serde_json::{Map, Value};
use serde_saphyr::{MessageFormatter, NonFiniteFloatPolicy, UserMessageFormatter};

use crate::{Count, Size, ValidationError, sanitize_line};

const MAX_NODES: usize = 20_000;
const MAX_DEPTH: usize = 32;
const MAX_TEXT_BYTES: usize = 1 << 20;

/// The YAML block at the start of a Markdown file.
#[derive(Clone, Debug, PartialEq)]
pub struct Frontmatter {
    /// All fields, including unknown ones, in source order.
    pub fields: Map<String, Value>,
    /// The byte offset of the text after the block.
    pub body_start: usize,
}

impl Frontmatter {
    /// Parses the frontmatter of `text` without repairing it. [`crate::SkillMd`] also repairs it.
    pub fn parse(text: &str) -> Result<Self, ValidationError> {
        let block = Block::find(text)?;
        Ok(Self { fields: parse_yaml(&text[block.yaml])?, body_start: block.body_start })
    }

    /// Returns the trimmed `description` field. Fails if it is missing, blank or not a string.
    pub fn get_description(&self) -> Result<&str, ValidationError> {
        match self.fields.get("description") {
            Some(Value::String(text)) if !sanitize_line(text).is_empty() => Ok(text.trim()),
            None | Some(Value::Null | Value::String(_)) => Err(ValidationError::MissingDescription),
            Some(_) => Err(ValidationError::DescriptionNotText),
        }
    }

    /// Returns whether `disable-model-invocation` is set, so that only a user may invoke the skill.
    pub fn is_model_invocation_disabled(&self) -> bool {
        self.fields.get("disable-model-invocation") == Some(&Value::Bool(true))
    }

    /// Returns the tags in `tags` and `metadata.tags`, each a list or a comma-separated string.
    pub fn get_tags(&self) -> Vec<&str> {
        let nested = self.fields.get("metadata").and_then(|metadata| metadata.get("tags"));
        [self.fields.get("tags"), nested]
            .into_iter()
            .flatten()
            .flat_map(|tags| tags.as_array().map_or(std::slice::from_ref(tags), Vec::as_slice))
            .filter_map(Value::as_str)
            .flat_map(|tags| tags.split(','))
            .map(str::trim)
            .filter(|tag| !tag.is_empty())
            .collect()
    }
}

/// The location of the frontmatter in a file.
pub(crate) struct Block {
    /// The byte range between the two `---` delimiters.
    pub yaml: Range<usize>,
    pub body_start: usize,
}

impl Block {
    /// Locates the frontmatter in `text`.
    pub fn find(text: &str) -> Result<Self, ValidationError> {
        let is_fence = |line: &Range<usize>| text[line.clone()].trim_end() == "---";
        let mut lines = get_line_ranges(text, 0..text.len());
        let open = lines.next().filter(is_fence).ok_or(ValidationError::MissingFrontmatter)?;
        let close = lines.find(is_fence).ok_or(ValidationError::UnclosedFrontmatter)?;
        Ok(Self { yaml: open.end..close.start, body_start: close.end })
    }
}

/// Yields the byte range of each line in `text[range]`, including its line ending.
pub(crate) fn get_line_ranges(
    text: &str,
    range: Range<usize>,
) -> impl Iterator<Item = Range<usize>> {
    text[range.clone()].split_inclusive('\n').scan(range.start, |next_start, line| {
        let start = std::mem::replace(next_start, *next_start + line.len());
        Some(start..*next_start)
    })
}

/// Parses `yaml` as YAML 1.2, as agents do. The parser's budgets reject an alias bomb early.
pub(crate) fn parse_yaml(yaml: &str) -> Result<Map<String, Value>, ValidationError> {
    let mut options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_nodes: MAX_NODES,
            max_depth: MAX_DEPTH,
            max_total_scalar_bytes: MAX_TEXT_BYTES,
        },
        strict_booleans: true,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        with_snippet: false,
    };
    options.alias_limits.max_total_replayed_events = MAX_NODES;

    match serde_saphyr::from_str_with_options(yaml, options) {
        Ok(Value::Object(fields)) => Ok(fields),
        Ok(Value::Null) => Ok(Map::new()),
        Ok(_) => Err(ValidationError::Yaml {
            line: 2,
            reason: "expected \"key: value\" lines".to_owned(),
        }),
        Err(error) if is_budget_error(&error) => Err(ValidationError::FrontmatterTooComplex {
            limit: format!(
                "{} values, {MAX_DEPTH} levels or {} of text",
                Count(MAX_NODES as u64),
                Size(MAX_TEXT_BYTES as u64)
            ),
        }),
        Err(error) => Err(ValidationError::Yaml {
            // The YAML starts on the file's second line.
            line: error.location().map_or(1, |location| location.line() as usize) + 1,
            reason: sanitize_line(&UserMessageFormatter.format_message(&error)),
        }),
    }
}

fn is_budget_error(error: &serde_saphyr::Error) -> bool {
    use serde_saphyr::Error::{AliasError, AliasReplayLimitExceeded, Budget};
    matches!(error, Budget { .. } | AliasReplayLimitExceeded { .. } | AliasError { .. })
}
