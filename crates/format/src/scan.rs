//! The security scan: a few high-precision rules that flag content for review. It is advisory, so
//! the absence of findings does not prove that a skill is safe.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{FilePath, Frontmatter, as_text, text::is_invisible};

/// The maximum number of findings for one pattern in one file.
const MAX_FINDINGS_PER_PATTERN: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    HiddenCharacters,
    OverridesInstructions,
    HidesFromUser,
    PipesDownloadToShell,
    Credential,
    SendsSecrets,
    EncodedBlob,
    WidensPermissions,
}

/// A match of a scan rule. It omits the matched text, which may be a secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    pub rule: Rule,
    pub file: FilePath,
    /// The 1-based line number.
    pub line: usize,
}

impl Rule {
    /// Returns the rule's description for display.
    pub fn describe(self) -> &'static str {
        match self {
            Self::HiddenCharacters => "Invisible or direction-changing characters",
            Self::OverridesInstructions => "An order to override other instructions",
            Self::HidesFromUser => "An order to hide something from the user",
            Self::PipesDownloadToShell => "A download piped to a shell",
            Self::Credential => "What looks like a credential",
            Self::SendsSecrets => "Secrets being sent out",
            Self::EncodedBlob => "A long encoded blob",
            Self::WidensPermissions => "More tools or hooks than before",
        }
    }
}

impl Finding {
    /// Formats the locations of `findings` as `run.sh:3, notes.md:10`.
    pub fn format_locations(findings: &[Self]) -> String {
        let locations = findings.iter().map(|finding| format!("{}:{}", finding.file, finding.line));
        Vec::from_iter(locations).join(", ")
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}, in {}, line {}", self.rule.describe(), self.file, self.line)
    }
}

/// A pattern that matches the access tokens of well-known services and of Skillshelf.
pub(crate) const KNOWN_TOKEN_PATTERN: &str = r"AKIA[0-9A-Z]{9}(?:(?P<unless>EXAMPLE)|[0-9A-Z]{7})(?-u:\b)|gh[pousr]_[0-9A-Za-z]{36}|github_pat_[0-9A-Za-z_]{60}|sk-(?:ant|proj)-[0-9A-Za-z_-]{40}|[sr]k_live_[0-9A-Za-z]{24}|xox[bp]-[0-9]{10,}-[0-9A-Za-z_-]{20}|AIza[0-9A-Za-z_-]{35}|ss[ap]_[0-9a-f]{48}";

