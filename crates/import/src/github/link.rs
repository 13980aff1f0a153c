//! Links to skills on GitHub, and their canonical text.

use std::fmt;

use percent_encoding::percent_encode_byte;
use serde::{Deserialize, Serialize};
use skillshelf_format::{SKILL_MD, sanitize_line};

use crate::listing::{join_path, strip_directory};

/// The maximum number of path segments in a ref. Each candidate ref costs an API request.
const MAX_REF_SEGMENTS: usize = 8;
/// The path segments that start the URL of a page with a ref.
pub(super) const PAGE_KEYWORDS: [&str; 5] = ["tree", "commit", "releases", "blob", "raw"];

/// A parsed link to a repository, a directory or a SKILL.md on GitHub.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// The host and port of GitHub's web interface. `None` if the link was not parsed from text.
    pub(super) host: Option<String>,
    /// The repository, as `owner/name`.
    pub repository: String,
    /// The possible splits into ref and directory, most likely first. `/tree/a/b` may be the
    /// directory `b` on the branch `a`, or the branch `a/b`. Never empty.
    pub(super) ref_candidates: Vec<RefCandidate>,
    /// Whether the URL is that of a SKILL.md.
    pub(super) is_single_skill: bool,
    pub(super) skill_names: Vec<String>,
}

/// One way to split a URL's path into a ref and a directory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct RefCandidate {
    /// The branch, tag or commit. `None` is the default branch.
    pub reference: Option<String>,
    /// The commit to use, regardless of where `reference` points now.
    pub commit: Option<String>,
    pub directory: String,
}

/// A [`Link`] that has been resolved to a commit and a directory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PinnedCommit {
    /// The repository's canonical `owner/name`.
    pub repository: String,
    pub reference: Option<String>,
    pub commit: String,
    #[serde(rename = "folder")]
    pub directory: String,
}

impl Link {
    /// Returns a link to `directory` at the head of the branch `reference`, or of the default
    /// branch.
    pub fn from_branch(repository: &str, reference: Option<&str>, directory: &str) -> Self {
        let candidate = RefCandidate {
            reference: reference.map(str::to_owned),
            commit: None,
            directory: directory.to_owned(),
        };
        Self::from_candidate(repository.to_owned(), candidate)
    }

    fn from_candidate(repository: String, candidate: RefCandidate) -> Self {
        Self {
            host: None,
            repository,
            ref_candidates: vec![candidate],
            is_single_skill: false,
            skill_names: Vec::new(),
        }
    }

    /// Returns the names of the skills that the link selects. If it is empty, all are selected.
    pub fn skill_names(&self) -> &[String] {
        &self.skill_names
    }

    /// Returns whether the skill that was imported from `directory` of `repository` at `reference`
    /// is within this link. Skill names are not compared.
    pub fn contains_skill(
        &self,
        repository: &str,
        reference: Option<&str>,
        directory: &str,
    ) -> bool {
        let contains_directory = |candidate: &RefCandidate| {
            strip_directory(&candidate.directory, directory)
                .is_some_and(|rest| rest.is_empty() || !self.is_single_skill)
        };
        self.repository.eq_ignore_ascii_case(repository)
            && self.ref_candidates.iter().any(|candidate| {
                candidate.reference.as_deref() == reference && contains_directory(candidate)
            })
    }

    /// Returns the ref and the directory as one path, which is empty if the link has neither.
    pub(super) fn join_ref_and_path(&self) -> String {
        let RefCandidate { reference, directory, .. } = &self.ref_candidates[0];
        let path = join_path(reference.as_deref().unwrap_or_default(), directory);
        path.trim_end_matches('/').to_owned()
    }

