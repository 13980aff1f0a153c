//! The notes in an import's report.

use std::collections::{BTreeMap, HashSet};

use skillshelf_api_types::{Note, NoteKind, Report, SourceLocation};
use skillshelf_format::{Count, FilePath, NoticeCode};
use skillshelf_import::{FetchedSkill, Sibling};

/// Returns the repairs, warnings, scan findings and reference notes of `skill`, which is in `directory`.
pub fn create_skill_notes(skill: &FetchedSkill, directory: &str) -> Vec<Note> {
    let create_note = |kind, message: &str, path: FilePath, line| Note {
        location: skill
            .source_paths
            .get(&path)
            .map(|file| SourceLocation { file: file.clone(), line }),
        stored_path: Some(path),
        ..Note::new(kind, Some(directory), message)
    };
    let package = &skill.package;
    let mut notes = skill.notes.clone();
    for notice in &package.notices {
        let mut message = notice.message.clone();
        if skill.stored_name != package.name
            && matches!(notice.code, NoticeCode::AddedName | NoticeCode::ReplacedName)
        {
            message += &format!(" It is stored as {}.", skill.stored_name);
        }
        let kind = if notice.is_repair() { NoteKind::Repair } else { NoteKind::Warning };
        notes.push(create_note(kind, &message, FilePath::skill_md(), notice.line));
    }
    for finding in package.scan_files() {
        notes.push(create_note(
            NoteKind::Finding,
            &format!("{finding}."),
            finding.file,
            Some(finding.line),
        ));
    }
    if let Some(permissions) = package.describe_permissions() {
        notes.push(create_note(NoteKind::Permissions, permissions, FilePath::skill_md(), None));
    }
    notes
}

/// Returns a note for each skill in `references` that `report` does not list as stored. The map's
/// values are the directories of the skills that refer to it.
pub fn create_missing_sibling_notes(
    references: BTreeMap<Sibling, Vec<String>>,
    report: &Report,
) -> Vec<Note> {
    let stored_paths: HashSet<_> = report.iter_stored_skills().map(|skill| &skill.path).collect();
    let mut notes = Vec::new();
    for (Sibling { name, directory }, referrers) in references {
        if directory.as_ref().is_some_and(|path| stored_paths.contains(path)) {
            continue;
        }
        let subject = match referrers.len() - 1 {
            0 => "It refers".to_owned(),
            other_count => format!("It and {} refer", Count::pluralize(other_count, "other")),
        };
        let status = if directory.is_some() {
            "was not imported"
        } else {
            "is neither in the source nor here"
        };
        let message = format!("{subject} to the skill {name}, which {status}.");
        let first_referrer = referrers.iter().min().map(String::as_str);
        notes.push(Note {
            sibling_directory: directory,
            ..Note::new(NoteKind::MissingSibling, first_referrer, message)
        });
    }
    notes
}
