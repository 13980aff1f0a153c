//! Recovers or reports the files that `git archive` silently omits. This is needed when an archive
//! is the only listing: for an upload, and when GitHub's tree API is rate-limited.

use bytes::Bytes;

use crate::{
    Error, Source,
    listing::{Entry, EntryKind, join_path, normalize_path, split_path},
};

/// A `.gitattributes` rule whose effect on an archive could not be reverted.
pub(crate) struct ExportRule {
    /// The pattern, prefixed with the directory of its `.gitattributes`.
    pub path: String,
    pub attribute: &'static str,
    /// Whether `path` names exactly one path. Otherwise it is a glob that may match at any depth.
    pub is_literal_path: bool,
}

/// Adds an entry to `source` for each submodule of the repository at `root` whose files are absent.
pub(crate) async fn add_submodules(source: &mut Source, root: &str) -> Result<(), Error> {
    let gitmodules = read_git_config(source, &join_path(root, ".gitmodules")).await?;
    let settings = gitmodules.lines().filter_map(|line| line.split_once('='));
    let paths = settings.filter(|(key, _)| key.trim() == "path");
    for path in paths.filter_map(|(_, path)| normalize_path(&join_path(root, path.trim()))) {
        if !source.listing.has_directory(&path) {
            let entry = Entry { kind: EntryKind::Submodule, size: 0, id: [0; 20], content: None };
            source.listing.0.entry(path).or_insert(entry);
        }
    }
    Ok(())
}

/// Downloads each file that an `export-ignore` or `export-subst` rule names literally, and records
/// the other rules in `source` for the report.
pub(crate) async fn recover_files_affected_by_export_rules(
    source: &mut Source,
) -> Result<(), Error> {
    let paths = source.listing.0.keys().map(|path| split_path(path));
    let nested =
        paths.filter(|(directory, name)| *name == ".gitattributes" && !directory.is_empty());
    let directories: Vec<String> = nested.map(|(directory, _)| directory.to_owned()).collect();
    for directory in [String::new()].into_iter().chain(directories) {
        let attributes = read_git_config(source, &join_path(&directory, ".gitattributes")).await?;
        for (pattern, attribute) in attributes.lines().filter_map(parse_export_rule) {
            let Some(path) = normalize_path(&join_path(&directory, pattern.trim_matches('/')))
            else {
                continue;
            };
            let is_literal_path =
                !pattern.contains(['*', '?', '[']) && pattern.trim_end_matches('/').contains('/');
            if is_literal_path && let Some(bytes) = read_unlisted(source, &path).await? {
                let inferred_kind =
                    if bytes.starts_with(b"#!") { EntryKind::Executable } else { EntryKind::File };
                let kind = source.listing.get(&path).map_or(inferred_kind, |entry| entry.kind);
                source.listing.0.insert(path, Entry::from_bytes(kind, bytes));
            } else {
                source.export_rules.push(ExportRule { path, attribute, is_literal_path });
            }
        }
    }
    let ignored = source.export_rules.iter().filter(|rule| rule.attribute == "export-ignore");
    let ignored: Vec<&str> = ignored.map(|rule| rule.path.as_str()).collect();
    if !ignored.is_empty() {
        source.add_note(format!("Git's archive lacks what is marked export-ignore, so any skill there was not seen: {}.", ignored.join(", ")));
    }
    Ok(())
}

/// Returns the pattern and the export attribute of a `.gitattributes` `line`, if it has one.
fn parse_export_rule(line: &str) -> Option<(&str, &'static str)> {
    let mut words = line.split_whitespace();
    let pattern = words.next().filter(|pattern| !pattern.starts_with('#'))?;
    let find_attribute =
        |word| ["export-ignore", "export-subst"].into_iter().find(|name| *name == word);
    Some((pattern, words.find_map(find_attribute)?))
}

/// Returns the text of the file at `path`, or "" if it is absent. `.gitmodules` and
/// `.gitattributes` are often marked `export-ignore`, so one that is not in the archive is
/// downloaded.
async fn read_git_config(source: &Source, path: &str) -> Result<String, Error> {
    let bytes = match source.listing.get(path) {
        Some(Entry { content: Some(content), .. }) => Some(content.read().await?),
        Some(_) => None,
        None => read_unlisted(source, path).await?,
    };
    Ok(String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned())
}

async fn read_unlisted(source: &Source, path: &str) -> Result<Option<Bytes>, Error> {
    match &source.remote {
        Some(remote) => remote.read_unlisted(path).await,
        None => Ok(None),
    }
}
