//! The `findMcp` tool, which offers to add an approved MCP server to the harness.

use anyhow::{Context, ensure};
use rmcp::{
    model::{JsonObject, Tool, ToolAnnotations},
    schemars::{self, JsonSchema},
};
use serde::Deserialize;
use skillshelf_api_types::{Harness, McpServer};
use skillshelf_search::{Document, Index};
use skillshelf_sync::{
    catalog::{DEFAULT_TIMEOUT, RemoteCatalog},
    disk::display_path,
    harness::SettingsFile,
};
use strum::VariantArray;

use super::{
    catalog_cache::CatalogCache,
    consent::{
        CallContext, InstallOffer, NO_ELICITATION_MESSAGE, ToolOutcome, supports_elicitation,
    },
    tool_error::format_tool_error,
};

const UNKNOWN_HARNESS_MESSAGE: &str = "It was not added, since this harness is unknown. The user can add it by hand, or give `skillshelf mcp` a --harness.";
const NAME_TAKEN_MESSAGE: &str =
    "This harness already has a server of that name, which is left as it is.";

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The service or the ability that you lack, or a server's name.
    #[serde(rename = "q", alias = "query")]
    query: String,
}

pub fn define_find_mcp_tool() -> Tool {
    let description = "Find an MCP server for a service that you have no tools for, among those that the user's team has \
                       approved. It asks the user whether to add the best one to this harness.";
    Tool::new("findMcp", description, JsonObject::new())
        .with_input_schema::<Arguments>()
        .annotate(ToolAnnotations::new().read_only(false).destructive(false).open_world(false))
}

/// Runs `findMcp`. If `harness` is `None`, the client's name in `context` selects it.
pub async fn find_mcp_server(
    cache: &CatalogCache,
    arguments: JsonObject,
    harness: Option<Harness>,
    context: &CallContext,
) -> Result<ToolOutcome, String> {
    let Arguments { query } = skillshelf_mcp::parse_arguments(arguments)?;
    let remote = cache.get_remote(DEFAULT_TIMEOUT);
    let servers = fetch_servers(&remote).await.ok_or_else(|| {
        let reason = remote.get_error().unwrap_or("this machine is signed in to none.");
        format!("The list of MCP servers is on the Skillshelf server: {reason}")
    })?;
    let Some(server) = find_best_match(&servers, &query).cloned() else {
        return Ok(ToolOutcome::Text(format_no_match(&servers)));
    };
    let McpServer { name, definition } = &server;
    if let Some(reason) = &definition.unavailable_reason {
        return Ok(ToolOutcome::Text(format!("The MCP server {name} is not available: {reason}")));
    }

    let summary = format!(
        "{name} ({}): {} {}",
        definition.url_or_command,
        definition.description,
        definition.describe_credentials()
    );
    let report_without_adding =
        |reason: &str| Ok(ToolOutcome::Text(format!("The MCP server {summary}\n{reason}")));
    if !supports_elicitation(context) {
        return report_without_adding(NO_ELICITATION_MESSAGE);
    }
    let Some(harness) = harness.or_else(|| detect_harness(context)) else {
        return report_without_adding(UNKNOWN_HARNESS_MESSAGE);
    };
    let settings = SettingsFile::read_for_harness(harness).map_err(format_tool_error)?;
    if settings.get_server(harness, name.as_str()).is_some() {
        return report_without_adding(NAME_TAKEN_MESSAGE);
    }

    let question =
        format!("Add the MCP server {summary}\nIt goes into {}.", display_path(&settings.path));
    let install = Box::new(move || add_server(harness, &server));
    Ok(ToolOutcome::Offer(InstallOffer { question, install }))
}

async fn fetch_servers(remote: &RemoteCatalog) -> Option<Vec<McpServer>> {
    let session = remote.get_session().await?;
    Some(remote.try_request(session.api.list_mcp_servers(&session.workspace)).await?.servers)
}

/// Returns the harness whose slug is part of the client's name.
fn detect_harness(context: &CallContext) -> Option<Harness> {
    let client_name = context.client_info()?.name.to_lowercase().replace(' ', "-");
    Harness::VARIANTS.iter().copied().find(|harness| client_name.contains(harness.slug()))
}

/// Adds `server` to the settings of `harness`, and returns the tool's text.
fn add_server(harness: Harness, server: &McpServer) -> anyhow::Result<String> {
    let McpServer { name, definition } = server;
    let entry = if definition.is_remote() {
        harness.build_http_entry_from_environment(
            &definition.url_or_command,
            definition.credentials.first(),
        )
    } else {
        let command = shlex::split(&definition.url_or_command)
            .context("its command has an unclosed quote")?;
        harness.build_stdio_entry_from_environment(&command, &definition.credentials)
    };
    // The file is read again, because the harness might have changed it during the elicitation.
    let mut settings = SettingsFile::read_for_harness(harness)?;
    ensure!(
        settings.get_server(harness, name.as_str()).is_none(),
        "a server named {name} has been added meanwhile"
    );
    settings.set_server(harness, name.as_str(), &entry)?;
    settings.save()?;
    Ok(format!(
        "Added {name} to {}. {} Tell the user to restart {}.",
        display_path(&settings.path),
        definition.describe_credentials(),
        harness.title()
    ))
}

/// Returns the one of `servers` that best matches `query`. An unavailable server matches only if
/// `query` contains its name.
fn find_best_match<'a>(servers: &'a [McpServer], query: &str) -> Option<&'a McpServer> {
    let normalized_query = normalize_words(query);
    let named_server = servers
        .iter()
        .filter(|server| normalized_query.contains(&normalize_words(server.name.as_str())))
        .max_by_key(|server| server.name.as_str().len());
    if named_server.is_some() {
        return named_server;
    }

    let mut index = Index::default();
    for McpServer { name, definition } in filter_available(servers) {
        index.insert(&Document {
            name: name.as_str(),
            description: &definition.description,
            ..Document::default()
        });
    }
    let best_match = index.score(query).explain_matches(1).pop()?;
    // `is_relevant` is the threshold for the prompt hook's suggestions. An explicit search also
    // accepts a server that matches over half of the words in `query`.
    let has_most_words = best_match.words.len() * 2 > query.split_whitespace().count();
    if !best_match.is_relevant && !has_most_words {
        return None;
    }
    servers.iter().find(|server| server.name.as_str() == best_match.name)
}

/// Returns `text` in lowercase with a space around each word, for matching whole words.
fn normalize_words(text: &str) -> String {
    let words = text.to_lowercase().replace(|character: char| !character.is_alphanumeric(), " ");
    format!(" {words} ")
}

fn filter_available(servers: &[McpServer]) -> impl Iterator<Item = &McpServer> {
    servers.iter().filter(|server| server.definition.unavailable_reason.is_none())
}

fn format_no_match(servers: &[McpServer]) -> String {
    let mut text =
        "No approved MCP server matches. The account's admins can add one, in the Setup tab."
            .to_owned();
    let names: Vec<_> = filter_available(servers).map(|server| server.name.as_str()).collect();
    if !names.is_empty() {
        text += &format!(" You can ask for these by name: {}.", names.join(", "));
    }
    text
}
