//! The `searchSkills`, `loadSkill`, `saveSkill` and `deleteSkill` tools.

use std::time::Duration;

use rmcp::{
    model::JsonObject,
    schemars::{self, JsonSchema},
};
use serde::Deserialize;
use skillshelf_api_types::check_query;
use skillshelf_format::SkillUri;
use skillshelf_mcp::{LoadArguments, SearchArguments, SearchResults, ToolResult};
use skillshelf_sync::catalog::{Catalog, DEFAULT_TIMEOUT, SearchMatches};

use super::catalog_cache::CatalogCache;

/// A write that times out might still be applied, so it gets more time than a read.
const WRITE_TIMEOUT: Duration = Duration::from_secs(120);
const NOT_SIGNED_IN_MESSAGE: &str = "Writes go to a server, and this machine is signed in to none. Ask your user to run `skillshelf login`.";

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Search")]
pub struct LocalSearchArguments {
    #[serde(flatten)]
    search: SearchArguments,
    /// True to look at this machine's folders again, as after you have changed one.
    refresh: Option<bool>,
}

/// Runs `searchSkills`. Without a query in `arguments`, it lists every skill.
pub async fn search_skills(cache: &CatalogCache, arguments: JsonObject) -> ToolResult {
    let LocalSearchArguments { search, refresh } = skillshelf_mcp::parse_arguments(arguments)?;
    if refresh == Some(true) {
        cache.invalidate();
    }
    if let Some(query) = search.get_query_text() {
        check_query(query)?;
    }
    let catalog = cache.get_catalog(DEFAULT_TIMEOUT).await?;
    let range = search.to_skill_query().get_rank_range()?;
    let SearchMatches { entries, total_count } = match search.get_query_text() {
        Some(query) => catalog.search_entries(query, range.end).await,
        None => {
            let entries = catalog.list_entries().await;
            SearchMatches { total_count: entries.len(), entries }
        }
    };
    let page = entries.iter().take(range.end).skip(range.start);
    let skills = page.map(|entry| (&entry.name, entry.description.as_str())).collect();
    Ok(SearchResults { skills, total: total_count, warnings: catalog.list_warnings() }
        .format_text(&search))
}

/// Runs `loadSkill`. A failed load of a local skill is retried after a new scan, because the skill
/// might have just been created, moved or removed.
pub async fn load_skill(cache: &CatalogCache, arguments: JsonObject) -> ToolResult {
    let arguments: LoadArguments = skillshelf_mcp::parse_arguments(arguments)?;
    let cached_catalog = cache.get_catalog(DEFAULT_TIMEOUT).await?;
    let result = cached_catalog.load_skill(arguments.clone(), None).await;
    if result.is_ok() {
        return result;
    }
    cache.invalidate();
    let fresh_catalog = cache.get_catalog(DEFAULT_TIMEOUT).await?;
    let is_local = SkillUri::parse_reference(&arguments.uri).is_ok_and(|uri| {
        cached_catalog.find_local_skill(uri.name.as_str()).is_some()
            || fresh_catalog.find_local_skill(uri.name.as_str()).is_some()
    });
    if is_local { fresh_catalog.load_skill(arguments, None).await } else { result }
}

/// Forwards a call of the write tool `tool_name` to the server. The result has a note if a load of
/// the same name would return a different skill.
pub async fn forward_write(
    cache: &CatalogCache,
    tool_name: &str,
    arguments: JsonObject,
) -> ToolResult {
    let catalog = cache.get_catalog(WRITE_TIMEOUT).await?;
    let uri = arguments.get("uri").and_then(|uri| uri.as_str()?.parse::<SkillUri>().ok());
    let shadowing_skill = match uri {
        Some(uri) => describe_shadowing_skill(&catalog, &uri).await,
        None => None,
    };

    let response = catalog.remote.call_tool(tool_name, arguments.into(), None).await;
    let result = response.unwrap_or_else(|| {
        Err(match catalog.remote.get_error() {
            Some(error) => {
                format!("Writes go to the server, and this one is not confirmed: {error}")
            }
            None => NOT_SIGNED_IN_MESSAGE.to_owned(),
        })
    });
    let Some(skill) = shadowing_skill else { return result };
    let append_note = |text: String| {
        format!(
            "{text}\nNote: here, loads of this name give {skill}, which this call leaves as it is."
        )
    };
    result.map(append_note).map_err(append_note)
}

/// Describes the skill that a load of `uri` returns, if a write to `uri` goes to a different one.
async fn describe_shadowing_skill(catalog: &Catalog, uri: &SkillUri) -> Option<String> {
    if uri.workspace.is_some() {
        return None;
    }
    let skill = catalog.find_local_skill(uri.name.as_str())?;
    if catalog.get_tracked_source(skill).is_none() {
        return Some(format!("the skill in {}", skill.path.display()));
    }
    let other_workspace = catalog.fetch_tracked_skill(skill).await?.workspace?;
    Some(format!("skill://{other_workspace}:{}", skill.name))
}
