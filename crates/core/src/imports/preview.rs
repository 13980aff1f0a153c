//! Reads skills of an import's source without importing them.

use futures::{StreamExt, TryStreamExt, stream};
use secrecy::SecretString;
use skillshelf_api_types::{
    Candidate, CandidatePreview, CandidatePreviewRequest, DescriptionRequest, Descriptions,
    ErrorCode, NameConflict, SkillVersionRef,
};
use skillshelf_format::{Name, NamePolicy, SKILL_MD, SkillMd};
use skillshelf_import::{Plan, abbreviate_description};

use super::{input::normalize_github_token, options::ImportOptions, service::ImportService};
use crate::{
    auth::{
        Access,
        permission::{ManageSkills, ReadMetadata},
    },
    error::{Error, Result},
    skills::DiffInput,
};

const MAX_CONCURRENT_DOWNLOADS: usize = 8;

impl ImportService {
    /// Returns the descriptions of the candidates of the import `id` that `request` names.
    pub async fn get_descriptions(
        &self,
        access: &Access<ReadMetadata>,
        id: &str,
        request: DescriptionRequest,
    ) -> Result<Descriptions> {
        let DescriptionRequest { skills, token } = request;
        if skills.len() > DescriptionRequest::MAX_SKILLS {
            let detail = format!(
                "The request names {} skills, and the limit is {}.",
                skills.len(),
                DescriptionRequest::MAX_SKILLS
            );
            return Err(Error::new(ErrorCode::LimitTooHigh, detail));
        }
        let row = self.load_import(access, id).await?;
        let token = normalize_github_token(token);
        let get_description = async |candidate: &Candidate| -> Result<_> {
            let description = match &candidate.description {
                Some(description) => Some(description.clone()),
                None => {
                    let skill_md = self
                        .download_skill_md(&row.summary.options.0, candidate, token.clone())
                        .await?;
                    skill_md.map(|skill_md| abbreviate_description(&skill_md.description))
                }
            };
            Ok(description.map(|description| (candidate.path.clone(), description)))
        };
        let candidates =
            row.report.0.candidates.iter().filter(|candidate| skills.contains(&candidate.path));
        let downloads = Vec::from_iter(candidates.map(get_description));
        let descriptions: Vec<_> =
            stream::iter(downloads).buffered(MAX_CONCURRENT_DOWNLOADS).try_collect().await?;
        Ok(Descriptions { descriptions: descriptions.into_iter().flatten().collect() })
    }

    /// Reads the skill at `request.path` in the source of the import `id`.
    pub async fn preview_candidate(
        &self,
        access: &Access<ManageSkills>,
        id: &str,
        request: CandidatePreviewRequest,
    ) -> Result<CandidatePreview> {
        let CandidatePreviewRequest { path, compare, token } = request;
        let row = self.load_import(access, id).await?;
        let options = &row.summary.options.0;
        // A single download needs no listing, and so spends none of GitHub's API rate limit.
        if !compare
            && let Some(candidate) =
                row.report.0.candidates.iter().find(|candidate| candidate.path == path)
            && let Some(skill_md) = self
                .download_skill_md(options, candidate, normalize_github_token(token.clone()))
                .await?
        {
            return Ok(CandidatePreview { skill_md: skill_md.text, conflict: None });
        }

        let paths = [path];
        let input = self.reopen_input(&row, &paths, token).await?;
        let _permits = self.runner.scheduler.acquire_run_permits(access.caller.account_id).await;
        let limits = self.runner.writer.limits;
        let plan = Plan::new(input.open(&self.runner).await??, options.file_filter, limits).await?;
        let plan = self.runner.apply_options(plan, access, options).await?;
        let (candidates, _) = plan.load_selected_candidates(&paths).await?;
        let candidate =
            candidates.first().ok_or_else(|| Error::not_found("No skill is in that folder."))?;
        let skill_md =
            String::from_utf8_lossy(candidate.skill_md().unwrap_or_default()).into_owned();
        if !compare {
            return Ok(CandidatePreview { skill_md, conflict: None });
        }

        let fetched = plan
            .fetch_skill(candidate)
            .await?
            .map_err(|entry| Error::new(ErrorCode::UpstreamFailed, entry.reason))?;
        let name = fetched.stored_name;
        let package = fetched.package.rename(&name, &limits)?;
        let existing =
            self.runner.writer.read_current(&access.require()?.to_skill(name.clone())).await?;
        let Some(existing) = existing else {
            return Ok(CandidatePreview { skill_md, conflict: None });
        };
        let conflict = NameConflict {
            existing: SkillVersionRef { name, hash: existing.hash() },
            borrowed_from: (!existing.is_owned_by(access)).then(|| existing.owner_slug().clone()),
            diff: self
                .runner
                .skills
                .compute_diff(access, (&existing).into(), DiffInput::Unsaved(existing.id, &package))
                .await?,
        };
        Ok(CandidatePreview { skill_md, conflict: Some(conflict) })
    }

    /// Downloads the SKILL.md of `candidate`. Returns `None` if it is invalid, if the source is an
    /// upload, or if the repository may be private and there is no `token`.
    async fn download_skill_md(
        &self,
        options: &ImportOptions,
        candidate: &Candidate,
        token: Option<SecretString>,
    ) -> Result<Option<SkillMd>> {
        let Some(pin) =
            options.pinned_commit.as_ref().filter(|_| options.is_public || token.is_some())
        else {
            return Ok(None);
        };
        let path = format!(
            "{}/{}",
            candidate.path,
            candidate.skill_md_name.as_deref().unwrap_or(SKILL_MD)
        );
        let limits = &self.runner.writer.limits;
        let bytes = self
            .runner
            .github
            .read_file(pin, path.trim_start_matches('/'), limits.skill_md_bytes, token)
            .await?;
        let name_policy = NamePolicy::Fallback(Name::slugify(&candidate.name));
        Ok(bytes.and_then(|bytes| SkillMd::validate(&bytes, &name_policy, limits).ok()))
    }
}
