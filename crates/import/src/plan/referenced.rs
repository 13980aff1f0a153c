//! The `Referenced` file filter, which includes a skill's Markdown files and the text files that
//! they refer to, transitively.

use std::collections::HashSet;

use skillshelf_api_types::{FileFilter, SkipCode, SkippedEntry};
use skillshelf_format::{Name, Resolver, Target};

use super::{Plan, collect::SkillFile};

impl Plan {
    /// Returns whether `file` is included even if nothing refers to it.
    pub(super) fn is_always_included(&self, file: &SkillFile) -> bool {
        self.file_filter == FileFilter::All
            || file.path.is_markdown() && !is_hidden(file)
            || self.kept_paths.contains(&file.source_path)
    }
}

fn is_hidden(file: &SkillFile) -> bool {
    file.path.as_str().split('/').any(|component| component.starts_with('.'))
}

/// Removes from `unreferenced` the files that `texts` refer to, and returns them.
pub(super) fn take_referenced<'a>(
    name: &Name,
    all_files: &[SkillFile],
    texts: &[(&SkillFile, &str)],
    unreferenced: &mut Vec<&'a SkillFile>,
) -> Vec<&'a SkillFile> {
    let resolver = Resolver::new(name, all_files.iter().map(|file| &file.path), &|_, _| false);
    let mentions = texts.iter().flat_map(|(file, text)| resolver.find_mentions(&file.path, text));
    let referenced_paths: HashSet<_> = mentions
        .filter_map(|mention| match mention.target {
            Target::File { path, .. } | Target::Directory(path) => Some(path),
            Target::Missing { .. } => None,
        })
        .collect();
    let is_referenced = |file: &mut &SkillFile| {
        !is_hidden(file)
            && file
                .path
                .ancestors()
                .chain([file.path.as_str()])
                .any(|path| referenced_paths.contains(path))
    };
    unreferenced.extract_if(.., is_referenced).collect()
}

pub(super) fn create_unreferenced_entry(file: &SkillFile) -> SkippedEntry {
    if is_hidden(file) {
        SkippedEntry::for_file(&file.source_path, SkipCode::Hidden, "It is hidden.")
    } else {
        SkippedEntry::for_file(
            &file.source_path,
            SkipCode::Unreferenced,
            "Nothing in the skill refers to it.",
        )
    }
}
