//! Lists a commit through the tree API, including trees that exceed one response.

use futures::{StreamExt, TryStreamExt, stream};

use super::repository::{Repository, TreeEntry};
use crate::{
    Error,
    archive::MAX_ENTRIES,
    listing::{Entry, EntryKind, Listing, join_path, split_path, strip_directory},
    plan::AUTHORITATIVE_MANIFESTS,
};

const MAX_CONCURRENT_REQUESTS: usize = 4;

/// A directory that has not been listed yet.
struct PendingTree {
    directory: String,
    sha: String,
}

/// Lists `commit`, including at least the directory `scope`. If GitHub truncates the listing, other
/// directories are omitted to save API requests, unless `scope` contains a symlink.
pub(super) async fn list_commit(
    repository: &Repository,
    commit: &str,
    scope: &str,
) -> Result<Listing, Error> {
    let mut listing = Listing::default();
    let mut pending = vec![PendingTree { directory: String::new(), sha: commit.to_owned() }];
    loop {
        let is_link = |entry: &Entry| entry.kind == EntryKind::Symlink;
        let has_links = listing.get(scope).is_some_and(is_link)
            || listing.iter_directory(scope).any(|(_, entry)| is_link(entry));
        let is_needed = |tree: &mut PendingTree| {
            has_links
                || AUTHORITATIVE_MANIFESTS
                    .iter()
                    .any(|manifest| split_path(manifest).0 == split_path(&tree.directory).1)
                || strip_directory(scope, &tree.directory)
                    .or(strip_directory(&tree.directory, scope))
                    .is_some()
        };
        let needed: Vec<PendingTree> = pending.extract_if(.., is_needed).collect();
        if needed.is_empty() {
            return Ok(listing);
        }

        let requests = stream::iter(needed).map(|tree| list_tree(repository, tree));
        let mut responses = requests.buffer_unordered(MAX_CONCURRENT_REQUESTS);
        while let Some((entries, subtrees)) = responses.try_next().await? {
            listing.0.extend(entries);
            pending.extend(subtrees);
            if listing.0.len() as u64 > MAX_ENTRIES {
                return Err(Error::TooManyEntries(MAX_ENTRIES));
            }
        }
    }
}

/// Lists a tree recursively. If that response is truncated, returns only the direct entries, and
/// the subtrees that remain to be listed.
async fn list_tree(
    repository: &Repository,
    PendingTree { directory, sha }: PendingTree,
) -> Result<(Vec<(String, Entry)>, Vec<PendingTree>), Error> {
    let create_missing_error = || Error::UnexpectedResponse(format!("no tree {sha}"));
    let mut tree = match repository.get_tree(&sha, true).await? {
        Some(tree) => tree,
        // A force push can remove a commit that was listed earlier.
        None if directory.is_empty() => return Ok((Vec::new(), Vec::new())),
        None => return Err(create_missing_error()),
    };
    let is_complete = !tree.truncated;
    if !is_complete {
        tree = repository.get_tree(&sha, false).await?.ok_or_else(create_missing_error)?;
    }
    if tree.truncated {
        return Err(Error::UnexpectedResponse(format!("it cannot list all of {directory:?}")));
    }

    let mut entries = Vec::new();
    let mut subtrees = Vec::new();
    for TreeEntry { path, mode, sha, size } in tree.tree {
        let path = join_path(&directory, &path);
        let kind = match mode.as_str() {
            "040000" | "40000" => {
                subtrees.extend((!is_complete).then_some(PendingTree { directory: path, sha }));
                continue;
            }
            "100755" => EntryKind::Executable,
            "120000" => EntryKind::Symlink,
            "160000" => EntryKind::Submodule,
            _ => EntryKind::File,
        };
        let id = hex::FromHex::from_hex(&sha)
            .map_err(|_| Error::UnexpectedResponse("no blob id".to_owned()))?;
        entries.push((path, Entry { kind, size, id, content: None }));
    }
    Ok((entries, subtrees))
}
