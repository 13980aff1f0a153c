//! Links, the rows of `workspace_skills` that map a name in a workspace to a skill. A skill has one
//! link in the workspace that owns it, and one for each share.

use skillshelf_api_types::{Author, ErrorCode};
use skillshelf_db::{SkillId, Transaction, WorkspaceId};
use skillshelf_format::Name;

use super::queries::{self, LinkRow};
use crate::{
    auth::AuthContext,
    catalog::{Skill, create_skill_not_found_error, select_workspace_skill},
    error::{Error, Result},
    events::{self, Event},
};

/// Reads the skill `name` in the workspace of `context` from the database, or fails.
pub async fn get_workspace_skill(
    transaction: &mut Transaction,
    context: &AuthContext,
    name: &Name,
) -> Result<Skill> {
    let skill = select_workspace_skill(context.workspace.id, name).fetch_optional(transaction);
    skill.await?.ok_or_else(|| create_skill_not_found_error(context, name))
}

/// Fails if `workspace_id` already has a skill called `name`, either owned or shared with it.
pub async fn check_name_is_available(
    transaction: &mut Transaction,
    workspace_id: WorkspaceId,
    name: &Name,
) -> Result<()> {
    let existing = select_workspace_skill(workspace_id, name).fetch_optional(&mut *transaction);
    let Some(existing) = existing.await? else { return Ok(()) };
    let slug = queries::select_slug(workspace_id).fetch_one(transaction).await?;
    let origin = if existing.owner_id == workspace_id {
        "of its own".to_owned()
    } else {
        format!("from {}", existing.owner_slug())
    };
    let detail =
        format!("{slug} already has a skill named {name}, {origin}. Rename one of the two.");
    Err(Error::new(ErrorCode::NameTaken, detail))
}

/// Fails if `name` is in use in any workspace that has `skill_id`.
pub async fn check_can_rename(
    transaction: &mut Transaction,
    skill_id: SkillId,
    name: &Name,
) -> Result<()> {
    for link in queries::select_workspace_links(skill_id).fetch_all(&mut *transaction).await? {
        check_name_is_available(transaction, link.workspace_id, name).await?;
    }

    Ok(())
}

/// Removes `skill_id` from every workspace, and suspends its shares and grants. Its revisions stay.
pub async fn soft_delete_skill(
    transaction: &mut Transaction,
    actor: &Author,
    skill_id: SkillId,
) -> Result<()> {
    let links = queries::select_workspace_links(skill_id).fetch_all(&mut *transaction).await?;
    record_deletions(transaction, actor, links).await?;
    queries::soft_delete_skill(skill_id).execute(transaction).await?;
    Ok(())
}

/// Soft-deletes every skill that `workspace_id` owns. It records events only in other workspaces,
/// since this one is about to be deleted.
pub async fn soft_delete_workspace_skills(
    transaction: &mut Transaction,
    actor: &Author,
    workspace_id: WorkspaceId,
) -> Result<()> {
    let links =
        queries::select_outgoing_workspace_links(workspace_id).fetch_all(&mut *transaction).await?;
    record_deletions(transaction, actor, links).await?;
    queries::soft_delete_own_skills(workspace_id).execute(transaction).await?;
    Ok(())
}

async fn record_deletions(
    transaction: &mut Transaction,
    actor: &Author,
    links: Vec<LinkRow>,
) -> Result<()> {
    for link in links {
        let event = Event::SkillDeleted { skill: link.name.0 };
        events::insert_workspace_event(link.workspace_id, actor, &event)
            .execute(&mut *transaction)
            .await?;
    }
    Ok(())
}