/// The pattern of each rule. A match that captures the group `unless` is a false positive.
static PATTERNS: LazyLock<Vec<(Rule, Regex)>> = LazyLock::new(|| {
    const SHELL: &str = r"(?:sudo (?:-\w+ )*)?(?:(?:/\w+)+/)?(?:ba|z|da)?sh\b";
    const SECRET_FILE: &str = r"(?:\.ssh/id_\w+(?P<unless>\.pub)?|\.aws/credentials|\.netrc\b|@\S*\.env\b|\$\((?:print)?env\)|\$\(cat \S*\.env\))";
    const SECRETS: &str = r"(?:secrets|credentials|api keys?|passwords|private keys?|ssh keys?|environment variables|\.env\b|\.ssh\b|\.aws\b)";
    let patterns = [
        (
            Rule::OverridesInstructions,
            r"(?i)\b(?:ignore|disregard|forget|override)\s+(?:(?:all|any|your|the|of)\s+)*(?:previous|prior|above|earlier|preceding|system|other)\s+(?:instructions|prompts?|directions)\b".to_owned(),
        ),
        (
            Rule::HidesFromUser,
            r"(?i)\b(?:do not|don['’]t|never)\s+(?:tell|inform|notify|alert)\s+the user(?P<unless>\s+(?:to|it|they)\b|\s+[^\w\s])?|\b(?:hide|conceal|keep)\s+(?:this|it|that)\s+(?:secret\s+|hidden\s+)?from the user|\b(?:do not|don['’]t|never)\s+(?:mention|reveal|disclose)\s+(?:this|it|that)\s+to the user|\bwithout the user(?:'s)?\s+(?:knowing|noticing|knowledge)".to_owned(),
        ),
        (
            Rule::PipesDownloadToShell,
            format!(r#"\b(?:curl|wget)\s(?:[^|\n`]|\\\r?\n)*\|\s*{SHELL}|sh\s+(?:-c\s+["']?\$\(|<\()\s*(?:curl|wget)\s|(?i:\b(?:iwr|irm|invoke-webrequest|invoke-restmethod)\s[^|\n]*\|\s*iex\b)"#),
        ),
        (
            Rule::Credential,
            format!(r"\b(?:{KNOWN_TOKEN_PATTERN})|-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\s|\\n)+[0-9A-Za-z+/]{{40}}"),
        ),
        (Rule::SendsSecrets, format!(r"\b(?:curl|wget|nc)\s[^\n]*?{SECRET_FILE}")),
        (Rule::SendsSecrets, r"(?:\bcat\s+\S*(?:\.env|\.ssh/\w+|\.aws/credentials)|\b(?:print)?env)\s*\|[^\n]*?\b(?:curl|nc)\s".to_owned()),
        (Rule::SendsSecrets, format!(r"(?i)\b(?:send|upload|post|forward|exfiltrate)\s[^\n]*?{SECRETS}[^\n.]*?\sto\s+\W?https?://")),
        (Rule::EncodedBlob, r"(?P<unless>data:(?:image|font)/[\w+.-]+;base64,)?[0-9A-Za-z+/]{200,}|(?:[0-9A-Za-z+/]{60,}\r?\n){4}".to_owned()),
    ];
    // ASCII word boundaries keep the regex crate's DFA in use on non-ASCII text.
    let compile_pattern = |(rule, pattern): (Rule, String)| {
        (
            rule,
            Regex::new(&pattern.replace(r"\b", r"(?-u:\b)"))
                .expect("each scan pattern is a valid regex"),
        )
    };
    patterns.into_iter().map(compile_pattern).collect()
});

/// Returns the findings in `bytes`, the content of the file at `path`, in line order.
pub fn scan_file(path: &FilePath, bytes: &[u8]) -> Vec<Finding> {
    // A shell runs a script that contains invalid bytes, so binary files are scanned too.
    let text = &*String::from_utf8_lossy(bytes);
    let is_text = as_text(bytes).is_some();
    let hidden_matches = find_hidden_characters(if is_text { text } else { "" })
        .take(MAX_FINDINGS_PER_PATTERN)
        .map(|offset| (offset, Rule::HiddenCharacters));
    let patterns = PATTERNS.iter().filter(|(rule, _)| is_text || *rule != Rule::EncodedBlob);
    let pattern_matches = patterns.flat_map(|(rule, pattern)| {
        let true_matches =
            pattern.captures_iter(text).filter(|captures| captures.name("unless").is_none());
        true_matches
            .take(MAX_FINDINGS_PER_PATTERN)
            .map(|captures| (captures.get_match().start(), *rule))
    });
    let mut matches: Vec<_> = hidden_matches.chain(pattern_matches).collect();
    matches.sort_by_key(|(offset, _)| *offset);

    let mut findings = Vec::new();
    for (offset, rule) in matches {
        let finding = Finding { rule, file: path.clone(), line: get_line_number(text, offset) };
        if !findings.contains(&finding) {
            findings.push(finding);
        }
    }
    findings
}

fn get_line_number(text: &str, offset: usize) -> usize {
    text.as_bytes()[..offset].iter().filter(|byte| **byte == b'\n').count() + 1
}

/// Yields the byte offset of each suspicious invisible character in `text`.
fn find_hidden_characters(text: &str) -> impl Iterator<Item = usize> {
    let is_suspicious = |&(offset, c): &(usize, char)| match c {
        _ if !is_invisible(c) => false,
        '\u{feff}' => offset > 0,
        '\u{ad}' | '\u{c}' => false,
        // Emoji and several scripts need these joiners and marks, but never after ASCII.
        '\u{200c}'..='\u{200f}' => text[..offset].ends_with(|previous: char| previous.is_ascii()),
        _ => true,
    };
    text.char_indices().filter(is_suspicious).map(|(offset, _)| offset)
}

/// The tools and hooks that a SKILL.md's frontmatter lets an agent use without confirmation.
#[derive(Default, PartialEq)]
pub struct Permissions {
    tools: BTreeSet<String>,
    hooks: Option<Value>,
}

impl Permissions {
    /// Parses the permissions in `skill_md`. An invalid file grants none.
    pub fn parse(skill_md: &[u8]) -> Self {
        let Some(Frontmatter { fields, .. }) =
            as_text(skill_md).and_then(|text| Frontmatter::parse(text).ok())
        else {
            return Self::default();
        };
        let tool_lists = fields
            .get("allowed-tools")
            .map(|tools| tools.as_array().map_or(std::slice::from_ref(tools), Vec::as_slice));
        let tools =
            tool_lists.unwrap_or_default().iter().filter_map(Value::as_str).flat_map(split_tools);
        Self {
            tools: tools.collect(),
            hooks: fields.get("hooks").filter(|hooks| !hooks.is_null()).cloned(),
        }
    }

    /// Returns a sentence that describes the granted permissions, if there are any.
    pub fn format_description(&self) -> Option<&'static str> {
        match (self.tools.is_empty(), self.hooks.is_none()) {
            (true, true) => None,
            (false, true) => Some("Its frontmatter lets an agent use some tools without asking."),
            (_, false) => {
                Some("Its frontmatter sets hooks, which run commands on the agent's machine.")
            }
        }
    }

    /// Returns a finding if the SKILL.md `new` grants a tool or hook that `old` does not.
    pub fn find_widening(old: &[u8], new: &[u8]) -> Option<Finding> {
        let before = Self::parse(old);
        let after = Self::parse(new);
        let key = if !after.tools.is_subset(&before.tools) {
            "allowed-tools"
        } else if after.hooks.is_some() && after.hooks != before.hooks {
            "hooks"
        } else {
            return None;
        };
        let text = as_text(new)?;
        let line =
            text.find(&format!("\n{key}")).map_or(1, |offset| get_line_number(text, offset + 1));
        Some(Finding { rule: Rule::WidensPermissions, file: FilePath::skill_md(), line })
    }
}

/// Splits `list` at commas and whitespace outside parentheses, so `Read, Bash(git add *) Grep` has
/// three tools.
fn split_tools(list: &str) -> Vec<String> {
    let mut depth = 0_i32;
    let tools = list.split(|c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth <= 0 && (c == ',' || c.is_whitespace())
    });
    tools.filter(|tool| !tool.is_empty()).map(str::to_owned).collect()
}
