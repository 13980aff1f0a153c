//! Unit tests of `app::model`. They are an integration test target, so that the app is compiled
//! once.

mod breadcrumbs;
mod draft;
mod gitignore;
mod import_checklist;
mod import_report;
mod row_index;
mod sharing_grid;
mod source_links;
mod text;
mod update_choices;
mod upload_plan;

use skillshelf_api_types::SkillVersionRef;
use skillshelf_format::{Digest, Name};

fn parse_name(text: &str) -> Name {
    text.parse().expect("the name is valid")
}

/// Returns a version of the skill `name` with an arbitrary hash.
fn create_version(name: &str) -> SkillVersionRef {
    let hash: Digest = "a".repeat(64).parse().expect("the hash is valid");
    SkillVersionRef { name: parse_name(name), hash }
}
