//! Scans a skill directory, and compares its files with a revision.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, Metadata},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use skillshelf_format::{
    Digest, ExclusionReason, FileEntry, FilePath, Manifest, SKILL_MD, ValidationError, as_text,
};

use super::{
    file, git,
    git_filter::GitFilter,
    paths::{canonicalize_lenient, display_path, to_slash_path},
    walker::{WalkEntry, Walker},
};

/// A larger file is not hashed, and counts as modified. Servers' file size limits are usually far lower.
const MAX_HASHED_BYTES: u64 = 256 << 20;

/// A snapshot of the files in a skill directory.
#[derive(Default)]
pub struct SkillDirectory {
    /// The canonical path of the directory.
    pub path: PathBuf,
    /// Every regular file with a valid path, including the excluded ones.
    pub files: BTreeMap<FilePath, LocalFile>,
    /// The relative path of every symlink, whether or not it was followed.
    pub symlinks: Vec<String>,
    /// The entries that are on disk but are not part of the skill.
    pub skipped: Vec<SkippedPath>,
    /// An error message for each file whose path is not valid in a skill.
    pub path_errors: Vec<String>,
}

pub struct LocalFile {
    /// The path relative to the skill directory, without Unicode normalization.
    pub relative_path: PathBuf,
    pub size: u64,
    /// This is `None` if the file is larger than [`MAX_HASHED_BYTES`].
    pub sha256: Option<Digest>,
    /// The hash with CRLF converted to LF, if the file is text with a carriage return.
    normalized_sha256: Option<Digest>,
    pub executable: bool,
    /// Whether the file is reached through a symlink. Such a file is read but never written.
    pub is_linked: bool,
    /// The reason why the file is not part of the skill, if it is not.
    pub exclusion: Option<ExclusionReason>,
}

pub struct SkippedPath {
    pub path: String,
    pub reason: SkipReason,
}

/// The reason why an entry is not part of a skill. It is displayed in notes.
#[derive(Clone, Copy, strum::Display)]
pub enum SkipReason {
    #[strum(to_string = "litter")]
    Ignored,
    #[strum(to_string = "ignored by git")]
    GitIgnored,
    #[strum(to_string = "looks like a credential")]
    Credential,
    #[strum(to_string = "not a regular file")]
    SpecialFile,
    #[strum(to_string = "a link that leads nowhere")]
    DanglingSymlink,
    #[strum(to_string = "a link that leaves the skill and its repository")]
    ExternalSymlink,
    #[strum(to_string = "a link to litter or a credential")]
    SymlinkToExcludedPath,
    #[strum(to_string = "a link that loops")]
    SymlinkLoop,
}

impl From<ExclusionReason> for SkipReason {
    fn from(reason: ExclusionReason) -> Self {
        match reason {
            ExclusionReason::Ignored => Self::Ignored,
            ExclusionReason::GitIgnored => Self::GitIgnored,
            ExclusionReason::Credential => Self::Credential,
        }
    }
}

impl LocalFile {
    /// Returns whether the file's content has the hash `sha256`. A conversion to CRLF, which git
    /// can make on checkout, is not a difference.
    pub fn has_content(&self, sha256: Digest) -> bool {
        [self.sha256, self.normalized_sha256].contains(&Some(sha256))
    }

    /// Returns whether the file has the content and the executable bit of `entry`.
    pub fn matches_entry(&self, entry: &FileEntry) -> bool {
        self.has_content(entry.sha256) && self.executable == entry.executable
    }
}

impl SkillDirectory {
    /// Scans the directory at `path`. Ignore rules do not apply to the paths that `base` lists.
    pub fn read(path: &Path, base: Option<&Manifest>) -> Result<Self> {
        Scanner::scan(path, base).with_context(|| format!("could not read {}", display_path(path)))
    }

    /// Returns the files that are part of the skill.
    pub fn list_included_files(&self) -> impl Iterator<Item = (&FilePath, &LocalFile)> {
        self.files.iter().filter(|(_, file)| file.exclusion.is_none())
    }

    /// Returns the sorted paths that were added, modified or deleted, compared with `revision`.
    pub fn list_changed_paths(&self, revision: &Manifest) -> Vec<FilePath> {
        let added = self
            .list_included_files()
            .map(|(path, _)| path)
            .filter(|path| revision.get(path.as_str()).is_none());
        let modified_or_deleted =
            revision.files().iter().filter(|entry| !self.has_file(entry)).map(|entry| &entry.path);
        added.chain(modified_or_deleted).collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }

    /// Returns whether the included files are those of `revision`. Skipped entries are allowed.
    pub fn matches_revision(&self, revision: &Manifest) -> bool {
        self.list_changed_paths(revision).is_empty() && self.path_errors.is_empty()
    }

    /// Returns whether installing `revision` would restore everything in the directory.
    pub fn is_restorable_from(&self, revision: &Manifest) -> bool {
        self.matches_revision(revision) && self.skipped.is_empty() && self.symlinks.is_empty()
    }

    /// Returns whether the directory contains every change from the revision `old` to `new`.
    pub fn contains_changes(&self, old: &Manifest, new: &Manifest) -> bool {
        let mut changed_files =
            new.files().iter().filter(|entry| old.get(entry.path.as_str()) != Some(entry));
        let mut deleted_paths = old.paths().filter(|path| new.get(path.as_str()).is_none());
        changed_files.all(|entry| self.has_file(entry))
            && deleted_paths.all(|path| !self.files.contains_key(path))
    }

    fn has_file(&self, entry: &FileEntry) -> bool {
        self.files.get(&entry.path).is_some_and(|file| file.matches_entry(entry))
    }
}

/// Builds a [`SkillDirectory`].
struct Scanner<'a> {
    directory: SkillDirectory,
    base: Option<&'a Manifest>,
    /// This is created at the first path that `base` lacks, so most scans never read git's rules.
    git_filter: Option<GitFilter>,
}

impl<'a> Scanner<'a> {
    fn scan(path: &Path, base: Option<&'a Manifest>) -> io::Result<SkillDirectory> {
        let path = path.canonicalize()?;
        let mut walker = Walker::new(&path).map_err(to_io_error)?;
        let directory = SkillDirectory { path, ..SkillDirectory::default() };
        let mut scanner = Self { directory, base, git_filter: None };
        while let Some(entry) = walker.next() {
            scanner.visit_entry(entry, &mut walker)?;
        }
        Ok(scanner.directory)
    }

    fn visit_entry(&mut self, mut entry: WalkEntry, walker: &mut Walker) -> io::Result<()> {
        if entry.file_type.is_symlink() {
            self.directory.symlinks.push(entry.to_slash_path());
            match self.resolve_symlink(&entry) {
                Ok(target) => entry.symlink_targets.push(target),
                Err(reason) => {
                    self.skip_entry(&entry, reason);
                    return Ok(());
                }
            }
        }
        let metadata = entry.path.metadata()?;
        let is_git_ignored = self.is_git_ignored(&entry, metadata.is_dir());
        if metadata.is_file() {
            self.add_file(entry, &metadata, is_git_ignored)?;
        } else if is_git_ignored {
            self.skip_entry(&entry, SkipReason::GitIgnored);
        } else if !metadata.is_dir() {
            self.skip_entry(&entry, SkipReason::SpecialFile);
        } else if entry.is_excluded_subtree() && !self.has_base_files_under(&entry) {
            self.skip_entry(&entry, SkipReason::Ignored);
        } else {
            walker.enter(&entry).map_err(to_io_error)?;
        }
        Ok(())
    }

    fn skip_entry(&mut self, entry: &WalkEntry, reason: SkipReason) {
        self.directory.skipped.push(SkippedPath { path: entry.to_slash_path(), reason });
    }

    fn has_base_files_under(&self, entry: &WalkEntry) -> bool {
        let path = entry.to_slash_path().parse::<FilePath>().ok();
        self.base.zip(path).is_some_and(|(base, path)| !base.list_directory(&path).is_empty())
    }

    /// Returns whether git ignores `entry` or its symlink target. The SKILL.md and the paths in
    /// the base revision are never ignored.
    fn is_git_ignored(&mut self, entry: &WalkEntry, is_directory: bool) -> bool {
        let slash_path = entry.to_slash_path();
        let path = slash_path.parse::<FilePath>().ok();
        let is_in_base = self.base.zip(path).is_some_and(|(base, path)| {
            base.get(path.as_str()).is_some() || !base.list_directory(&path).is_empty()
        });
        if is_in_base || slash_path.eq_ignore_ascii_case(SKILL_MD) {
            return false;
        }
        let filter = self.git_filter.get_or_insert_with(|| GitFilter::new(&self.directory.path));
        filter.is_ignored(&entry.path, is_directory)
            || entry.is_linked()
                && filter.is_ignored(&canonicalize_lenient(&entry.path), is_directory)
    }

