//! Finds the references in running text.

use std::ops::Range;

use super::{Context, Resolver, Target};
use crate::FilePath;

/// The maximum length of a reference. Longer text cannot be a valid path, and is skipped.
const MAX_REFERENCE_BYTES: usize = 1200;

/// The maximum size of a file that [`Resolver::list_references`] scans. A larger one is assumed to
/// be data.
pub const MAX_SCANNED_BYTES: usize = 512 << 10;

/// A reference and its byte range in the scanned text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub span: Range<usize>,
    pub target: Target,
}

/// A reference, with its text and its line number in the scanned file.
pub struct Reference<'a> {
    /// The 1-based line number.
    pub line: usize,
    pub text: &'a str,
    pub target: Target,
}

impl Reference<'_> {
    /// Returns whether `text` explicitly points outside the skill's directory, with `../` or a
    /// plugin root variable.
    pub fn is_explicitly_outside(&self) -> bool {
        self.text.contains("../") || self.text.contains("PLUGIN_ROOT")
    }
}

impl Resolver<'_> {
    /// Returns the references in `content`, the whole text of `source_file`. In Markdown prose, a
    /// link destination or a `../` file path is returned even if its target is missing.
    pub fn list_references<'a>(
        &self,
        source_file: &FilePath,
        content: &'a str,
    ) -> Vec<Reference<'a>> {
        if content.len() > MAX_SCANNED_BYTES {
            return Vec::new();
        }
        let is_markdown = source_file.is_markdown();
        let mut references = Vec::new();
        let mut is_in_fence = false;
        for (index, text) in content.lines().enumerate() {
            is_in_fence ^= ["```", "~~~"].iter().any(|fence| text.trim_start().starts_with(fence));
            for Mention { span, target } in
                self.scan_text(source_file, text, is_markdown && !is_in_fence)
            {
                references.push(Reference { line: index + 1, text: &text[span], target });
            }
        }
        references
    }

    /// Returns the references in `text`, which is prose or code from `source_file`. They are in
    /// source order and do not overlap.
    pub fn find_mentions(&self, source_file: &FilePath, text: &str) -> Vec<Mention> {
        self.scan_text(source_file, text, false)
    }

    /// Returns the references in `text`. `is_prose` is whether it is Markdown outside a code block.
    fn scan_text(&self, source_file: &FilePath, text: &str, is_prose: bool) -> Vec<Mention> {
        let mut scanner =
            Scanner { resolver: self, source_file, text, is_prose, mentions: Vec::new() };
        for phrase in find_runs(text, 0..text.len(), |c| !"`\"'<>\n".contains(c)) {
            let is_code =
                text[..phrase.start].ends_with('`') && text[phrase.end..].starts_with('`');
            // A file name may contain spaces, but then only quotation marks delimit it.
            let may_be_path_with_spaces =
                text[phrase.clone()].contains(' ') && text[phrase.clone()].contains('.');
            if !((is_code || may_be_path_with_spaces) && scanner.scan_phrase(phrase.clone())) {
                scanner.scan_words(phrase, is_code);
            }
        }
        scanner.mentions
    }

    /// Returns the references in `code`, an inline code span in `source_file`. Unlike in prose,
    /// a single word in a code span can name a file or a skill.
    pub fn find_mentions_in_code_span(&self, source_file: &FilePath, code: &str) -> Vec<Mention> {
        let mut scanner = Scanner {
            resolver: self,
            source_file,
            text: code,
            is_prose: false,
            mentions: Vec::new(),
        };
        if scanner.scan_phrase(0..code.len()) {
            scanner.mentions
        } else {
            self.find_mentions(source_file, code)
        }
    }
}

struct Scanner<'a> {
    resolver: &'a Resolver<'a>,
    source_file: &'a FilePath,
    text: &'a str,
    is_prose: bool,
    mentions: Vec<Mention>,
}

