//! Grants, which give one user read or write access to one skill.

use skillshelf_api_types::{self as api, AccessLevel};
use skillshelf_format::Name;

use super::{queries, service::SharingService, share::check_review_is_not_bypassed};
use crate::{
    auth::{
        Access, AccountAccess, SkillAccess,
        permission::{Load, ManageSkills, ReadAccount},
    },
    catalog::select_workspace_skill,
    error::Result,
    events::Event,
    stored::Enum,
    workspaces::get_user,
};

impl SharingService {
    /// Grants the user `handle` access to the skill at `level`, or removes the grant if that is `None`.
    pub async fn set_grant(
        &self,
        access: &SkillAccess<ManageSkills>,
        handle: &str,
        level: Option<AccessLevel>,
    ) -> Result<()> {
        let (mut transaction, skill) = self.lock_skill(access).await?;
        skill.check_owned_by(access)?;
        let user = get_user(&mut transaction, access.caller.account_id, handle).await?;
        let name = skill.name().clone();
        if let Some(level) = level {
            check_review_is_not_bypassed(&mut transaction, access, None).await?;
            queries::upsert_grant(skill.id, user.id, level).execute(&mut transaction).await?;
            let event =
                Event::GrantCreated { skill: name, handle: user.handle, access: Enum(level) };
            access.record_event(&mut transaction, &event).await?;
        } else if queries::delete_grant(skill.id, user.id).execute(&mut transaction).await? > 0 {
            let event = Event::GrantRemoved { skill: name, handle: user.handle };
            access.record_event(&mut transaction, &event).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Lists the skills on which the caller has a grant, by owner and name.
    pub async fn list_granted_skills(
        &self,
        access: &AccountAccess<ReadAccount>,
    ) -> Result<Vec<api::Skill>> {
        let mut skills = Vec::new();
        for grant in
            queries::select_granted_skills(access.user_id).fetch_all(&self.database).await?
        {
            let skill = select_workspace_skill(grant.owner_id, &grant.name)
                .fetch_optional(&self.database)
                .await?;
            let level = grant.access.0.min(access.scope.to_access_level());
            skills.extend(skill.map(|skill| skill.to_summary_with_access(level)));
        }
        skills.sort_by(|left, right| (&left.owner, &left.name).cmp(&(&right.owner, &right.name)));
        Ok(skills)
    }

    /// Lists the other workspaces whose skill `name` the caller has a grant on. An agent token has
    /// no grants.
    pub async fn list_granting_workspaces(
        &self,
        access: &Access<Load>,
        name: &Name,
    ) -> Result<Vec<Name>> {
        if access.caller.has_agent_token() {
            return Ok(Vec::new());
        }
        let query =
            queries::select_granting_slugs(access.caller.user_id, name, access.workspace.id);
        let mut slugs = query.fetch_all(&self.database).await?;
        slugs.sort();
        Ok(slugs)
    }
}
