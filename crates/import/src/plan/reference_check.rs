//! Finds the other skills that a skill refers to, and its broken references.

use std::collections::{BTreeSet, HashSet};

use skillshelf_api_types::{Note, NoteKind};
use skillshelf_format::{
    Count, ExternalPath, FilePath, Name, Reference, Resolver, Target, as_text,
};

use super::{
    Candidate, Plan,
    external::{ExternalCollector, create_reference_note, find_scan_batch},
};
use crate::listing::{join_path, split_path};

/// The limit on one skill's notes about broken references. One more note counts the rest.
const MAX_REFERENCE_NOTES: usize = 25;

/// A skill that an imported skill refers to.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Sibling {
    pub name: Name,
    /// The sibling's directory in the source, if it exists there.
    pub directory: Option<String>,
}

impl Plan {
    /// Checks the references in the Markdown files of `candidate`, whose name is `name` and whose
    /// files are in `collector`. Returns the other skills that they name, and a note for each broken one.
    pub(super) async fn check_references(
        &self,
        name: &Name,
        candidate: &Candidate,
        collector: &ExternalCollector<'_>,
    ) -> (Vec<Sibling>, Vec<Note>) {
        let get_adjacent_path =
            |sibling: &Name| join_path(split_path(&candidate.directory).0, sibling.as_str());
        let find_directory = |sibling: &Name| {
            let adjacent = Some(get_adjacent_path(sibling))
                .filter(|directory| self.skills.contains_key(directory));
            collector
                .directory_by_skill
                .get(sibling)
                .cloned()
                .or(adjacent)
                .or_else(|| self.directory_by_name.get(sibling).cloned())
        };
        let has_sibling_file = |sibling: &Name, path: &FilePath| {
            find_directory(sibling).is_some_and(|parent| {
                let source_path = join_path(&parent, path.as_str());
                path.is_skill_md()
                    || self.source.listing.get(&source_path).is_some()
                    || self.source.listing.has_directory(&source_path)
            })
        };
        // A file that was skipped has its own report entry, so references to it count as resolved.
        let paths = collector
            .files
            .iter()
            .map(|(file, _)| file)
            .chain(&candidate.collected.files)
            .map(|file| &file.path);
        let paths = BTreeSet::from_iter(paths);

        let mut sibling_names = BTreeSet::new();
        let mut broken_texts = HashSet::new();
        let mut notes = Vec::new();
        let mut scanned_count = 0;
        while scanned_count < collector.files.len() {
            tokio::task::yield_now().await;
            let batch = find_scan_batch(&collector.files, scanned_count);
            scanned_count = batch.end;
            let resolver = Resolver::new(name, paths.iter().copied(), &has_sibling_file);
            for (file, bytes) in &collector.files[batch] {
                let is_own_markdown = file.path.is_markdown()
                    && ExternalPath::from_stored_path(file.path.as_str()).is_none();
                let Some(text) = as_text(bytes).filter(|_| is_own_markdown) else { continue };
                for Reference { line, text, target } in resolver.list_references(&file.path, text) {
                    match target {
                        Target::File { skill, .. } => _ = sibling_names.insert(skill),
                        Target::Missing { sibling: Some(sibling) }
                            if !self.source.listing.has_directory(&get_adjacent_path(&sibling))
                                && find_directory(&sibling).is_none() =>
                        {
                            sibling_names.insert(sibling);
                        }
                        Target::Missing { .. } => {
                            let is_new = !collector.reported_references.contains(text)
                                && broken_texts.insert(text);
                            if is_new && notes.len() < MAX_REFERENCE_NOTES {
                                notes.push(create_reference_note(
                                    &candidate.directory,
                                    file,
                                    line,
                                    text,
                                    "is not in the source.",
                                ));
                            }
                        }
                        Target::Directory(_) => {}
                    }
                }
            }
        }
        if let count @ 1.. = broken_texts.len() - notes.len() {
            let message = format!(
                "The skill has {} to files that are not in the source.",
                Count::pluralize(count, "more reference")
            );
            notes.push(Note::new(NoteKind::BrokenReference, Some(&candidate.directory), message));
        }
        sibling_names.remove(name);
        (
            sibling_names
                .into_iter()
                .map(|name| Sibling { directory: find_directory(&name), name })
                .collect(),
            notes,
        )
    }
}