    /// Returns the URL of the link's page without its scheme, unless that URL would denote other
    /// refs or directories.
    fn format_page_url(&self) -> Option<String> {
        let ref_and_path = self.join_ref_and_path();
        let segments: Vec<&str> = ref_and_path.split_terminator('/').collect();
        let ends_with_skill_md =
            segments.last().is_some_and(|last| last.eq_ignore_ascii_case(SKILL_MD));
        if ends_with_skill_md && !self.is_single_skill
            || list_ref_candidates(&segments) != self.ref_candidates
        {
            return None;
        }
        let url = format!("{}/{}", self.host.as_ref()?, self.repository);
        let path = escape_text(&ref_and_path, "");
        let names = self.format_skill_names();
        let fragment = if names.is_empty() { String::new() } else { format!("#{names}") };
        match (segments.is_empty(), self.is_single_skill) {
            (true, true) => None,
            (true, false) => Some(format!("{url}{names}")),
            (false, true) => Some(format!("{url}/blob/{path}/{SKILL_MD}{fragment}")),
            (false, false) => Some(format!("{url}/tree/{path}{fragment}")),
        }
    }

    /// Returns the link in the form `owner/repo/path#ref@skill`.
    fn format_shorthand(&self) -> String {
        let RefCandidate { reference, directory, .. } = &self.ref_candidates[0];
        let (owner, name) = self.repository.split_once('/').unwrap_or((&self.repository, ""));
        // Unescaped, an `owner` with a dot would be parsed as a host, and a `directory` that starts
        // with one of `PAGE_KEYWORDS`, such as `tree/a`, as a ref.
        let mut text = format!("{}/{name}", escape_text(owner, "."));
        match directory.split_once('/') {
            Some((first, rest)) if PAGE_KEYWORDS.contains(&first) => {
                text += &format!("/{first}%2F{}", escape_text(rest, "@"));
            }
            _ if directory.is_empty() => {}
            _ => text += &format!("/{}", escape_text(directory, "@")),
        }
        if self.is_single_skill {
            text += &format!("/{SKILL_MD}");
        }
        if let Some(reference) = reference {
            text += &format!("#{}", escape_text(reference, "@"));
        }
        text + &self.format_skill_names()
    }

    fn format_skill_names(&self) -> String {
        self.skill_names.iter().map(|name| format!("@{}", escape_text(name, "@/"))).collect()
    }
}

/// Formats the link as text that parses to the same ref, directory and skills. It has neither the
/// query string nor the credentials of the original URL, nor a pinned commit.
impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.format_page_url().unwrap_or_else(|| self.format_shorthand()))
    }
}

impl From<PinnedCommit> for Link {
    fn from(pin: PinnedCommit) -> Self {
        let candidate = RefCandidate {
            reference: pin.reference,
            commit: Some(pin.commit),
            directory: pin.directory,
        };
        Self::from_candidate(pin.repository, candidate)
    }
}

impl PinnedCommit {
    /// Returns the same commit, widened to the repository root unless its directory contains all of
    /// `paths`.
    pub fn widen_to_include(mut self, paths: &[String]) -> Self {
        if paths.iter().any(|path| strip_directory(&self.directory, path).is_none()) {
            self.directory.clear();
        }
        self
    }
}

/// Returns every split of the segments `ref_and_path` into a ref and a directory.
pub(super) fn list_ref_candidates(ref_and_path: &[&str]) -> Vec<RefCandidate> {
    if ref_and_path.is_empty() {
        return vec![RefCandidate::default()];
    }
    let to_candidate = |(reference, directory): (&[&str], &[&str])| RefCandidate {
        reference: Some(reference.join("/")),
        commit: None,
        directory: directory.join("/"),
    };
    (1..=ref_and_path.len().min(MAX_REF_SEGMENTS))
        .map(|index| to_candidate(ref_and_path.split_at(index)))
        .collect()
}

/// Percent-encodes the characters of `text` that are URL delimiters, unprintable, or in `reserved`.
fn escape_text(text: &str, reserved: &str) -> String {
    let mut escaped = String::new();
    for (index, character) in text.char_indices() {
        let literal = &text[index..index + character.len_utf8()];
        let is_plain = match character {
            '%' | '#' | '?' => false,
            ' ' => index + 1 < text.len(),
            _ if character.is_whitespace() => false,
            _ => !reserved.contains(character) && sanitize_line(literal) == literal,
        };
        if is_plain {
            escaped.push(character);
        } else {
            escaped.extend(literal.bytes().map(percent_encode_byte));
        }
    }
    escaped
}
