use app::model::{draft::Draft, draft_file::FileContent};
use serde_json::json;
use skillshelf_api_types::SkillDetail;
use skillshelf_format::Digest;

const SKILL_MD: (&str, &str) = ("SKILL.md", "---\nname: pdf\n---\n");

/// Returns the skill `name` with `files`, which are pairs of a path and a text.
fn create_skill(name: &str, files: &[(&str, &str)]) -> SkillDetail {
    let create_entry = |(path, text): &(&str, &str)| {
        let sha256 = Digest::sha256(text.as_bytes());
        json!({ "path": path, "size": text.len(), "sha256": sha256, "executable": false })
    };
    let detail = json!({
        "name": name,
        "description": "",
        "hash": Digest::sha256(format!("{files:?}").as_bytes()),
        "owner": "ana",
        "readOnly": false,
        "enabled": true,
        "offEverywhere": false,
        "origin": "custom",
        "updatedAt": "2026-01-01T00:00:00Z",
        "updatedBy": { "handle": "ana", "via": "browser" },
        "files": files.iter().map(create_entry).collect::<Vec<_>>(),
        "warnings": [],
    });
    serde_json::from_value(detail).expect("the JSON is a skill")
}

/// Returns a draft of the skill `pdf` with `files`, in which every file is loaded.
fn create_loaded_draft(files: &[(&str, &str)]) -> Draft {
    let skill = create_skill("pdf", files);
    let mut draft = Draft::from_skill(&skill, "");
    for (entry, (_, text)) in skill.files.iter().zip(files) {
        let content = FileContent::Text { text: (*text).to_owned(), is_edited: false };
        draft.set_loaded_content(entry, content);
    }
    draft
}

fn select_file(draft: &mut Draft, path: &str) {
    draft.selected_index =
        draft.files.iter().position(|file| file.path == path).expect("the draft has the file");
}

fn edit_file(draft: &mut Draft, path: &str, text: &str) {
    select_file(draft, path);
    draft.selected_file_mut().set_text(text.to_owned());
}

/// Returns `path=text` for each file that a save sends as text, and `path` for the others.
fn describe_save(draft: &Draft) -> Vec<String> {
    let files = draft.to_save_request(false).files.into_iter();
    files
        .map(|file| file.text.map_or(file.path.clone(), |text| format!("{}={text}", file.path)))
        .collect()
}

#[test]
fn skill_md_is_first_and_is_loaded_before_the_requested_file() {
    let skill = create_skill("pdf", &[("A.md", "a"), SKILL_MD]);
    let mut draft = Draft::from_skill(&skill, "A.md");
    assert_eq!(draft.selected_file().path, "A.md");
    assert_eq!(draft.find_entry_to_load(), Some(&skill.files[1]));
    assert!(draft.to_preview_request().is_none());

    draft.set_loaded_content(&skill.files[1], FileContent::Binary);
    assert_eq!(draft.find_entry_to_load(), Some(&skill.files[0]));
    assert!(!draft.has_changes());
}

#[test]
fn a_late_response_does_not_replace_an_upload() {
    let skill = create_skill("pdf", &[SKILL_MD, ("a.md", "old")]);
    let mut draft = Draft::from_skill(&skill, "a.md");
    draft.add_file("a.md", b"uploaded");
    draft.set_loaded_content(&skill.files[1], FileContent::Binary);
    assert_eq!(draft.selected_file().as_text(), Some("uploaded"));
}

#[test]
fn an_edit_keeps_crlf_and_unchanged_files_are_sent_by_hash() {
    let mut draft = create_loaded_draft(&[SKILL_MD, ("a.md", "one\r\n")]);
    edit_file(&mut draft, "a.md", "one\ntwo\n");
    assert_eq!(describe_save(&draft), ["SKILL.md", "a.md=one\r\ntwo\r\n"]);
    let sha256 = draft.to_save_request(false).files[0].sha256;
    assert_eq!(sha256, Some(Digest::sha256(SKILL_MD.1.as_bytes())));
}

#[test]
fn set_name_updates_skill_md_unless_the_user_changed_the_field() {
    let mut draft = Draft::from_template();
    assert!(!draft.has_changes());
    draft.set_name("pdf");
    assert!(draft.files[0].as_text().is_some_and(|text| text.contains("\nname: pdf\n")));

    edit_file(&mut draft, "SKILL.md", "---\nname: other\n---\n");
    draft.set_name("ocr");
    assert_eq!(draft.files[0].as_text(), Some("---\nname: other\n---\n"));
}

#[test]
fn empty_files_get_unused_paths_and_skill_md_cannot_be_removed() {
    let mut draft = create_loaded_draft(&[SKILL_MD]);
    draft.add_empty_file();
    draft.add_empty_file();
    assert_eq!(describe_save(&draft), ["SKILL.md", "notes.md=", "notes-2.md="]);
    for _ in 0..3 {
        draft.remove_selected_file();
    }
    assert_eq!(describe_save(&draft), ["SKILL.md"]);
    assert!(!draft.has_changes());
}

