//! Decides whether a write needs review. It runs under the account's lock, so no concurrent share
//! or settings change can invalidate the decision.

use skillshelf_api_types::ErrorCode;
use skillshelf_db::{SkillId, Transaction};

use super::queries;
use crate::{
    auth::AuthContext,
    error::{Error, Result},
};

/// Returns whether the caller's change to `skill_id` needs review. `has_findings` is whether the
/// scan flagged it.
pub async fn needs_review(
    transaction: &mut Transaction,
    context: &AuthContext,
    skill_id: SkillId,
    has_findings: bool,
) -> Result<bool> {
    let AuthContext { caller, workspace, .. } = context;
    if !caller.may_need_review() {
        return Ok(false);
    }
    // A user's write to a skill that only their own agents load is never reviewed.
    if !caller.is_agent() && workspace.is_personal {
        let recipients = queries::select_recipient_names(skill_id, workspace.id);
        if recipients.fetch_all(&mut *transaction).await?.is_empty() {
            return Ok(false);
        }
    }
    let reviewing_workspace = queries::select_reviewing_workspace(skill_id, workspace.id);
    Ok(has_findings || reviewing_workspace.has_rows(transaction).await?)
}

/// Fails if a change to `skill_id` would need review, for an `action` that cannot be proposed.
pub async fn check_needs_no_review(
    transaction: &mut Transaction,
    context: &AuthContext,
    skill_id: SkillId,
    action: &str,
) -> Result<()> {
    if needs_review(transaction, context, skill_id, false).await? {
        let detail = format!(
            "This token cannot {action} that other people's agents would load. Use the web app, or `skillshelf login --manage`."
        );
        return Err(Error::new(ErrorCode::CannotManage, detail));
    }
    Ok(())
}
