use app::model::import_checklist::{ChecklistChoices, ChecklistRow, ConflictChoice, build_rows};
use skillshelf_api_types::Candidate;

use crate::{create_version, parse_name};

fn create_candidate(path: &str) -> Candidate {
    Candidate {
        name: path.rsplit('/').next().unwrap_or_default().to_owned(),
        path: path.to_owned(),
        description: None,
        skill_md_name: None,
        total_bytes: 10,
        skill_md_bytes: 10,
        file_count: 1,
        group: None,
        blocked_reason: None,
        deselected_reason: None,
        in_use: false,
        replaces: None,
    }
}

fn create_conflicting_candidate(name: &str) -> Candidate {
    Candidate { in_use: true, replaces: Some(create_version(name)), ..create_candidate(name) }
}

fn format_rows(candidates: &[Candidate], filter: &str) -> Vec<String> {
    let format_row = |row| match row {
        ChecklistRow::Heading { label, paths } => format!("{label}: {}", paths.join(" ")),
        ChecklistRow::Candidate(candidate) => candidate.name,
    };
    build_rows(candidates, filter).into_iter().map(format_row).collect()
}

#[test]
fn a_heading_covers_only_the_selectable_rows_that_match_the_filter() {
    let candidates = [
        create_candidate("skills/lint"),
        create_candidate("skills/deploy"),
        Candidate {
            blocked_reason: Some("Too large.".to_owned()),
            ..create_candidate("skills/lint-all")
        },
        Candidate { group: Some("docs".to_owned()), ..create_candidate("pdf") },
    ];
    let expected = [
        "Plugin docs: pdf",
        "pdf",
        "Directory skills: skills/lint skills/deploy",
        "lint",
        "deploy",
        "lint-all",
    ];
    assert_eq!(format_rows(&candidates, ""), expected);
    assert_eq!(
        format_rows(&candidates, " LINT"),
        ["Directory skills: skills/lint", "lint", "lint-all"]
    );
    assert_eq!(format_rows(&candidates[..2], ""), ["lint", "deploy"]);
}

#[test]
fn a_selection_has_the_choices_of_selected_rows_only() {
    let candidates = ["a", "b", "c"].map(create_conflicting_candidate);
    let mut choices = ChecklistChoices::from_defaults(&candidates);
    assert!(choices.selected_paths.is_empty());
    choices.set_conflict_choice("a", Some(ConflictChoice::Replace(create_version("a"))));
    choices.set_conflict_choice("b", Some(ConflictChoice::Rename(" b2 ".to_owned())));
    choices.set_conflict_choice("c", Some(ConflictChoice::Replace(create_version("c"))));
    choices.set_selected(&["c".to_owned()], false);

    let selection = choices.to_selection(&candidates).expect("the names are valid");
    assert_eq!(selection.skills, ["a", "b"]);
    assert_eq!(selection.replace, Some(vec![create_version("a")]));
    assert_eq!(Vec::from_iter(selection.rename), [("b".to_owned(), parse_name("b2"))]);
    let summary = choices.format_summary(&candidates, "b");
    assert!(
        summary.starts_with("2 selected, 1 hidden by the filter · 1 replacement · 2 files"),
        "{summary}"
    );
}

#[test]
fn a_new_name_must_be_valid_and_unique_in_the_selection() {
    let candidates = [create_conflicting_candidate("a"), create_candidate("b")];
    for (name, expected) in [("A B", "not a valid name"), ("", "is empty"), ("b", "is named b")] {
        let mut choices = ChecklistChoices::from_defaults(&candidates);
        choices.set_conflict_choice("a", Some(ConflictChoice::Rename(name.to_owned())));
        let error = choices.to_selection(&candidates).err().expect("the name is rejected");
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn replacing_all_names_skips_hidden_and_renamed_rows() {
    let candidates = ["x1", "x2", "y"].map(create_conflicting_candidate);
    let mut choices = ChecklistChoices::default();
    choices.set_selected(&["x1".to_owned(), "y".to_owned()], true);
    choices.set_conflict_choice("x2", Some(ConflictChoice::Rename("z".to_owned())));
    let expected = [("x1".to_owned(), ConflictChoice::Replace(create_version("x1")))];
    assert_eq!(choices.list_undecided_replacements(&candidates, "x"), expected);
}

#[test]
fn bulk_selection_skips_a_row_whose_existing_skill_is_kept() {
    let paths = ["kept".to_owned(), "other".to_owned()];
    let mut choices = ChecklistChoices::default();
    choices.set_conflict_choice("kept", None);
    choices.set_selected(&paths, true);
    assert_eq!(Vec::from_iter(&choices.selected_paths), ["other"]);
}
