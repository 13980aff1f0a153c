//! Minimal edits that make a SKILL.md acceptable to strict agents. Each edit replaces a range of
//! the text, so the author's YAML is never re-serialized.

use std::ops::Range;

use serde_json::Value;

use crate::{
    Name, Notice, NoticeCode, ValidationError,
    frontmatter::{Block, get_line_ranges, parse_yaml},
    strip_bom,
};

/// The text of a SKILL.md, and a notice for each repair applied to it.
pub(crate) struct Repairs {
    pub text: String,
    pub notices: Vec<Notice>,
}

impl Repairs {
    /// Applies to `original` the repairs that let other parsers find the opening `---`.
    pub fn new(original: &str) -> Self {
        let mut notices = Vec::new();
        let mut add_notice = |code, message| notices.push(Notice::on_line(code, 1, message));

        let without_bom = strip_bom(original);
        if without_bom.len() < original.len() {
            add_notice(NoticeCode::RemovedByteOrderMark, "removed the byte-order mark.");
        }
        let mut text = without_bom.trim_start().to_owned();
        if text.len() < without_bom.len() {
            add_notice(
                NoticeCode::RemovedLeadingSpace,
                "removed blank space before the frontmatter.",
            );
        }
        if text.contains('\r') && !text.contains('\n') {
            text = text.replace('\r', "\n");
            add_notice(NoticeCode::ReplacedLineEnds, "replaced CR line ends with LF, throughout.");
        }
        if let Some(reordered) = move_leading_comments(&text) {
            text = reordered;
            add_notice(
                NoticeCode::MovedComment,
                "moved the HTML comment below the frontmatter, which must come first.",
            );
        }
        let mut repairs = Self { text, notices };
        repairs.trim_delimiters();
        repairs
    }

    /// Removes a no-break space after a `---` of the frontmatter, which several agents reject.
    fn trim_delimiters(&mut self) {
        let Ok(block) = Block::find(&self.text) else { return };
        let mut edits = Vec::new();
        for delimiter in [0..block.yaml.start, block.yaml.end..block.body_start] {
            let space = delimiter.start + "---".len()
                ..delimiter.start + self.text[delimiter].trim_end_matches(['\r', '\n']).len();
            if !self.text[space.clone()].is_ascii() {
                let line = self.text[..space.start].lines().count();
                self.notices.push(Notice::on_line(
                    NoticeCode::ReplacedNoBreakSpace,
                    line,
                    "removed the no-break space after ---.",
                ));
                edits.push((space, String::new()));
            }
        }
        self.apply_edits(edits);
    }

    /// Replaces each no-break space after a key's colon, where YAML requires a space. Text pasted
    /// from a web page can contain one.
    pub fn replace_no_break_spaces(&mut self) -> Result<(), ValidationError> {
        let mut edits = Vec::new();
        for field in find_fields(&self.text)? {
            let gap = field.colon + 1..field.value.start;
            if self.text[gap.clone()].contains('\u{a0}') {
                edits.push((gap.clone(), self.text[gap].replace('\u{a0}', " ")));
                let message = format!("replaced the no-break space after \"{}:\".", field.key);
                let notice =
                    Notice::on_line(NoticeCode::ReplacedNoBreakSpace, field.line, &message);
                self.notices.push(notice);
            }
        }
        self.apply_edits(edits);
        Ok(())
    }

    /// Quotes each plain-text value that is not valid YAML without quotes.
    pub fn quote_values(&mut self) -> Result<(), ValidationError> {
        let mut edits = Vec::new();
        for field in find_fields(&self.text)? {
            let value = &self.text[field.value.clone()];
            if needs_quotes(value) {
                let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
                edits.push((field.value, format!("\"{escaped}\"")));
                let message = format!("put the value of {} in quotes, as YAML needs.", field.key);
                self.notices.push(Notice::on_line(NoticeCode::QuotedValue, field.line, &message));
            }
        }
        self.apply_edits(edits);
        Ok(())
    }

    /// Applies `edits`, whose ranges must be sorted and disjoint, in one pass.
    fn apply_edits(&mut self, edits: Vec<(Range<usize>, String)>) {
        let mut edited = String::with_capacity(self.text.len());
        let mut copied_end = 0;
        for (range, replacement) in edits {
            edited.extend([&self.text[copied_end..range.start], &replacement]);
            copied_end = range.end;
        }
        self.text = edited + &self.text[copied_end..];
    }

