//! Directory traversal, used to push, pull, import, load and validate skills.

use std::{
    fs::FileType,
    path::{Path, PathBuf},
};

use skillshelf_format::{ExclusionReason, SKILL_MD};
use walkdir::WalkDir;

use super::paths::to_slash_path;

/// A depth-first traversal in order of file name.
///
/// It descends into an entry only when the caller passes that entry to [`Walker::enter`]. So it
/// never follows a symlink by itself, and a skipped directory is never listed.
pub struct Walker {
    /// The entries that have not been yielded yet. The last one is next.
    stack: Vec<WalkEntry>,
}

pub struct WalkEntry {
    pub path: PathBuf,
    /// The path relative to the root of the traversal.
    pub relative_path: PathBuf,
    /// The type of the entry itself, not of a symlink's target.
    pub file_type: FileType,
    /// The canonical targets of the symlinks that were followed to reach this entry. A caller that
    /// follows a symlink adds its target here, and the entries below it inherit the list.
    pub symlink_targets: Vec<PathBuf>,
}

impl Walker {
    /// Starts a traversal of the entries in the directory `root`.
    pub fn new(root: &Path) -> walkdir::Result<Self> {
        let mut walker = Self { stack: Vec::new() };
        walker.push_children(root, Path::new(""), &[])?;
        Ok(walker)
    }

    /// Makes the children of `directory` the next entries of the traversal.
    pub fn enter(&mut self, directory: &WalkEntry) -> walkdir::Result<()> {
        self.push_children(&directory.path, &directory.relative_path, &directory.symlink_targets)
    }

    fn push_children(
        &mut self,
        directory: &Path,
        relative_path: &Path,
        symlink_targets: &[PathBuf],
    ) -> walkdir::Result<()> {
        let listing = WalkDir::new(directory).min_depth(1).max_depth(1);
        let mut children = listing.into_iter().collect::<walkdir::Result<Vec<_>>>()?;
        children.sort_by(|left, right| left.file_name().cmp(right.file_name()));
        self.stack.extend(children.into_iter().rev().map(|child| WalkEntry {
            relative_path: relative_path.join(child.file_name()),
            file_type: child.file_type(),
            path: child.into_path(),
            symlink_targets: symlink_targets.to_vec(),
        }));
        Ok(())
    }
}

impl Iterator for Walker {
    type Item = WalkEntry;

    fn next(&mut self) -> Option<WalkEntry> {
        self.stack.pop()
    }
}

impl WalkEntry {
    /// Returns the relative path with `/` as the separator.
    pub fn to_slash_path(&self) -> String {
        to_slash_path(&self.relative_path)
    }

    /// Returns whether the entry is a symlink that was followed, or is below one.
    pub fn is_linked(&self) -> bool {
        !self.symlink_targets.is_empty()
    }

    /// Returns whether the entry's path excludes everything below it, as `.git` and
    /// `node_modules` do.
    pub fn is_excluded_subtree(&self) -> bool {
        ExclusionReason::from_path(&format!("{}/{SKILL_MD}", self.to_slash_path())).is_some()
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::Walker;

    #[test]
    fn yields_entries_depth_first_and_descends_only_on_request() {
        let root = tempfile::tempdir().unwrap();
        for path in ["b/z.md", "b/a.md", "node_modules/package/index.js", "a.md", "z.md"] {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }

        let mut walker = Walker::new(root.path()).unwrap();
        let mut paths = Vec::new();
        while let Some(entry) = walker.next() {
            paths.push(entry.to_slash_path());
            if entry.file_type.is_dir() && !entry.is_excluded_subtree() {
                walker.enter(&entry).unwrap();
            }
        }

        assert_eq!(paths, ["a.md", "b", "b/a.md", "b/z.md", "node_modules", "z.md"]);
    }
}
