//! Searches a skill's files for references to the rest of its source.

use std::ops::Range;

use bytes::Bytes;
use skillshelf_format::{AncestorDirectories, ExternalPath, Resolver, Target, as_text};

use super::{ExternalCollector, OutsideReference};
use crate::{listing::EntryKind, plan::collect::SkillFile};

/// The number of bytes that are scanned for references before yielding to the async runtime.
const BYTES_PER_SCAN: u64 = 64 << 10;
/// The name prefixes of files that describe a whole repository and link to most of it. References
/// in such an external file are not followed.
const OVERVIEW_PREFIXES: [&str; 5] = ["README", "CHANGELOG", "CONTRIBUTING", "AGENTS.", "CLAUDE."];

impl ExternalCollector<'_> {
    /// Returns the references to the rest of the source, in the files at `indexes`.
    pub(super) fn list_outside_references(&self, indexes: Range<usize>) -> Vec<OutsideReference> {
        let source = &self.plan.source;
        let is_symlink = |path: &str| {
            source.listing.get(path).is_some_and(|entry| entry.kind == EntryKind::Symlink)
        };
        let has_path = |external: &ExternalPath| {
            self.to_source_path(external).is_some_and(|path| {
                source.listing.get(&path).is_some()
                    || source.listing.has_directory(&path)
                    || path.match_indices('/').any(|(end, _)| is_symlink(&path[..end]))
            })
        };
        let ancestor_directories = AncestorDirectories {
            depth: self.directory.split_terminator('/').count(),
            root_name: self.plan.get_root_name(),
            is_in_project: AncestorDirectories::is_project_directory(self.directory),
            has_path: &has_path,
        };
        let resolver = Resolver::new(self.name, self.iter_own_paths(), &|_, _| false)
            .with_ancestor_directories(ancestor_directories);

        let mut references = Vec::new();
        for (file_index, (file, bytes)) in
            self.files.iter().enumerate().take(indexes.end).skip(indexes.start)
        {
            let is_overview = file_index >= self.own_file_count
                && OVERVIEW_PREFIXES.iter().any(|prefix| file.path.file_name().starts_with(prefix));
            let Some(text) = as_text(bytes).filter(|_| !is_overview) else {
                continue;
            };
            for reference in resolver.list_references(&file.path, text) {
                if let Target::File { path, .. } = &reference.target
                    && let Some(target) = ExternalPath::from_stored_path(path.as_str())
                    && !self.paths_by_lowercase.contains_key(&path.as_str().to_lowercase())
                {
                    let is_direct = file.path.is_markdown() && file_index < self.own_file_count;
                    let may_be_directory = is_direct && reference.is_explicitly_outside();
                    references.push(OutsideReference {
                        file_index,
                        line: reference.line,
                        text: reference.text.to_owned(),
                        target,
                        is_direct,
                        may_be_directory,
                    });
                }
            }
        }
        references
    }
}

/// Returns the index range of `files` that begins at `start` and ends once their total size reaches
/// [`BYTES_PER_SCAN`].
pub(in crate::plan) fn find_scan_batch(files: &[(SkillFile, Bytes)], start: usize) -> Range<usize> {
    let mut byte_count = 0;
    let is_batch_full = |(file, _): &(SkillFile, Bytes)| {
        byte_count += file.size;
        byte_count >= BYTES_PER_SCAN
    };
    start
        ..files[start..]
            .iter()
            .position(is_batch_full)
            .map_or(files.len(), |index| start + index + 1)
}
