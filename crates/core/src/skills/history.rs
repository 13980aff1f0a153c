//! Reads a skill's revisions.

use skillshelf_api_types::{Revision, SkillDetail};
use skillshelf_format::{Digest, Manifest};

use super::{queries, service::SkillService};
use crate::{
    auth::{
        Credential, SkillAccess,
        permission::{ReadAccount, ReadMetadata},
    },
    catalog::Skill,
    error::{Error, Result},
};

impl SkillService {
    /// Lists the revisions that the caller may see, newest first.
    pub async fn list_revisions(
        &self,
        access: &SkillAccess<ReadMetadata>,
    ) -> Result<Vec<Revision>> {
        let skill = self.catalog.get_skill(access).await?;
        let query = queries::select_revisions(skill.id, get_first_visible_revision(access, &skill));
        Ok(query.fetch_all(&self.database).await?)
    }

    /// Returns the skill with the files of its revision `hash`.
    pub async fn get_revision(
        &self,
        access: &SkillAccess<ReadMetadata>,
        hash: Digest,
    ) -> Result<Skill> {
        let mut skill = Skill::clone(&*self.catalog.get_skill(access).await?);
        skill.manifest = self.get_manifest(access, &skill, hash).await?;
        skill.metadata.hash = hash;
        Ok(skill)
    }

    /// Finds the skill of the workspace `slug` that has a revision `hash`, under its current name.
    /// It authorizes `credential` for each candidate, since a grantee has no role in the workspace.
    pub async fn find_skill_by_revision(
        &self,
        credential: &Credential,
        slug: &str,
        hash: &str,
    ) -> Result<SkillDetail> {
        let create_not_found_error = || Error::not_found("No skill here has that revision.");
        let account = self.authorizer.authorize_account::<ReadAccount>(credential).await?;
        let hash: Digest = hash.parse().map_err(|_| create_not_found_error())?;
        let names = queries::select_names_by_revision(account.account_id, slug.parse().ok(), hash);
        for name in names.fetch_all(&self.database).await? {
            let access = match self
                .authorizer
                .authorize_skill::<ReadMetadata>(credential, slug, &name)
                .await
            {
                Err(error) if error.is_client_error() => continue,
                result => result?,
            };
            let skill = self.catalog.get_skill(&access).await?;
            if self.find_manifest(&access, &skill, hash).await?.is_some() {
                return Ok(skill.to_detail(&access));
            }
        }
        Err(create_not_found_error())
    }

    /// Returns the number and the manifest of the newest visible revision of `skill` that has `hash`.
    pub(crate) async fn get_numbered_manifest<P>(
        &self,
        access: &SkillAccess<P>,
        skill: &Skill,
        hash: Digest,
    ) -> Result<(i64, Manifest)> {
        let min_number = get_first_visible_revision(access, skill);
        let query = queries::select_revision_files(skill.id, hash, min_number);
        let row = query.fetch_optional(&self.database).await?;
        let row = row.ok_or_else(|| create_revision_not_found_error(skill, hash))?;
        Ok((row.number, row.files.0))
    }

    /// Returns the manifest of the revision `hash` of `skill`, or fails if the caller cannot see one.
    pub(super) async fn get_manifest<P>(
        &self,
        access: &SkillAccess<P>,
        skill: &Skill,
        hash: Digest,
    ) -> Result<Manifest> {
        let manifest = self.find_manifest(access, skill, hash).await?;
        manifest.ok_or_else(|| create_revision_not_found_error(skill, hash))
    }

    /// Returns the manifest of the revision `hash` of `skill`, if the caller can see one.
    pub(crate) async fn find_manifest<P>(
        &self,
        access: &SkillAccess<P>,
        skill: &Skill,
        hash: Digest,
    ) -> Result<Option<Manifest>> {
        if hash == skill.hash() {
            return Ok(Some(skill.manifest.clone()));
        }
        let min_number = get_first_visible_revision(access, skill);
        let query = queries::select_revision_files(skill.id, hash, min_number);
        Ok(query.fetch_optional(&self.database).await?.map(|row| row.files.0))
    }
}

/// Returns the number of the first revision that the caller may see. A share or a read grant hides
/// the revisions from before it was created.
fn get_first_visible_revision<P>(access: &SkillAccess<P>, skill: &Skill) -> i64 {
    skill.first_visible_revision.max(access.get_first_granted_revision())
}

fn create_revision_not_found_error(skill: &Skill, hash: Digest) -> Error {
    Error::not_found(format!("The skill {} has no revision {}.", skill.name(), hash.to_short_hex()))
}