#[test]
fn a_rebase_keeps_modified_paths_and_takes_the_others_from_the_new_base() {
    let mut draft =
        create_loaded_draft(&[SKILL_MD, ("both.md", "0"), ("deleted.md", "0"), ("other.md", "0")]);
    select_file(&mut draft, "deleted.md");
    draft.remove_selected_file();
    edit_file(&mut draft, "both.md", "draft");
    let paths = ["both.md", "deleted.md", "other.md", "added.md"];
    assert_eq!(paths.map(|path| draft.is_path_modified(path)), [true, true, false, false]);

    let new_files =
        [SKILL_MD, ("added.md", "1"), ("both.md", "1"), ("deleted.md", "1"), ("other.md", "1")];
    let new_base = create_skill("pdf", &new_files);
    draft.rebase_onto(&new_base);
    assert_eq!(describe_save(&draft), ["SKILL.md", "added.md", "other.md", "both.md=draft"]);
    assert_eq!(draft.selected_file().path, "both.md");
    let request = draft.to_save_request(false);
    assert_eq!(request.base_hash, Some(new_base.skill.hash.to_string()));
    assert_eq!(request.files[2].sha256, Some(Digest::sha256(b"1")));
}

#[test]
fn a_rebase_keeps_a_renamed_file_that_the_new_base_deleted_only_if_it_is_loaded() {
    let mut draft = create_loaded_draft(&[SKILL_MD, ("a.md", "a"), ("b.md", "b")]);
    draft.files[1].path = "loaded.md".to_owned();
    draft.files[2].path = "unloaded.md".to_owned();
    draft.files[2].content = FileContent::Unloaded;
    draft.rebase_onto(&create_skill("pdf", &[SKILL_MD]));
    assert_eq!(describe_save(&draft), ["SKILL.md", "loaded.md=a"]);
}

#[test]
fn a_rebase_onto_a_renamed_skill_updates_the_name_field() {
    let mut draft = create_loaded_draft(&[SKILL_MD]);
    edit_file(&mut draft, "SKILL.md", "---\nname: pdf\n---\nEdited");
    draft.rebase_onto(&create_skill("ocr", &[("SKILL.md", "---\nname: ocr\n---\n")]));
    assert_eq!(draft.name, "ocr");
    assert_eq!(describe_save(&draft), ["SKILL.md=---\nname: ocr\n---\nEdited"]);
}

#[test]
fn advance_base_keeps_only_the_changes_made_during_the_save() {
    let mut sent = create_loaded_draft(&[SKILL_MD, ("a.md", "0"), ("b.md", "0")]);
    edit_file(&mut sent, "a.md", "sent");
    edit_file(&mut sent, "b.md", "sent");
    let saved = create_skill("pdf", &[SKILL_MD, ("a.md", "sent"), ("b.md", "sent")]);

    let mut unchanged = sent.clone();
    unchanged.advance_base(&sent, &saved);
    assert!(!unchanged.has_changes());

    let mut changed = sent.clone();
    edit_file(&mut changed, "b.md", "later");
    changed.advance_base(&sent, &saved);
    assert_eq!(describe_save(&changed), ["SKILL.md", "a.md", "b.md=later"]);
    assert_eq!(changed.to_save_request(false).base_hash, Some(saved.skill.hash.to_string()));
}

#[test]
fn detaching_drops_unloaded_files_and_sends_the_others_as_text() {
    let mut draft = create_loaded_draft(&[("SKILL.md", "text"), ("logo.png", "")]);
    draft.files[1].content = FileContent::Binary;
    assert_eq!(draft.list_unloaded_paths(), ["logo.png"]);
    draft.detach_from_base();
    assert_eq!(describe_save(&draft), ["SKILL.md=text"]);
    assert_eq!(draft.to_save_request(false).base_hash, None);
}

#[test]
fn the_persistable_copy_reverts_and_lists_large_changes() {
    let mut draft = create_loaded_draft(&[SKILL_MD, ("existing.md", "0")]);
    let large_text = "x".repeat((1 << 20) + 1);
    edit_file(&mut draft, "existing.md", &large_text);
    draft.add_file("small.md", b"small");
    draft.add_file("new.md", large_text.as_bytes());

    let copy = draft.to_persistable();
    assert_eq!(copy.omitted_paths, ["existing.md", "new.md"]);
    assert_eq!(describe_save(&copy), ["SKILL.md", "existing.md", "small.md=small"]);
    assert_eq!(copy.selected_file().path, "SKILL.md");
}

#[test]
fn restoring_selects_a_newly_requested_file_even_if_the_draft_renamed_it() {
    let files = [SKILL_MD, ("a.md", "a")];
    let mut stored = create_loaded_draft(&files);
    stored.files[1].path = "renamed.md".to_owned();
    let mut draft = Draft::from_skill(&create_skill("pdf", &files), "a.md");
    draft.restore_from(stored);
    assert_eq!(draft.selected_file().path, "renamed.md");
}

#[test]
fn a_draft_stored_by_version_0_1_0_deserializes() {
    let entry = &create_skill("pdf", &[SKILL_MD]).files[0];
    let text_content = json!({ "Text": { "text": "a", "edited": true } });
    let stored = json!({
        "name": "pdf",
        "base": [entry.sha256, [entry]],
        "files": [
            { "path": "SKILL.md", "executable": false, "stored": entry, "content": "Unread" },
            { "path": "a.md", "executable": false, "stored": null, "content": text_content },
        ],
        "open": 1,
    });
    let draft: Draft = serde_json::from_value(stored).expect("the format is unchanged");
    assert_eq!(draft.files[0].base_entry.as_ref(), Some(entry));
    assert_eq!(draft.selected_file().path, "a.md");
    assert_eq!(describe_save(&draft), ["SKILL.md", "a.md=a"]);
}
