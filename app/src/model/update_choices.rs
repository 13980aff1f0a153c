//! The user's choices among the changes that an update check found.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use skillshelf_api_types::{
    MergeSide, NoteKind, SelectedUpdate, Update, UpdateSelection, Updates, Upstream,
};
use skillshelf_format::{Count, Digest, Name};

/// The choices for one updated skill.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UpdateChoice {
    pub is_selected: bool,
    pub accepts_rename: bool,
    pub on_conflict: Option<MergeSide>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UpdateChoices {
    /// The commit and the skills' hashes that the choices were made for.
    commit: String,
    hashes: BTreeMap<Name, Digest>,
    pub updates: BTreeMap<Name, UpdateChoice>,
    /// The directories of the further skills to import.
    pub added_paths: BTreeSet<String>,
}

impl UpdateChoices {
    /// Selects each update of `result` that has no conflict, scan finding or new permission.
    pub fn from_defaults(result: &Updates) -> Self {
        let to_choice = |update: &Update| {
            let mut kinds = update.notes.iter().map(|note| note.kind);
            let needs_review =
                kinds.any(|kind| matches!(kind, NoteKind::Finding | NoteKind::Permissions));
            let is_selected = update.conflicts.is_empty() && !needs_review;
            (update.skill.name.clone(), UpdateChoice { is_selected, ..UpdateChoice::default() })
        };
        let skills = result.updates.iter().map(|update| &update.skill);
        Self {
            commit: result.commit.clone(),
            hashes: skills.map(|skill| (skill.name.clone(), skill.hash)).collect(),
            updates: result.updates.iter().map(to_choice).collect(),
            added_paths: BTreeSet::new(),
        }
    }

    /// Returns the defaults for `result`, with the `saved` choices from an earlier check. If an update
    /// has changed since that check, only its deselection is restored.
    pub fn from_saved(result: &Updates, saved: &Self) -> Self {
        let mut choices = Self::from_defaults(result);
        let is_same_commit = choices.commit == saved.commit;
        for (name, choice) in &mut choices.updates {
            let Some(saved_choice) = saved.updates.get(name) else { continue };
            if is_same_commit && choices.hashes.get(name) == saved.hashes.get(name) {
                *choice = *saved_choice;
            } else {
                choice.is_selected &= saved_choice.is_selected;
            }
        }
        let paths = result.added.iter().map(|skill| &skill.path).chain(&result.not_imported);
        choices.added_paths = paths
            .filter(|path| is_same_commit && saved.added_paths.contains(*path))
            .cloned()
            .collect();
        choices
    }

    pub fn get_choice(&self, name: &Name) -> UpdateChoice {
        self.updates.get(name).copied().unwrap_or_default()
    }

    pub fn count_selected(&self) -> usize {
        self.updates.values().filter(|choice| choice.is_selected).count() + self.added_paths.len()
    }

    /// Returns the request that applies the selected changes of `result`, with its GitHub `token` unset.
    pub fn to_selection(&self, upstream: Upstream, result: &Updates) -> UpdateSelection {
        let to_selected_update = |update: &Update| {
            let choice = self.get_choice(&update.skill.name);
            choice.is_selected.then(|| SelectedUpdate {
                skill: update.skill.clone(),
                path: Some(update.path.clone()),
                new_name: update.new_name.clone().filter(|_| choice.accepts_rename),
                on_conflict: choice.on_conflict,
            })
        };
        UpdateSelection {
            upstream,
            token: None,
            commit: result.commit.clone(),
            skills: result.updates.iter().filter_map(to_selected_update).collect(),
            add: self.added_paths.iter().cloned().collect(),
        }
    }
}

/// Returns the counts of `result`, as in "2 changed, 1 added, 4 up to date".
pub fn format_counts(result: &Updates) -> String {
    let removed_count = result.failures.iter().filter(|failure| failure.removal.is_some()).count();
    let counts = [
        (result.updates.len(), "changed"),
        (result.added.len(), "added"),
        (removed_count, "removed"),
        (result.failures.len() - removed_count, "failed"),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let changes: String = counts.map(|(count, label)| format!("{count} {label}, ")).collect();
    if changes.is_empty() {
        return format!("{} up to date", Count::pluralize(result.up_to_date, "skill"));
    }
    format!("{changes}{} up to date", result.up_to_date)
}
