//! Connects a harness to a workspace, or to this machine's skills.

use std::path::Path;

use anyhow::Result;
use skillshelf_api_types::{Harness, SERVER_NAME};
use skillshelf_client::urls::mcp_url;
use skillshelf_format::Name;

use super::{
    agent_token::{obtain_agent_token, revoke_replaced_token},
    entries::{build_stdio_entry, find_entry_token, prepare_hook_settings},
    settings_file::SettingsFile,
};
use crate::connection::{ConnectionOptions, Credentials};

#[derive(Clone, Copy)]
pub struct SetupOptions {
    pub harness: Harness,
    /// Whether the agent token can only search and load.
    pub read_only: bool,
    /// Whether the harness runs `skillshelf mcp` instead of connecting to the server over HTTP.
    pub use_stdio: bool,
    /// Whether `skillshelf mcp` offers `findSkill` and `findMcp`.
    pub discover: bool,
    /// Whether to add the prompt hook. Only Claude Code has one.
    pub add_hook: bool,
}

/// A step of [`set_up_harness`] that the user should be told about.
pub enum SetupEvent<'a> {
    /// The MCP server was saved in the file `path`. Without a `workspace`, it serves local skills.
    ServerAdded { path: &'a Path, workspace: Option<&'a Name> },
    /// The prompt hook was saved in the file `path`.
    HookAdded { path: &'a Path },
    /// The hook cannot reach `origin` until the user logs in there.
    HookNeedsLogin { origin: &'a str },
    /// The token of the replaced entry was revoked.
    OldTokenRevoked,
}

/// Adds Skillshelf to the settings of a harness, and calls `on_event` after each step.
pub async fn set_up_harness(
    options: SetupOptions,
    connection: &ConnectionOptions,
    on_event: impl Fn(SetupEvent),
) -> Result<()> {
    let harness = options.harness;
    let session = if options.use_stdio {
        connection.open_session_if_signed_in().await?
    } else {
        Some(connection.open_session().await?)
    };
    let session = session.as_ref();

    // The files are validated first, so that an invalid one does not leave an unused token behind.
    let mut settings = SettingsFile::read_for_harness(harness)?;
    if session.is_some() {
        settings.check_is_not_committable()?;
    }
    let needs_hook = harness == Harness::ClaudeCode && options.add_hook;
    let hook_settings = needs_hook.then(|| prepare_hook_settings(session)).transpose()?;
    let old_entry = settings.get_server(harness, SERVER_NAME);

    let token = match session {
        Some(session) => obtain_agent_token(session, harness, options.read_only).await?,
        None => String::new(),
    };
    let entry = match session {
        Some(session) if !options.use_stdio => harness.build_workspace_entry(
            &session.to_absolute_url(&mcp_url(&session.workspace, None)),
            &token,
        ),
        _ => build_stdio_entry(harness, options.discover, session, &token)?,
    };
    settings.set_server(harness, SERVER_NAME, &entry)?;
    settings.save()?;
    let workspace = session.map(|session| &session.workspace);
    on_event(SetupEvent::ServerAdded { path: &settings.path, workspace });

    if let Some(hook_settings) = hook_settings {
        hook_settings.save()?;
        on_event(SetupEvent::HookAdded { path: &hook_settings.path });
        let credentials = Credentials::load()?;
        if let Some(session) = session
            && !credentials.logins_by_origin.contains_key(&session.origin)
        {
            on_event(SetupEvent::HookNeedsLogin { origin: &session.origin });
        }
    }

    if let Some(session) = session
        && let Some(old_entry) = &old_entry
        && let Some(old_token) = find_entry_token(old_entry, &session.origin)
        && old_token != token
        && revoke_replaced_token(session, old_token).await.unwrap_or(false)
    {
        on_event(SetupEvent::OldTokenRevoked);
    }
    Ok(())
}
