//! Arranges an import's report in groups by severity, and collapses entries with the same cause.

use std::collections::{BTreeMap, HashMap, HashSet};

use skillshelf_api_types::{
    Import, ImportOutcome, ImportedSkill, Note, NoteKind, Progress, SkipCode, SkippedEntry,
    SkippedKind, SourceLocation,
};
use skillshelf_format::{Count, FilePath, Name};
use strum::{Display, EnumString, VariantArray};

use super::report_action::{ActionKind, ReportAction, list_actions};

/// The smallest number of entries with one cause that are collapsed into one item.
const MIN_COLLAPSED_COUNT: usize = 3;

/// The filters of a report, in decreasing order of severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Category {
    Failed,
    Attention,
    Imported,
    Unchanged,
    Ignored,
}

impl Category {
    pub fn get_label(self) -> &'static str {
        match self {
            Self::Failed => "Failed",
            Self::Attention => "Needs attention",
            Self::Imported => "Imported",
            Self::Unchanged => "Unchanged",
            Self::Ignored => "Ignored",
        }
    }
}

/// What the entries of a group have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GroupKind {
    Pending,
    Proposed,
    Imported,
    Unchanged,
    Skipped(SkipCode),
    Note(NoteKind),
}

impl GroupKind {
    /// Returns the group's heading, and advice that may be empty.
    pub fn get_heading_and_advice(self) -> (&'static str, &'static str) {
        match self {
            Self::Pending => ("Not imported yet", "The import stopped before it reached these."),
            Self::Proposed => ("Proposed, and waiting for review", ""),
            Self::Imported => ("Imported", ""),
            Self::Unchanged => ("Unchanged", ""),
            Self::Skipped(code) => code.get_heading_and_advice(),
            Self::Note(NoteKind::Finding) => {
                ("Scan findings", "Read these lines before agents use the skills.")
            }
            Self::Note(NoteKind::Source) => ("About the source", ""),
            Self::Note(NoteKind::MissingSibling) => ("References to skills that are not here", ""),
            Self::Note(NoteKind::BrokenReference) => ("Broken references", ""),
            Self::Note(NoteKind::Repair) => ("Repairs", ""),
            Self::Note(NoteKind::Warning) => ("Warnings", ""),
            Self::Note(NoteKind::Permissions) => ("Tools and hooks", ""),
            Self::Note(NoteKind::ExternalFile) => ("Files from outside a skill’s directory", ""),
        }
    }

    /// Returns whether the entries only describe skills that another group already counts.
    pub fn is_informational(self) -> bool {
        matches!(self, Self::Note(NoteKind::Repair | NoteKind::ExternalFile))
    }
}

/// A directory or a file in the import's source.
#[derive(Clone, Debug, PartialEq)]
pub enum SourcePath {
    Directory(String),
    File(SourceLocation),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// The stored skill that the entry is about.
    pub skill: Option<Name>,
    /// The file of that skill that the entry is about.
    pub stored_path: Option<FilePath>,
    pub source_path: Option<SourcePath>,
    pub message: String,
    /// The part of `message` that does not depend on the entry. Entries are collapsed by it.
    pub cause: String,
    pub actions: Vec<ReportAction>,
    /// Whether a retry has stored the skipped skill or file.
    pub is_resolved: bool,
}

impl Entry {
    /// Returns the entry for `note`, with no stored skill.
    pub fn from_note(note: &Note) -> Self {
        let file = note.location.clone().map(SourcePath::File);
        let to_action = |directory: &String| ReportAction::new(ActionKind::Import, directory);
        let message = strip_location(note);
        Self {
            stored_path: note.stored_path.clone(),
            source_path: file.or_else(|| note.path.clone().map(SourcePath::Directory)),
            cause: note.cause.clone().unwrap_or_else(|| message.clone()),
            message,
            actions: note.sibling_directory.iter().map(to_action).collect(),
            ..Self::default()
        }
    }

