//! The report of an import.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use skillshelf_format::{Digest, FilePath, Name};
use utoipa::ToSchema;

use crate::{SkillVersionRef, SkipCode, string_enum};

/// The results of an import. Paths are relative to the root of the repository or archive.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    pub progress: Progress,
    /// The reason that the import waits for a selection, if it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selection_reason: Option<SelectionReason>,
    pub candidates: Vec<Candidate>,
    pub imported: Vec<ImportedSkill>,
    pub unchanged: Vec<ImportedSkill>,
    /// The skills that await review, because the caller's token lacks the manage permission.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub proposed: Vec<ImportedSkill>,
    pub skipped: Vec<SkippedEntry>,
    /// The entries that were skipped at first, and that a retry stored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resolved: Vec<SkippedEntry>,
    pub notes: Vec<Note>,
}

string_enum! {
    pub enum SelectionReason {
        /// The request set `choose`.
        Requested,
        /// The repository is too large to download whole.
        LargeRepository,
    }
}

/// The progress of an import, counted in skills. `total` is 0 until the source has been listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

/// A skill in the source that can be selected for import.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    /// The skill's name. For a large repository this is the directory name, which may differ from
    /// the name in the frontmatter.
    pub name: String,
    pub path: String,
    /// The start of the description. Absent if the SKILL.md has not been downloaded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The file name of SKILL.md, if the source spells it differently.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skill_md_name: Option<String>,
    /// The total size of the skill's files.
    #[serde(rename = "bytes")]
    pub total_bytes: u64,
    pub skill_md_bytes: u64,
    #[serde(rename = "files")]
    pub file_count: usize,
    /// The name of the plugin that contains the skill.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// The reason that the skill cannot be imported, if any.
    #[serde(rename = "blocked", default, skip_serializing_if = "Option::is_none")]
    pub blocked_reason: Option<String>,
    /// The reason that the skill is imported only if it is explicitly selected, if any.
    #[serde(rename = "unticked", default, skip_serializing_if = "Option::is_none")]
    pub deselected_reason: Option<String>,
    /// Whether the workspace already has a skill with this name.
    pub in_use: bool,
    /// The workspace's own skill of this name, at the time of the listing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<SkillVersionRef>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Imported)]
pub struct ImportedSkill {
    pub name: Name,
    pub path: String,
    pub hash: Digest,
}

/// A skill or a file that was not imported.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Skipped)]
pub struct SkippedEntry {
    pub path: String,
    pub kind: SkippedKind,
    /// For a file, the directory of the skill that lacks it.
    #[serde(rename = "skill", default, skip_serializing_if = "Option::is_none")]
    pub skill_directory: Option<String>,
    /// For a skill, the location of the problem, if it is in one file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<SourceLocation>,
    pub code: SkipCode,
    pub reason: String,
    /// The workspace's own skill that has this skill's name, at the time of the import.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<SkillVersionRef>,
    /// The workspace that owns the borrowed skill that has this skill's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub borrowed_from: Option<Name>,
}

impl SkippedEntry {
    /// Returns the entry for the skill in `directory`.
    pub fn for_skill(directory: &str, code: SkipCode, reason: impl ToString) -> Self {
        Self {
            path: directory.to_owned(),
            kind: SkippedKind::Skill,
            skill_directory: None,
            location: None,
            code,
            reason: reason.to_string(),
            replaces: None,
            borrowed_from: None,
        }
    }

    /// Returns the entry for the file at `path`.
    pub fn for_file(path: &str, code: SkipCode, reason: impl ToString) -> Self {
        Self { kind: SkippedKind::File, ..Self::for_skill(path, code, reason) }
    }

    /// Returns whether this is a requested skill that was not stored.
    pub fn is_failure(&self) -> bool {
        self.kind == SkippedKind::Skill && self.code.is_failure()
    }
}

string_enum! {
    pub enum SkippedKind { Skill, File }
}

/// A file of the repository or archive, and optionally a line of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SourceLocation {
    pub file: String,
    /// The 1-based line number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Note {
    pub kind: NoteKind,
    /// The skill's directory. Absent if the note applies to the whole source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    pub message: String,
    /// The message without its file, line and reference. Notes with the same cause can be grouped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// For a missing sibling skill, its directory in the source, if it has one.
    #[serde(rename = "add", default, skip_serializing_if = "Option::is_none")]
    pub sibling_directory: Option<String>,
    /// The file and line in the source that the note is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<SourceLocation>,
    /// The path of that file in the stored skill.
    #[serde(rename = "storedPath", default, skip_serializing_if = "Option::is_none")]
    pub stored_path: Option<FilePath>,
}

impl Note {
    /// Returns a note about the skill in `directory` or, with `None`, about the whole source.
    pub fn new(kind: NoteKind, directory: Option<&str>, message: impl ToString) -> Self {
        Self {
            kind,
            path: directory.map(str::to_owned),
            message: message.to_string(),
            cause: None,
            sibling_directory: None,
            location: None,
            stored_path: None,
        }
    }
}

string_enum! {
    pub enum NoteKind {
        Finding,
        Source,
        MissingSibling,
        /// A reference to a file that was not stored, or that does not exist in the source.
        BrokenReference,
        Repair,
        Warning,
        Permissions,
        /// A file from outside the skill's directory that was stored because the skill refers to it.
        ExternalFile,
    }
}

impl Report {
    /// Yields the skills that are stored: the imported, the unchanged and the proposed ones.
    pub fn iter_stored_skills(&self) -> impl Iterator<Item = &ImportedSkill> {
        self.imported.iter().chain(&self.unchanged).chain(&self.proposed)
    }

    /// Returns the directories of the candidates that are neither stored nor skipped.
    pub fn list_pending(&self) -> Vec<String> {
        let skipped = self.skipped.iter().filter(|entry| entry.kind == SkippedKind::Skill);
        let stored_paths = self.iter_stored_skills().map(|skill| &skill.path);
        let finished: HashSet<_> = stored_paths.chain(skipped.map(|entry| &entry.path)).collect();
        let paths = self.candidates.iter().map(|candidate| &candidate.path);
        paths.filter(|path| !finished.contains(path)).cloned().collect()
    }

    /// Sorts each list by path, because skills are imported concurrently. Skipped entries and notes
    /// are grouped by code and kind first.
    pub fn sort(&mut self) {
        self.imported.sort_by(|a, b| a.path.cmp(&b.path));
        self.unchanged.sort_by(|a, b| a.path.cmp(&b.path));
        self.proposed.sort_by(|a, b| a.path.cmp(&b.path));
        self.skipped.sort_by(|a, b| (a.code, &a.path).cmp(&(b.code, &b.path)));
        self.notes.sort_by(|a, b| (a.kind, &a.path).cmp(&(b.kind, &b.path)));
    }

    /// Returns the skill counts as a sentence, such as "12 imported, 1 unchanged, 2 skipped".
    pub fn format_summary(&self) -> String {
        let skipped = self.skipped.iter().filter(|entry| entry.kind == SkippedKind::Skill).count();
        let failed = self
            .skipped
            .iter()
            .filter(|entry| entry.is_failure() && entry.code == SkipCode::DownloadFailed)
            .count();
        let other_counts = [
            (self.proposed.len(), "proposed"),
            (self.unchanged.len(), "unchanged"),
            (skipped - failed, "skipped"),
            (failed, "failed to download"),
        ];
        let other_counts = other_counts.iter().filter(|(count, _)| *count > 0);
        other_counts
            .fold(format!("{} imported", self.imported.len()), |sentence, (count, label)| {
                format!("{sentence}, {count} {label}")
            })
    }
}
