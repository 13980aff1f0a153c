//! The branches that a workspace's skills were imported from, and applying updates from them.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use skillshelf_api_types::{
    ErrorCode, SelectedUpdate, SkillVersionRef, Source, UpdateSelection, Upstream, UpstreamDetail,
    UpstreamQuery, UpstreamSkill,
};
use skillshelf_import::{Link, PinnedCommit, parse_commit_id};

use crate::{
    auth::{
        Access, SkillAccess,
        permission::{ManageSkills, ReadMetadata},
    },
    catalog::Skill,
    error::{Error, Result},
    events::Event,
    imports::{
        input::ImportInput,
        options::{ImportOptions, OverwritePolicy, PlannedUpdate, SkillSelection},
        queries,
        service::ImportService,
    },
    skills::get_workspace_skill,
    workspaces::bump_skill_generations,
};

/// A skill that the workspace owns, and that was imported from GitHub.
pub struct TrackedSkill {
    pub skill: Arc<Skill>,
    pub source: Source,
}

impl TrackedSkill {
    pub fn to_version_ref(&self) -> SkillVersionRef {
        SkillVersionRef { name: self.skill.name().clone(), hash: self.skill.hash() }
    }

    /// Returns whether importing `link` would import this skill again.
    fn is_selected_by(&self, link: &Link) -> bool {
        let Source { repository, reference, path, original_name, .. } = &self.source;
        let name = original_name.as_ref().unwrap_or(self.skill.name()).as_str();
        link.contains_skill(repository, reference.as_deref(), path)
            && link.skill_names().iter().all(|selected_name| selected_name == name)
    }
}

impl ImportService {
    /// Lists the branches that the workspace's own skills were imported from.
    pub async fn list_upstreams(
        &self,
        access: &Access<ReadMetadata>,
        query: &UpstreamQuery,
    ) -> Result<Vec<UpstreamDetail>> {
        let link = query.url.as_deref().map(|url| self.parse_link(url)).transpose()?;
        let mut skills_by_upstream = BTreeMap::<_, Vec<_>>::new();
        for tracked in self.list_tracked_skills(access).await? {
            skills_by_upstream.entry(Upstream::from(&tracked.source)).or_default().push(tracked);
        }
        if let Some(link) = link {
            skills_by_upstream
                .retain(|_, skills| skills.iter().any(|tracked| tracked.is_selected_by(&link)));
        }
        let to_detail = |(upstream, skills): (Upstream, Vec<TrackedSkill>)| {
            let newest = skills.iter().max_by_key(|tracked| tracked.skill.metadata.updated_at);
            let to_entry = |TrackedSkill { skill, source }: &TrackedSkill| UpstreamSkill {
                name: skill.name().clone(),
                path: source.path.clone(),
                commit: source.commit.clone(),
                edited: skill.hash() != source.hash,
            };
            UpstreamDetail {
                repository_url: self.runner.github.build_repository_url(&upstream.repository),
                commit: newest.map(|tracked| tracked.source.commit.clone()).unwrap_or_default(),
                skills: skills.iter().map(to_entry).collect(),
                upstream,
            }
        };
        Ok(skills_by_upstream.into_iter().map(to_detail).collect())
    }

    /// Starts an import that applies `selection`, and returns the import's id.
    pub async fn apply_updates(
        &self,
        access: &Access<ManageSkills>,
        selection: UpdateSelection,
    ) -> Result<String> {
        let UpdateSelection { upstream, token, commit, skills, add } = selection;
        let tracked_skills = self.list_upstream_skills(access, &upstream).await?;
        let sources: HashMap<_, _> =
            tracked_skills.iter().map(|tracked| (tracked.skill.name(), &tracked.source)).collect();
        let commit = parse_commit_id(&commit).map_err(|_| {
            Error::new(
                ErrorCode::InvalidCommit,
                "`commit` must be the full commit id that the update check returned.",
            )
        })?;

        let mut options =
            ImportOptions::new(SkillSelection::default(), upstream.keep, OverwritePolicy::None);
        let mut directories: HashSet<_> = add.into_iter().collect();
        for SelectedUpdate { skill, path, new_name, on_conflict } in skills {
            let source = sources.get(&skill.name);
            let Some(directory) = path.or_else(|| source.map(|source| source.path.clone())) else {
                continue;
            };
            if !directories.insert(directory.clone()) {
                let detail = format!(
                    "{} and another selected skill both come from {directory:?}. Apply one at a time.",
                    skill.name
                );
                return Err(Error::new(ErrorCode::InvalidArguments, detail));
            }
            // Kept paths apply only to a skill that has not moved, so that the result matches the
            // diff from the update check.
            let unmoved = source.filter(|source| source.path == directory);
            options
                .kept_paths
                .extend(unmoved.iter().flat_map(|source| source.list_kept_paths(&directory)));
            options.updates.push(PlannedUpdate {
                directory,
                skill,
                on_conflict,
                new_name,
                base_hash: None,
            });
        }
        options.selection = SkillSelection::from_paths(directories.into_iter().collect());

        let Upstream { repository, reference, base, .. } = upstream;
        let pin = PinnedCommit { repository, reference, commit, directory: base };
        options.pinned_commit = Some(pin.clone());
        self.start_import(access, ImportInput::from_link(pin.into(), token), options, None).await
    }

    /// Stops checking the skill for updates. Its files and its origin do not change.
    pub async fn remove_source(&self, access: &SkillAccess<ManageSkills>) -> Result<()> {
        let mut transaction =
            self.database.begin_with_account_lock(access.caller.account_id).await?;
        let skill = get_workspace_skill(&mut transaction, access, access.name()).await?;
        skill.check_owned_by(access)?;
        if let Some(source) = &skill.metadata.source {
            queries::delete_source(skill.id).execute(&mut transaction).await?;
            bump_skill_generations(skill.id).execute(&mut transaction).await?;
            let event = Event::SourceRemoved {
                skill: skill.name().clone(),
                repository: source.repository.clone(),
            };
            access.record_event(&mut transaction, &event).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Lists the skills that were imported from `upstream`. It fails if there are none, so that the
    /// server fetches only repositories that the workspace has imported from.
    pub(super) async fn list_upstream_skills(
        &self,
        access: &Access<ManageSkills>,
        upstream: &Upstream,
    ) -> Result<Vec<TrackedSkill>> {
        let mut skills = self.list_tracked_skills(access).await?;
        skills.retain(|tracked| Upstream::from(&tracked.source) == *upstream);
        if skills.is_empty() {
            return Err(Error::not_found("No skill of this workspace was imported from there."));
        }
        Ok(skills)
    }

    async fn list_tracked_skills<P>(&self, access: &Access<P>) -> Result<Vec<TrackedSkill>> {
        let catalog = self.catalog.get_catalog(access).await?;
        let to_tracked = |skill: &Arc<Skill>| {
            Some(TrackedSkill { source: skill.metadata.source.clone()?, skill: Arc::clone(skill) })
        };
        Ok(catalog
            .skills()
            .filter(|skill| skill.is_owned_by(access))
            .filter_map(to_tracked)
            .collect())
    }
}
