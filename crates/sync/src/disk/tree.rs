//! Snapshots and copies a directory tree verbatim. Symlinks are copied and never followed.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Context, Result};
use skillshelf_format::Digest;
use walkdir::WalkDir;

use super::{file, merge::MergePlan, paths::display_path};

/// The metadata of every entry in a directory, by relative path.
#[derive(PartialEq)]
pub struct TreeSnapshot(BTreeMap<PathBuf, Node>);

#[derive(PartialEq)]
enum Node {
    File {
        size: u64,
        modified: SystemTime,
    },
    Symlink(PathBuf),
    Directory,
    /// A socket, a pipe or a device, which has no content to copy.
    Special,
}

#[derive(Clone, Copy, PartialEq)]
enum CopyMethod {
    Copy,
    HardLink,
}

impl TreeSnapshot {
    /// Reads the metadata of `directory` and of everything under it.
    pub fn read(directory: &Path) -> io::Result<Self> {
        let mut nodes = BTreeMap::new();
        for entry in WalkDir::new(directory) {
            let entry = entry?;
            let metadata = entry.metadata()?;
            let node = if metadata.is_file() {
                Node::File { size: metadata.len(), modified: metadata.modified()? }
            } else if metadata.is_symlink() {
                Node::Symlink(fs::read_link(entry.path())?)
            } else if metadata.is_dir() {
                Node::Directory
            } else {
                Node::Special
            };
            let relative_path = entry.path().strip_prefix(directory).map_err(io::Error::other)?;
            nodes.insert(relative_path.to_owned(), node);
        }
        Ok(Self(nodes))
    }

    /// Returns a hash of the paths, file contents and symlink targets in `directory`.
    ///
    /// State files store this hash, so the text that is hashed must not change.
    pub fn compute_fingerprint(directory: &Path) -> io::Result<Digest> {
        let mut lines = String::new();
        for (path, node) in Self::read(directory)?.0 {
            let content = match node {
                Node::File { .. } => Digest::sha256(&fs::read(directory.join(&path))?).to_string(),
                Node::Symlink(target) => format!("Link({target:?})"),
                Node::Directory => "Folder".to_owned(),
                Node::Special => "Other".to_owned(),
            };
            lines += &format!("{path:?} {content}\n");
        }
        Ok(Digest::sha256(lines.as_bytes()))
    }

    /// Copies the snapshot's entries from `source` to `destination`. The two share no inodes.
    pub fn copy(&self, source: &Path, destination: &Path) -> Result<()> {
        self.copy_tree(source, destination, &MergePlan::default(), CopyMethod::Copy)
    }

    /// Copies the entries that `plan` does not remove from `source` to `destination`. Files are
    /// hard-linked where possible, so that an editor's open file handle stays valid.
    pub fn copy_retained(&self, source: &Path, destination: &Path, plan: &MergePlan) -> Result<()> {
        self.copy_tree(source, destination, plan, CopyMethod::HardLink)
    }

    fn copy_tree(
        &self,
        source: &Path,
        destination: &Path,
        plan: &MergePlan,
        method: CopyMethod,
    ) -> Result<()> {
        // The parents of a removed file are created only if something else is in them.
        let omitted: BTreeSet<&Path> =
            plan.removals.iter().flat_map(|path| path.ancestors()).collect();
        for (path, node) in self.0.iter().filter(|(path, _)| !omitted.contains(path.as_path())) {
            let source_path = source.join(path);
            let new_executable = plan.mode_changes.get(path).copied();
            node.copy(&source_path, &destination.join(path), new_executable, method)
                .with_context(|| format!("could not carry {} over", display_path(&source_path)))?;
        }
        // Permissions are copied too, so that a private directory stays private.
        for (path, node) in &self.0 {
            if *node == Node::Directory && destination.join(path).is_dir() {
                let permissions = source.join(path).metadata()?.permissions();
                fs::set_permissions(destination.join(path), permissions)?;
            }
        }
        Ok(())
    }
}

impl Node {
    /// Recreates the entry at `source` as `destination`. A file gets `new_executable` as its executable
    /// bit, if that is set.
    fn copy(
        &self,
        source: &Path,
        destination: &Path,
        new_executable: Option<bool>,
        method: CopyMethod,
    ) -> io::Result<()> {
        if let Some(parent) = destination.parent() {
            fs::create_dir_all(parent)?;
        }
        match self {
            Self::Directory => fs::create_dir_all(destination),
            Self::Symlink(target) => file::create_symlink(target, destination),
            Self::Special => Ok(()),
            Self::File { .. } => {
                let can_link = method == CopyMethod::HardLink && new_executable.is_none();
                if can_link && fs::hard_link(source, destination).is_ok() {
                    return Ok(());
                }
                let mut copy = File::create_new(destination)?;
                copy.set_permissions(source.metadata()?.permissions())?;
                io::copy(&mut File::open(source)?, &mut copy)?;
                if let Some(executable) = new_executable {
                    file::set_executable(destination, executable)?;
                }
                copy.sync_all()
            }
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::{fs, os::unix::fs::symlink};

    use skillshelf_format::Digest;

    use super::TreeSnapshot;

    #[test]
    fn fingerprint_has_the_format_that_state_files_store() {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("a.md"), "text").unwrap();
        symlink("a.md", root.path().join("b.md")).unwrap();

        let expected =
            format!("\"\" Folder\n\"a.md\" {}\n\"b.md\" Link(\"a.md\")\n", Digest::sha256(b"text"));
        assert_eq!(
            TreeSnapshot::compute_fingerprint(root.path()).unwrap(),
            Digest::sha256(expected.as_bytes())
        );
    }
}
