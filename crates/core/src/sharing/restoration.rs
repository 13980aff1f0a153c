//! Restores the shares and grants that were suspended when a skill was deleted.

use skillshelf_api_types::{ErrorCode, SkillFailure};
use skillshelf_db::Transaction;

use super::{
    queries,
    share::{create_share, get_share_target},
};
use crate::{
    auth::AuthContext,
    catalog::Skill,
    error::{Error, Result},
    events::Event,
    stored::Enum,
};

/// Restores the grants of `skill`, and each share that the caller could create now. Returns the
/// workspaces whose share was not restored.
pub async fn restore_shares_and_grants(
    transaction: &mut Transaction,
    context: &AuthContext,
    skill: &Skill,
) -> Result<Vec<SkillFailure>> {
    for grant in queries::select_suspended_grants(skill.id).fetch_all(&mut *transaction).await? {
        let event = Event::GrantRestored {
            skill: skill.name().clone(),
            handle: grant.handle,
            access: Enum(grant.access),
        };
        context.record_event(transaction, &event).await?;
    }
    queries::restore_grants(skill.id).execute(&mut *transaction).await?;

    let mut failures = Vec::new();
    let target_slugs = queries::select_suspended_share_slugs(skill.id, skill.owner_id);
    for slug in target_slugs.fetch_all(&mut *transaction).await? {
        let result = async {
            let target = get_share_target(transaction, context, &slug).await?;
            create_share(transaction, context, skill, &target).await
        };
        let reason = match result.await {
            Ok(()) => continue,
            Err(Error::Client { code: ErrorCode::NotFound, .. }) => {
                "You have no role there.".into()
            }
            Err(Error::Client { detail, .. }) => detail,
            Err(error) => return Err(error),
        };
        let event = Event::ShareRestoreFailed { skill: skill.name().clone(), target: slug.clone() };
        context.record_event(transaction, &event).await?;
        failures.push(SkillFailure { name: slug, reason });
    }
    queries::restore_workspace_link_settings(skill.id, skill.owner_id).execute(transaction).await?;
    Ok(failures)
}
