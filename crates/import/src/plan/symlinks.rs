//! Resolves symlinks within a source, as a file system would.

use crate::{
    Error, Source,
    listing::{EntryKind, join_path, split_path},
};

const MAX_HOPS: usize = 32;
const MAX_TARGET_BYTES: u64 = 4096;

pub(super) enum LinkTarget {
    /// The resolved path of a file or a submodule.
    Entry(String),
    Directory(String),
    /// The reason that the symlink cannot be resolved.
    Broken(&'static str),
}

pub(super) const LOOP_REASON: &str = "The symlink loops.";
const DANGLING_REASON: &str = "The symlink points to something that does not exist.";
const OUTSIDE_SOURCE_REASON: &str = "The symlink points outside the source.";

/// Resolves every symlink in `path`.
pub(super) async fn resolve_symlink(source: &Source, path: &str) -> Result<LinkTarget, Error> {
    let split_reversed = |path: &str| path.rsplit('/').map(str::to_owned).collect::<Vec<_>>();
    let mut resolved_path = String::new();
    let mut remaining = split_reversed(path);
    let mut hop_count = 0;
    while let Some(component) = remaining.pop() {
        let next = match component.as_str() {
            "" | "." => continue,
            ".." if resolved_path.is_empty() => {
                return Ok(LinkTarget::Broken(OUTSIDE_SOURCE_REASON));
            }
            ".." => split_path(&resolved_path).0.to_owned(),
            name => join_path(&resolved_path, name),
        };
        match source.listing.get(&next).filter(|entry| entry.kind == EntryKind::Symlink) {
            None => resolved_path = next,
            Some(_) if hop_count == MAX_HOPS => return Ok(LinkTarget::Broken(LOOP_REASON)),
            Some(link) if link.size > MAX_TARGET_BYTES => {
                return Ok(LinkTarget::Broken(DANGLING_REASON));
            }
            Some(_) => {
                let target = source.read(&next).await?;
                if target.starts_with(b"/") {
                    return Ok(LinkTarget::Broken(OUTSIDE_SOURCE_REASON));
                }
                remaining.extend(split_reversed(&String::from_utf8_lossy(&target)));
                hop_count += 1;
            }
        }
    }
    Ok(if source.listing.get(&resolved_path).is_some() {
        LinkTarget::Entry(resolved_path)
    } else if source.listing.has_directory(&resolved_path) {
        LinkTarget::Directory(resolved_path)
    } else {
        LinkTarget::Broken(DANGLING_REASON)
    })
}
