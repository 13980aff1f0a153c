//! Reads a selected skill's files and validates them as a package.

use std::collections::BTreeMap;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use skillshelf_api_types::{FileFilter, Note, SkipCode, SkippedEntry};
use skillshelf_format::{
    Content, DraftFile, ExclusionReason, FilePath, Limits, Name, Package, ValidationError, as_text,
};

use super::{
    Candidate, Plan, Sibling,
    candidate::SkipReason,
    collect::{self, SkillFile},
    external::ExternalCollector,
    referenced,
};
use crate::{
    Error, ExportedSkill,
    listing::{join_path, split_path, strip_directory},
};

const MAX_CONCURRENT_READS: usize = 16;
const LFS_POINTER_PREFIX: &[u8] = b"version https://git-lfs.github.com/spec/";

/// A skill that is ready to save.
pub struct FetchedSkill {
    /// The skill, under the name that it has in the source.
    pub package: Package,
    /// The name to store it under.
    pub stored_name: Name,
    /// The path in the source of each file of `package`.
    pub source_paths: BTreeMap<FilePath, String>,
    /// The files in the skill's directory that were skipped.
    pub skipped: Vec<SkippedEntry>,
    /// The notes about external files and broken references.
    pub notes: Vec<Note>,
    /// The other skills that this skill refers to.
    pub siblings: Vec<Sibling>,
    /// The skill's recorded state, if the source is an export.
    pub export: Option<ExportedSkill>,
}

enum FetchError {
    Source(Error),
    Invalid(ValidationError),
}

impl Plan {
    /// Reads and validates `candidate`. The inner error is the reason that it is skipped. The outer
    /// error is fatal to the whole import.
    pub async fn fetch_skill(
        &self,
        candidate: &Candidate,
    ) -> Result<Result<FetchedSkill, SkippedEntry>, Error> {
        if let Some(skipped) = candidate.get_skipped_entry() {
            return Ok(Err(skipped));
        }
        let skip_reason = match self.read_skill(candidate).await {
            Ok(fetched) => return Ok(Ok(fetched)),
            Err(FetchError::Invalid(error)) => error.into(),
            Err(FetchError::Source(error)) => SkipReason::from_source_error(error)?,
        };
        Ok(Err(skip_reason.to_skipped_entry(&candidate.directory)))
    }

    async fn read_skill(&self, candidate: &Candidate) -> Result<FetchedSkill, FetchError> {
        let name =
            candidate.name.as_ref().ok_or(FetchError::Invalid(ValidationError::MissingName))?;
        let all_files = &candidate.collected.files;
        let mut skipped = candidate.collected.skipped.clone();
        let (mut batch, mut unreferenced): (Vec<&SkillFile>, Vec<&SkillFile>) =
            all_files.iter().partition(|file| self.is_always_included(file));

        let mut included: Vec<(&SkillFile, Bytes)> = Vec::new();
        while !batch.is_empty() {
            let batch_start = included.len();
            let reads: Vec<_> =
                batch.into_iter().map(|file| self.read_file(candidate, file)).collect();
            let mut reads = stream::iter(reads).buffered(MAX_CONCURRENT_READS);
            while let Some((file, bytes)) = reads.try_next().await? {
                match self.check_content(file, &bytes) {
                    Some(reason) => skipped.push(reason),
                    None => included.push((file, bytes)),
                }
                let sizes = included.iter().map(|(file, _)| (&file.path, file.size));
                self.limits.check_sizes(sizes).map_err(FetchError::Invalid)?;
            }
            if unreferenced.is_empty() {
                break;
            }
            batch = referenced::take_referenced(
                name,
                all_files,
                &filter_text_files(&included[batch_start..]),
                &mut unreferenced,
            );
        }
        skipped.extend(unreferenced.into_iter().map(referenced::create_unreferenced_entry));
        skipped.extend(self.list_export_omissions(&candidate.directory));

        skipped
            .iter_mut()
            .for_each(|entry| entry.skill_directory = Some(candidate.directory.clone()));

        let files = included.into_iter().map(|(file, bytes)| (file.clone(), bytes)).collect();
        let mut collector = ExternalCollector::new(self, &candidate.directory, name, files);
        let export = self.source.exported_skills.get(&candidate.directory).copied();
        if export.is_none() {
            collector
                .collect(&candidate.collected.inner_directories)
                .await
                .map_err(FetchError::Source)?;
        }
        let (siblings, reference_notes) = self.check_references(name, candidate, &collector).await;

        let source_paths = collector
            .files
            .iter()
            .map(|(file, _)| (file.path.clone(), file.source_path.clone()))
            .collect();
        let to_draft_file = |(file, bytes): (SkillFile, Bytes)| DraftFile {
            path: file.path,
            content: Content::Bytes(bytes),
            executable: file.executable,
        };
        let files = collector.files.into_iter().map(to_draft_file).collect();
        let package = Package::validate(files, &candidate.get_name_policy(), &self.limits);
        Ok(FetchedSkill {
            package: package.map_err(FetchError::Invalid)?,
            stored_name: candidate.get_stored_name().unwrap_or(name).clone(),
            source_paths,
            skipped,
            notes: [self.list_plain_directory_notes(candidate), collector.notes, reference_notes]
                .concat(),
            siblings,
            export,
        })
    }

