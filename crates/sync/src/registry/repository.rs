//! Downloads skills from a repository, with the same importer and scan that the server uses.

use std::io::Cursor;

use anyhow::{Context, Result, anyhow, ensure};
use skillshelf_api_types::FileFilter;
use skillshelf_format::{Limits, Name};
use skillshelf_import::{Candidate, GitHub, Link, Plan, Source};

use super::{
    client::RegistryEntry, download::DownloadedSkill, endpoints::read_github_settings,
    upstream::Upstream,
};
use crate::import::Checkout;

/// A repository at its newest commit.
pub struct Repository {
    url: String,
    commit: String,
    plan: Plan,
    /// The skills that an import would select by default.
    pub skills: Vec<Candidate>,
}

impl Repository {
    /// Opens `url`, which is a GitHub link or any URL that git can clone. For a clone, it is an
    /// error if the newest commit does not descend from `ancestor_commit`.
    pub async fn open(url: &str, ancestor_commit: Option<&str>) -> Result<Self> {
        let mut skill_names = Vec::new();
        let (source, commit) = match url.parse::<Link>().ok().filter(|_| !url.ends_with(".git")) {
            Some(link) => {
                skill_names.extend(link.skill_names().iter().map(|name| Name::slugify(name)));
                let source = GitHub::new(read_github_settings()?)?.open(&link, None).await?;
                let commit =
                    source.pinned_commit().map(|pin| pin.commit.clone()).unwrap_or_default();
                (source, commit)
            }
            None => {
                let Checkout { name, archive, commit } =
                    Checkout::clone_repository(url, ancestor_commit, false).await?;
                (Source::from_upload(&name, Cursor::new(archive)).await?, commit)
            }
        };
        let plan = Plan::new(source, FileFilter::All, Limits::STANDARD).await?;
        let mut skills = plan.list_candidates().await?;
        skills.retain(|skill| skill.to_api_candidate().deselected_reason.is_none());
        skills.retain(|skill| skill_names.is_empty() || skill_names.contains(&skill.name));
        Ok(Self { url: url.to_owned(), commit, plan, skills })
    }

    /// Downloads the skill at the path `directory` in the repository.
    pub async fn download_skill(&self, directory: &str) -> Result<DownloadedSkill> {
        let (candidates, _) = self.plan.load_selected_candidates(&[directory.to_owned()]).await?;
        let candidate = candidates
            .first()
            .with_context(|| format!("the repository has no skill in {directory} any more"))?;
        let package = self
            .plan
            .fetch_skill(candidate)
            .await?
            .map_err(|skipped| anyhow!(skipped.reason))?
            .package;
        let upstream = Upstream {
            url: self.url.clone(),
            commit: self.commit.clone(),
            directory: directory.to_owned(),
            files: package.manifest.clone(),
            copy_fingerprint: None,
        };
        Ok(DownloadedSkill { package, upstream })
    }
}

/// Downloads the skill that the registry's `entry` describes.
pub async fn download_registry_entry(entry: &RegistryEntry) -> Result<DownloadedSkill> {
    ensure!(entry.is_on_github(), "{} is not on GitHub, so it cannot be downloaded", entry.name);
    let repository = Repository::open(&entry.source, None).await?;
    let name = Name::slugify(&entry.name);
    let candidate = repository
        .skills
        .iter()
        .find(|candidate| name.is_some() && candidate.name == name)
        .with_context(|| format!("{} has no skill named {}", entry.source, entry.name))?;
    repository.download_skill(&candidate.directory).await
}

/// Downloads the skill `name` from the newest commit of its repository. Returns `None` if its files
/// are the same as in the `installed` version.
pub async fn download_update(name: &Name, installed: &Upstream) -> Result<Option<DownloadedSkill>> {
    let repository = Repository::open(&installed.url, Some(&installed.commit)).await?;
    let skill = repository.download_skill(&installed.directory).await?;
    ensure!(
        skill.name() == name,
        "it is now named {} in its repository, so add it anew",
        skill.name()
    );
    Ok((skill.upstream.files != installed.files).then_some(skill))
}
