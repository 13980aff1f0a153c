use std::sync::Arc;

use jiff::Timestamp;
use skillshelf_api_types::{DeletedSkill, ErrorCode, SkillFailure};
use skillshelf_db::{Database, SkillId, Transaction};
use skillshelf_format::Name;

use super::queries;
use crate::{
    auth::{
        Access, AuthContext, SkillAccess, create_workspace_not_found_error,
        permission::{Manage, ManageSkills},
    },
    catalog::delete_outdated_vectors,
    error::{Error, Result},
    events::Event,
    review::check_needs_no_review,
    sharing::restore_shares_and_grants,
    skills::{self, SkillWriter},
    workspaces::{bump_skill_generations, check_is_team, find_workspace},
};

pub struct TrashService {
    pub(crate) database: Database,
    pub(crate) writer: Arc<SkillWriter>,
}

impl TrashService {
    /// Lists the workspace's deleted skills, most recently deleted first.
    pub async fn list_deleted_skills(
        &self,
        access: &Access<ManageSkills>,
    ) -> Result<Vec<DeletedSkill>> {
        Ok(queries::select_deleted_skills(access.workspace.id).fetch_all(&self.database).await?)
    }

    /// Restores the deleted skill `id`, and returns the workspaces whose share was not restored.
    pub async fn restore_skill(
        &self,
        access: &Access<ManageSkills>,
        id: &str,
    ) -> Result<Vec<SkillFailure>> {
        let skill_id = SkillId::parse_or_nil(id);
        let workspace_id = access.workspace.id;
        let (mut transaction, name) = self.lock_deleted_skill(access, skill_id).await?;
        skills::check_name_is_available(&mut transaction, workspace_id, &name).await?;
        queries::clear_deleted_at(skill_id).execute(&mut transaction).await?;
        skills::insert_workspace_link(workspace_id, skill_id).execute(&mut transaction).await?;
        bump_skill_generations(skill_id).execute(&mut transaction).await?;
        let skill = skills::get_workspace_skill(&mut transaction, access, &name).await?;
        access.record_event(&mut transaction, &Event::SkillRestored { skill: name }).await?;

        let failures = restore_shares_and_grants(&mut transaction, access, &skill).await?;
        check_needs_no_review(&mut transaction, access, skill_id, "restore a deleted skill")
            .await?;
        transaction.commit().await?;
        Ok(failures)
    }

    /// Erases the deleted skill `id` with all of its history.
    pub async fn purge_skill(&self, access: &Access<Manage>, id: &str) -> Result<()> {
        let skill_id = SkillId::parse_or_nil(id);
        let (mut transaction, name) = self.lock_deleted_skill(access, skill_id).await?;
        queries::delete_skill(skill_id, Timestamp::MAX).execute(&mut transaction).await?;
        access.record_event(&mut transaction, &Event::SkillPurged { skill: name }).await?;
        self.writer.commit_and_purge(transaction, skill_id).await
    }

    /// Erases the revision `number`, and each of its files that no other revision has.
    pub async fn purge_revision(&self, access: &SkillAccess<Manage>, number: i64) -> Result<()> {
        let name = access.name();
        let mut transaction =
            self.database.begin_with_account_lock(access.caller.account_id).await?;
        let skill = skills::get_workspace_skill(&mut transaction, access, name).await?;
        skill.check_owned_by(access)?;
        let revision = queries::delete_revision(skill.id, number)
            .fetch_optional(&mut transaction)
            .await?
            .ok_or_else(|| {
                Error::not_found(format!("The skill {name} has no revision {number}."))
            })?;
        if revision.is_current {
            let detail =
                "The current revision cannot be purged. Save the skill without the secret first.";
            return Err(Error::new(ErrorCode::CurrentRevision, detail));
        }
        queries::delete_related_proposals(skill.id, revision.hash.0, skill.hash())
            .execute(&mut transaction)
            .await?;
        delete_outdated_vectors(&skill).execute(&mut transaction).await?;
        let event = Event::RevisionPurged { skill: name.clone(), number };
        access.record_event(&mut transaction, &event).await?;
        self.writer.commit_and_purge(transaction, skill.id).await
    }

    /// Deletes a team workspace. Its skills become deleted skills of the caller's personal
    /// workspace, where they can be restored.
    pub async fn delete_workspace(&self, access: &Access<Manage>) -> Result<()> {
        check_is_team(access, "cannot be deleted")?;
        let AuthContext { caller, workspace, .. } = &**access;
        let mut transaction = self.database.begin_with_account_lock(caller.account_id).await?;
        let personal_workspace = find_workspace(&mut transaction, caller, &caller.handle)
            .await?
            .ok_or_else(create_workspace_not_found_error)?;
        skills::soft_delete_workspace_skills(&mut transaction, &caller.to_author(), workspace.id)
            .await?;
        queries::delete_workspace(workspace.id, personal_workspace.id)
            .execute(&mut transaction)
            .await?;
        let event = Event::WorkspaceDeleted { slug: workspace.slug.clone() };
        caller.record_account_event(&mut transaction, &event).await?;
        Ok(transaction.commit().await?)
    }

    /// Erases the skills that were deleted before `cutoff`.
    pub(crate) async fn purge_skills_deleted_before(&self, cutoff: Timestamp) -> Result<()> {
        for row in queries::select_skills_deleted_before(cutoff).fetch_all(&self.database).await? {
            let mut transaction = self.database.begin_with_account_lock(row.account_id).await?;
            // The DELETE affects no row if the skill has been restored since the SELECT.
            if queries::delete_skill(row.skill_id, cutoff).execute(&mut transaction).await? > 0 {
                self.writer.commit_and_collect_garbage(transaction, row.skill_id).await?;
            }
        }
        Ok(())
    }

    /// Begins a transaction with the account's lock, and returns the name of the deleted `skill_id`.
    async fn lock_deleted_skill(
        &self,
        context: &AuthContext,
        skill_id: SkillId,
    ) -> Result<(Transaction, Name)> {
        let workspace = &context.workspace;
        let mut transaction = self.database.begin_with_account_lock(workspace.account_id).await?;
        let name = queries::select_deleted_name(workspace.id, skill_id)
            .fetch_optional(&mut transaction)
            .await?
            .ok_or_else(|| Error::not_found("There is no such deleted skill."))?;
        Ok((transaction, name))
    }
}
