use app::model::breadcrumbs::build_labeled_steps;
use skillshelf_api_types::{Breadcrumbs, FileLocation};

use crate::parse_name;

fn list_labels(via: &str, skill: &str, path: &str) -> Vec<String> {
    let location =
        FileLocation { skill: parse_name(skill), path: path.parse().expect("the path is valid") };
    build_labeled_steps(&Breadcrumbs::parse(via), &location)
        .into_iter()
        .map(|(label, _)| label)
        .collect()
}

#[test]
fn a_direct_link_to_a_file_starts_at_its_skill() {
    assert_eq!(list_labels("", "pdf", "SKILL.md"), ["pdf"]);
    assert_eq!(list_labels("", "pdf", "scripts/lint.sh"), ["pdf", "lint.sh"]);
}

#[test]
fn a_file_of_another_skill_is_labelled_with_that_skill() {
    assert_eq!(list_labels("pdf/SKILL.md", "ocr", "notes.md"), ["pdf", "ocr/notes.md"]);
}