impl Scanner<'_> {
    /// Adds all of `phrase` as one mention if its target exists. Returns whether it was added.
    fn scan_phrase(&mut self, phrase: Range<usize>) -> bool {
        !self.text[phrase.clone()].contains(['#', '?'])
            && self.try_add_mention(phrase, Context::Quoted, Self::is_existing)
    }

    /// Adds a mention for each word in `phrase` that is a reference. `is_code` is whether the phrase
    /// is a code span.
    fn scan_words(&mut self, phrase: Range<usize>, is_code: bool) {
        let mut scanned_end = phrase.start;
        for word in find_runs(self.text, phrase.clone(), is_path_character) {
            if word.start < scanned_end {
                continue;
            }
            if self.text[word.start..phrase.end].starts_with("..\\") {
                let is_windows_path_character = |c| is_path_character(c) || c == '\\';
                let end =
                    self.text.floor_char_boundary(word.start + MAX_REFERENCE_BYTES).min(phrase.end);
                let path = find_runs(self.text, word.start..end, is_windows_path_character)
                    .next()
                    .unwrap_or(word);
                scanned_end = path.end;
                self.try_add_mention(self.trim_punctuation(path), Context::Word, |_| true);
            } else if let Some(destination) =
                self.find_link_destination(word.clone()).filter(|_| self.is_prose && !is_code)
            {
                scanned_end = destination.end;
                self.try_add_mention(destination, Context::Link, |_| true);
            } else if self.is_prose
                && is_relative_file_path(&self.text[self.trim_punctuation(word.clone())])
            {
                self.try_add_mention(self.trim_punctuation(word), Context::Link, |_| true);
            } else if self.text[word.clone()].is_ascii() {
                self.try_add_mention(self.trim_punctuation(word), Context::Word, |_| true);
            } else if !self.try_add_mention(
                self.trim_punctuation(word.clone()),
                Context::Word,
                Self::is_existing,
            ) {
                // Chinese and Japanese put no space between a path and the words around it.
                for part in find_runs(self.text, word, |c| c.is_ascii()) {
                    self.try_add_mention(
                        self.trim_punctuation(part),
                        Context::Word,
                        Self::is_existing,
                    );
                }
            }
        }
    }

    /// Returns the destination of the Markdown link that starts with `word`, unless it is a placeholder.
    fn find_link_destination(&self, word: Range<usize>) -> Option<Range<usize>> {
        if !self.text[..word.start].ends_with("](") {
            return None;
        }
        let mut depth = 0;
        let is_end = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth < 0 || !is_path_character(c) && !"()".contains(c)
        };
        let limit = self.text.floor_char_boundary(word.start + MAX_REFERENCE_BYTES);
        let end = word.start + self.text[word.start..limit].find(is_end)?;
        let destination = &self.text[word.start..end];
        let is_path = destination.contains(['.', '/']);
        let is_placeholder =
            destination.contains(['{', '$']) || !destination.contains(char::is_alphanumeric);
        (is_path && !is_placeholder && self.text[end..].starts_with([')', '#']))
            .then_some(word.start..end)
    }

    fn is_existing(target: &Target) -> bool {
        !matches!(target, Target::Missing { .. })
    }

    /// Adds `span` as a mention if it resolves to a target that passes `is_accepted`. Returns
    /// whether it was added.
    fn try_add_mention(
        &mut self,
        span: Range<usize>,
        context: Context,
        is_accepted: fn(&Target) -> bool,
    ) -> bool {
        if span.len() > MAX_REFERENCE_BYTES {
            return false;
        }
        let is_self_reference = |target: &Target| match target {
            Target::File { skill, path } => {
                skill == self.resolver.skill && path == self.source_file
            }
            _ => false,
        };
        let target = self.resolver.resolve(self.source_file, &self.text[span.clone()], context);
        let Some(target) = target.filter(|target| {
            is_accepted(target) && !is_self_reference(target) && &self.text[span.clone()] != "./"
        }) else {
            return false;
        };
        self.mentions.push(Mention { span, target });
        true
    }

    /// Returns the range `word` without surrounding punctuation and without the `@` of `@file.md`.
    fn trim_punctuation(&self, word: Range<usize>) -> Range<usize> {
        let text = self.text[word.clone()].trim_end_matches(['.', ':', '-']);
        // Remove the suffix of `run.py:12` or `run.py::main`.
        let text = text
            .split_once(':')
            .map(|(path, _)| path)
            .filter(|path| path.contains('.'))
            .unwrap_or(text);
        let end = word.start + text.len();
        end - text.trim_start_matches(['@', ':']).len()..end
    }
}

/// Returns whether `text` is a literal path such as `../shared/run.py`.
fn is_relative_file_path(text: &str) -> bool {
    let extension = text.rsplit_once('.').map_or("", |(_, extension)| extension);
    text.starts_with("../")
        && text.is_ascii()
        && !text.contains(['{', '$'])
        && !extension.is_empty()
        && !extension.contains('/')
}

fn is_path_character(c: char) -> bool {
    c.is_alphanumeric() || "/._-:~@%+${}".contains(c)
}

/// Yields each maximal run of characters in `text[range]` that satisfy `predicate`.
fn find_runs(
    text: &str,
    range: Range<usize>,
    predicate: fn(char) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut next_start = range.start;
    std::iter::from_fn(move || {
        let start = next_start + text[next_start..range.end].find(predicate)?;
        let rest = &text[start..range.end];
        next_start = start + rest.find(|c| !predicate(c)).unwrap_or(rest.len());
        Some(start..next_start)
    })
}
