//! Packs the skills in a directory. Files that no skill needs are not uploaded.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};
use skillshelf_client::archive::{EntryContent, append_entry};
use skillshelf_format::{ExclusionReason, SKILL_MD, Size};
use skillshelf_import::MAX_UPLOAD_BYTES;
use tar::{Builder, Header, HeaderMode};

use super::references::SourceTree;
use crate::{
    disk::{GitFilter, Walker, is_skill_md, to_slash_path},
    error::error_with_hint,
};

/// Paths that are always packed: the directories of plugin manifests, which list skills, and
/// `.gitmodules`, which lists the submodules that a clone lacks.
const METADATA_PATHS: [&str; 4] = [".agentrq", ".muse-plugin", ".claude-plugin", ".gitmodules"];

type GzipArchiveBuilder = Builder<GzEncoder<Vec<u8>>>;

/// Selects which symlink targets are packed.
#[derive(Clone, Copy, PartialEq)]
pub enum SymlinkPolicy {
    /// Packs only targets inside the directory. Use it for a clone, whose symlinks are untrusted.
    InternalOnly,
    /// Also packs the skills outside the directory that it links to, as `~/.claude/skills` does.
    FollowExternalSkills,
}

struct SourceEntry {
    archive_path: PathBuf,
    disk_path: PathBuf,
    kind: SourceKind,
}

#[derive(Clone, Copy, PartialEq)]
enum SourceKind {
    /// A file of any type but a symlink, or an excluded directory such as `.git`.
    File,
    Symlink,
    /// A file or a directory that git ignores. Only its path is packed.
    GitIgnored,
}

/// Returns a gzipped tar of the skills under `root`, and the files that they refer to. `name` is the
/// name of the upload.
pub fn pack_directory(root: &Path, name: &str, policy: SymlinkPolicy) -> Result<Vec<u8>> {
    let root = root.canonicalize()?;
    let mut entries = list_entries(&root, Path::new(""))?;
    let mut included_paths: HashSet<PathBuf> = list_skill_paths(&entries).collect();
    include_referenced_files(&root, name, &entries, &mut included_paths);
    if policy == SymlinkPolicy::FollowExternalSkills {
        expand_external_symlinks(&root, &mut entries, &mut included_paths)?;
    }
    include_symlink_targets(&root, &entries, &mut included_paths);
    included_paths.extend(METADATA_PATHS.map(PathBuf::from));

    let mut builder = create_builder();
    for entry in &entries {
        // Symlinks and ignored directories have no content, and the import's report lists them.
        let is_always_packed = entry.kind == SourceKind::Symlink
            || entry.kind == SourceKind::GitIgnored && entry.disk_path.is_dir();
        if !is_always_packed && !entry.is_under_any(&included_paths) {
            continue;
        }
        entry.append_to(&mut builder)?;
        if builder.get_ref().get_ref().len() as u64 > MAX_UPLOAD_BYTES {
            return Err(error_with_hint(
                format!("its skills pack to more than the limit of {}", Size(MAX_UPLOAD_BYTES)),
                "import one of its folders at a time",
            ));
        }
    }
    Ok(builder.into_inner()?.finish()?)
}

/// Returns a gzipped tar that has the file at `path` as its SKILL.md.
pub fn pack_skill_md(path: &Path) -> Result<Vec<u8>> {
    let mut builder = create_builder();
    let entry = SourceEntry {
        archive_path: SKILL_MD.into(),
        disk_path: path.to_owned(),
        kind: SourceKind::File,
    };
    entry.append_to(&mut builder)?;
    Ok(builder.into_inner()?.finish()?)
}

fn create_builder() -> GzipArchiveBuilder {
    Builder::new(GzEncoder::new(Vec::new(), Compression::fast()))
}

/// Lists the entries under `directory`, with `archive_prefix` before their archive paths. A
/// directory that is excluded or that git ignores is one entry, and is not traversed.
fn list_entries(directory: &Path, archive_prefix: &Path) -> Result<Vec<SourceEntry>> {
    let canonical_path = directory.canonicalize()?;
    let mut git_filter = GitFilter::new(&canonical_path);
    let mut walker = Walker::new(directory)?;
    let mut entries = Vec::new();
    while let Some(entry) = walker.next() {
        let archive_path = archive_prefix.join(&entry.relative_path);
        let is_directory = entry.file_type.is_dir();
        let is_excluded_subtree = is_directory && is_excluded(&archive_path.join(SKILL_MD));
        let kind = if is_excluded_subtree {
            SourceKind::File
        } else if !is_excluded(&archive_path)
            && git_filter.is_ignored(&canonical_path.join(&entry.relative_path), is_directory)
        {
            SourceKind::GitIgnored
        } else if is_directory {
            walker.enter(&entry)?;
            continue;
        } else if entry.file_type.is_symlink() {
            SourceKind::Symlink
        } else {
            SourceKind::File
        };
        entries.push(SourceEntry { archive_path, disk_path: entry.path, kind });
    }
    Ok(entries)
}