    /// Returns the entry for `skipped`, with no stored skill and no actions.
    pub fn from_skipped(skipped: &SkippedEntry) -> Self {
        let source_path = match (&skipped.location, skipped.kind) {
            (Some(location), _) => SourcePath::File(location.clone()),
            (None, SkippedKind::Skill) => SourcePath::Directory(skipped.path.clone()),
            (None, SkippedKind::File) => {
                SourcePath::File(SourceLocation { file: skipped.path.clone(), line: None })
            }
        };
        Self {
            source_path: Some(source_path),
            message: skipped.reason.clone(),
            cause: skipped.reason.clone(),
            ..Self::default()
        }
    }
}

/// Returns the message of `note` without its file and line, which the entry shows as a link.
fn strip_location(note: &Note) -> String {
    let message = &note.message;
    let line = note.location.as_ref().and_then(|location| location.line);
    let Some((file, line)) = note.stored_path.as_ref().zip(line) else { return message.clone() };
    match message.strip_suffix(&format!(", in {file}, line {line}.")) {
        Some(text) => format!("{text}."),
        None => {
            message.strip_prefix(&format!("{file}, line {line}: ")).unwrap_or(message).to_owned()
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Entry(Entry),
    /// Entries that have the same cause.
    Collapsed(Vec<Entry>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub category: Category,
    pub kind: GroupKind,
    /// The entries. A resolved one keeps its index, so that the other rows do not move.
    pub entries: Vec<Entry>,
}

impl Group {
    pub fn get_key(&self) -> String {
        format!("{}:{:?}", self.category, self.kind)
    }

    /// Returns the entries with repeated causes collapsed, the most frequent cause first.
    pub fn collapse_entries(&self) -> Vec<Item> {
        let mut by_cause = BTreeMap::<_, Vec<_>>::new();
        for entry in self.entries.iter().filter(|entry| !entry.cause.is_empty()) {
            by_cause.entry(&entry.cause).or_default().push(entry.clone());
        }
        by_cause.retain(|_, entries| entries.len() >= MIN_COLLAPSED_COUNT);
        let others = self.entries.iter().filter(|entry| !by_cause.contains_key(&entry.cause));
        let others: Vec<_> = others.cloned().map(Item::Entry).collect();
        let mut collapsed: Vec<_> = by_cause.into_values().collect();
        collapsed.sort_by_key(|entries| std::cmp::Reverse(entries.len()));
        collapsed.into_iter().map(Item::Collapsed).chain(others).collect()
    }

    /// Returns the directories of the skills that "Retry all" applies to.
    pub fn list_retry_directories(&self) -> Vec<String> {
        let actions = self.entries.iter().flat_map(|entry| &entry.actions);
        let retries = actions.filter(|action| action.kind == ActionKind::Retry);
        retries.map(|action| action.directory.clone()).collect()
    }
}

pub fn count_unresolved(entries: &[Entry]) -> usize {
    entries.iter().filter(|entry| !entry.is_resolved).count()
}

/// Returns the number that the filter for `category` shows.
pub fn count_in_category(groups: &[Group], category: Category) -> usize {
    let counted =
        groups.iter().filter(|group| group.category == category && !group.kind.is_informational());
    counted.map(|group| count_unresolved(&group.entries)).sum()
}

/// Returns the non-empty groups of `import`, the most severe first.
pub fn build_groups(import: &Import) -> Vec<Group> {
    let report = &import.report;
    let stored_names: HashMap<_, _> = report
        .imported
        .iter()
        .chain(&report.unchanged)
        .map(|skill| (&skill.path, &skill.name))
        .collect();
    let find_skill = |directory: Option<&String>| stored_names.get(directory?).copied().cloned();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let mut add_entry =
        |category, kind, entry| groups.entry((category, kind)).or_default().push(entry);

    let unresolved = report.skipped.iter().map(|entry| (entry, false));
    let resolved = report.resolved.iter().map(|entry| (entry, true));
    let mut skipped: Vec<_> = unresolved.chain(resolved).collect();
    skipped.sort_by_key(|(entry, _)| &entry.path);
    for (skipped, is_resolved) in skipped {
        let own_directory = is_resolved.then_some(&skipped.path);
        let entry = Entry {
            skill: find_skill(own_directory)
                .or_else(|| find_skill(skipped.skill_directory.as_ref())),
            actions: if is_resolved { Vec::new() } else { list_actions(skipped, import) },
            is_resolved,
            ..Entry::from_skipped(skipped)
        };
        add_entry(categorize_skipped(skipped), GroupKind::Skipped(skipped.code), entry);
    }
    let failures = report.skipped.iter().filter(|entry| entry.is_failure());
    let failed_paths: HashSet<_> = failures.map(|entry| &entry.path).collect();
    for note in &report.notes {
        let kind = GroupKind::Note(note.kind);
        let category =
            if kind.is_informational() { Category::Imported } else { Category::Attention };
        let mut entry = Entry { skill: find_skill(note.path.as_ref()), ..Entry::from_note(note) };
        // Omit "Import" for a referenced skill that has already failed, because it would fail
        // again. That skill's own entry has the actions that apply.
        entry.actions.retain(|action| !failed_paths.contains(&action.directory));
        add_entry(category, kind, entry);
    }
    let pending_category = match import.metadata.outcome {
        ImportOutcome::Running | ImportOutcome::Choose => None,
        ImportOutcome::Failed => Some(Category::Failed),
        _ => Some(Category::Attention),
    };
    if let Some(category) = pending_category {
        for directory in &import.pending {
            let actions = vec![ReportAction::new(ActionKind::Import, directory)];
            add_entry(
                category,
                GroupKind::Pending,
                Entry { actions, ..create_directory_entry(directory) },
            );
        }
    }
    for skill in &report.proposed {
        add_entry(Category::Attention, GroupKind::Proposed, create_directory_entry(&skill.path));
    }
    for skill in &report.imported {
        add_entry(Category::Imported, GroupKind::Imported, create_skill_entry(skill));
    }
    for skill in &report.unchanged {
        add_entry(Category::Unchanged, GroupKind::Unchanged, create_skill_entry(skill));
    }
    groups
        .into_iter()
        .map(|((category, kind), entries)| Group { category, kind, entries })
        .collect()
}

fn create_directory_entry(directory: &str) -> Entry {
    Entry { source_path: Some(SourcePath::Directory(directory.to_owned())), ..Entry::default() }
}

fn create_skill_entry(skill: &ImportedSkill) -> Entry {
    Entry { skill: Some(skill.name.clone()), ..create_directory_entry(&skill.path) }
}

fn categorize_skipped(entry: &SkippedEntry) -> Category {
    match entry.code {
        _ if entry.is_failure() => Category::Failed,
        SkipCode::IdenticalCopy
        | SkipCode::Fixture
        | SkipCode::NotInManifest
        | SkipCode::GitIgnored
        | SkipCode::Binary
        | SkipCode::Hidden
        | SkipCode::Unreferenced
        | SkipCode::Ignored => Category::Ignored,
        _ => Category::Attention,
    }
}

/// Returns a sentence such as "The import was cancelled after 18 of 60 skills.", or `None` if
/// `outcome` is not that of a stopped import.
pub fn describe_stop(outcome: ImportOutcome, progress: Progress) -> Option<String> {
    let verb = match outcome {
        ImportOutcome::Failed => "failed",
        ImportOutcome::Cancelled => "was cancelled",
        ImportOutcome::Interrupted => "was interrupted",
        ImportOutcome::Incomplete if progress.done < progress.total => "stopped",
        _ => return None,
    };
    Some(match progress {
        Progress { total: 0, .. } => format!("The import {verb}."),
        Progress { done, total } => {
            format!("The import {verb} after {done} of {}.", Count::pluralize(total, "skill"))
        }
    })
}
