use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use skillshelf_api_types::{BulkShareRequest, SetEnabledRequest, SkillFailure};
use skillshelf_db::{Database, Transaction};
use skillshelf_format::Name;

use super::{
    queries,
    share::{
        check_review_is_not_bypassed, create_share, get_share_target, link_to_target, remove_share,
    },
};
use crate::{
    auth::{
        Access, AuthContext, SkillAccess,
        permission::{Manage, ManageSkills},
    },
    catalog::{CatalogService, Skill},
    error::{Error, Result},
    events::Event,
    skills::get_workspace_skill,
    workspaces::{WorkspaceRecord, bump_skill_generations},
};

/// After this long, a bulk change commits its transaction so that other writes can run.
const MAX_BATCH_DURATION: Duration = Duration::from_millis(25);

pub struct SharingService {
    pub(crate) database: Database,
    pub(crate) catalog: Arc<CatalogService>,
}

impl SharingService {
    /// Shares the skill with the workspace `target_slug`.
    pub async fn create_share(
        &self,
        access: &SkillAccess<ManageSkills>,
        target_slug: &str,
    ) -> Result<()> {
        let target_slug: Name = target_slug.parse().map_err(Error::not_found)?;
        let (mut transaction, skill) = self.lock_skill(access).await?;
        // Checked before the target, so that a borrowed skill gets the same error for any target.
        skill.check_owned_by(access)?;
        let target = get_checked_target(&mut transaction, access, &target_slug).await?;
        create_share(&mut transaction, access, &skill, &target).await?;
        Ok(transaction.commit().await?)
    }

    /// Removes the skill's share with the workspace `target_slug`, which may be the caller's own.
    pub async fn remove_share(
        &self,
        access: &SkillAccess<ManageSkills>,
        target_slug: &str,
    ) -> Result<()> {
        let target_slug: Name = target_slug.parse().map_err(Error::not_found)?;
        let (mut transaction, skill) = self.lock_skill(access).await?;
        remove_share(&mut transaction, access, &skill, &target_slug).await?;
        Ok(transaction.commit().await?)
    }

    /// Creates or removes the shares in `request`, and returns the skills for which that failed.
    pub async fn update_shares(
        &self,
        access: &Access<ManageSkills>,
        request: &BulkShareRequest,
    ) -> Result<Vec<SkillFailure>> {
        let mut seen_names = HashSet::new();
        let unique_names: Vec<_> =
            request.skills.iter().filter(|name| seen_names.insert(*name)).collect();
        let mut names = unique_names.into_iter().peekable();
        let mut failures = Vec::new();
        loop {
            let account_id = access.caller.account_id;
            let mut transaction = self.database.begin_with_account_lock(account_id).await?;
            let deadline = Instant::now() + MAX_BATCH_DURATION;
            let mut target = None;
            if request.shared {
                target =
                    Some(get_checked_target(&mut transaction, access, &request.workspace).await?);
            }
            for name in names.by_ref() {
                let result = async {
                    let skill = get_workspace_skill(&mut transaction, access, name).await?;
                    match &target {
                        Some(target) => {
                            create_share(&mut transaction, access, &skill, target).await
                        }
                        None => {
                            remove_share(&mut transaction, access, &skill, &request.workspace).await
                        }
                    }
                };
                match result.await {
                    Err(Error::Client { detail, .. }) => {
                        failures.push(SkillFailure { name: name.clone(), reason: detail })
                    }
                    result => result?,
                }
                if Instant::now() > deadline {
                    break;
                }
            }
            transaction.commit().await?;
            if names.peek().is_none() {
                return Ok(failures);
            }
        }
    }

    /// Enables or disables the skill, in this workspace or in all. Agents cannot find or load a
    /// disabled skill.
    pub async fn set_skill_enabled(
        &self,
        access: &SkillAccess<ManageSkills>,
        request: &SetEnabledRequest,
    ) -> Result<()> {
        let SetEnabledRequest { enabled, everywhere } = *request;
        let (mut transaction, skill) = self.lock_skill(access).await?;
        let update = if everywhere {
            skill.check_owned_by(access)?;
            queries::update_enabled_globally(skill.id, enabled)
        } else {
            queries::update_enabled_in_workspace(access.workspace.id, skill.name(), enabled)
        };
        update.execute(&mut transaction).await?;
        bump_skill_generations(skill.id).execute(&mut transaction).await?;
        let event = Event::SkillEnabledChanged {
            skill: skill.name().clone(),
            enabled,
            is_global: everywhere,
        };
        access.record_event(&mut transaction, &event).await?;
        Ok(transaction.commit().await?)
    }

    /// Makes the workspace `target_slug` the skill's owner. The old owner keeps it as a share.
    pub async fn transfer_skill(
        &self,
        access: &SkillAccess<Manage>,
        target_slug: &Name,
    ) -> Result<()> {
        let (mut transaction, skill) = self.lock_skill(access).await?;
        skill.check_owned_by(access)?;
        let target = get_share_target(&mut transaction, access, target_slug).await?;
        link_to_target(&mut transaction, &skill, &target).await?;
        queries::update_owner(skill.id, target.id).execute(&mut transaction).await?;
        bump_skill_generations(skill.id).execute(&mut transaction).await?;
        let event = Event::SkillTransferred {
            skill: skill.name().clone(),
            old_owner: access.slug().clone(),
            new_owner: target.slug,
        };
        for workspace_id in [access.workspace.id, target.id] {
            access.caller.record_event(&mut transaction, workspace_id, &event).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Begins a transaction with the account's lock, and reads the skill of `access` in it.
    pub(super) async fn lock_skill<P>(
        &self,
        access: &SkillAccess<P>,
    ) -> Result<(Transaction, Skill)> {
        let mut transaction =
            self.database.begin_with_account_lock(access.caller.account_id).await?;
        let skill = get_workspace_skill(&mut transaction, access, access.name()).await?;
        Ok((transaction, skill))
    }
}

/// Returns the share target `slug`, or fails if sharing with it would bypass review.
async fn get_checked_target(
    transaction: &mut Transaction,
    context: &AuthContext,
    slug: &Name,
) -> Result<WorkspaceRecord> {
    let target = get_share_target(transaction, context, slug).await?;
    check_review_is_not_bypassed(transaction, context, Some(&target)).await?;
    Ok(target)
}
