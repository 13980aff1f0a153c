//! Reads the source of an earlier import again: after a selection, as a retry, or as a new import.

use std::collections::HashSet;

use skillshelf_api_types::{
    ErrorCode, ImportOutcome, ImportSelection, Progress, Report, SkillVersionRef,
};
use skillshelf_db::ImportId;

use super::{
    input::{Archive, ImportInput},
    options::{ImportOptions, OverwritePolicy, PlannedUpdate, SkillSelection},
    queries::{self, ImportRow},
    run::RunRequest,
    service::{ImportService, UNNAMED_UPLOAD},
    uploads::create_source_expired_error,
};
use crate::{
    auth::{Access, AuthContext, permission::ManageSkills},
    error::{Error, Result},
};

impl ImportService {
    /// Continues the import `id`, which is waiting for a selection.
    pub async fn continue_import(
        &self,
        access: &Access<ManageSkills>,
        id: &str,
        selection: ImportSelection,
    ) -> Result<()> {
        let row = self.load_import(access, id).await?;
        if row.summary.outcome.0 != ImportOutcome::Choose {
            return Err(Error::new(
                ErrorCode::NotWaiting,
                "This import is not waiting for a choice.",
            ));
        }
        let (input, options) = self.prepare_selection(&row, selection).await?;
        let selection = options.selection.clone();
        self.restart_import(
            access,
            &row,
            RunRequest { input, options, selection, report: Report::default() },
        )
        .await
    }

    /// Starts an import of more skills from the commit or upload of the import `id`, and returns its id.
    pub async fn reimport(
        &self,
        access: &Access<ManageSkills>,
        id: &str,
        selection: ImportSelection,
    ) -> Result<String> {
        let row = self.load_import(access, id).await?;
        let (input, options) = self.prepare_selection(&row, selection).await?;
        self.start_import(access, input, options, None).await
    }

    /// Runs the finished import `id` again for `request.skills` or, if that is empty, for the skills
    /// that it did not reach. The results replace those skills' entries in its report.
    pub async fn retry_import(
        &self,
        access: &Access<ManageSkills>,
        id: &str,
        mut request: ImportSelection,
    ) -> Result<()> {
        let row = self.load_import(access, id).await?;
        if matches!(row.summary.outcome.0, ImportOutcome::Running | ImportOutcome::Choose) {
            return Err(create_unfinished_error());
        }
        let mut options = row.summary.options.0.clone();
        let previous = &row.report.0;
        let has_started = previous.progress.total > 0;
        if has_started && request.skills.is_empty() {
            request.skills = previous.list_pending();
        }
        // Also retry the skills that refer to a renamed skill, so that their skill links get its
        // new name.
        let referrers =
            request.rename.keys().filter_map(|directory| options.referrers.get(directory));
        request.skills.extend(referrers.flatten().cloned());
        let selection = if has_started || !request.skills.is_empty() {
            SkillSelection::from_paths(request.skills.clone())
        } else {
            options.selection.clone()
        };
        let paths = selection.paths.as_deref().unwrap_or_default();
        let input = self.reopen_input(&row, paths, request.token.take()).await?;

        self.plan_merges(access, previous, &request.skills, &mut options).await?;
        apply_selection(&mut options, request);
        let report = if has_started {
            Report { error: None, progress: Progress::default(), ..previous.clone() }
        } else {
            Report::default()
        };
        self.restart_import(access, &row, RunRequest { input, options, selection, report }).await
    }

    /// Plans a merge for each of `directories` that `report` lists as stored, so that storing it
    /// again keeps any edit or rename made after the earlier run.
    async fn plan_merges(
        &self,
        context: &AuthContext,
        report: &Report,
        directories: &[String],
        options: &mut ImportOptions,
    ) -> Result<()> {
        let directories: HashSet<_> = directories.iter().collect();
        for stored in report.iter_stored_skills().filter(|skill| directories.contains(&skill.path))
        {
            let query = queries::select_skill_with_revision(context.workspace.id, stored.hash);
            let Some(row) = query.fetch_optional(&self.database).await? else { continue };
            let skill = SkillVersionRef { name: row.name.0, hash: row.hash.0 };
            match options.updates.iter_mut().find(|update| update.directory == stored.path) {
                // The revision in `report` is the result of this planned merge, so `base_hash` is
                // kept and only the expected version is updated.
                Some(update) if update.base_hash.is_some() || skill.hash == stored.hash => {
                    update.skill = skill
                }
                Some(_) => {}
                None => options.updates.push(PlannedUpdate {
                    directory: stored.path.clone(),
                    skill,
                    on_conflict: None,
                    new_name: None,
                    base_hash: Some(stored.hash),
                }),
            }
        }
        Ok(())
    }

