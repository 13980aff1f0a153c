//! Adds one external file to a skill, within the limits.

use std::{collections::HashMap, sync::atomic::Ordering};

use bytes::Bytes;
use skillshelf_api_types::{Note, NoteKind, SourceLocation};
use skillshelf_format::{
    EXTERNAL_DIRECTORY, ExclusionReason, ExternalPath, Rule, as_text, scan_file,
};

use super::ExternalCollector;
use crate::{
    Error,
    listing::EntryKind,
    plan::{MAX_IMPORT_BYTES, Plan, collect::SkillFile, create_excluded_entry},
};

/// The minimum size that an external file counts toward [`MAX_IMPORT_BYTES`]. This also limits the
/// number of such files, each of which has a note in the report.
const MIN_COUNTED_BYTES: u64 = 32 << 10;
/// The limit on the contents of external files that a plan keeps in memory for other skills.
const MAX_CACHED_BYTES: usize = 16 << 20;

/// The contents of external files, keyed by source path. Many skills refer to the same ones.
#[derive(Default)]
pub(in crate::plan) struct ContentCache {
    contents: HashMap<String, Bytes>,
    byte_count: usize,
}

impl ExternalCollector<'_> {
    /// Adds the entry at `resolved_path` as `target`. The inner error is the reason that it was not added.
    pub(super) async fn add_file(
        &mut self,
        target: &ExternalPath,
        resolved_path: &str,
    ) -> Result<Result<(), String>, Error> {
        let plan = self.plan;
        let entry = &plan.source.listing.0[resolved_path];
        let Some(path) = target.to_stored_path().filter(|_| self.visited.insert(target.clone()))
        else {
            return Ok(Ok(()));
        };
        let file = SkillFile {
            path,
            source_path: resolved_path.to_owned(),
            resolved_path: resolved_path.to_owned(),
            size: entry.size,
            id: entry.id,
            executable: entry.kind == EntryKind::Executable,
        };
        if let Some(reason) =
            ExclusionReason::from_path(resolved_path).or(ExclusionReason::from_path(&target.path))
        {
            return Ok(Err(create_excluded_entry(resolved_path, reason).reason));
        } else if entry.kind == EntryKind::Submodule {
            return Ok(Err("Its files are in another repository.".to_owned()));
        } else if let Err(reason) = self.check_new_file(&file) {
            return Ok(Err(reason));
        } else if plan
            .external_byte_count
            .fetch_add(file.size.max(MIN_COUNTED_BYTES), Ordering::Relaxed)
            > MAX_IMPORT_BYTES
        {
            return Ok(Err("This import has reached its limit on such files.".to_owned()));
        }

        let bytes = plan.read_cached(resolved_path).await?;
        if let Some(entry) = plan.check_content(&file, &bytes) {
            return Ok(Err(entry.reason));
        } else if plan.limits.text_only && as_text(&bytes).is_none() {
            return Ok(Err("It is binary.".to_owned()));
        } else if plan.pinned_commit().is_none()
            && scan_file(&file.path, &bytes).iter().any(|finding| finding.rule == Rule::Credential)
        {
            return Ok(Err("It has what looks like a credential.".to_owned()));
        }
        let message = format!(
            "{resolved_path} is outside the skill's folder, and was stored as {}.",
            file.path
        );
        self.notes.push(Note {
            location: Some(SourceLocation { file: resolved_path.to_owned(), line: None }),
            stored_path: Some(file.path.clone()),
            ..Note::new(NoteKind::ExternalFile, Some(self.directory), message)
        });
        self.push_file(file, bytes);
        Ok(Ok(()))
    }

    /// Checks that the skill is still valid with `file` added. The error is the reason that it is not.
    pub(super) fn check_new_file(&self, file: &SkillFile) -> Result<(), String> {
        let mut paths = file.path.ancestors().chain([file.path.as_str()]);
        let differs_only_in_case = |path: &str| {
            self.paths_by_lowercase
                .get(&path.to_lowercase())
                .is_some_and(|existing| existing != path)
        };
        let is_file = |path: &str| self.files.iter().any(|(file, _)| file.path.as_str() == path);
        if self.paths_by_lowercase.contains_key(&file.path.as_str().to_lowercase())
            || paths.any(differs_only_in_case)
            || is_file(EXTERNAL_DIRECTORY)
        {
            return Err(format!("Its path {} collides with another file's.", file.path));
        }
        let sizes = self
            .files
            .iter()
            .map(|(file, _)| file)
            .chain([file])
            .map(|file| (&file.path, file.size));
        let sizes = Vec::from_iter(sizes);
        self.plan
            .limits
            .check_sizes(sizes.into_iter())
            .map_err(|error| format!("It would exceed a limit: {error}"))
    }

    pub(super) fn push_file(&mut self, file: SkillFile, bytes: Bytes) {
        let paths = file.path.ancestors().chain([file.path.as_str()]);
        self.paths_by_lowercase.extend(paths.map(|path| (path.to_lowercase(), path.to_owned())));
        self.files.push((file, bytes));
    }
}

impl Plan {
    async fn read_cached(&self, path: &str) -> Result<Bytes, Error> {
        if let Some(bytes) = self.content_cache.lock().contents.get(path) {
            return Ok(bytes.clone());
        }
        let bytes = self.source.read(path).await?;
        let mut cache = self.content_cache.lock();
        if cache.byte_count + bytes.len() <= MAX_CACHED_BYTES {
            cache.byte_count += bytes.len();
            cache.contents.insert(path.to_owned(), bytes.clone());
        }
        Ok(bytes)
    }
}
