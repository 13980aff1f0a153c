use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use skillshelf_api_types::{Note, NoteKind, SkippedEntry};

use crate::{
    Error, ExportedSkill, PinnedCommit,
    archive_recovery::ExportRule,
    github::RemoteCommit,
    listing::{Listing, split_path},
};

/// A repository or an archive from which skills are imported.
pub struct Source {
    pub(crate) listing: Listing,
    /// The directory in which to search for skills.
    pub(crate) scope: String,
    /// The directory of the manifest file that declares the source's skills, or "" if there is none.
    pub(crate) base: String,
    /// Whether to import only the skill at `scope`, and none below it.
    pub(crate) is_single_skill: bool,
    /// The name of the root directory.
    pub(crate) name: String,
    /// Whether the source is too large to download as a tarball.
    pub(crate) is_large: bool,
    /// The commit from which entries without content are downloaded.
    pub(crate) remote: Option<RemoteCommit>,
    /// The `.gitattributes` export rules by which `git archive` may have omitted files from `listing`.
    pub(crate) export_rules: Vec<ExportRule>,
    /// The entries that were skipped during listing.
    pub(crate) skipped: Vec<SkippedEntry>,
    pub(crate) notes: Vec<Note>,
    /// The paths in `listing` whose original bytes are not UTF-8. Each invalid byte is escaped as `\xNN`.
    pub(crate) non_utf8_paths: BTreeSet<String>,
    /// If the source is an archive that Skillshelf exported, its skills, keyed by directory.
    pub(crate) exported_skills: BTreeMap<String, ExportedSkill>,
}

impl Source {
    pub(crate) fn new(name: &str, listing: Listing) -> Self {
        Self {
            listing,
            scope: String::new(),
            base: String::new(),
            is_single_skill: false,
            name: name.to_owned(),
            is_large: false,
            remote: None,
            export_rules: Vec::new(),
            skipped: Vec::new(),
            notes: Vec::new(),
            non_utf8_paths: BTreeSet::new(),
            exported_skills: BTreeMap::new(),
        }
    }

    /// Returns the resolved commit and directory, if the source is on GitHub.
    pub fn pinned_commit(&self) -> Option<&PinnedCommit> {
        self.remote.as_ref().map(|remote| &remote.pin)
    }

    /// Returns whether the source is a private repository.
    pub fn is_private(&self) -> bool {
        self.remote.as_ref().is_some_and(RemoteCommit::is_private)
    }

    /// Downloads a small repository as one tarball, if many files in scope have not been read yet.
    pub async fn prefetch(&mut self) -> Result<(), Error> {
        const MIN_FILES_FOR_TARBALL: usize = 12;
        let unread =
            self.listing.iter_directory(&self.scope).filter(|(_, entry)| entry.content.is_none());
        if let Some(remote) = &self.remote
            && !self.is_large
            && unread.count() >= MIN_FILES_FOR_TARBALL
        {
            remote.load_from_tarball(&mut self.listing).await;
        }
        Ok(())
    }

    pub(crate) async fn read(&self, path: &str) -> Result<Bytes, Error> {
        let entry = self.listing.get(path).expect("path must be in the listing");
        match (&entry.content, &self.remote) {
            (None, Some(remote)) => remote.read(path, entry.size).await,
            (Some(content), _) => content.read().await,
            (None, None) => Ok(Bytes::new()),
        }
    }

    pub(crate) fn get_directory_name<'a>(&'a self, directory: &'a str) -> &'a str {
        split_path(if directory.is_empty() { &self.name } else { directory }).1
    }

    pub(crate) fn add_note(&mut self, message: String) {
        self.notes.push(Note::new(NoteKind::Source, None, message));
    }
}
