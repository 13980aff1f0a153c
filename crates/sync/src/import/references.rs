//! Finds the files that a directory's skills refer to outside their own directories, so that they
//! are uploaded with them.

use std::{
    collections::{BTreeSet, HashSet},
    fs,
    ops::Bound,
    path::Path,
};

use skillshelf_format::{
    AncestorDirectories, ExternalPath, FilePath, Limits, MAX_SCANNED_BYTES, Name, Resolver, Target,
    as_text,
};
use skillshelf_import::MAX_DIRECTORY_FILES;

use crate::disk::{get_file_name, to_slash_path};

/// A directory that is being packed. All other paths are relative to `root`.
pub(super) struct SourceTree<'a> {
    /// The canonical path of the directory.
    pub root: &'a Path,
    /// The name under which the directory is imported.
    pub name: &'a str,
    /// The files that are neither excluded nor ignored by git.
    pub files: BTreeSet<&'a Path>,
}

impl<'a> SourceTree<'a> {
    /// Returns the files that the skill in `directory` refers to outside it, transitively.
    pub fn list_referenced_files(&self, directory: &Path) -> HashSet<&'a Path> {
        let mut referenced_files = HashSet::new();
        let Some(name) =
            Name::slugify(&get_file_name(directory)).or_else(|| Name::slugify("skill"))
        else {
            return referenced_files;
        };
        let parse_path = |path| {
            Some((to_slash_path(Path::strip_prefix(path, directory).ok()?).parse().ok()?, path))
        };
        let own_files: Vec<(FilePath, &Path)> =
            self.iter_files(directory).filter_map(parse_path).collect();
        let resolve_path = |external: &ExternalPath| {
            let path =
                self.root.join(directory.ancestors().nth(external.level)?).join(&external.path);
            Some(path.canonicalize().ok()?.strip_prefix(self.root).ok()?.to_owned())
        };
        let ancestor_directories = AncestorDirectories {
            depth: directory.components().count(),
            root_name: self.name,
            is_in_project: AncestorDirectories::is_project_directory(&to_slash_path(directory)),
            has_path: &|external| resolve_path(external).is_some(),
        };
        let resolver = Resolver::new(&name, own_files.iter().map(|(path, _)| path), &|_, _| false)
            .with_ancestor_directories(ancestor_directories);

        let mut pending_files = own_files.clone();
        while let Some((stored_path, path)) = pending_files.pop() {
            let bytes = self.read_small_file(path).unwrap_or_default();
            let references =
                resolver.list_references(&stored_path, as_text(&bytes).unwrap_or_default());
            for reference in references {
                let is_explicit = reference.is_explicitly_outside()
                    && path.starts_with(directory)
                    && stored_path.is_markdown();
                let Target::File { path: target, .. } = reference.target else { continue };
                let Some(external) = ExternalPath::from_stored_path(target.as_str()) else {
                    continue;
                };
                let Some(target_path) = resolve_path(&external) else { continue };
                if let Some(file) = self.files.get(target_path.as_path()) {
                    if self.is_within_limit(file) && referenced_files.insert(*file) {
                        pending_files.push((target, file));
                    }
                } else if is_explicit && !directory.starts_with(&target_path) {
                    // Upload up to `MAX_DIRECTORY_FILES + 1` files, so that the server detects an
                    // oversized directory and reports it.
                    for file in self.iter_files(&target_path).take(MAX_DIRECTORY_FILES + 1) {
                        let suffix =
                            file.strip_prefix(&target_path).map(to_slash_path).unwrap_or_default();
                        if self.is_within_limit(file) && referenced_files.insert(file) {
                            pending_files.extend(
                                format!("{target}/{suffix}")
                                    .parse()
                                    .ok()
                                    .map(|stored_path| (stored_path, file)),
                            );
                        }
                    }
                }
            }
        }
        referenced_files
    }

    /// Yields the files in `directory` and its subdirectories.
    fn iter_files(&self, directory: &Path) -> impl Iterator<Item = &'a Path> {
        let files = self.files.range::<Path, _>((Bound::Included(directory), Bound::Unbounded));
        files.copied().take_while(move |path| path.starts_with(directory))
    }

    /// Returns whether the file at `path` is small enough that it cannot make the upload fail.
    fn is_within_limit(&self, path: &Path) -> bool {
        self.get_file_size(path).is_some_and(|size| size <= Limits::STANDARD.skill_bytes)
    }

    fn read_small_file(&self, path: &Path) -> Option<Vec<u8>> {
        self.get_file_size(path).filter(|size| *size <= MAX_SCANNED_BYTES as u64)?;
        fs::read(self.root.join(path)).ok()
    }

    /// Returns the size of `path`, if it is a regular file.
    fn get_file_size(&self, path: &Path) -> Option<u64> {
        let metadata = self.root.join(path).symlink_metadata().ok()?;
        metadata.is_file().then_some(metadata.len())
    }
}
