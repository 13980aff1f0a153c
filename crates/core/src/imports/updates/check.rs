//! Lists what has changed in a repository since its skills were imported.

use std::collections::{BTreeSet, HashMap, HashSet};

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use skillshelf_api_types::{
    AddedSkill, Diff, MergeSide, Note, NoteKind, SkipCode, SkippedEntry, Source, Update,
    UpdateCheck, UpdateFailure, Updates,
};
use skillshelf_concurrency::run_blocking;
use skillshelf_db::SkillId;
use skillshelf_format::{FilePath, Package};
use skillshelf_import::{Candidate, FetchedSkill, Link, Plan};

use super::{
    commits::CommitCache,
    merge::{UpdateMerger, fetch_directory},
    moves::{LocatedSkill, match_moved_skills},
    upstreams::TrackedSkill,
};
use crate::{
    auth::{Access, permission::ManageSkills},
    catalog::Catalog,
    error::{Error, Result},
    imports::{
        input::normalize_github_token, local_names::list_local_names, notes::create_skill_notes,
        save::is_validation_error, service::ImportService,
    },
    skills::DiffInput,
};

const MAX_CONCURRENT_SKILLS: usize = 6;
/// The limit on new skills whose SKILL.md is downloaded. Further ones count as not imported.
const MAX_ADDED_SKILLS: usize = 500;
/// The limit on new skills that are downloaded whole, for their diffs.
const MAX_ADDED_DIFFS: usize = 50;

enum Comparison {
    UpToDate,
    Outdated(Box<Update>),
    Failed(UpdateFailure),
}

/// Compares imported skills with `plan`, which lists the latest commit of their branch.
struct Checker<'a> {
    merger: UpdateMerger<'a>,
    plan: &'a Plan,
}

impl ImportService {
    /// Compares the skills that were imported from `check.upstream` with that branch's current commit.
    pub async fn check_for_updates(
        &self,
        access: &Access<ManageSkills>,
        check: UpdateCheck,
    ) -> Result<Updates> {
        let UpdateCheck { upstream, token } = check;
        let token = normalize_github_token(token);
        let skills = self.list_upstream_skills(access, &upstream).await?;
        let _permits = self.runner.scheduler.acquire_run_permits(access.caller.account_id).await;
        let link =
            Link::from_branch(&upstream.repository, upstream.reference.as_deref(), &upstream.base);
        let mut source = self.runner.github.open(&link, token.clone()).await?;
        let commit = source.pinned_commit().map(|pin| pin.commit.clone()).unwrap_or_default();
        let outdated = Vec::from_iter(skills.iter().filter(|tracked| {
            tracked.source.commit != commit || tracked.source.first_commit.is_none()
        }));
        if outdated.len() > 1 {
            source.prefetch().await?;
        }
        let kept_paths = skills
            .iter()
            .flat_map(|tracked| tracked.source.list_kept_paths(&tracked.source.path))
            .collect();
        let catalog = self.catalog.get_catalog(access).await?;
        let plan = Plan::new(source, upstream.keep, self.runner.writer.limits)
            .await?
            .with_kept_paths(kept_paths)
            .with_target_names(list_local_names(&catalog, access, &upstream.repository));

        let commits = CommitCache::new(&self.runner, token);
        let save_access = access.require()?;
        let merger = UpdateMerger { runner: &self.runner, access: &save_access, commits: &commits };
        let checker = Checker { merger, plan: &plan };
        checker.list_changes(commit, &skills, &outdated, &catalog).await
    }
}