/// Returns the archive path of each directory in `entries` that has a SKILL.md.
fn list_skill_paths(entries: &[SourceEntry]) -> impl Iterator<Item = PathBuf> {
    entries
        .iter()
        .filter(|entry| is_skill_md(&entry.archive_path))
        .filter_map(|entry| Some(entry.archive_path.parent()?.to_owned()))
}

/// Adds to `skill_paths` the files under `root` that those skills refer to.
fn include_referenced_files(
    root: &Path,
    name: &str,
    entries: &[SourceEntry],
    skill_paths: &mut HashSet<PathBuf>,
) {
    let files = entries
        .iter()
        .filter(|entry| entry.kind == SourceKind::File && !is_excluded(&entry.archive_path));
    let tree =
        SourceTree { root, name, files: files.map(|entry| entry.archive_path.as_path()).collect() };
    let files: Vec<_> =
        skill_paths.iter().flat_map(|path| tree.list_referenced_files(path)).collect();
    skill_paths.extend(files.into_iter().map(Path::to_owned));
}

/// Replaces each symlink in `entries` that is outside every skill, and points to a directory
/// outside `root`, with that directory's entries. Adds their skills to `included_paths`.
fn expand_external_symlinks(
    root: &Path,
    entries: &mut Vec<SourceEntry>,
    included_paths: &mut HashSet<PathBuf>,
) -> Result<()> {
    let is_external_directory = |target: PathBuf| target.is_dir() && !target.starts_with(root);
    let symlinks: Vec<_> = entries
        .extract_if(.., |entry| {
            entry.kind == SourceKind::Symlink
                && !entry.is_under_any(included_paths)
                && entry.disk_path.canonicalize().is_ok_and(is_external_directory)
        })
        .collect();
    for symlink in symlinks {
        let linked_entries = list_entries(&symlink.disk_path, &symlink.archive_path)?;
        included_paths.extend(list_skill_paths(&linked_entries));
        entries.extend(linked_entries);
    }
    Ok(())
}

/// Adds to `included_paths` the targets under `root` of the included symlinks, transitively.
fn include_symlink_targets(
    root: &Path,
    entries: &[SourceEntry],
    included_paths: &mut HashSet<PathBuf>,
) {
    loop {
        let new_targets: Vec<PathBuf> = entries
            .iter()
            .filter(|entry| entry.kind == SourceKind::Symlink && entry.is_under_any(included_paths))
            .filter_map(|symlink| {
                Some(symlink.disk_path.canonicalize().ok()?.strip_prefix(root).ok()?.to_owned())
            })
            .filter(|target| !included_paths.contains(target))
            .collect();
        if new_targets.is_empty() {
            return;
        }
        included_paths.extend(new_targets);
    }
}

fn is_excluded(archive_path: &Path) -> bool {
    ExclusionReason::from_path(&to_slash_path(archive_path)).is_some()
}

impl SourceEntry {
    fn is_under_any(&self, paths: &HashSet<PathBuf>) -> bool {
        self.archive_path.ancestors().any(|ancestor| paths.contains(ancestor))
    }

    fn append_to(&self, builder: &mut GzipArchiveBuilder) -> Result<()> {
        let metadata = self.disk_path.symlink_metadata()?;
        let mut header = Header::new_gnu();
        header.set_metadata_in_mode(&metadata, HeaderMode::Deterministic);
        let content = match self.kind {
            SourceKind::Symlink => EntryContent::Symlink(&fs::read_link(&self.disk_path)?),
            SourceKind::GitIgnored => EntryContent::GitIgnored,
            SourceKind::File if is_excluded(&self.archive_path) => EntryContent::Excluded,
            SourceKind::File if metadata.is_file() => {
                EntryContent::File(&fs::read(&self.disk_path)?)
            }
            // A pipe or a device is never opened. The header has its type, for the report.
            SourceKind::File => EntryContent::File(&[]),
        };
        Ok(append_entry(builder, header, &self.archive_path, content)?)
    }
}
