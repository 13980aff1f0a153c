//! Formats an import's report for a terminal.

use std::collections::HashMap;

use skillshelf_api_types::{Candidate, Import, ImportState, Note, NoteKind, SkippedEntry};
use skillshelf_format::{Count, Size, sanitize_line};

/// The limits on a section's rows and on a row's paths. They do not apply to failures, scan findings
/// or permissions.
const MAX_ROWS: usize = 10;
const MAX_PATHS_PER_ROW: usize = 3;

/// Returns the summary of `import`, followed by a section for each list that is not empty.
pub fn format_report(import: &Import) -> String {
    let Import { metadata, report, pending, .. } = import;
    let mut lines = vec![metadata.summary.clone()];
    let mut add_section = |heading: &str, rows: Vec<String>| {
        if !rows.is_empty() {
            lines.push(format!("\n{heading}"));
            lines.extend(rows.iter().map(|row| format!("  {}", sanitize_line(row))));
        }
    };

    if metadata.state == ImportState::Choose {
        add_section("Skills, by folder", report.candidates.iter().map(format_candidate).collect());
    }
    add_section("Imported", report.imported.iter().map(|skill| skill.name.to_string()).collect());
    add_section("Proposed", report.proposed.iter().map(|skill| skill.name.to_string()).collect());
    if metadata.state == ImportState::Failed {
        let total = report.progress.total;
        let heading = format!(
            "Not reached. The import stopped after {} of {total}.",
            total.saturating_sub(pending.len())
        );
        add_section(&heading, pending.iter().map(|path| format_path(path).to_owned()).collect());
    }
    for group in report.skipped.chunk_by(|left, right| left.code == right.code) {
        let (heading, advice) = group[0].code.get_heading_and_advice();
        add_section(&format!("{heading}. {advice}"), format_skipped_entries(group));
    }
    for group in report.notes.chunk_by(|left, right| left.kind == right.kind) {
        add_section(get_note_heading(group[0].kind), format_notes(group));
    }
    lines.join("\n") + "\n"
}

/// Formats `entries`, which have the same code. Every skill that failed is named.
fn format_skipped_entries(entries: &[SkippedEntry]) -> Vec<String> {
    let rows = entries.iter().map(|entry| (Some(format_path(&entry.path)), entry.reason.as_str()));
    if entries.iter().any(SkippedEntry::is_failure) {
        group_rows_by_message(rows, usize::MAX)
    } else {
        truncate_rows(group_rows_by_message(rows, MAX_PATHS_PER_ROW))
    }
}

/// Formats `notes`, which have the same kind. No scan finding is omitted.
fn format_notes(notes: &[Note]) -> Vec<String> {
    let rows =
        notes.iter().map(|note| (note.path.as_deref().map(format_path), note.message.as_str()));
    match notes[0].kind {
        NoteKind::Finding | NoteKind::Permissions => group_rows_by_message(rows, usize::MAX),
        _ => truncate_rows(group_rows_by_message(rows, MAX_PATHS_PER_ROW)),
    }
}

fn get_note_heading(kind: NoteKind) -> &'static str {
    match kind {
        NoteKind::Finding => "Scan findings",
        NoteKind::Source => "Notes on the source",
        NoteKind::MissingSibling => "References to skills that were not imported",
        NoteKind::BrokenReference => "Broken references",
        NoteKind::Repair => "Repairs",
        NoteKind::Warning => "Warnings",
        NoteKind::Permissions => "Permissions",
        NoteKind::ExternalFile => "Files included from outside their skills",
    }
}

/// Returns one row for each distinct message in `rows`, with at most `max_paths` of its paths.
fn group_rows_by_message<'a>(
    rows: impl Iterator<Item = (Option<&'a str>, &'a str)>,
    max_paths: usize,
) -> Vec<String> {
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    let mut index_by_message = HashMap::new();
    for (path, message) in rows {
        let index = *index_by_message.entry(message).or_insert_with(|| {
            groups.push((message, Vec::new()));
            groups.len() - 1
        });
        groups[index].1.extend(path);
    }
    let format_group = |(message, paths): (&str, Vec<&str>)| match paths
        .split_at(max_paths.min(paths.len()))
    {
        ([], _) => message.to_owned(),
        (shown, []) => format!("{}: {message}", shown.join(", ")),
        (shown, omitted) => format!("{} and {} more: {message}", shown.join(", "), omitted.len()),
    };
    groups.into_iter().map(format_group).collect()
}

fn truncate_rows(mut rows: Vec<String>) -> Vec<String> {
    if rows.len() > MAX_ROWS {
        let omitted_count = rows.split_off(MAX_ROWS).len();
        rows.push(format!("and {omitted_count} more, which --json and the report's page list"));
    }
    rows
}

fn format_candidate(candidate: &Candidate) -> String {
    let exclusion_reason =
        candidate.blocked_reason.as_deref().or(candidate.deselected_reason.as_deref());
    format!(
        "{}: {} ({}, {}) {}",
        format_path(&candidate.path),
        candidate.name,
        Count::pluralize(candidate.file_count, "file"),
        Size(candidate.total_bytes),
        exclusion_reason.unwrap_or_default()
    )
}

/// Returns `path`, or `.` for the root of the source.
fn format_path(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}
