//! Selects the directories of a push of several skills.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::Result;
use skillshelf_format::Name;

use crate::{
    disk::{canonicalize_lenient, display_path, list_skill_directories},
    error::error_with_hint,
    local_skill::LocalSkill,
    store::{InstallRoot, Scope},
};

/// A skill or the error that it caused, with the label under which its result is reported.
pub type LabeledSkill = (String, Result<LocalSkill>);

/// Returns the skills directly under each of `parents`. If `parents` is empty, returns those of
/// the first location in `scope` that has any: the working directory, the project or the home
/// directory.
pub fn find_all_skills(parents: &[String], scope: Option<Scope>) -> Result<Vec<LabeledSkill>> {
    let directories =
        if parents.is_empty() { list_default_skills(scope)? } else { list_skills_under(parents)? };
    Ok(directories.iter().map(|path| (display_path(path), LocalSkill::from_path(path))).collect())
}

/// Removes repeated directories from `skills`, and labels the others with their names. A second
/// directory that would be pushed to the same skill becomes an error.
pub fn deduplicate_skills(skills: &mut Vec<LabeledSkill>, default_workspace: &Name) {
    let get_target = |skill: &LocalSkill| skill.get_skill_ref(default_workspace).to_string();
    // Paths are canonical, so a symlink and its target count once.
    let mut seen_directories = HashSet::new();
    skills.retain(|(_, result)| match result {
        Ok(skill) => seen_directories.insert((skill.path.clone(), get_target(skill))),
        Err(_) => true,
    });
    let mut seen_targets = HashSet::new();
    for (label, result) in skills {
        let Ok(skill) = result else { continue };
        if seen_targets.insert(get_target(skill)) {
            *label = skill.name.to_string();
        } else {
            *result = Err(error_with_hint(
                format!("another of these folders is also named {}", skill.name),
                "rename one of them",
            ));
        }
    }
}

fn list_skills_under(parents: &[String]) -> Result<Vec<PathBuf>> {
    let mut directories = Vec::new();
    for parent in parents {
        let parent = canonicalize_lenient(Path::new(parent));
        let children = list_skill_directories(&parent);
        if children.is_empty() {
            return Err(error_with_hint(
                format!("no folder directly under {} has a SKILL.md", display_path(&parent)),
                "for one skill, leave --all out",
            ));
        }
        directories.extend(children);
    }
    Ok(directories)
}

fn list_default_skills(scope: Option<Scope>) -> Result<Vec<PathBuf>> {
    let mut locations = Vec::new();
    if scope.is_none() {
        locations.push(vec![canonicalize_lenient(Path::new("."))]);
    }
    for root in InstallRoot::resolve_all(scope)? {
        locations.push(root.list_search_directories().into());
    }
    for parents in locations {
        let directories: Vec<_> =
            parents.iter().flat_map(|parent| list_skill_directories(parent)).collect();
        if !directories.is_empty() {
            return Ok(directories);
        }
    }
    Err(error_with_hint(
        "there are no skills here, in the project or in the home folder",
        "name the folder that holds them",
    ))
}