    async fn read_file<'a>(
        &self,
        candidate: &Candidate,
        file: &'a SkillFile,
    ) -> Result<(&'a SkillFile, Bytes), FetchError> {
        // A file within `Limits::STANDARD` is read even if it exceeds `self.limits`, because it may
        // be binary, and is then skipped instead of failing the skill.
        if file.size > Limits::STANDARD.file_bytes {
            self.limits.check_file(&file.path, file.size).map_err(FetchError::Invalid)?;
        }
        match &candidate.skill_md {
            Some(bytes) if file.path.is_skill_md() => Ok((file, bytes.clone())),
            _ => {
                Ok((file, self.source.read(&file.resolved_path).await.map_err(FetchError::Source)?))
            }
        }
    }

    /// Returns the report entry for `file` if its content `bytes` is a reason to skip it.
    pub(super) fn check_content(&self, file: &SkillFile, bytes: &[u8]) -> Option<SkippedEntry> {
        let path = &file.source_path;
        if self.is_kept(path) {
            None
        } else if bytes.starts_with(LFS_POINTER_PREFIX) {
            Some(SkippedEntry::for_file(
                path,
                SkipCode::LfsPointer,
                "Only its Git LFS pointer is in the source.",
            ))
        } else if self.file_filter == FileFilter::Referenced && as_text(bytes).is_none() {
            Some(SkippedEntry::for_file(path, SkipCode::Binary, "It is binary."))
        } else {
            ExclusionReason::from_content(bytes)
                .map(|reason| collect::create_excluded_entry(path, reason))
        }
    }

    /// Yields a report entry for each `export-ignore` or `export-subst` rule in `.gitattributes`
    /// that may have omitted or altered files in `directory`.
    fn list_export_omissions(&self, directory: &str) -> impl Iterator<Item = SkippedEntry> {
        self.source.export_rules.iter().filter_map(move |rule| {
            let (rule_directory, _) = split_path(&rule.path);
            let is_inside = strip_directory(directory, &rule.path).is_some();
            let may_match = rule_directory.contains('*') || strip_directory(rule_directory, directory).is_some();
            let reason = format!(
                "Files that match {} are marked {}, so git's archive lacks or alters any that exist.",
                rule.path, rule.attribute
            );
            let path =
                if is_inside { rule.path.clone() } else { join_path(directory, split_path(&rule.path).1) };
            (is_inside || !rule.is_literal_path && may_match)
                .then(|| SkippedEntry::for_file(&path, SkipCode::ExportIgnore, reason))
        })
    }
}

fn filter_text_files<'a>(files: &'a [(&'a SkillFile, Bytes)]) -> Vec<(&'a SkillFile, &'a str)> {
    files.iter().filter_map(|(file, bytes)| Some((*file, as_text(bytes)?))).collect()
}
