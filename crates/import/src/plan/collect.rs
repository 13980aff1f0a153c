//! Collects a skill's files from the listing.

use std::sync::atomic::Ordering;

use skillshelf_api_types::{FileFilter, SkipCode, SkippedEntry};
use skillshelf_format::{ExclusionReason, FilePath};

use super::{
    Plan,
    symlinks::{self, LinkTarget},
};
use crate::{
    Error,
    archive::MAX_ENTRIES,
    listing::{BlobId, Entry, EntryKind, join_path, strip_directory},
};

/// A file of a candidate skill.
#[derive(Clone)]
pub(super) struct SkillFile {
    /// The path within the skill.
    pub path: FilePath,
    /// The path in the source, before symlinks are resolved.
    pub source_path: String,
    /// The path of the content in the source, after symlinks are resolved.
    pub resolved_path: String,
    pub size: u64,
    pub id: BlobId,
    pub executable: bool,
}

#[derive(Default)]
pub(super) struct CollectedFiles {
    /// The files, sorted by path.
    pub files: Vec<SkillFile>,
    pub skipped: Vec<SkippedEntry>,
    /// The directories of the skills that are nested in this one.
    pub inner_directories: Vec<String>,
}

/// A directory at `resolved_path` whose entries appear in the skill under `source_path`.
struct Mount {
    source_path: String,
    resolved_path: String,
    /// The symlinks that were followed to reach the directory.
    symlink_chain: Vec<String>,
}

impl Plan {
    /// Collects the files of the skill in `directory`. If `resolve_symlinks` is false, nothing is
    /// downloaded, and a symlink counts as one small file.
    pub(super) async fn collect_files(
        &self,
        directory: &str,
        resolve_symlinks: bool,
    ) -> Result<CollectedFiles, Error> {
        let mut collector =
            Collector { plan: self, directory, collected: CollectedFiles::default() };
        let root = Mount {
            source_path: directory.to_owned(),
            resolved_path: directory.to_owned(),
            symlink_chain: Vec::new(),
        };
        let mut mounts = vec![root];
        while let Some(mount) = mounts.pop() {
            for (resolved_path, entry) in self.source.listing.iter_directory(&mount.resolved_path) {
                if !mount.symlink_chain.is_empty()
                    && self.linked_entry_count.fetch_add(1, Ordering::Relaxed) >= MAX_ENTRIES
                {
                    return Err(Error::TooManyEntries(MAX_ENTRIES));
                }
                // A file belongs to the innermost enclosing skill.
                let min_length = Some(mount.resolved_path.len());
                if let Some(inner_directory) =
                    self.find_owning_skill(resolved_path, min_length, resolve_symlinks).await?
                {
                    if self.skills[inner_directory].skill_md == resolved_path {
                        let entry = SkippedEntry::for_file(
                            inner_directory,
                            SkipCode::InnerSkill,
                            "It is a skill of its own.",
                        );
                        collector.collected.skipped.push(entry);
                        collector.collected.inner_directories.push(inner_directory.to_owned());
                    }
                    continue;
                }
                let source_path = join_path(
                    &mount.source_path,
                    strip_directory(&mount.resolved_path, resolved_path).unwrap_or(resolved_path),
                );
                if entry.kind == EntryKind::Symlink && resolve_symlinks {
                    mounts.extend(collector.add_symlink(source_path, resolved_path, &mount).await?);
                } else {
                    collector.add_file(source_path, resolved_path, entry);
                }
            }
        }
        collector.collected.files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(collector.collected)
    }
}

struct Collector<'a> {
    plan: &'a Plan,
    directory: &'a str,
    collected: CollectedFiles,
}

impl Collector<'_> {
    /// Adds the target of the symlink `link`. If it is a directory to collect, returns its mount.
    async fn add_symlink(
        &mut self,
        source_path: String,
        link: &str,
        parent_mount: &Mount,
    ) -> Result<Option<Mount>, Error> {
        let plan = self.plan;
        let is_skill_md = link == plan.skills[self.directory].skill_md;
        if let Some(reason) =
            self.get_exclusion_reason(&source_path).filter(|_| !plan.is_kept(&source_path))
        {
            self.collected.skipped.push(create_excluded_entry(&source_path, reason));
            return Ok(None);
        }
        let target = match plan.file_filter {
            FileFilter::Referenced if !is_skill_md => LinkTarget::Broken("It is a symlink."),
            _ => symlinks::resolve_symlink(&plan.source, link).await?,
        };
        let reason = match target {
            LinkTarget::Entry(resolved_path) => {
                self.add_file(source_path, &resolved_path, &plan.source.listing.0[&resolved_path]);
                return Ok(None);
            }
            LinkTarget::Directory(resolved_path) => {
                let symlink_chain =
                    [parent_mount.symlink_chain.as_slice(), &[link.to_owned()]].concat();
                if symlink_chain.iter().any(|link| strip_directory(&resolved_path, link).is_some())
                {
                    symlinks::LOOP_REASON.to_owned()
                } else if plan.skills.contains_key(&resolved_path) {
                    format!("The symlink points to {resolved_path}, which is a skill of its own.")
                } else {
                    return Ok(Some(Mount { source_path, resolved_path, symlink_chain }));
                }
            }
            LinkTarget::Broken(reason) => reason.to_owned(),
        };
        self.collected.skipped.push(SkippedEntry::for_file(
            &source_path,
            SkipCode::Symlink,
            reason,
        ));
        Ok(None)
    }

    fn add_file(&mut self, source_path: String, resolved_path: &str, entry: &Entry) {
        let relative_path = strip_directory(self.directory, &source_path).unwrap_or(&source_path);
        let path = if source_path == self.plan.skills[self.directory].skill_md {
            Ok(FilePath::skill_md())
        } else {
            relative_path.parse()
        };
        let exclusion_reason =
            self.get_exclusion_reason(&source_path).or(self.get_exclusion_reason(resolved_path));
        let skipped = match (exclusion_reason.filter(|_| !self.plan.is_kept(&source_path)), path) {
            (Some(reason), _) => create_excluded_entry(&source_path, reason),
            (None, Err(error)) => SkippedEntry::for_file(&source_path, SkipCode::UnsafePath, error),
            (None, Ok(_)) if entry.kind == EntryKind::Submodule => SkippedEntry::for_file(
                &source_path,
                SkipCode::Submodule,
                "Its files are in another repository.",
            ),
            (None, Ok(path)) => {
                let Entry { size, id, .. } = *entry;
                let executable = entry.kind == EntryKind::Executable;
                let resolved_path = resolved_path.to_owned();
                return self.collected.files.push(SkillFile {
                    path,
                    source_path,
                    resolved_path,
                    size,
                    id,
                    executable,
                });
            }
        };
        self.collected.skipped.push(skipped);
    }

    fn get_exclusion_reason(&self, path: &str) -> Option<ExclusionReason> {
        ExclusionReason::from_path(strip_directory(self.directory, path).unwrap_or(path))
    }
}

/// Returns the report entry for the file at `path`, which is excluded for `reason`.
pub(crate) fn create_excluded_entry(path: &str, reason: ExclusionReason) -> SkippedEntry {
    match reason {
        ExclusionReason::Ignored => {
            SkippedEntry::for_file(path, SkipCode::Ignored, "Ignored as a system file or a cache.")
        }
        ExclusionReason::GitIgnored => {
            SkippedEntry::for_file(path, SkipCode::GitIgnored, "It was not uploaded.")
        }
        ExclusionReason::Credential => {
            SkippedEntry::for_file(path, SkipCode::Credential, "It looks like a credential.")
        }
    }
}
