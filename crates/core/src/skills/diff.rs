//! Compares two versions of a skill.

use std::collections::BTreeSet;

use bytes::Bytes;
use skillshelf_api_types::{Change, Diff};
use skillshelf_concurrency::run_blocking;
use skillshelf_db::SkillId;
use skillshelf_format::{FileEntry, FilePath, Manifest, Package};

use super::{
    diff_format::{ChangedFile, format_diff, format_patch},
    service::SkillService,
};
use crate::{auth::AuthContext, catalog::Skill, error::Result, memory_budget::Reservation};

/// The estimated bytes of memory that a diff uses for each byte of input, if the lines are short.
const MEMORY_PER_INPUT_BYTE: u64 = 16;

/// One side of a comparison.
#[derive(Clone, Copy)]
pub enum DiffInput<'a> {
    Empty,
    Stored(SkillId, &'a Manifest),
    /// A package whose contents are in memory, or else stored for the skill with this id.
    Unsaved(SkillId, &'a Package),
}

impl<'a> From<&'a Skill> for DiffInput<'a> {
    fn from(skill: &'a Skill) -> Self {
        Self::Stored(skill.id, &skill.manifest)
    }
}

impl<'a> DiffInput<'a> {
    fn manifest(self) -> Option<&'a Manifest> {
        match self {
            Self::Empty => None,
            Self::Stored(_, manifest) => Some(manifest),
            Self::Unsaved(_, package) => Some(&package.manifest),
        }
    }

    pub fn get_file(self, path: &FilePath) -> Option<&'a FileEntry> {
        self.manifest()?.get(path.as_str())
    }
}

impl SkillService {
    /// Returns the differences between two revisions, truncated for display in the web app.
    pub async fn get_diff(&self, context: &AuthContext, old: &Skill, new: &Skill) -> Result<Diff> {
        self.compute_diff(context, old.into(), new.into()).await
    }

    /// Returns all differences between two revisions, as a unified diff.
    pub async fn get_patch(
        &self,
        context: &AuthContext,
        old: &Skill,
        new: &Skill,
    ) -> Result<Bytes> {
        self.compute_patch(context, old.into(), new.into()).await
    }

    pub(crate) async fn compute_diff(
        &self,
        context: &AuthContext,
        old: DiffInput<'_>,
        new: DiffInput<'_>,
    ) -> Result<Diff> {
        let (files, reservation) = self.read_changed_files(context, old, new).await?;
        Ok(run_blocking(move || {
            let _reservation = reservation;
            format_diff(&files)
        })
        .await)
    }

    pub(crate) async fn compute_patch(
        &self,
        context: &AuthContext,
        old: DiffInput<'_>,
        new: DiffInput<'_>,
    ) -> Result<Bytes> {
        let (files, reservation) = self.read_changed_files(context, old, new).await?;
        Ok(run_blocking(move || reservation.attach_to(format_patch(&files))).await)
    }

    /// Reads the files that differ between `old` and `new`, after reserving the memory to compare them.
    async fn read_changed_files(
        &self,
        context: &AuthContext,
        old: DiffInput<'_>,
        new: DiffInput<'_>,
    ) -> Result<(Vec<ChangedFile>, Reservation)> {
        let mut paths: BTreeSet<&FilePath> =
            old.manifest().into_iter().chain(new.manifest()).flat_map(Manifest::paths).collect();
        paths.retain(|path| old.get_file(path) != new.get_file(path));
        let entries = paths.iter().flat_map(|path| [old.get_file(path), new.get_file(path)]);
        let input_bytes: u64 = entries.flatten().map(|file| file.size).sum();
        let reservation =
            self.memory_budget.reserve_bytes(context, input_bytes * MEMORY_PER_INPUT_BYTE).await;

        let mut files = Vec::new();
        for path in paths {
            let old_file = old.get_file(path);
            let new_file = new.get_file(path);
            let was_executable = old_file.is_some_and(|file| file.executable);
            let is_executable = new_file.map(|file| file.executable);
            files.push(ChangedFile {
                path: path.clone(),
                change: match (old_file, new_file) {
                    (None, _) => Change::Added,
                    (_, None) => Change::Removed,
                    _ => Change::Changed,
                },
                new_executable: is_executable.filter(|&executable| executable != was_executable),
                old_content: self.read_input(old, old_file).await?,
                new_content: self.read_input(new, new_file).await?,
            });
        }
        Ok((files, reservation))
    }

    /// Returns the content of `file` in `input`, which is empty if the file is absent.
    async fn read_input(&self, input: DiffInput<'_>, file: Option<&FileEntry>) -> Result<Bytes> {
        Ok(match (input, file) {
            (DiffInput::Stored(skill_id, _), Some(file)) => self.blobs.read(skill_id, file).await?,
            (DiffInput::Unsaved(skill_id, package), Some(file)) => {
                match package.contents.get(&file.sha256) {
                    Some(content) => content.clone(),
                    None => self.blobs.read(skill_id, file).await?,
                }
            }
            (DiffInput::Empty, _) | (_, None) => Bytes::new(),
        })
    }
}
