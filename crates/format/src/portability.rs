//! The frontmatter rules of the Agent Skills format. A skill that violates one is still stored and
//! served by the MCP tools, but an agent application's built-in skill loader may reject it.

use serde_json::Value;

use crate::{
    Count, Frontmatter, Notice, NoticeCode,
    repair::{Field, find_fields},
};

pub(crate) const MAX_DESCRIPTION_CHARS: usize = 1024;
/// Claude Code uses directories with these names itself, and loads no skill that has one.
const RESERVED_NAMES: [&str; 2] = ["anthropic-skills", "synced"];
const MAX_COMPATIBILITY_CHARS: usize = 500;

/// Returns a warning for each rule that `frontmatter` violates.
pub(crate) fn check_frontmatter(frontmatter: &Frontmatter) -> Vec<Notice> {
    let get_field = |key: &str| frontmatter.fields.get(key);
    let count_chars = |value: &Value| value.as_str().map_or(0, |text| text.chars().count());
    let mut notices = Vec::new();
    let mut add_warning = |code, problem: String, fix: &str| {
        let message = format!(
            "{problem}, so agents get this skill only through searchSkills and loadSkill. {fix}"
        );
        notices.push(Notice::new(code, message));
    };

    if let Some(name) =
        get_field("name").and_then(Value::as_str).filter(|name| RESERVED_NAMES.contains(name))
    {
        add_warning(
            NoticeCode::UnportableField,
            format!("Claude reserves the name {name}"),
            "Rename the skill.",
        );
    }
    let description_chars = get_field("description").map_or(0, count_chars);
    if description_chars > MAX_DESCRIPTION_CHARS {
        let actual = Count(description_chars as u64);
        let limit = Count(MAX_DESCRIPTION_CHARS as u64);
        let problem = format!("The description has {actual} characters, past the format's {limit}");
        add_warning(NoticeCode::LongDescription, problem, "Shorten it.");
    }
    if get_field("compatibility")
        .is_some_and(|value| !(1..=MAX_COMPATIBILITY_CHARS).contains(&count_chars(value)))
    {
        let problem = format!(
            "The format wants compatibility to be text of 1 to {MAX_COMPATIBILITY_CHARS} characters"
        );
        add_warning(NoticeCode::UnportableField, problem, "Write it as one short sentence.");
    }
    let is_all_text =
        |value: &Value| value.as_object().is_some_and(|map| map.values().all(Value::is_string));
    if get_field("metadata").is_some_and(|metadata| !is_all_text(metadata)) {
        let problem = "The format wants only text values under metadata".to_owned();
        add_warning(
            NoticeCode::UnportableField,
            problem,
            "Put numbers and lists there in quotes, or remove it if it is empty.",
        );
    }
    notices
}

/// Returns a warning for each field of the SKILL.md `text` that is valid YAML, but that the simpler
/// parsers of some agents misread.
pub(crate) fn check_syntax(text: &str) -> Vec<Notice> {
    let check_field = |field: Field| {
        let value = &text[field.value];
        let problem = if value.contains("---") {
            "has ---, which some agents take for the end of the frontmatter. Reword it"
        } else if value.starts_with('!') && field.key != "description" {
            "starts with a YAML tag, which some agents reject. Put it in quotes"
        } else if value.starts_with(['"', '\'']) && !value[1..].contains(&value[..1]) {
            "continues on a line that is not indented, which some agents reject. Indent that line"
        } else {
            return None;
        };
        Some(Notice::on_line(
            NoticeCode::FragileSyntax,
            field.line,
            &format!("the value of {} {problem}.", field.key),
        ))
    };
    find_fields(text).unwrap_or_default().into_iter().filter_map(check_field).collect()
}
