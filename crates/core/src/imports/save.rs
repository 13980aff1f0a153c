//! Saves one fetched skill of an import.

use skillshelf_api_types::{
    ErrorCode, ImportedSkill, MergeSide, Note, NoteKind, Report, SkillVersionRef, SkipCode,
    SkippedEntry, Source, SourceLocation,
};
use skillshelf_concurrency::run_blocking;
use skillshelf_db::ImportId;
use skillshelf_format::{Digest, Finding, Name, NamePolicy, Package};
use skillshelf_import::{FetchedSkill, Plan};

use super::{
    notes::create_skill_notes,
    options::{ImportOptions, PlannedUpdate},
    queries,
    runner::ImportRunner,
    updates::{CommitCache, UpdateMerger},
};
use crate::{
    auth::{Access, permission::Save},
    catalog::Skill,
    error::{Error, Result},
    review::WriteResult,
    skills::{ImportWrite, SaveOutcome, Write, WriteSource, find_new_credentials},
};

/// The report entries of a stored skill, or the reason that it was skipped.
type SaveResult = Result<Report, SkippedEntry>;

pub struct SkillSaver<'a> {
    pub runner: &'a ImportRunner,
    pub access: &'a Access<Save>,
    pub import_id: ImportId,
    pub options: &'a ImportOptions,
    pub plan: &'a Plan,
    pub commits: CommitCache<'a>,
}

/// The files to store, and the version that they replace.
struct PreparedWrite {
    package: Package,
    base: Option<Skill>,
}