    /// Returns the input that the import in `row` read, widened to include the directories `paths`.
    pub(super) async fn reopen_input(
        &self,
        row: &ImportRow,
        paths: &[String],
        token: Option<String>,
    ) -> Result<ImportInput> {
        let options = &row.summary.options.0;
        let link = options.link.as_deref().map(|link| self.parse_link(link));
        match (options.pinned_commit.clone(), link, &options.upload_key) {
            // Use the original link, because `pinned_commit` does not record its options, such as
            // importing only one SKILL.md.
            (_, Some(link), _) if paths.is_empty() && row.report.0.progress.total == 0 => {
                Ok(ImportInput::from_link(link?, token))
            }
            (Some(pin), _, _) => {
                Ok(ImportInput::from_link(pin.widen_to_include(paths).into(), token))
            }
            (None, Some(link), _) => Ok(ImportInput::from_link(link?, token)),
            (None, None, Some(object_key)) if self.runner.uploads.contains(object_key).await? => {
                let name = row.summary.source.replace(UNNAMED_UPLOAD, "");
                Ok(ImportInput::Upload {
                    name,
                    archive: Archive::Stored { object_key: object_key.clone() },
                })
            }
            (None, None, _) => Err(create_source_expired_error()),
        }
    }

    /// Returns the input and the options that import only `selection` from the source of `row`.
    async fn prepare_selection(
        &self,
        row: &ImportRow,
        mut selection: ImportSelection,
    ) -> Result<(ImportInput, ImportOptions)> {
        let input = self.reopen_input(row, &selection.skills, selection.token.take()).await?;
        let mut options = row.summary.options.0.clone();
        options.selection = SkillSelection::from_paths(selection.skills.clone());
        if selection.replace.is_some() {
            options.overwrite_policy = OverwritePolicy::None;
        }
        apply_selection(&mut options, selection);
        Ok((input, options))
    }

    /// Starts `request` as the next run of the import `previous`, unless another run has started since.
    async fn restart_import(
        &self,
        access: &Access<ManageSkills>,
        previous: &ImportRow,
        request: RunRequest,
    ) -> Result<()> {
        let id = ImportId::parse_or_nil(&previous.summary.id);
        let mut job = self.begin_job(access, id, &request.input).await?;
        let restart = queries::restart_import(
            previous,
            job.lease.job_id,
            access,
            &request.options,
            &request.report,
        );
        if restart.execute(&mut job.transaction).await? == 0 {
            return Err(create_unfinished_error());
        }
        self.spawn_run(access, job, request).await
    }
}

/// Adds the choices in `selection` to `options`.
fn apply_selection(options: &mut ImportOptions, selection: ImportSelection) {
    let ImportSelection {
        skills,
        overwrite,
        replace,
        rename,
        keep_files,
        allow_credentials,
        token: _,
    } = selection;
    // An explicit replacement or a new name takes precedence over a planned merge.
    options.updates.retain(|update| {
        let is_replaced = replace.iter().flatten().any(|version| version.name == update.skill.name);
        let is_renamed =
            rename.get(&update.directory).is_some_and(|name| *name != update.skill.name);
        !is_replaced && !is_renamed
    });
    if let Some(versions) = replace {
        options.overwrite_policy.add_versions(versions);
    } else if let Some(overwrite) = overwrite {
        options.overwrite_policy = OverwritePolicy::from_flag(overwrite);
    }
    options.target_names.extend(rename);
    options.kept_paths.extend(keep_files);
    options.credential_directories.extend(skills.into_iter().filter(|_| allow_credentials));
}

fn create_unfinished_error() -> Error {
    Error::new(ErrorCode::NotWaiting, "This import has not finished, or was just started again.")
}
