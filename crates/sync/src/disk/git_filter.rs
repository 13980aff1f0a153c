//! Finds the untracked files that git ignores.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};
use skillshelf_format::{SKILL_MD, strip_bom};

use super::git;

/// Git's ignore rules, as they apply to one skill or one directory of skills.
///
/// A rule that ignores that whole directory, such as `.agents/**`, is skipped. It keeps skills out
/// of the repository, and does not say which files belong to them.
pub struct GitFilter {
    /// The root of the repository, or the directory itself if it is in no repository.
    root: PathBuf,
    skill_md_path: PathBuf,
    rules_by_directory: HashMap<PathBuf, Gitignore>,
    /// The tracked files under each directory, with their ancestors.
    tracked_by_directory: HashMap<PathBuf, HashSet<PathBuf>>,
}

impl GitFilter {
    /// Returns the filter for `directory`, which must be canonical.
    pub fn new(directory: &Path) -> Self {
        Self {
            root: git::find_repository_root(directory).unwrap_or(directory).to_owned(),
            skill_md_path: directory.join(SKILL_MD),
            rules_by_directory: HashMap::new(),
            tracked_by_directory: HashMap::new(),
        }
    }

    /// Returns whether `path` is ignored and untracked. Its parent must be canonical.
    pub fn is_ignored(&mut self, path: &Path, is_directory: bool) -> bool {
        let ancestors = list_ancestors(path, &self.root);
        let outermost_ignored = ancestors
            .into_iter()
            .rfind(|ancestor| self.matches_rule(ancestor, is_directory || *ancestor != path));
        outermost_ignored
            .and_then(Path::parent)
            .is_some_and(|parent| !self.is_tracked(parent, path))
    }

    /// Returns whether the innermost `.gitignore` with a rule for `path` ignores it.
    fn matches_rule(&mut self, path: &Path, is_directory: bool) -> bool {
        for directory in list_ancestors(path, &self.root).into_iter().filter_map(Path::parent) {
            if !self.rules_by_directory.contains_key(directory) {
                self.rules_by_directory.insert(directory.to_owned(), self.read_rules(directory));
            }
            let rule_match = self.rules_by_directory[directory].matched(path, is_directory);
            if !rule_match.is_none() {
                return rule_match.is_ignore();
            }
        }
        false
    }

    fn is_tracked(&mut self, directory: &Path, path: &Path) -> bool {
        let list_tracked_paths = || {
            let files = git::list_tracked_files(directory);
            let relative_paths = files.iter().flat_map(|file| file.ancestors());
            relative_paths.map(|relative_path| directory.join(relative_path)).collect()
        };
        self.tracked_by_directory
            .entry(directory.to_owned())
            .or_insert_with(list_tracked_paths)
            .contains(path)
    }

    fn read_rules(&self, directory: &Path) -> Gitignore {
        // The files are listed in order of increasing precedence.
        let mut files = Vec::new();
        if directory == self.root
            && let Some(exclude_file) = git::find_exclude_file(directory)
        {
            files.extend(gitconfig_excludes_path().into_iter().chain([exclude_file]));
        }
        files.push(directory.join(".gitignore"));
        let texts: Vec<_> = files
            .iter()
            .flat_map(fs::read)
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            .collect();
        let mut lines: Vec<_> = texts.iter().flat_map(|text| strip_bom(text).lines()).collect();
        loop {
            let rules = compile_rules(directory, &lines);
            let Some(index) = self.find_rule_for_whole_skill(&rules, directory, &lines) else {
                return rules;
            };
            lines.remove(index);
        }
    }

    /// Returns the index in `lines` of a rule that ignores the SKILL.md or a directory above it.
    fn find_rule_for_whole_skill(
        &self,
        rules: &Gitignore,
        directory: &Path,
        lines: &[&str],
    ) -> Option<usize> {
        let rule = list_ancestors(&self.skill_md_path, directory).into_iter().find_map(|path| {
            rules
                .matched(path, path != self.skill_md_path)
                .inner()
                .copied()
                .filter(|rule| !rule.is_whitelist())
        })?;
        lines.iter().position(|line| line.trim_end() == rule.original().trim_end())
    }
}

/// Returns `path` and its ancestors below `root`, innermost first.
fn list_ancestors<'a>(path: &'a Path, root: &Path) -> Vec<&'a Path> {
    path.ancestors()
        .take_while(|ancestor| *ancestor != root && ancestor.starts_with(root))
        .collect()
}

fn compile_rules(directory: &Path, lines: &[&str]) -> Gitignore {
    let mut builder = GitignoreBuilder::new(directory);
    for line in lines {
        // Git skips an invalid pattern too.
        builder.add_line(None, line).ok();
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
