//! The rows of an import's checklist, and the user's choices in it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use skillshelf_api_types::{Candidate, ImportSelection, SkillVersionRef};
use skillshelf_format::{Count, Name, Size};

/// The heading under which a candidate is listed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CandidateGroup {
    Plugin(String),
    /// The parent directory of candidates that are in no plugin.
    Directory(String),
}

impl CandidateGroup {
    pub fn from_candidate(candidate: &Candidate) -> Self {
        let parent = candidate.path.rsplit_once('/').map_or("", |(parent, _)| parent);
        candidate.group.clone().map_or_else(|| Self::Directory(parent.to_owned()), Self::Plugin)
    }

    pub fn format_label(&self) -> String {
        match self {
            Self::Plugin(name) => format!("Plugin {name}"),
            Self::Directory(path) if path.is_empty() => "Top level".to_owned(),
            Self::Directory(path) => format!("Directory {path}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ChecklistRow {
    /// A group's heading, with the paths of its selectable candidates that match the filter.
    Heading {
        label: String,
        paths: Vec<String>,
    },
    Candidate(Box<Candidate>),
}

impl ChecklistRow {
    pub fn get_key(&self) -> String {
        match self {
            Self::Heading { label, .. } => format!("heading:{label}"),
            Self::Candidate(candidate) => format!("candidate:{}", candidate.path),
        }
    }
}

/// Returns the `candidates` that match `filter`, by group. Headings are omitted if all candidates
/// are in one directory.
pub fn build_rows(candidates: &[Candidate], filter: &str) -> Vec<ChecklistRow> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for candidate in candidates {
        groups.entry(CandidateGroup::from_candidate(candidate)).or_default().push(candidate);
    }
    let group_count = groups.len();
    let mut rows = Vec::new();
    for (group, mut members) in groups {
        members.retain(|candidate| matches_filter(candidate, filter));
        if !members.is_empty() && (group_count > 1 || matches!(group, CandidateGroup::Plugin(_))) {
            let paths = list_selectable_paths(members.iter().copied(), filter);
            rows.push(ChecklistRow::Heading { label: group.format_label(), paths });
        }
        let to_row = |candidate: &Candidate| ChecklistRow::Candidate(Box::new(candidate.clone()));
        rows.extend(members.into_iter().map(to_row));
    }
    rows
}

/// Returns the paths of the `candidates` that match `filter` and can be imported.
pub fn list_selectable_paths<'a>(
    candidates: impl IntoIterator<Item = &'a Candidate>,
    filter: &str,
) -> Vec<String> {
    let selectable = candidates.into_iter().filter(|candidate| {
        candidate.blocked_reason.is_none() && matches_filter(candidate, filter)
    });
    selectable.map(|candidate| candidate.path.clone()).collect()
}

/// Returns whether `candidate` contains `filter`, ignoring case. Lazily fetched descriptions are not
/// searched, because their arrival would change the set of filtered rows that a bulk action selects.
fn matches_filter(candidate: &Candidate, filter: &str) -> bool {
    let filter = filter.trim().to_lowercase();
    let optional_texts = candidate.group.iter().chain(&candidate.description);
    let mut texts = [&candidate.name, &candidate.path].into_iter().chain(optional_texts);
    texts.any(|text| text.to_lowercase().contains(&filter))
}

/// What to do with a candidate whose name is in use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ConflictChoice {
    /// Replaces the skill, provided that it still has this hash.
    Replace(SkillVersionRef),
    /// Imports the candidate under the name that the user typed, which may be invalid.
    Rename(String),
}

/// The user's choices, keyed by the candidates' paths.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChecklistChoices {
    pub selected_paths: BTreeSet<String>,
    pub conflicts: BTreeMap<String, ConflictChoice>,
    /// The candidates for which the user chose to keep the existing skill. Bulk selection skips them.
    kept_paths: BTreeSet<String>,
    /// The new names that the user has typed, which outlast a change of the conflict choice.
    pub typed_names: BTreeMap<String, String>,
}

impl ChecklistChoices {
    /// Selects each of `candidates` that is not blocked, deselected or in conflict.
    pub fn from_defaults(candidates: &[Candidate]) -> Self {
        let defaults = candidates.iter().filter(|candidate| {
            candidate.blocked_reason.is_none()
                && candidate.deselected_reason.is_none()
                && !candidate.in_use
        });
        let selected_paths = defaults.map(|candidate| candidate.path.clone()).collect();
        Self { selected_paths, ..Self::default() }
    }

