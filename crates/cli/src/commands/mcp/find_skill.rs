//! The `findSkill` tool, which offers to install a skill from skills.sh.

use rmcp::{
    model::{JsonObject, Tool, ToolAnnotations},
    schemars::{self, JsonSchema},
};
use serde::Deserialize;
use skillshelf_format::sanitize_line;
use skillshelf_sync::{
    catalog::{CatalogEntry, DEFAULT_TIMEOUT},
    registry::{RegistryClient, RegistryEntry, download_registry_entry},
    store::{InstallRoot, LockedStore, Scope},
};

use super::{
    catalog_cache::CatalogCache,
    consent::{
        CallContext, InstallOffer, NO_ELICITATION_MESSAGE, ToolOutcome, supports_elicitation,
    },
    tool_error::format_tool_error,
};
use crate::output::report_lock_wait;

const MAX_ALTERNATIVES: usize = 4;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A few keywords. They may be sent to skills.sh, so leave out anything private.
    #[serde(rename = "q", alias = "query")]
    query: String,
    /// True to install for all of the user's projects, and not only this one.
    personal: Option<bool>,
    /// True to go to skills.sh at once, when what the user has does not fit.
    public: Option<bool>,
    /// The id of another match from an earlier result, to offer in place of the best one.
    id: Option<String>,
}

pub fn define_find_skill_tool() -> Tool {
    let description = "Find a skill that searchSkills did not. It gives a good match that the user already has, or else \
                       looks in the public directory skills.sh and asks the user whether to install the best one.";
    Tool::new("findSkill", description, JsonObject::new())
        .with_input_schema::<Arguments>()
        .annotate(ToolAnnotations::new().read_only(false).destructive(false).open_world(true))
}

/// Runs `findSkill`. A match that the user already has is preferred to one from the registry.
pub async fn find_skill(
    cache: &CatalogCache,
    arguments: JsonObject,
    context: &CallContext,
) -> Result<ToolOutcome, String> {
    let Arguments { query, personal, public, id } = skillshelf_mcp::parse_arguments(arguments)?;
    let existing_matches = cache.get_catalog(DEFAULT_TIMEOUT).await?.get_hints(&query, &[]).await;
    if id.is_none() && public != Some(true) && !existing_matches.is_empty() {
        return Ok(ToolOutcome::Text(format_existing_matches(&existing_matches)));
    }

    let registry = RegistryClient::from_environment().map_err(format_tool_error)?;
    let mut entries = registry.search_skills(&query).await.map_err(format_tool_error)?;
    entries.retain(RegistryEntry::is_on_github);
    let Some(index) = entries.iter().position(|entry| id.as_ref().is_none_or(|id| *id == entry.id))
    else {
        let text = "No skill matches, here or on skills.sh. Carry on without one.";
        return Ok(ToolOutcome::Text(text.to_owned()));
    };
    let selected = entries.remove(index);
    let summary = selected.format_summary();
    let alternatives = format_alternatives(&entries);
    if !supports_elicitation(context) {
        let text = format!("skills.sh has {summary}. {NO_ELICITATION_MESSAGE}{alternatives}");
        return Ok(ToolOutcome::Text(text));
    }

    let scope = if personal == Some(true) { Scope::Global } else { Scope::Local };
    let root = InstallRoot::resolve(scope).map_err(format_tool_error)?;
    let skill = download_registry_entry(&selected)
        .await
        .map_err(|error| format_tool_error(error) + &alternatives)?;
    let question = skill.format_consent_lines(&summary, &root).join("\n");
    let install = move || {
        let name = skill.name().clone();
        let result = skill.install_new(&LockedStore::open(root, report_lock_wait)?)?;
        Ok(format!(
            "Installed {name} {}. Read it with loadSkill: skill://{name}/SKILL.md",
            result.destination
        ))
    };
    Ok(ToolOutcome::Offer(InstallOffer { question, install: Box::new(install) }))
}

fn format_existing_matches(entries: &[CatalogEntry]) -> String {
    let mut text = "The user already has these. Read one with loadSkill or, if none fits, call again with public: true.".to_owned();
    for CatalogEntry { name, description, .. } in entries {
        text += &format!("\n\n{name}: {}\nskill://{name}/SKILL.md", sanitize_line(description));
    }
    text
}

fn format_alternatives(entries: &[RegistryEntry]) -> String {
    let format_entry = |entry: &RegistryEntry| {
        format!("\nAlso found: {} (id {})", entry.format_summary(), sanitize_line(&entry.id))
    };
    entries.iter().take(MAX_ALTERNATIVES).map(format_entry).collect()
}
