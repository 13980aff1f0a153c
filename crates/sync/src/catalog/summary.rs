//! Reports which skill takes precedence for each local name, and which skills it shadows.

use std::path::PathBuf;

use serde::Serialize;
use skillshelf_api_types::Version;
use skillshelf_format::Name;

use super::{installed::InstalledSkill, resolver::Catalog};
use crate::{connection::VersionCache, skill_ref::SkillRef, store::Scope};

#[derive(Serialize)]
pub struct InstalledSummary {
    pub name: Name,
    pub description: String,
    pub path: PathBuf,
    pub scope: Scope,
    /// The other directories with the same name.
    #[serde(rename = "hides")]
    pub shadowed_paths: Vec<PathBuf>,
    /// The remote skill that the directory shadows, as `owner:name`.
    #[serde(rename = "hidesServer")]
    pub shadowed_remote_skill: Option<String>,
    /// The remote skill that agents get instead of the directory, as `owner:name`.
    #[serde(rename = "standsFor")]
    pub tracked_skill: Option<String>,
    /// Whether `tracked_skill` is disabled, so that agents get neither it nor the directory.
    #[serde(rename = "switchedOff")]
    pub is_disabled: bool,
}

impl Catalog {
    /// Returns a summary for each name that a local skill has, sorted by name.
    pub async fn summarize_installed_skills(&self) -> Vec<InstalledSummary> {
        let versions = self.fetch_versions().await.unwrap_or_default();
        let mut summaries = Vec::new();
        for (name, skills) in &self.local.skills {
            let index = versions.binary_search_by(|version| version.name.cmp(name)).ok();
            let workspace_version = index.map(|index| &versions[index]);
            summaries.push(self.summarize_name(name, skills, workspace_version).await);
        }
        summaries
    }

    async fn fetch_versions(&self) -> Option<Vec<Version>> {
        let session = self.remote.get_session().await?;
        let mut cache = VersionCache::default();
        let request = cache.list_versions(session, &session.workspace);
        Some(self.remote.try_request(request).await?.to_vec())
    }

    /// Summarizes the local `skills` called `name`. `workspace_version` is the skill with that
    /// name in the default workspace.
    async fn summarize_name(
        &self,
        name: &Name,
        skills: &[InstalledSkill],
        workspace_version: Option<&Version>,
    ) -> InstalledSummary {
        let local_skill = self.find_local_skill(name.as_str());
        let tracked_version = match local_skill {
            Some(skill) => self.find_tracked_version(skill, workspace_version).await,
            // The user has loaded the workspace's skill, which overrides every directory.
            None => workspace_version.cloned(),
        };
        let format_owner_ref = |version: &Version| SkillRef::new(&version.owner, name).to_string();
        let tracked_skill = tracked_version.as_ref().map(format_owner_ref);
        let skill = local_skill.unwrap_or(&skills[0]);
        InstalledSummary {
            name: name.clone(),
            description: skill.description.clone(),
            path: skill.path.clone(),
            scope: skill.root.scope,
            shadowed_paths: skills
                .iter()
                .map(|other| other.path.clone())
                .filter(|path| *path != skill.path)
                .collect(),
            shadowed_remote_skill: workspace_version
                .map(format_owner_ref)
                .filter(|owner_ref| Some(owner_ref) != tracked_skill.as_ref()),
            tracked_skill,
            is_disabled: tracked_version.is_some_and(|version| !version.enabled),
        }
    }

    /// Returns the current version of the remote skill that `skill` tracks. It sends a request
    /// only if that is not `workspace_version`.
    async fn find_tracked_version(
        &self,
        skill: &InstalledSkill,
        workspace_version: Option<&Version>,
    ) -> Option<Version> {
        let source = self.get_tracked_source(skill)?;
        if let Some(version) = workspace_version.filter(|version| version.owner == source.owner) {
            return Some(version.clone());
        }
        let tracked = self.remote.get_skill(&source.get_skill_ref(&skill.name)).await?;
        Some(Version::from(&tracked.skill))
    }
}