    pub fn set_selected(&mut self, paths: &[String], is_selected: bool) {
        for path in paths {
            if !is_selected {
                self.selected_paths.remove(path);
            } else if paths.len() == 1 || !self.kept_paths.contains(path) {
                self.kept_paths.remove(path);
                self.selected_paths.insert(path.clone());
            }
        }
    }

    /// Sets the `choice` for the candidate at `path` and selects it. `None` keeps the existing skill,
    /// and deselects the candidate.
    pub fn set_conflict_choice(&mut self, path: &str, choice: Option<ConflictChoice>) {
        self.set_selected(&[path.to_owned()], choice.is_some());
        match &choice {
            None => _ = self.kept_paths.insert(path.to_owned()),
            Some(ConflictChoice::Rename(text)) => {
                _ = self.typed_names.insert(path.to_owned(), text.clone())
            }
            Some(ConflictChoice::Replace(_)) => {}
        }
        match choice {
            Some(choice) => self.conflicts.insert(path.to_owned(), choice),
            None => self.conflicts.remove(path),
        };
    }

    pub fn count_selected(&self, paths: &[String]) -> usize {
        paths.iter().filter(|path| self.selected_paths.contains(*path)).count()
    }

    /// Returns the selected `candidates` that match `filter`, could replace a skill and have no
    /// choice yet, each as its path and that replacement.
    pub fn list_undecided_replacements(
        &self,
        candidates: &[Candidate],
        filter: &str,
    ) -> Vec<(String, ConflictChoice)> {
        let undecided = self.iter_selected(candidates).filter(|candidate| {
            !self.conflicts.contains_key(&candidate.path) && matches_filter(candidate, filter)
        });
        let to_replacement = |candidate: &Candidate| {
            Some((candidate.path.clone(), ConflictChoice::Replace(candidate.replaces.clone()?)))
        };
        undecided.filter_map(to_replacement).collect()
    }

    /// Returns the counts and the size of the selection, as in "2 selected · 5 files · 3 KiB".
    pub fn format_summary(&self, candidates: &[Candidate], filter: &str) -> String {
        let selected: Vec<_> = self.iter_selected(candidates).collect();
        let is_replacement = |candidate: &Candidate| {
            matches!(self.conflicts.get(&candidate.path), Some(ConflictChoice::Replace(_)))
        };
        let hidden_count = selected.iter().filter(|skill| !matches_filter(skill, filter)).count();
        let replacement_count = selected.iter().filter(|skill| is_replacement(skill)).count();
        let mut summary = format!("{} selected", selected.len());
        if hidden_count > 0 {
            summary += &format!(", {hidden_count} hidden by the filter");
        }
        if replacement_count > 0 {
            summary += &format!(" · {}", Count::pluralize(replacement_count, "replacement"));
        }
        let files = Count::pluralize(selected.iter().map(|skill| skill.file_count).sum(), "file");
        let size = Size(selected.iter().map(|skill| skill.total_bytes).sum());
        format!("{summary} · {files} · {size}")
    }

    /// Returns the request body that imports the selected `candidates`, with its GitHub `token` unset.
    /// Fails with a message if a new name is invalid or is used by another selected skill.
    pub fn to_selection(&self, candidates: &[Candidate]) -> Result<ImportSelection, String> {
        let mut selection = ImportSelection::default();
        let mut replacements = Vec::new();
        let get_name = |candidate: &Candidate| match self.conflicts.get(&candidate.path) {
            Some(ConflictChoice::Rename(text)) => text.trim().to_owned(),
            _ => candidate.name.clone(),
        };
        for candidate in self.iter_selected(candidates) {
            selection.skills.push(candidate.path.clone());
            match self.conflicts.get(&candidate.path) {
                Some(ConflictChoice::Replace(existing)) => replacements.push(existing.clone()),
                Some(ConflictChoice::Rename(text)) => {
                    let prefix = format!("The new name for {} cannot be used.", candidate.name);
                    let name: Name =
                        text.trim().parse().map_err(|error| format!("{prefix} {error}"))?;
                    let mut others = self.iter_selected(candidates);
                    if others.any(|other| {
                        other.path != candidate.path && get_name(other) == name.as_str()
                    }) {
                        return Err(format!("{prefix} Another selected skill is named {name}."));
                    }
                    selection.rename.insert(candidate.path.clone(), name);
                }
                None => {}
            }
        }
        Ok(ImportSelection { replace: Some(replacements), ..selection })
    }

    fn iter_selected<'a>(
        &'a self,
        candidates: &'a [Candidate],
    ) -> impl Iterator<Item = &'a Candidate> {
        candidates.iter().filter(|candidate| self.selected_paths.contains(&candidate.path))
    }
}
