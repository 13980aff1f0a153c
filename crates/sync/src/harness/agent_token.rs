//! Creates and revokes the agent token of a harness.

use anyhow::Result;
use skillshelf_api_types::{AccessLevel, Harness, NewToken, Role, SkillQuery};

use crate::{
    connection::{Server, Session},
    login::get_host_name,
};

/// Returns an agent token for `harness` in the default workspace of `session`. The session's own
/// token is reused if it is an agent token, unless it can write and `read_only` is set.
pub async fn obtain_agent_token(
    session: &Session,
    harness: Harness,
    read_only: bool,
) -> Result<String> {
    let current = session.api.get_current_token().await?;
    if current.agent && !(read_only && current.access == AccessLevel::Write) {
        // This request fails if the token belongs to another workspace.
        let query = SkillQuery { limit: Some(1), ..SkillQuery::default() };
        session.api.list_skills(&session.workspace, &query).await?;
        return Ok(session.api.transport().token().unwrap_or_default().to_owned());
    }
    let role = session.api.get_workspace(&session.workspace).await?.role;
    let access =
        if read_only || role == Role::Viewer { AccessLevel::Read } else { AccessLevel::Write };
    let name = format!("{}{}", harness.title(), format_name_suffix());
    let request = NewToken { name, access, manage: None };
    Ok(session.api.create_agent_token(&session.workspace, &request).await?.token)
}

/// Revokes `token` if a setup on this machine created it, and returns whether it did so. Any other
/// token might be in use elsewhere.
pub async fn revoke_replaced_token(session: &Session, token: &str) -> Result<bool> {
    let details = Server::new(&session.origin, Some(token))?.api.get_current_token().await?;
    let is_from_this_machine =
        details.name.is_some_and(|name| name.ends_with(&format_name_suffix()));
    if is_from_this_machine {
        session.api.revoke_token(&details.id).await?;
    }
    Ok(is_from_this_machine)
}

/// Returns the end of the name of every agent token that is created on this machine.
fn format_name_suffix() -> String {
    format!(" on {}", get_host_name())
}
