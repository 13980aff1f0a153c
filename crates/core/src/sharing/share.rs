//! Creates and removes one share inside a transaction. A client error leaves the transaction unchanged.

use skillshelf_api_types::{AgentWrites, ErrorCode, Role};
use skillshelf_db::Transaction;
use skillshelf_format::Name;

use super::queries;
use crate::{
    auth::{AuthContext, create_workspace_not_found_error},
    catalog::Skill,
    error::{Error, Result},
    events::Event,
    skills::{check_name_is_available, insert_workspace_link},
    workspaces::{WorkspaceRecord, bump_workspace_generation, find_workspace},
};

/// Returns the workspace `slug`, or fails unless it is another one in which the caller is an editor.
pub async fn get_share_target(
    transaction: &mut Transaction,
    context: &AuthContext,
    slug: &Name,
) -> Result<WorkspaceRecord> {
    let target = find_workspace(transaction, &context.caller, slug).await?;
    let target = target.filter(|target| target.role.is_some());
    let target = target.ok_or_else(create_workspace_not_found_error)?;
    if target.id == context.workspace.id {
        Err(Error::new(ErrorCode::OwnWorkspace, format!("{slug} owns this skill already.")))
    } else if target.role < Some(Role::Editor) {
        Err(Error::forbidden(format!("This needs the editor role in {slug} too.")))
    } else {
        Ok(target)
    }
}

/// Adds `skill` to `target`. Returns false if `target` has it already.
pub async fn link_to_target(
    transaction: &mut Transaction,
    skill: &Skill,
    target: &WorkspaceRecord,
) -> Result<bool> {
    if queries::select_workspace_link(target.id, skill.id, skill.name())
        .has_rows(&mut *transaction)
        .await?
    {
        return Ok(false);
    }
    check_name_is_available(transaction, target.id, skill.name()).await?;
    insert_workspace_link(target.id, skill.id).execute(&mut *transaction).await?;
    bump_workspace_generation(target.id, skill.name()).execute(transaction).await?;
    Ok(true)
}

/// Shares `skill` with `target`, which comes from [`get_share_target`].
pub async fn create_share(
    transaction: &mut Transaction,
    context: &AuthContext,
    skill: &Skill,
    target: &WorkspaceRecord,
) -> Result<()> {
    skill.check_owned_by(context)?;
    if link_to_target(transaction, skill, target).await? {
        let event = Event::ShareCreated {
            owner: skill.owner_slug().clone(),
            skill: skill.name().clone(),
            target: target.slug.clone(),
        };
        context.caller.record_event(transaction, skill.owner_id, &event).await?;
        context.caller.record_event(transaction, target.id, &event).await?;
    }
    Ok(())
}

/// Removes the share of `skill` with the workspace `target_slug`, if there is one. The owner may
/// remove any share, even without a role in the target, and a target may remove its own.
pub async fn remove_share(
    transaction: &mut Transaction,
    context: &AuthContext,
    skill: &Skill,
    target_slug: &Name,
) -> Result<()> {
    if target_slug != context.slug() {
        skill.check_owned_by(context)?;
    }
    let target = find_workspace(&mut *transaction, &context.caller, target_slug).await?;
    let Some(target) = target.filter(|target| target.id != skill.owner_id) else { return Ok(()) };
    let delete = queries::delete_workspace_link(target.id, skill.id, skill.name());
    if delete.execute(&mut *transaction).await? == 0 {
        return Ok(());
    }
    bump_workspace_generation(target.id, skill.name()).execute(&mut *transaction).await?;
    let event = Event::ShareRemoved {
        owner: skill.owner_slug().clone(),
        skill: skill.name().clone(),
        target: target.slug,
    };
    context.caller.record_event(transaction, skill.owner_id, &event).await?;
    context.caller.record_event(transaction, target.id, &event).await
}

/// Fails if a share or a grant would let a caller that may be an agent bypass review: it could write
/// to the owning workspace unreviewed, and the recipient expects reviewed content. `target` is the
/// share target, or `None` for a grant.
pub async fn check_review_is_not_bypassed(
    transaction: &mut Transaction,
    context: &AuthContext,
    target: Option<&WorkspaceRecord>,
) -> Result<()> {
    if !context.caller.may_need_review() {
        return Ok(());
    }
    let owner = find_workspace(transaction, &context.caller, context.slug()).await?;
    let owner = owner.ok_or_else(create_workspace_not_found_error)?;
    let is_reviewed = !owner.is_personal && owner.agent_writes == AgentWrites::Review;
    // The only personal workspace that a caller can share with is their own.
    let accepts_unreviewed = match target {
        Some(target) => target.is_personal || target.agent_writes == AgentWrites::Direct,
        None => owner.agent_writes == AgentWrites::Direct,
    };
    if is_reviewed || accepts_unreviewed {
        return Ok(());
    }
    let detail = format!(
        "This token writes to {} without review, so it cannot give other people's agents a skill from there. Use the web app, or `skillshelf login --manage`.",
        context.slug()
    );
    Err(Error::new(ErrorCode::CannotManage, detail))
}