impl SkillSaver<'_> {
    /// Saves or proposes `fetched`, which comes from `directory`, unless it must be skipped.
    pub async fn save(&self, directory: &str, fetched: FetchedSkill) -> Result<SaveResult> {
        let update = self.options.updates.iter().find(|update| update.directory == directory);
        let name = update.map_or(&fetched.stored_name, |update| &update.skill.name).clone();
        match self.try_save(directory, &name, fetched, update).await {
            Err(Error::Client { code: ErrorCode::NameTaken | ErrorCode::StaleBase, .. }) => {
                let current = self.read_skill(&name).await?;
                Ok(Err(self.create_name_conflict_entry(directory, &name, current.as_ref())))
            }
            // A rename or a merge can make a valid skill invalid.
            Err(Error::Client { code, detail, .. }) if is_validation_error(code) => {
                Ok(Err(SkippedEntry::for_skill(directory, SkipCode::Invalid, detail)))
            }
            result => result,
        }
    }

    async fn try_save(
        &self,
        directory: &str,
        name: &Name,
        fetched: FetchedSkill,
        update: Option<&PlannedUpdate>,
    ) -> Result<SaveResult> {
        let imported = fetched.package.clone().rename(name, &self.runner.writer.limits)?;
        let imported_hash = imported.manifest.compute_hash();
        let prepared = match update {
            Some(update) => self.prepare_update(update, imported).await?,
            None => self.prepare_import(directory, imported).await?,
        };
        let PreparedWrite { package, base } = match prepared {
            Ok(prepared) => prepared,
            Err(entry) => return Ok(Err(entry)),
        };
        if let Some(entry) =
            self.check_credentials(directory, &fetched, &package, base.as_ref()).await
        {
            return Ok(Err(entry));
        }

        let source = self.create_source(directory, &fetched, imported_hash, base.as_ref());
        let skill = ImportedSkill {
            name: name.clone(),
            path: directory.to_owned(),
            hash: package.manifest.compute_hash(),
        };
        let is_enabled = fetched.export.is_none_or(|export| export.is_enabled);
        let notes_directory = directory.to_owned();
        let entries = run_blocking(move || Report {
            notes: create_skill_notes(&fetched, &notes_directory),
            skipped: fetched.skipped,
            ..Report::default()
        })
        .await;
        let build_report = move |outcome: Option<SaveOutcome>| {
            let mut report = entries.clone();
            let skills = match outcome {
                None => &mut report.proposed,
                Some(SaveOutcome::Unchanged) => &mut report.unchanged,
                Some(SaveOutcome::Created | SaveOutcome::Replaced) => &mut report.imported,
            };
            skills.push(skill.clone());
            report
        };

        let access = self.access.to_skill(name.clone());
        let record_result =
            |outcome| queries::upsert_result(self.import_id, directory, &build_report(outcome));
        let import = ImportWrite { source, is_enabled, record_result: &record_result };
        let write = Write::new(&access, base.as_ref(), Some(package), WriteSource::Import(import));
        let saved = match self.runner.review.submit_replacing_draft(write).await? {
            WriteResult::Saved(saved) => Some(saved),
            WriteResult::Proposed { .. } | WriteResult::Deleted => None,
        };
        let mut report = build_report(saved.as_ref().map(|saved| saved.outcome));
        if let Some(new_name) =
            update.and_then(|update| update.new_name.as_ref()).filter(|new_name| *new_name != name)
        {
            let result = match &saved {
                Some(saved) => self.rename_skill(&saved.skill, new_name).await?,
                None => Err("The update is waiting for review.".to_owned()),
            };
            match result {
                Ok(hash) => {
                    report.unchanged.clear();
                    report.imported = vec![ImportedSkill {
                        name: new_name.clone(),
                        path: directory.to_owned(),
                        hash,
                    }];
                }
                Err(reason) => {
                    let message = format!("It was not renamed to {new_name}. {reason}");
                    report.notes.push(Note::new(NoteKind::Warning, Some(directory), message));
                }
            }
        }
        Ok(Ok(report))
    }

    /// Renames `skill`, and returns its new hash. The inner error is the reason that it kept its name.
    async fn rename_skill(&self, skill: &Skill, new_name: &Name) -> Result<Result<Digest, String>> {
        let writer = &self.runner.writer;
        let package = writer
            .validate_revision(skill.id, NamePolicy::Renamed(new_name.clone()), &skill.manifest)
            .await?;
        let hash = package.manifest.compute_hash();
        let access = self.access.to_skill(skill.name().clone());
        match writer
            .commit(&Write::new(&access, Some(skill), Some(package), WriteSource::Rename))
            .await
        {
            Ok(_) => Ok(Ok(hash)),
            Err(Error::Client { detail, .. }) => Ok(Err(detail)),
            Err(error) => Err(error),
        }
    }

    /// Checks that `package` may create or overwrite the skill of its name.
    async fn prepare_import(
        &self,
        directory: &str,
        package: Package,
    ) -> Result<Result<PreparedWrite, SkippedEntry>> {
        let base = self.read_skill(&package.name).await?;
        let hash = package.manifest.compute_hash();
        let may_overwrite = |existing: &Skill| {
            existing.is_owned_by(self.access)
                && (existing.hash() == hash || self.options.overwrite_policy.allows(existing))
        };
        if !base.as_ref().is_none_or(may_overwrite) {
            return Ok(Err(self.create_name_conflict_entry(
                directory,
                &package.name,
                base.as_ref(),
            )));
        }
        Ok(Ok(PreparedWrite { package, base }))
    }

    /// Returns the reason to skip `package`, if it is from an upload and adds a credential to `base`.
    async fn check_credentials(
        &self,
        directory: &str,
        fetched: &FetchedSkill,
        package: &Package,
        base: Option<&Skill>,
    ) -> Option<SkippedEntry> {
        // The credentials of an unmodified export were accepted when the skill was first stored.
        let is_unmodified_export = fetched
            .export
            .is_some_and(|export| export.hash == fetched.package.manifest.compute_hash());
        let is_allowed = self.options.allow_credentials
            || self.options.credential_directories.contains(directory);
        if !self.options.is_upload() || is_allowed || is_unmodified_export {
            return None;
        }
        let findings = find_new_credentials(package, base.map(Skill::manifest)).await;
        let first = findings.first()?;
        let locations = Finding::format_locations(&findings);
        let reason = format!("There is what looks like a credential at {locations}.");
        let file = fetched.source_paths.get(&first.file).cloned();
        Some(SkippedEntry {
            location: file.map(|file| SourceLocation { file, line: Some(first.line) }),
            ..SkippedEntry::for_skill(directory, SkipCode::ContainsCredential, reason)
        })
    }

    /// Merges `upstream` with the skill of `update`.
    async fn prepare_update(
        &self,
        update: &PlannedUpdate,
        upstream: Package,
    ) -> Result<Result<PreparedWrite, SkippedEntry>> {
        let PlannedUpdate { directory, skill: expected, on_conflict, base_hash, .. } = update;
        let current = self.read_skill(&expected.name).await?;
        let is_expected =
            |skill: &&Skill| skill.is_owned_by(self.access) && skill.hash() == expected.hash;
        let Some(skill) = current.as_ref().filter(is_expected) else {
            return Ok(Err(self.create_name_conflict_entry(
                directory,
                &expected.name,
                current.as_ref(),
            )));
        };

        let merger =
            UpdateMerger { runner: self.runner, access: self.access, commits: &self.commits };
        let versions = merger.load_versions(skill, upstream, *base_hash).await?;
        let merged =
            merger.merge(skill, &versions, on_conflict.unwrap_or(MergeSide::Upstream)).await?;
        if let Some(conflict) = merged.conflicts.first().filter(|_| on_conflict.is_none()) {
            let reason = format!(
                "Both the update and a local edit of {} change the same part of {}.",
                skill.name(),
                conflict.path
            );
            return Ok(Err(SkippedEntry::for_skill(directory, SkipCode::MergeConflict, reason)));
        }
        Ok(Ok(PreparedWrite { package: merged.package, base: current }))
    }

    async fn read_skill(&self, name: &Name) -> Result<Option<Skill>> {
        self.runner.writer.read_current(&self.access.to_skill(name.clone())).await
    }

    /// Returns the GitHub origin of `fetched`, or `None` for an upload. `hash` is its manifest hash
    /// after renaming it to its stored name, and `base` is the skill that it replaces.
    fn create_source(
        &self,
        directory: &str,
        fetched: &FetchedSkill,
        hash: Digest,
        base: Option<&Skill>,
    ) -> Option<Source> {
        let pin = self.plan.pinned_commit()?;
        let package = &fetched.package;
        let kept_paths =
            fetched.source_paths.iter().filter(|(_, path)| self.options.kept_paths.contains(*path));
        let previous = base
            .and_then(|base| base.metadata.source.as_ref())
            .filter(|source| source.repository == pin.repository);
        Some(Source {
            first_commit: Some(previous.map_or(&*pin.commit, Source::get_first_commit).to_owned()),
            repository: pin.repository.clone(),
            reference: pin.reference.clone(),
            path: directory.to_owned(),
            commit: pin.commit.clone(),
            url: self.runner.github.build_tree_url(pin, directory),
            base: self.plan.base_directory().to_owned(),
            keep: self.options.file_filter,
            hash,
            original_name: (hash != package.manifest.compute_hash()).then(|| package.name.clone()),
            kept_files: kept_paths.map(|(path, _)| path.clone()).collect(),
        })
    }

    /// Returns the entry for the skill in `directory`, which is skipped because `existing` has its `name`.
    fn create_name_conflict_entry(
        &self,
        directory: &str,
        name: &Name,
        existing: Option<&Skill>,
    ) -> SkippedEntry {
        let own_skill = existing.filter(|skill| skill.is_owned_by(self.access));
        let borrowed_from =
            existing.filter(|_| own_skill.is_none()).map(|skill| skill.owner_slug().clone());
        let is_update = self.options.updates.iter().any(|update| update.skill.name == *name);
        let reason = if is_update && borrowed_from.is_none() {
            format!(
                "The skill {name} changed after the update check, so it was not updated. Check for updates again to merge both changes."
            )
        } else if self.options.overwrite_policy.has_version_of(name) && borrowed_from.is_none() {
            format!("The skill {name} has changed since you chose to replace it, so it was kept.")
        } else {
            let owner = existing.map_or(self.access.slug(), Skill::owner_slug);
            format!("The name {name} is held by a different skill of {owner}.")
        };
        SkippedEntry {
            replaces: own_skill
                .map(|skill| SkillVersionRef { name: name.clone(), hash: skill.hash() }),
            borrowed_from,
            ..SkippedEntry::for_skill(directory, SkipCode::NameTaken, reason)
        }
    }
}

/// Returns whether `code` rejects the files of one skill, so that other skills may still be stored.
pub fn is_validation_error(code: ErrorCode) -> bool {
    code.status() == 422
        || matches!(
            code,
            ErrorCode::TooManyFiles | ErrorCode::FileTooLarge | ErrorCode::SkillTooLarge
        )
}
