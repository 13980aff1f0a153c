//! The requests that fill the picker's list and its preview pane.

use anyhow::{Context, Result};
use skillshelf_format::{FilePath, Name};
use skillshelf_sync::{catalog::RemoteCatalog, connection::Session, registry::RegistryClient};

use super::row::Row;

const MAX_WORKSPACE_ROWS: usize = 500;
const MIN_REGISTRY_QUERY_CHARS: usize = 2;
/// The query that fills the initial list. The registry returns nothing for a query shorter than
/// [`MIN_REGISTRY_QUERY_CHARS`].
const DEFAULT_REGISTRY_QUERY: &str = "agent";

pub struct FetchedRows {
    pub rows: Vec<Row>,
    /// The number of matches, including those that are not in `rows`.
    pub total_count: usize,
}

impl From<Vec<Row>> for FetchedRows {
    fn from(rows: Vec<Row>) -> Self {
        Self { total_count: rows.len(), rows }
    }
}

/// Returns the session of `remote`, or an error that says why there is none.
pub async fn require_session(remote: &RemoteCatalog) -> Result<&Session> {
    remote.get_session().await.with_context(|| {
        let not_signed_in = "You are signed in to no server. Run `skillshelf login URL`.";
        remote.get_error().unwrap_or(not_signed_in).to_owned()
    })
}

/// Returns the skills of the default workspace that match `query`.
pub async fn fetch_workspace_rows(remote: &RemoteCatalog, query: &str) -> Result<FetchedRows> {
    let page = require_session(remote).await?.list_skills(Some(query), MAX_WORKSPACE_ROWS).await?;
    let rows: Vec<_> = page.skills.into_iter().map(|skill| Row::Remote(skill.into())).collect();
    Ok(FetchedRows { total_count: page.total.max(rows.len()), rows })
}

/// Returns the registry's entries that match `query`.
pub async fn fetch_registry_rows(registry: &RegistryClient, query: &str) -> Result<FetchedRows> {
    let entries = if query.chars().count() < MIN_REGISTRY_QUERY_CHARS {
        registry.search_skills(DEFAULT_REGISTRY_QUERY).await?;
        registry.search_cache(query)
    } else {
        registry.search_skills(query).await?
    };
    Ok(entries.into_iter().map(Row::Registry).collect::<Vec<_>>().into())
}

/// Returns the SKILL.md of the skill `name` in the default workspace.
pub async fn fetch_skill_md(remote: &RemoteCatalog, name: &Name) -> Result<String> {
    let session = require_session(remote).await?;
    let bytes = session.api.download_file(&session.workspace, name, &FilePath::skill_md()).await?;
    Ok(String::from_utf8(bytes)?)
}
