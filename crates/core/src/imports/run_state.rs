//! The in-memory state of one run of an import: its options, its report and its first error.

use std::collections::{BTreeMap, HashMap, HashSet};

use skillshelf_api_types::{
    self as api, ImportOutcome, Report, SkillVersionRef, SkipCode, SkippedEntry,
};
use skillshelf_format::{Digest, Name};
use skillshelf_import::{Candidate, Plan, Sibling};

use super::{
    notes::create_missing_sibling_notes,
    options::ImportOptions,
    recovery::INTERRUPTED_MESSAGE,
    report::{SkillResults, is_skill_stored, merge_results},
};
use crate::error::Error;

/// The reason that a run ended early.
pub struct RunError {
    pub outcome: ImportOutcome,
    pub message: String,
    /// Whether a GitHub token from the user could prevent the error.
    pub needs_token: bool,
}

impl RunError {
    pub fn new(outcome: ImportOutcome, message: impl ToString) -> Self {
        Self { outcome, message: message.to_string(), needs_token: false }
    }

    pub fn interrupted() -> Self {
        Self::new(ImportOutcome::Interrupted, INTERRUPTED_MESSAGE)
    }
}

impl From<skillshelf_import::Error> for RunError {
    fn from(error: skillshelf_import::Error) -> Self {
        Self { needs_token: error.needs_token(), ..Self::new(ImportOutcome::Failed, error) }
    }
}

impl From<Error> for RunError {
    fn from(error: Error) -> Self {
        Self::new(ImportOutcome::Failed, error.log_and_get_message())
    }
}

/// The names in use in a workspace, each with its current hash if the workspace owns the skill.
pub type NamesInUse = HashMap<Name, Option<Digest>>;

pub struct RunState {
    pub options: ImportOptions,
    /// The report without `results`.
    pub report: Report,
    results: SkillResults,
    /// Maps each referenced skill to the directories of the imported skills that refer to it.
    referrers_by_sibling: BTreeMap<Sibling, Vec<String>>,
    pub error: Option<RunError>,
}

impl RunState {
    /// Creates the state of a run that adds to the `report` of earlier runs.
    pub fn new(options: ImportOptions, report: Report) -> Self {
        Self {
            options,
            report,
            results: SkillResults::new(),
            referrers_by_sibling: BTreeMap::new(),
            error: None,
        }
    }

    pub fn build_report(&self) -> Report {
        let mut report = self.report.clone();
        merge_results(&mut report, &self.results, &self.options.kept_paths);
        report
    }

    /// Adds `candidates` to the report, and the `unknown` entries, which report selected paths and
    /// names that match no skill.
    pub fn record_listing(
        &mut self,
        plan: &Plan,
        candidates: &[Candidate],
        unknown: Vec<SkippedEntry>,
        names_in_use: &NamesInUse,
    ) {
        let to_entry = |candidate: &Candidate| api::Candidate {
            in_use: candidate.get_stored_name().is_some_and(|name| names_in_use.contains_key(name)),
            replaces: find_own_skill(names_in_use, candidate),
            ..candidate.to_api_candidate()
        };
        let directories: HashSet<_> =
            candidates.iter().map(|candidate| &candidate.directory).collect();
        let report = &mut self.report;
        if report.candidates.is_empty() {
            report.notes = plan.notes().to_vec();
            let entries = plan.skipped().iter().filter(|entry| !directories.contains(&entry.path));
            report.skipped = entries.cloned().collect();
        }
        report.skipped.retain(|entry| !unknown.contains(entry));
        report.skipped.extend(unknown);
        report.candidates.retain(|candidate| !directories.contains(&candidate.path));
        report.candidates.extend(candidates.iter().map(to_entry));
        report.candidates.sort_by(|a, b| a.path.cmp(&b.path));
    }

    /// Records the `result` of the skill in `directory`, which refers to `siblings`.
    pub fn record_result(
        &mut self,
        directory: &str,
        result: Result<Report, SkippedEntry>,
        siblings: Vec<Sibling>,
    ) {
        for sibling in siblings.into_iter().filter(|_| result.is_ok()) {
            self.referrers_by_sibling.entry(sibling).or_default().push(directory.to_owned());
        }
        let result =
            result.unwrap_or_else(|entry| Report { skipped: vec![entry], ..Report::default() });
        self.results.insert(directory.to_owned(), result);
        self.report.progress.done += 1;
    }

    /// Adds the report data that is known only after every skill is saved: the skill that each
    /// duplicate could replace, and the notes about missing referenced skills.
    pub fn add_cross_skill_entries(&mut self, candidates: &[Candidate], names_in_use: &NamesInUse) {
        for candidate in candidates {
            let entries = self
                .results
                .get_mut(&candidate.directory)
                .into_iter()
                .flat_map(|result| &mut result.skipped);
            for entry in entries.filter(|entry| entry.code == SkipCode::Duplicate) {
                entry.replaces = find_own_skill(names_in_use, candidate);
            }
        }
        let mut referrers_by_sibling = std::mem::take(&mut self.referrers_by_sibling);
        for (sibling, referrers) in &referrers_by_sibling {
            if let Some(directory) = sibling
                .directory
                .as_ref()
                .filter(|directory| !is_skill_stored(&self.results, directory))
            {
                self.options
                    .referrers
                    .entry(directory.clone())
                    .or_default()
                    .extend(referrers.iter().cloned());
            }
        }
        referrers_by_sibling.retain(|sibling, _| !names_in_use.contains_key(&sibling.name));
        for note in create_missing_sibling_notes(referrers_by_sibling, &self.build_report()) {
            let referrer = note.path.as_ref().and_then(|directory| self.results.get_mut(directory));
            referrer.into_iter().for_each(|result| result.notes.push(note.clone()));
        }
    }
}

/// Returns the workspace's own skill that has the name of `candidate`.
fn find_own_skill(names_in_use: &NamesInUse, candidate: &Candidate) -> Option<SkillVersionRef> {
    let (name, own_hash) = names_in_use.get_key_value(candidate.get_stored_name()?)?;
    Some(SkillVersionRef { name: name.clone(), hash: (*own_hash)? })
}