    /// Returns the canonical target of `symlink`, which must be inside the skill or its repository.
    fn resolve_symlink(&self, symlink: &WalkEntry) -> Result<PathBuf, SkipReason> {
        let target = symlink.path.canonicalize().map_err(|_| SkipReason::DanglingSymlink)?;
        let repository_path =
            self.get_repository_path(&target).ok_or(SkipReason::ExternalSymlink)?;
        let parent = symlink.path.parent().unwrap_or(&symlink.path);
        if ExclusionReason::from_path(&repository_path).is_some() {
            Err(SkipReason::SymlinkToExcludedPath)
        } else if symlink.symlink_targets.contains(&target)
            || canonicalize_lenient(parent).starts_with(&target)
        {
            Err(SkipReason::SymlinkLoop)
        } else {
            Ok(target)
        }
    }

    /// Returns `path` relative to the skill's repository, or to the skill if it has no repository.
    /// Returns `None` if `path` is outside it.
    fn get_repository_path(&self, path: &Path) -> Option<String> {
        let skill_path = &self.directory.path;
        let root = git::find_repository_root(skill_path).unwrap_or(skill_path);
        path.strip_prefix(root).ok().map(to_slash_path)
    }

    /// Returns the path that `entry` has in a manifest, or an error message.
    fn parse_file_path(&self, entry: &WalkEntry) -> Result<FilePath, String> {
        let slash_path = entry.to_slash_path();
        if entry.relative_path.to_str().is_none() {
            return Err(format!("{slash_path:?} is not named in UTF-8. Rename it."));
        }
        let path = slash_path.parse::<FilePath>().map_err(|error| error.to_string())?;
        if self.directory.files.contains_key(&path) {
            return Err(ValidationError::DuplicatePath(path).to_string());
        }
        Ok(path)
    }

    /// Returns the reason why the path of `entry` excludes it. The target of a symlink is checked
    /// too, because a symlink can give a credential a harmless name.
    fn find_path_exclusion(&self, entry: &WalkEntry) -> Option<ExclusionReason> {
        ExclusionReason::from_path(&entry.to_slash_path()).or_else(|| {
            let target = entry.is_linked().then(|| canonicalize_lenient(&entry.path))?;
            ExclusionReason::from_path(&self.get_repository_path(&target)?)
        })
    }

    fn add_file(
        &mut self,
        entry: WalkEntry,
        metadata: &Metadata,
        is_git_ignored: bool,
    ) -> io::Result<()> {
        let path = match self.parse_file_path(&entry) {
            Ok(path) => path,
            Err(message) => {
                if ExclusionReason::from_path(&entry.to_slash_path()).is_some() {
                    self.skip_entry(&entry, SkipReason::Ignored);
                } else if is_git_ignored {
                    self.skip_entry(&entry, SkipReason::GitIgnored);
                } else {
                    self.directory.path_errors.push(message);
                }
                return Ok(());
            }
        };

        let size = metadata.len();
        let bytes = (size <= MAX_HASHED_BYTES).then(|| fs::read(&entry.path)).transpose()?;
        let bytes = bytes.as_deref();
        let crlf_text = bytes.filter(|bytes| bytes.contains(&b'\r')).and_then(as_text);
        let base_entry = self.base.and_then(|base| base.get(path.as_str()));
        let mut file = LocalFile {
            relative_path: entry.relative_path.clone(),
            size,
            sha256: bytes.map(Digest::sha256),
            normalized_sha256: crlf_text
                .map(|text| Digest::sha256(text.replace("\r\n", "\n").as_bytes())),
            executable: file::is_executable(metadata)
                .unwrap_or(base_entry.is_some_and(|base_entry| base_entry.executable)),
            is_linked: entry.is_linked(),
            exclusion: self
                .find_path_exclusion(&entry)
                .or_else(|| ExclusionReason::from_content(bytes?))
                .or(is_git_ignored.then_some(ExclusionReason::GitIgnored)),
        };
        // A file of the base revision stays included, unless it is a credential with new content.
        // The server already has the old content, so excluding that would protect nothing.
        if base_entry.is_some_and(|base_entry| {
            file.has_content(base_entry.sha256) || file.exclusion == Some(ExclusionReason::Ignored)
        }) {
            file.exclusion = None;
        }
        if let Some(reason) = file.exclusion {
            self.skip_entry(&entry, reason.into());
        }
        self.directory.files.insert(path, file);
        Ok(())
    }
}

/// Returns the cause of `error` without its path, because the caller's context names the skill.
fn to_io_error(error: walkdir::Error) -> io::Error {
    error.into_io_error().unwrap_or_else(|| io::Error::other("the symlinks form a loop"))
}
