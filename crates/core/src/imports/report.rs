//! Builds an import's report from the results of its skills, and summarizes it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use skillshelf_api_types::{
    ImportOutcome, ImportedSkill, Note, Progress, Report, SkipCode, SkippedEntry, SkippedKind,
};
use skillshelf_format::Count;

/// The report entries of each skill that a run has finished, keyed by directory.
pub type SkillResults = BTreeMap<String, Report>;

/// Returns whether `results` lists the skill in `directory` as stored.
pub fn is_skill_stored(results: &SkillResults, directory: &str) -> bool {
    results.get(directory).is_some_and(|result| result.iter_stored_skills().next().is_some())
}

/// Replaces the entries of `report` for the skills in `results`. A skipped entry moves to
/// `report.resolved` if its skill, or its file in `kept_paths`, is now stored. The function is
/// idempotent.
pub fn merge_results(report: &mut Report, results: &SkillResults, kept_paths: &BTreeSet<String>) {
    let is_stored = |directory: &String| is_skill_stored(results, directory);
    let new_entries = || results.values().flat_map(|result| &result.skipped);
    let skipped_paths: HashSet<_> = new_entries().map(|entry| &entry.path).collect();
    for entry in std::mem::take(&mut report.skipped) {
        let is_skill = entry.kind == SkippedKind::Skill || entry.code == SkipCode::InnerSkill;
        if is_skill && is_stored(&entry.path) {
            report.resolved.push(entry);
        } else if entry.skill_directory.as_ref().is_some_and(is_stored) {
            if kept_paths.contains(&entry.path) && !skipped_paths.contains(&entry.path) {
                report.resolved.push(entry);
            }
        } else if !(is_skill && results.contains_key(&entry.path)) {
            report.skipped.push(entry);
        }
    }
    report.skipped.extend(new_entries().cloned());

    let is_outdated = |note: &Note| note.path.iter().chain(&note.sibling_directory).any(is_stored);
    report.notes.retain(|note| !is_outdated(note));
    report.notes.extend(results.values().flat_map(|result| result.notes.iter().cloned()));

    // A skill that an earlier run imported stays in `imported`, even if this run reports it as
    // unchanged.
    let earlier: HashMap<_, _> =
        report.imported.iter().map(|skill| (skill.path.clone(), skill.hash)).collect();
    let was_imported = |skill: &ImportedSkill| earlier.get(&skill.path) == Some(&skill.hash);
    for skills in [&mut report.imported, &mut report.unchanged, &mut report.proposed] {
        skills.retain(|skill| !is_stored(&skill.path));
    }
    for result in results.values() {
        let (imported, unchanged): (Vec<_>, Vec<_>) =
            result.unchanged.iter().cloned().partition(was_imported);
        report.imported.extend(result.imported.iter().cloned().chain(imported));
        report.unchanged.extend(unchanged);
        report.proposed.extend_from_slice(&result.proposed);
    }
}

/// Sorts the `report` of a run that has ended, and counts its progress over all runs.
pub fn finalize_report(report: &mut Report) {
    report.sort();
    if report.selection_reason.is_none() {
        report.progress = count_progress(report);
    }
}

/// Returns the progress of `report` over all runs of its import.
pub fn count_progress(report: &Report) -> Progress {
    let total = report.candidates.len();
    Progress { done: total - report.list_pending().len(), total }
}

/// Returns the outcome of an import whose run reached its end with `report`.
pub fn get_completed_outcome(report: &Report) -> ImportOutcome {
    if report.selection_reason.is_some() {
        ImportOutcome::Choose
    } else if report.progress.done < report.progress.total
        || report.skipped.iter().any(SkippedEntry::is_failure)
    {
        ImportOutcome::Incomplete
    } else {
        ImportOutcome::Succeeded
    }
}

/// Returns the one-line summary of an import that ended in `outcome` with `report`.
pub fn format_summary(outcome: ImportOutcome, report: &Report) -> String {
    let Progress { done, total } = report.progress;
    if outcome == ImportOutcome::Choose {
        format!("{} to choose from", Count::pluralize(report.candidates.len(), "skill"))
    } else if done < total {
        let verb = if outcome == ImportOutcome::Cancelled { "Cancelled" } else { "Stopped" };
        format!("{verb} after {done} of {total}: {}", report.format_summary())
    } else if total == 0 && outcome != ImportOutcome::Incomplete {
        "Nothing imported".to_owned()
    } else {
        report.format_summary()
    }
}

/// Returns whether a retry could store more of the upload that `report` describes. Skills that were
/// skipped for credentials are ignored, so that they alone never cause the archive to be stored.
pub fn has_importable_content(report: &Report) -> bool {
    let is_importable = |entry: &SkippedEntry| {
        entry.code.get_retry_action().is_some() || entry.code.can_keep_file(true)
    };
    !report.list_pending().is_empty()
        || report.skipped.iter().any(is_importable)
        || report.notes.iter().any(|note| note.sibling_directory.is_some())
}
