//! The server's part of the catalog. If the server is slow or down, the local part still works.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use anyhow::Result;
use serde_json::Value;
use skillshelf_api_types::Skill;
use skillshelf_format::Name;
use skillshelf_mcp::ToolResult;
use tokio::{sync::OnceCell, time::Instant};

use crate::{
    connection::{ConnectionOptions, Credentials, GrantCache, NameResolution, Session, call_tool},
    error::format_error,
    skill_ref::SkillRef,
};

/// The time after which an interactive operation continues without the server.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);

/// Sends the requests of one operation. They share one deadline, and none is sent after an error.
pub struct RemoteCatalog {
    connection: ConnectionOptions,
    origin: Option<String>,
    /// The session is opened on first use. It is `None` if the user is not signed in.
    session: Arc<OnceCell<Option<Session>>>,
    grants: GrantCache,
    deadline: Instant,
    first_error: OnceLock<String>,
}

/// A skill on the server.
pub struct RemoteSkill {
    /// The workspace through which the skill is accessed, unless that is the default workspace.
    pub workspace: Option<Name>,
    pub skill: Skill,
}

impl RemoteCatalog {
    /// Returns a catalog whose requests must finish within `timeout` from now.
    pub fn new(connection: ConnectionOptions, timeout: Duration) -> Self {
        let origin = Credentials::load()
            .and_then(|credentials| connection.resolve_origin(&credentials))
            .ok();
        Self {
            connection,
            origin,
            session: Arc::default(),
            grants: GrantCache::default(),
            deadline: Instant::now() + timeout,
            first_error: OnceLock::new(),
        }
    }

    /// Returns a catalog for another operation, with the same session and a new `timeout`.
    pub fn start_operation(&self, timeout: Duration) -> Self {
        Self { session: Arc::clone(&self.session), ..Self::new(self.connection.clone(), timeout) }
    }

    /// Returns the message of the error or timeout that stopped the requests, if there was one.
    pub fn get_error(&self) -> Option<&str> {
        self.first_error.get().map(String::as_str)
    }

    /// Returns whether the configured server is the one at `origin`.
    pub fn has_origin(&self, origin: &str) -> bool {
        self.origin.as_deref() == Some(origin)
    }

    /// Returns the session, or `None` if the user is not signed in or a request has failed.
    pub async fn get_session(&self) -> Option<&Session> {
        let session = self.session.get_or_try_init(|| self.connection.open_session_if_signed_in());
        self.try_request(session).await?.as_ref()
    }

    /// Awaits `request` until the deadline. Returns `None` if it or an earlier request fails.
    pub async fn try_request<T>(&self, request: impl Future<Output = Result<T>>) -> Option<T> {
        if self.get_error().is_some() {
            return None;
        }
        let message = match tokio::time::timeout_at(self.deadline, request).await {
            Ok(Ok(response)) => return Some(response),
            Ok(Err(error)) => format_error(&error),
            Err(_) => "the server did not answer in time".to_owned(),
        };
        self.first_error.get_or_init(|| message);
        None
    }

    /// Returns the skill `skill_ref`, if it exists and the request succeeds.
    pub async fn get_skill(&self, skill_ref: &SkillRef) -> Option<RemoteSkill> {
        let session = self.get_session().await?;
        let detail = self.try_request(session.get_optional_skill(skill_ref)).await??;
        let is_default_workspace = skill_ref.workspace == session.workspace;
        let workspace = (!is_default_workspace).then(|| skill_ref.workspace.clone());
        Some(RemoteSkill { workspace, skill: detail.skill })
    }

    /// Returns the skill `name` of the default workspace, or else the only granted one.
    pub async fn resolve_name(&self, name: &Name) -> Option<RemoteSkill> {
        let session = self.get_session().await?;
        match self.try_request(session.resolve_name(name, &self.grants)).await? {
            NameResolution::InWorkspace(detail) => {
                Some(RemoteSkill { workspace: None, skill: detail.skill })
            }
            NameResolution::Granted(skill) => {
                Some(RemoteSkill { workspace: Some(skill.owner.clone()), skill: *skill })
            }
            NameResolution::Ambiguous(_) | NameResolution::NotFound(_) => None,
        }
    }

    /// Calls the tool `name` on the server's MCP endpoint, so that its access and review rules
    /// apply. `page_bytes` overrides the page size of a load.
    pub async fn call_tool(
        &self,
        name: &str,
        arguments: Value,
        page_bytes: Option<usize>,
    ) -> Option<ToolResult> {
        let session = self.get_session().await?;
        self.try_request(call_tool(session, name, arguments, page_bytes)).await
    }
}
