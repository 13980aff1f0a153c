use app::model::update_choices::{UpdateChoice, UpdateChoices, format_counts};
use skillshelf_api_types::{
    Diff, FileFilter, MergeConflict, MergeSide, Note, NoteKind, Update, UpdateFailure, Updates,
    Upstream,
};
use skillshelf_format::FilePath;

use crate::{create_version, parse_name};

fn create_update(name: &str) -> Update {
    Update {
        skill: create_version(name),
        path: format!("skills/{name}"),
        old_path: None,
        new_name: None,
        edited: false,
        diff: Diff::default(),
        upstream_diff: None,
        local_diff: None,
        conflicts: Vec::new(),
        notes: Vec::new(),
        skipped: Vec::new(),
    }
}

fn create_result() -> Updates {
    let conflict = MergeConflict {
        path: FilePath::skill_md(),
        line: Some(1),
        local: "a".to_owned(),
        upstream: "b".to_owned(),
    };
    let removal = UpdateFailure {
        skill: create_version("old"),
        reason: String::new(),
        removal: Some(Diff::default()),
    };
    Updates {
        commit: "c0".to_owned(),
        updates: vec![
            Update { new_name: Some(parse_name("new")), edited: true, ..create_update("renamed") },
            Update { conflicts: vec![conflict], ..create_update("conflicting") },
            Update {
                notes: vec![Note::new(NoteKind::Finding, None, "")],
                ..create_update("flagged")
            },
        ],
        up_to_date: 4,
        failures: vec![removal],
        added: Vec::new(),
        not_imported: Vec::new(),
    }
}

#[test]
fn renames_conflicts_and_findings_are_applied_only_when_chosen() {
    let result = create_result();
    let upstream = Upstream {
        repository: "acme/kit".to_owned(),
        reference: None,
        base: String::new(),
        keep: FileFilter::All,
    };
    let mut choices = UpdateChoices::from_defaults(&result);
    let skills = choices.to_selection(upstream.clone(), &result).skills;
    assert_eq!(skills.len(), 1);
    assert_eq!(skills[0].path.as_deref(), Some("skills/renamed"));
    assert_eq!(skills[0].new_name, None);

    let choice = UpdateChoice {
        is_selected: true,
        accepts_rename: true,
        on_conflict: Some(MergeSide::Local),
    };
    choices.updates.extend([(parse_name("renamed"), choice), (parse_name("conflicting"), choice)]);
    let skills = choices.to_selection(upstream, &result).skills;
    assert_eq!(skills[0].new_name, Some(parse_name("new")));
    assert_eq!(skills[1].on_conflict, Some(MergeSide::Local));
}

#[test]
fn counts_of_zero_are_omitted() {
    assert_eq!(format_counts(&create_result()), "3 changed, 1 removed, 4 up to date");
    let result = Updates { updates: Vec::new(), failures: Vec::new(), ..create_result() };
    assert_eq!(format_counts(&result), "4 skills up to date");
}

#[test]
fn a_new_commit_restores_only_deselections() {
    let result = create_result();
    let mut saved = UpdateChoices::from_defaults(&result);
    saved.updates.insert(parse_name("renamed"), UpdateChoice::default());
    saved.updates.insert(
        parse_name("flagged"),
        UpdateChoice { is_selected: true, ..UpdateChoice::default() },
    );
    assert_eq!(UpdateChoices::from_saved(&result, &saved), saved);

    let choices = UpdateChoices::from_saved(&Updates { commit: "c1".to_owned(), ..result }, &saved);
    assert!(
        ["renamed", "flagged"]
            .iter()
            .all(|name| !choices.get_choice(&parse_name(name)).is_selected)
    );
}
