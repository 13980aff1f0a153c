//! Creates a new skill from a template.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::Result;
use skillshelf_format::{Name, SKILL_MD, sanitize_line};

use crate::{
    disk::{canonicalize_lenient, display_path},
    error::error_with_hint,
    store::{InstallRoot, Scope, Store, state},
};

const PLACEHOLDER_DESCRIPTION: &str = "Say what this does, and when an agent should use it.";

/// Creates the skill `name` in the skills directory of `scope`, or else in the working directory.
/// Returns the path of its SKILL.md.
pub fn create_skill(
    name: &Name,
    description: Option<&str>,
    scope: Option<Scope>,
) -> Result<PathBuf> {
    let parent = match scope {
        Some(scope) => InstallRoot::resolve(scope)?.get_skills_directory(),
        None => canonicalize_lenient(Path::new(".")),
    };
    let directory = parent.join(name.as_str());
    check_is_not_pulled(name, &directory)?;
    match fs::create_dir_all(parent).and_then(|()| fs::create_dir(&directory)) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            let message = format!("{} exists", display_path(&directory));
            return Err(error_with_hint(message, "choose another name"));
        }
        result => result?,
    }
    let skill_md_path = directory.join(SKILL_MD);
    fs::write(&skill_md_path, render_skill_md(name, description))?;
    state::remove_all(&canonicalize_lenient(&directory))?;
    Ok(skill_md_path)
}

/// Fails if a store tracks `directory`, because a push would treat the new skill as an edit of the
/// tracked one.
fn check_is_not_pulled(name: &Name, directory: &Path) -> Result<()> {
    let Some(root) = InstallRoot::find_containing(&canonicalize_lenient(directory))? else {
        return Ok(());
    };
    let store = Store::read(root)?;
    if store.lock_entries.contains_key(name) || store.read_install_state(name).is_some() {
        return Err(error_with_hint(
            format!("{name} is a pulled skill here"),
            format!("choose another name, or first run `skillshelf remove {name}`"),
        ));
    }
    Ok(())
}

fn render_skill_md(name: &Name, description: Option<&str>) -> String {
    let description = description.map(sanitize_line).filter(|text| !text.is_empty());
    // A JSON string is also a valid YAML string.
    let quoted_name = serde_json::Value::from(name.as_str());
    let quoted_description =
        serde_json::Value::from(description.as_deref().unwrap_or(PLACEHOLDER_DESCRIPTION));
    format!(
        "---\nname: {quoted_name}\ndescription: {quoted_description}\n---\n\n# {name}\n\n1. Write the first step here.\n"
    )
}
