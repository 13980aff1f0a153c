use app::model::{
    import_report::{Category, GroupKind, Item, build_groups, count_in_category, describe_stop},
    report_action::{ActionKind, list_actions},
};
use skillshelf_api_types::{
    Import, ImportOutcome, ImportSummary, ImportedSkill, Note, NoteKind, Progress, Report,
    SkipCode, SkippedEntry, SourceLocation,
};
use strum::VariantArray;

use crate::{create_version, parse_name};

fn create_import(outcome: ImportOutcome, report: Report) -> Import {
    let metadata = ImportSummary {
        id: "1".to_owned(),
        state: outcome.into(),
        outcome,
        source: "github.com/acme/kit".to_owned(),
        repository_url: None,
        created_by: parse_name("ana"),
        created_at: jiff::Timestamp::UNIX_EPOCH,
        summary: String::new(),
    };
    Import {
        metadata,
        report,
        pending: Vec::new(),
        upstream: None,
        is_upload: false,
        needs_token: false,
        can_retry: true,
    }
}

fn create_imported_skill(path: &str, name: &str) -> ImportedSkill {
    ImportedSkill { name: parse_name(name), path: path.to_owned(), hash: create_version(name).hash }
}

fn create_finding(description: &str, line: usize) -> Note {
    Note {
        location: Some(SourceLocation { file: "a/run.sh".to_owned(), line: Some(line) }),
        stored_path: "run.sh".parse().ok(),
        ..Note::new(NoteKind::Finding, Some("a"), format!("{description}, in run.sh, line {line}."))
    }
}

#[test]
fn groups_are_ordered_by_severity_and_counts_omit_resolved_entries() {
    let report = Report {
        imported: vec![create_imported_skill("a", "renamed")],
        skipped: vec![
            SkippedEntry::for_file("a/.DS_Store", SkipCode::Ignored, "A system file."),
            SkippedEntry::for_file("a/.env", SkipCode::Credential, "A credential."),
            SkippedEntry::for_skill("b", SkipCode::NameTaken, "b is in use."),
        ],
        resolved: vec![SkippedEntry::for_skill("a", SkipCode::NameTaken, "a is in use.")],
        notes: vec![Note::new(NoteKind::Repair, Some("a"), "Quoted the description.")],
        ..Report::default()
    };
    let groups = build_groups(&create_import(ImportOutcome::Incomplete, report));
    let expected_kinds = [
        GroupKind::Skipped(SkipCode::NameTaken),
        GroupKind::Skipped(SkipCode::Credential),
        GroupKind::Imported,
        GroupKind::Note(NoteKind::Repair),
        GroupKind::Skipped(SkipCode::Ignored),
    ];
    assert_eq!(Vec::from_iter(groups.iter().map(|group| group.kind)), expected_kinds);
    let counts = Category::VARIANTS.iter().map(|category| count_in_category(&groups, *category));
    assert_eq!(Vec::from_iter(counts), [1, 1, 1, 0, 1]);
    let resolved = &groups[0].entries[0];
    assert!(resolved.is_resolved && resolved.actions.is_empty());
    assert_eq!(resolved.skill, Some(parse_name("renamed")));
}

#[test]
fn findings_of_one_rule_are_collapsed_whatever_their_lines() {
    let mut notes = vec![create_finding("A token", 1), create_finding("A token", 2)];
    notes.extend((3..7).map(|line| create_finding("A download", line)));
    let groups = build_groups(&create_import(
        ImportOutcome::Succeeded,
        Report { notes, ..Report::default() },
    ));
    let format_item = |item| match item {
        Item::Entry(entry) => entry.message,
        Item::Collapsed(entries) => format!("{} x {}", entries.len(), entries[0].message),
    };
    let actual: Vec<_> = groups[0].collapse_entries().into_iter().map(format_item).collect();
    assert_eq!(actual, ["4 x A download.", "A token.", "A token."]);
}

#[test]
fn pending_skills_count_as_failed_only_if_the_import_failed() {
    for (outcome, expected) in [
        (ImportOutcome::Failed, Some(Category::Failed)),
        (ImportOutcome::Cancelled, Some(Category::Attention)),
        (ImportOutcome::Running, None),
    ] {
        let import =
            Import { pending: vec!["a".to_owned()], ..create_import(outcome, Report::default()) };
        assert_eq!(build_groups(&import).first().map(|group| group.category), expected);
    }
    let progress = Progress { done: 18, total: 60 };
    let description = describe_stop(ImportOutcome::Cancelled, progress);
    assert_eq!(description.as_deref(), Some("The import was cancelled after 18 of 60 skills."));
    assert!(describe_stop(ImportOutcome::Incomplete, progress).is_some());
    assert_eq!(describe_stop(ImportOutcome::Incomplete, Progress { done: 60, total: 60 }), None);
}

#[test]
fn only_actions_that_can_succeed_are_offered() {
    let mut import = create_import(ImportOutcome::Incomplete, Report::default());
    let list_kinds = |entry: &SkippedEntry, import: &Import| {
        Vec::from_iter(list_actions(entry, import).into_iter().map(|action| action.kind))
    };
    let mut conflict = SkippedEntry::for_skill("a", SkipCode::NameTaken, "");
    assert_eq!(list_kinds(&conflict, &import), [ActionKind::Replace, ActionKind::Rename]);
    conflict.borrowed_from = Some(parse_name("ops"));
    assert_eq!(list_kinds(&conflict, &import), [ActionKind::Rename]);

    let file = SkippedEntry {
        skill_directory: Some("a".to_owned()),
        ..SkippedEntry::for_file("a/.env", SkipCode::Credential, "")
    };
    let selection = list_actions(&file, &import)[0].to_selection();
    assert_eq!(selection.skills, ["a"]);
    assert_eq!(selection.keep_files, ["a/.env"]);
    import.is_upload = true;
    assert_eq!(list_kinds(&file, &import), []);
}

#[test]
fn broken_references_are_collapsed_by_cause_and_keep_their_targets() {
    let create_note = |line: usize| Note {
        kind: NoteKind::BrokenReference,
        message: format!("run.sh, line {line}: docs/{line}.md is not in the source."),
        cause: Some("A referenced file is not in the source.".to_owned()),
        ..create_finding("", line)
    };
    let report = Report { notes: (1..4).map(create_note).collect(), ..Report::default() };
    let groups = build_groups(&create_import(ImportOutcome::Succeeded, report));
    let items = groups[0].collapse_entries();
    let [Item::Collapsed(entries)] = &items[..] else {
        panic!("expected one collapsed item, got {items:?}")
    };
    assert_eq!(entries[0].cause, "A referenced file is not in the source.");
    assert_eq!(entries[2].message, "docs/3.md is not in the source.");
}

#[test]
fn a_missing_sibling_can_be_imported_unless_it_has_failed() {
    let create_note = |directory: &str| Note {
        sibling_directory: Some(directory.to_owned()),
        ..Note::new(NoteKind::MissingSibling, Some("a"), directory)
    };
    let report = Report {
        skipped: vec![SkippedEntry::for_skill("huge", SkipCode::OverLimit, "")],
        notes: vec![create_note("huge"), create_note("unselected")],
        ..Report::default()
    };
    let groups = build_groups(&create_import(ImportOutcome::Incomplete, report));
    assert_eq!(Vec::from_iter(groups[1].entries.iter().map(|entry| entry.actions.len())), [0, 1]);
}