    /// Sets the `name` field to `name`, inserting it as the first field if it is absent.
    pub fn set_name(&mut self, name: &Name) -> Result<(), ValidationError> {
        let is_text = !is_retyped_by_yaml_1_1(name.as_str())
            && parse_yaml(&format!("name: {name}"))?.get("name").is_some_and(Value::is_string);
        let value = if is_text { name.to_string() } else { format!("\"{name}\"") };
        let fields = find_fields(&self.text)?;
        let indent = fields.first().map_or(0, |field| field.indent);

        if let Some(old_field) =
            fields.iter().find(|field| field.key == "name" && field.indent == indent)
        {
            let message = format!("changed the name to {value}, since agents need a slug.");
            self.notices.push(Notice::on_line(NoticeCode::ReplacedName, old_field.line, &message));
            let comment = self.text[old_field.value.clone()]
                .find(" #")
                .filter(|_| !self.text[old_field.value.clone()].starts_with(['"', '\'']));
            let end = comment.map_or(old_field.value.end, |index| old_field.value.start + index);
            self.text.replace_range(old_field.colon + 1..end, &format!(" {value}"));
        } else {
            let start = Block::find(&self.text)?.yaml.start;
            let line_ending = if self.text[..start].ends_with("\r\n") { "\r\n" } else { "\n" };
            let message = format!("added \"name: {value}\", since agents need it.");
            self.notices.push(Notice::on_line(NoticeCode::AddedName, 2, &message));
            self.text.insert_str(start, &format!("{:indent$}name: {value}{line_ending}", ""));
        }
        Ok(())
    }
}

/// Returns `text` with the HTML comments that precede its frontmatter moved below it. Returns `None`
/// if there are none, or if no frontmatter follows them.
fn move_leading_comments(text: &str) -> Option<String> {
    let mut rest = text;
    while let Some(comment) = rest.strip_prefix("<!--") {
        rest = comment.split_once("-->")?.1.trim_start();
    }
    let comments =
        Some(text[..text.len() - rest.len()].trim_end()).filter(|comments| !comments.is_empty())?;
    let (frontmatter, body) = rest.split_at(Block::find(rest).ok()?.body_start);
    let line_ending = if frontmatter.contains("\r\n") { "\r\n" } else { "\n" };
    Some([frontmatter.trim_end(), line_ending, comments, line_ending, body].concat())
}

/// Returns the first word of the `name` field of `text`, as it is written.
pub(crate) fn find_plain_name(text: &str) -> Option<&str> {
    let fields = find_fields(text).ok()?;
    let indent = fields.first()?.indent;
    let field = fields.into_iter().find(|field| field.key == "name" && field.indent == indent)?;
    text[field.value].split_whitespace().next()
}

/// Returns whether the `name` field of `text` needs quotes for every parser to read it as a string.
pub(crate) fn has_ambiguous_name(text: &str) -> bool {
    find_plain_name(text).is_some_and(is_retyped_by_yaml_1_1)
}

/// Returns whether YAML 1.1, which several agents use, reads `value` as a boolean or a date.
fn is_retyped_by_yaml_1_1(value: &str) -> bool {
    let is_date = value.split('-').map(str::len).eq([4, 2, 2])
        && value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    is_date || ["yes", "no", "on", "off"].contains(&value)
}

/// A `key: value` line and its continuation lines.
pub(crate) struct Field<'a> {
    pub key: &'a str,
    pub line: usize,
    pub indent: usize,
    colon: usize,
    /// The byte range of the value. It is empty if the value is a nested mapping or list.
    pub value: Range<usize>,
}

/// Finds the frontmatter fields in `text` from indentation alone, so it accepts invalid YAML.
pub(crate) fn find_fields(text: &str) -> Result<Vec<Field<'_>>, ValidationError> {
    let mut fields: Vec<Field> = Vec::new();
    for (index, line_range) in get_line_ranges(text, Block::find(text)?.yaml).enumerate() {
        let line = text[line_range.clone()].trim_end();
        let content = line.trim_start();
        let indent = line.len() - content.len();
        let end = line_range.start + line.len();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        if let Some(previous_field) = fields.last_mut().filter(|field| indent > field.indent) {
            if !previous_field.value.is_empty() {
                previous_field.value.end = end;
                continue;
            } else if previous_field.key == "description" {
                previous_field.value = end - content.len()..end;
                continue;
            }
        }
        if let Some((key, rest)) = content.split_once(':')
            && key.trim_end().chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
            && rest.chars().next().is_none_or(char::is_whitespace)
        {
            let colon = end - rest.len() - 1;
            let value = end - rest.trim_start().len()..end;
            fields.push(Field { key: key.trim_end(), line: index + 2, indent, colon, value });
        }
    }
    Ok(fields)
}

/// Returns whether `value` is plain text that YAML cannot parse. Returns false for an unclosed
/// quote or bracket, because its repair is ambiguous.
fn needs_quotes(value: &str) -> bool {
    let closes_early = |delimiter| {
        value.trim_end_matches(delimiter).get(1..).is_some_and(|rest| rest.contains(delimiter))
    };
    let is_plain_text = match value.chars().next() {
        // For example, `[file] [--force]` or `"Ship" a build`.
        Some('[') => closes_early(']'),
        Some(quote @ ('"' | '\'')) => closes_early(quote) && !value.ends_with(quote),
        // For example, `*.ts` or `*Always* do this`, but not the alias `*name`.
        Some('*') => !value[1..].chars().all(|c| c.is_alphanumeric() || "-_".contains(c)),
        Some('{' | '|' | '>' | '&' | '!') | None => false,
        Some(_) => true,
    };
    is_plain_text && parse_yaml(&format!("key: {value}")).is_err()
}
