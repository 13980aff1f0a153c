//! Recognizes a skill directory by its SKILL.md, whose name can be in any letter case.

use std::{
    fs,
    path::{Path, PathBuf},
};

use skillshelf_format::SKILL_MD;

/// Returns whether the last component of `path` is `SKILL.md`.
pub fn is_skill_md(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SKILL_MD))
}

/// Returns the path of the SKILL.md in `directory`, if there is one.
pub fn find_skill_md(directory: &Path) -> Option<PathBuf> {
    let standard_path = directory.join(SKILL_MD);
    if standard_path.is_file() {
        return Some(standard_path);
    }
    let entries = fs::read_dir(directory).ok()?.flatten();
    entries.map(|entry| entry.path()).find(|path| is_skill_md(path))
}

/// Returns the immediate subdirectories of `parent` that have a SKILL.md, sorted by name.
pub fn list_skill_directories(parent: &Path) -> Vec<PathBuf> {
    let children = fs::read_dir(parent).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut directories: Vec<_> = children.filter(|child| find_skill_md(child).is_some()).collect();
    directories.sort();
    directories
}
