//! The list of a source's files, and operations on its `/`-separated paths.

use std::collections::BTreeMap;

use bytes::Bytes;
use sha1::{Digest, Sha1};

use crate::content::Content;

/// A git blob id. Two contents can be compared by id without reading either.
pub(crate) type BlobId = [u8; 20];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryKind {
    File,
    Executable,
    /// The entry's content is the target path.
    Symlink,
    Submodule,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub kind: EntryKind,
    pub size: u64,
    pub id: BlobId,
    /// `None` if the content has not been downloaded.
    pub content: Option<Content>,
}

impl Entry {
    pub fn from_bytes(kind: EntryKind, bytes: Bytes) -> Self {
        let size = bytes.len() as u64;
        let id = create_blob_hasher(size).chain_update(&bytes).finalize().into();
        Self { kind, size, id, content: Some(Content::Memory(bytes)) }
    }
}

/// Returns the hasher for the [`BlobId`] of a content of `size` bytes.
pub(crate) fn create_blob_hasher(size: u64) -> Sha1 {
    Sha1::new().chain_update(format!("blob {size}\0"))
}

/// Every entry of a source except directories, keyed by path. The root directory is "".
#[derive(Default)]
pub(crate) struct Listing(pub BTreeMap<String, Entry>);

impl Listing {
    pub fn get(&self, path: &str) -> Option<&Entry> {
        self.0.get(path)
    }

    /// Yields the entries in `directory` and its subdirectories.
    pub fn iter_directory(
        &self,
        directory: &str,
    ) -> impl Iterator<Item = (&str, &Entry)> + use<'_> {
        let prefix = join_path(directory, "");
        let entries = self.0.range(prefix.clone()..).map(|(path, entry)| (path.as_str(), entry));
        entries.take_while(move |(path, _)| path.starts_with(&prefix))
    }

    pub fn has_directory(&self, directory: &str) -> bool {
        self.iter_directory(directory).next().is_some()
    }

    pub fn get_total_size(&self, directory: &str) -> u64 {
        self.iter_directory(directory).map(|(_, entry)| entry.size).sum()
    }
}

pub(crate) fn join_path(directory: &str, path: &str) -> String {
    if directory.is_empty() { path.to_owned() } else { format!("{directory}/{path}") }
}

/// Splits `path` into its parent directory and its last component.
pub(crate) fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// Returns `path` relative to `directory`, if it equals `directory` or is inside it.
pub(crate) fn strip_directory<'a>(directory: &str, path: &'a str) -> Option<&'a str> {
    match path.strip_prefix(directory)? {
        rest if directory.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// Returns `path` without `.` and empty components. Returns `None` if it is absolute or contains
/// `..`.
pub(crate) fn normalize_path(path: &str) -> Option<String> {
    let components: Vec<&str> =
        path.split('/').filter(|component| !matches!(*component, "" | ".")).collect();
    let has_drive =
        components.first().is_some_and(|first| first.len() == 2 && first.ends_with(':'));
    (!path.starts_with('/') && !has_drive && !components.contains(&".."))
        .then(|| components.join("/"))
}
