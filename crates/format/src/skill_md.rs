use serde_json::Value;

use crate::{
    FilePath, Frontmatter, Limits, Name, Notice, NoticeCode, ValidationError, portability,
    repair::{self, Repairs},
};

/// How a skill's name is determined.
#[derive(Clone, Debug)]
pub enum NamePolicy {
    /// The caller specifies the name. A different valid name in the frontmatter is an error.
    Exact(Name),
    /// The skill is being renamed. This name replaces the one in the frontmatter.
    Renamed(Name),
    /// The name in the frontmatter takes precedence. This one is used if that is unusable.
    Fallback(Option<Name>),
}

/// A SKILL.md that every agent can parse. The text of a valid file is preserved byte for byte.
#[derive(Clone, Debug)]
pub struct SkillMd {
    pub text: String,
    pub name: Name,
    /// The name as the frontmatter had it before any repair, or "".
    pub declared_name: String,
    pub description: String,
    pub frontmatter: Frontmatter,
    pub notices: Vec<Notice>,
}

impl SkillMd {
    /// Parses and repairs `bytes`, and validates the result against `limits`. `name_policy`
    /// determines the skill's name.
    pub fn validate(
        bytes: &[u8],
        name_policy: &NamePolicy,
        limits: &Limits,
    ) -> Result<Self, ValidationError> {
        limits.check_file(&FilePath::skill_md(), bytes.len() as u64)?;
        let mut repairs = Repairs::new(decode_utf8(bytes)?);

        let mut frontmatter = match Frontmatter::parse(&repairs.text) {
            Err(ValidationError::Yaml { .. }) => {
                repairs.replace_no_break_spaces()?;
                repairs.quote_values()?;
                Frontmatter::parse(&repairs.text)?
            }
            parsed => parsed?,
        };
        // YAML can encode a NUL as an escape, and a database may reject it.
        let description = frontmatter.get_description()?.replace('\0', "");

        let declared_name = get_declared_name(&repairs.text, &frontmatter);
        let name = choose_name(&declared_name, name_policy)?;
        let has_name = |frontmatter: &Frontmatter| {
            frontmatter.fields.get("name").and_then(Value::as_str) == Some(name.as_str())
        };
        if !has_name(&frontmatter) || repair::has_ambiguous_name(&repairs.text) {
            repairs.set_name(&name)?;
            // A line-based edit cannot change a flow mapping such as `{description: …}`, so verify
            // that it set the name and left the other fields intact.
            let repaired = Frontmatter::parse(&repairs.text).ok().filter(has_name);
            let repaired = repaired.filter(|repaired| {
                get_fields_except_name(repaired).eq(get_fields_except_name(&frontmatter))
            });
            frontmatter = repaired.ok_or(ValidationError::MissingName)?;
        }

        let Repairs { text, mut notices } = repairs;
        notices.retain(|_| !matches!(name_policy, NamePolicy::Renamed(_)));
        let chars = description.chars().count() as u64;
        if chars > limits.description_chars {
            return Err(ValidationError::DescriptionTooLong {
                chars,
                limit: limits.description_chars,
            });
        }
        notices.extend(portability::check_frontmatter(&frontmatter));
        notices.extend(portability::check_syntax(&text));
        notices.extend(check_partial_description(&text, &description));
        Ok(Self { text, name, declared_name, description, frontmatter, notices })
    }
}

fn get_fields_except_name(frontmatter: &Frontmatter) -> impl Iterator<Item = (&String, &Value)> {
    frontmatter.fields.iter().filter(|(key, _)| *key != "name")
}

fn decode_utf8(bytes: &[u8]) -> Result<&str, ValidationError> {
    crate::as_text(bytes).ok_or_else(|| {
        let lines = bytes.split(|byte| *byte == b'\n');
        ValidationError::NotUtf8 { line: lines.map_while(crate::as_text).count() + 1 }
    })
}

/// Returns the `name` field of `frontmatter`, which was parsed from `text`, or "".
fn get_declared_name(text: &str, frontmatter: &Frontmatter) -> String {
    match frontmatter.fields.get("name") {
        Some(Value::String(name)) => name.clone(),
        // Use the source text, because YAML parses a name such as `007` as the number 7.
        Some(Value::Number(_) | Value::Bool(_)) => {
            repair::find_plain_name(text).unwrap_or_default().to_owned()
        }
        _ => String::new(),
    }
}

/// Returns the skill's name, given the frontmatter's `declared` name and `name_policy`.
fn choose_name(declared: &str, name_policy: &NamePolicy) -> Result<Name, ValidationError> {
    match (name_policy, declared.parse::<Name>()) {
        (NamePolicy::Exact(expected), Ok(actual)) if actual != *expected => {
            Err(ValidationError::NameMismatch { actual, expected: expected.clone() })
        }
        (NamePolicy::Exact(name) | NamePolicy::Renamed(name), _) => Ok(name.clone()),
        (NamePolicy::Fallback(fallback), _) => {
            // A transliteration from another script is hard to read, so a directory name is better.
            let is_latin =
                |c: char| !c.is_alphabetic() || matches!(c, ..'\u{250}' | '\u{1e00}'..'\u{1f00}');
            let mut names = [Name::slugify(declared), fallback.clone()];
            if !declared.chars().all(is_latin) {
                names.reverse();
            }
            names.into_iter().flatten().next().ok_or(ValidationError::MissingName)
        }
    }
}

/// Returns a warning if YAML parsed only part of the value in `text` as `description`. For example,
/// `description: Close bug #12 first` means "Close bug", and a first word that starts with `!` or
/// `&` is parsed as a tag or an anchor.
fn check_partial_description(text: &str, description: &str) -> Option<Notice> {
    let field =
        repair::find_fields(text).ok()?.into_iter().find(|field| field.key == "description")?;
    let (before, after) = text[field.value].split_once(description)?;
    let is_truncated = before.is_empty()
        && after.trim_start().strip_prefix('#').is_some_and(|comment| !comment.starts_with(' '));
    let message = "YAML takes part of the description for a comment, a tag or an anchor. Put the whole value in quotes to keep it.";
    (is_truncated || before.starts_with(['!', '&']))
        .then(|| Notice::on_line(NoticeCode::PartialDescription, field.line, message))
}