impl Checker<'_> {
    /// Compares `outdated`, a subset of `skills`, with `commit`, and lists the repository's other
    /// skills.
    async fn list_changes(
        &self,
        commit: String,
        skills: &[TrackedSkill],
        outdated: &[&TrackedSkill],
        catalog: &Catalog,
    ) -> Result<Updates> {
        let mut untracked: BTreeSet<&str> = self.plan.list_default_directories().collect();
        skills.iter().for_each(|tracked| _ = untracked.remove(tracked.source.path.as_str()));
        let new_directories = self.list_new_directories(&untracked, skills).await?;

        // The destination of a move need not be new: it may have held a copy of the skill. So
        // directories with the same last component as a missing skill are also considered.
        let missing = Vec::from_iter(
            outdated.iter().copied().filter(|tracked| !self.plan.has_skill(&tracked.source.path)),
        );
        let missing_names: HashSet<_> =
            missing.iter().map(|tracked| get_last_component(&tracked.source.path)).collect();
        let is_relevant = |directory: &&&str| {
            new_directories.contains(**directory)
                || missing_names.contains(get_last_component(directory))
        };
        let paths = Vec::from_iter(
            untracked.iter().filter(is_relevant).map(|directory| directory.to_string()),
        );
        let (candidates, _) = self.plan.load_selected_candidates(&paths).await?;
        let moves = self.find_moves(&missing, &candidates).await?;
        moves.values().for_each(|directory| _ = untracked.remove(directory.as_str()));

        let mut result = Updates {
            commit,
            updates: Vec::new(),
            up_to_date: 0,
            failures: Vec::new(),
            added: Vec::new(),
            not_imported: Vec::new(),
        };
        let comparisons = Vec::from_iter(outdated.iter().map(|tracked| {
            self.compare_skill(
                tracked,
                moves.get(&tracked.source.path).unwrap_or(&tracked.source.path),
            )
        }));
        let mut comparisons = stream::iter(comparisons).buffered(MAX_CONCURRENT_SKILLS);
        while let Some(comparison) = comparisons.try_next().await? {
            match comparison {
                Comparison::UpToDate => {}
                Comparison::Outdated(update) => result.updates.push(*update),
                Comparison::Failed(failure) => result.failures.push(failure),
            }
        }
        result.up_to_date = skills.len() - result.updates.len() - result.failures.len();

        for candidate in &candidates {
            let directory = candidate.directory.as_str();
            if new_directories.contains(directory)
                && !candidate.is_identical_copy()
                && untracked.remove(directory)
            {
                let has_diff = result.added.len() < MAX_ADDED_DIFFS;
                result.added.push(self.describe_added_skill(candidate, has_diff, catalog).await?);
            }
        }
        result.not_imported = untracked.into_iter().map(str::to_owned).collect();
        Ok(result)
    }

    /// Returns the `untracked` directories that had no skill when the oldest of `skills` was first imported.
    async fn list_new_directories<'a>(
        &self,
        untracked: &BTreeSet<&'a str>,
        skills: &[TrackedSkill],
    ) -> Result<HashSet<&'a str>> {
        let oldest =
            skills.iter().min_by_key(|tracked| tracked.skill.id).map(|tracked| &tracked.source);
        let is_at_head = |source: &Source| {
            self.plan.pinned_commit().is_some_and(|pin| pin.commit == source.get_first_commit())
        };
        let Some(oldest) = oldest.filter(|source| !untracked.is_empty() && !is_at_head(source))
        else {
            return Ok(HashSet::new());
        };
        let first_source =
            Source { commit: oldest.get_first_commit().to_owned(), ..oldest.clone() };
        let old_plan = self.merger.commits.get_plan(&first_source).await?;
        let is_new =
            |directory: &&str| !old_plan.as_ref().is_some_and(|plan| plan.has_skill(directory));
        Ok(untracked.iter().copied().filter(is_new).take(MAX_ADDED_SKILLS).collect())
    }

    /// Maps the old directory of each moved skill in `missing` to its new directory among
    /// `candidates`.
    async fn find_moves(
        &self,
        missing: &[&TrackedSkill],
        candidates: &[Candidate],
    ) -> Result<HashMap<String, String>> {
        let mut missing_skills = Vec::new();
        for TrackedSkill { skill, source } in missing.iter().filter(|_| !candidates.is_empty()) {
            missing_skills.push(LocatedSkill {
                directory: source.path.clone(),
                name: Some(source.original_name.as_ref().unwrap_or(skill.name()).clone()),
                skill_md: self.merger.runner.skills.read_file(skill, &FilePath::skill_md()).await?,
            });
        }
        let new_skills = Vec::from_iter(candidates.iter().map(|candidate| LocatedSkill {
            directory: candidate.directory.clone(),
            name: candidate.name.clone(),
            skill_md: Bytes::copy_from_slice(candidate.skill_md().unwrap_or_default()),
        }));
        Ok(run_blocking(move || match_moved_skills(&missing_skills, &new_skills)).await)
    }

    /// Compares `tracked` with the skill in `directory`.
    async fn compare_skill(&self, tracked: &TrackedSkill, directory: &str) -> Result<Comparison> {
        let create_failure = |reason, removal| {
            Comparison::Failed(UpdateFailure { skill: tracked.to_version_ref(), reason, removal })
        };
        let fetched = match fetch_directory(self.plan, directory).await? {
            Some(Ok(fetched)) => fetched,
            Some(Err(reason)) => return Ok(create_failure(reason, None)),
            None => {
                let removal =
                    self.compute_diff(tracked.skill.as_ref().into(), DiffInput::Empty).await?;
                return Ok(create_failure(
                    "It was removed from the repository. The copy here is unchanged.".to_owned(),
                    Some(removal),
                ));
            }
        };
        // A file that the archive omits must not be reported as removed.
        if let Some(entry) =
            fetched.skipped.iter().find(|entry| entry.code == SkipCode::ExportIgnore)
        {
            return Ok(create_failure(
                format!("{} Check again once GitHub's rate limit has reset.", entry.reason),
                None,
            ));
        }
        match self.build_update(tracked, directory, fetched).await {
            Ok(update) => Ok(update
                .map_or(Comparison::UpToDate, |update| Comparison::Outdated(Box::new(update)))),
            Err(Error::Client { code, detail, .. }) if is_validation_error(code) => {
                Ok(create_failure(
                    format!("Merged with the local edits, it is not valid. {detail}"),
                    None,
                ))
            }
            Err(error) => Err(error),
        }
    }

    /// Returns the update of `tracked` to `fetched`, which is in `directory`, or `None` if it has not changed.
    async fn build_update(
        &self,
        tracked: &TrackedSkill,
        directory: &str,
        fetched: FetchedSkill,
    ) -> Result<Option<Update>> {
        let TrackedSkill { skill, source } = tracked;
        let old_path = (directory != source.path).then(|| source.path.clone());
        if old_path.is_none() && fetched.package.manifest.compute_hash() == source.hash {
            return Ok(None);
        }
        let upstream =
            fetched.package.clone().rename(skill.name(), &self.merger.runner.writer.limits)?;
        let versions = self.merger.load_versions(skill, upstream, None).await?;
        let previous_name =
            source.original_name.as_ref().or(versions.base_name.as_ref()).unwrap_or(skill.name());
        let new_name = Some(fetched.package.name.clone())
            .filter(|name| name != previous_name && name != skill.name());
        let is_base = |package: &Package| {
            versions.base.as_ref().is_some_and(|base| base.manifest == package.manifest)
        };
        let has_new_content =
            !is_base(&versions.upstream) && versions.upstream.manifest != versions.local.manifest;
        if !has_new_content && old_path.is_none() && new_name.is_none() {
            return Ok(None);
        }

        let merged = self.merger.merge(skill, &versions, MergeSide::Upstream).await?;
        let edited = !is_base(&versions.local);
        let to_input = |package| DiffInput::Unsaved(skill.id, package);
        let mut upstream_diff = None;
        let mut local_diff = None;
        if let Some(base) = versions.base.as_ref().filter(|_| edited) {
            upstream_diff =
                Some(self.compute_diff(to_input(base), to_input(&versions.upstream)).await?);
            local_diff = Some(self.compute_diff(to_input(base), to_input(&versions.local)).await?);
        }
        let (mut notes, skipped) = list_review_entries(fetched, directory).await;
        let is_changed = |path: &FilePath| {
            versions.upstream.manifest.get(path.as_str()) != skill.manifest.get(path.as_str())
        };
        // Keep only the notes about changed files. If a file is removed, also keep every broken
        // reference, because an unchanged file may refer to it.
        let has_removal =
            skill.manifest.paths().any(|path| merged.package.manifest.get(path.as_str()).is_none());
        notes.retain(|note| {
            has_removal && note.kind == NoteKind::BrokenReference
                || note.stored_path.as_ref().is_none_or(is_changed)
        });
        Ok(Some(Update {
            skill: tracked.to_version_ref(),
            path: directory.to_owned(),
            old_path,
            new_name,
            edited,
            diff: self.compute_diff(skill.as_ref().into(), to_input(&merged.package)).await?,
            upstream_diff,
            local_diff,
            conflicts: merged.conflicts,
            notes,
            skipped,
        }))
    }

    /// Describes the new skill `candidate`. Only if `has_diff` is true are its other files downloaded.
    async fn describe_added_skill(
        &self,
        candidate: &Candidate,
        has_diff: bool,
        catalog: &Catalog,
    ) -> Result<AddedSkill> {
        let listed = candidate.to_api_candidate();
        let mut added = AddedSkill {
            in_use: catalog.get(&listed.name).is_some(),
            name: listed.name,
            path: listed.path,
            blocked_reason: listed.blocked_reason.or(listed.deselected_reason),
            diff: None,
            notes: Vec::new(),
            skipped: Vec::new(),
        };
        if has_diff {
            match self.plan.fetch_skill(candidate).await? {
                Ok(fetched) => {
                    let package = DiffInput::Unsaved(SkillId::generate(), &fetched.package);
                    added.diff = Some(self.compute_diff(DiffInput::Empty, package).await?);
                    (added.notes, added.skipped) =
                        list_review_entries(fetched, &candidate.directory).await;
                }
                Err(entry) => added.blocked_reason = Some(entry.reason),
            }
        }
        Ok(added)
    }

    async fn compute_diff(&self, old: DiffInput<'_>, new: DiffInput<'_>) -> Result<Diff> {
        self.merger.runner.skills.compute_diff(self.merger.access, old, new).await
    }
}

/// Returns the notes and the skipped files of `fetched` that a reviewer should see before applying it.
async fn list_review_entries(
    fetched: FetchedSkill,
    directory: &str,
) -> (Vec<Note>, Vec<SkippedEntry>) {
    let directory = directory.to_owned();
    run_blocking(move || {
        let mut notes = create_skill_notes(&fetched, &directory);
        notes.retain(|note| note.kind != NoteKind::ExternalFile);
        let mut skipped = fetched.skipped;
        skipped.retain(|entry| !matches!(entry.code, SkipCode::Ignored | SkipCode::InnerSkill));
        (notes, skipped)
    })
    .await
}

fn get_last_component(directory: &str) -> &str {
    directory.rsplit('/').next().unwrap_or(directory)
}
