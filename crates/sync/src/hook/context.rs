//! Selects the skills to load and to suggest for one prompt.

use serde::{Deserialize, Serialize};
use skillshelf_format::{Name, sanitize_line};
use skillshelf_mcp::{LoadArguments, PageSize};

use super::mentions::find_mentions;
use crate::{
    catalog::{Catalog, CatalogEntry},
    disk::CacheFile,
    text::{format_list, truncate_text},
};

/// The size limit of all skills that one prompt loads. Claude Code truncates a hook's output at
/// 10,000 characters.
const LOAD_BUDGET_BYTES: usize = 7000;
/// Only the start of a prompt is searched, because the rest is often a pasted log.
const MAX_QUERY_CHARS: usize = 10_000;
/// The limit on mentioned names that are looked up on the server, at one request each. A pasted
/// script can contain many `$variable` names.
const MAX_REMOTE_LOOKUPS: usize = 32;
const MAX_DESCRIPTION_CHARS: usize = 400;
/// The header of a `loadSkill` result has this field on every page but the last.
const NEXT_OFFSET_FIELD: &str = "| next offset:";

/// The skills that earlier prompts of a conversation received, so that they are not repeated.
#[derive(Default, Serialize, Deserialize)]
struct ConversationHistory {
    hinted_names: Vec<String>,
    loaded_names: Vec<Name>,
}

/// The text that tells the model to follow one skill.
struct LoadedSection {
    name: Name,
    text: String,
}

/// Returns the context for `prompt`: the skills that it mentions as `$name`, those in
/// [`Catalog::loaded_skills`], and suggestions of other skills. `conversation_id` prevents repeats
/// across prompts. The result can be empty.
pub async fn build_prompt_context(
    catalog: &Catalog,
    prompt: &str,
    conversation_id: Option<&str>,
) -> String {
    let history_file = conversation_id.map(CacheFile::new);
    let mut history: ConversationHistory =
        history_file.as_ref().map(CacheFile::read).unwrap_or_default();

    let mut requested_names = find_bounded_mentions(catalog, '$', prompt);
    for name in catalog.loaded_skills.keys() {
        if !history.loaded_names.contains(name) && !requested_names.contains(name) {
            requested_names.push(name.clone());
        }
    }
    let slash_names = find_bounded_mentions(catalog, '/', prompt);
    let mut excluded_names = history.hinted_names.clone();
    for names in [&history.loaded_names, &requested_names, &slash_names] {
        excluded_names.extend(names.iter().map(Name::to_string));
    }
    let query: String = prompt.chars().take(MAX_QUERY_CHARS).collect();
    let (loaded_sections, slash_entries, hints) = tokio::join!(
        load_skills(catalog, &requested_names),
        catalog.resolve_entries(&slash_names),
        catalog.get_hints(&query, &excluded_names)
    );

    let mut sections: Vec<_> = loaded_sections.iter().map(|section| section.text.clone()).collect();
    let unresolved_names: Vec<_> = requested_names
        .iter()
        .filter(|name| loaded_sections.iter().all(|section| section.name != **name))
        .collect();
    if let Some(error) = catalog.remote.get_error().filter(|_| !unresolved_names.is_empty()) {
        sections.push(format!(
            "If the user means a skill by {}, get it with loadSkill. It is not here because {error}.",
            format_list(&unresolved_names)
        ));
    }
    for entry in slash_entries.iter().filter(|entry| !requested_names.contains(&entry.name)) {
        sections.push(format_slash_mention(entry));
    }
    if !hints.is_empty() {
        let lines: String = hints.iter().map(format_hint).collect();
        sections.push(format!(
            "These skills may fit this task. If one does, read it and follow it.{lines}"
        ));
    }

    if let Some(history_file) = history_file.filter(|_| !sections.is_empty()) {
        history.hinted_names.extend(hints.iter().map(|hint| hint.name.to_string()));
        history.loaded_names.extend(loaded_sections.into_iter().map(|section| section.name));
        history_file.write(&history);
    }
    sections.join("\n\n")
}

/// Returns the names after `sigil` in `prompt`, with at most [`MAX_REMOTE_LOOKUPS`] that are not
/// local skills.
fn find_bounded_mentions(catalog: &Catalog, sigil: char, prompt: &str) -> Vec<Name> {
    let mut names = find_mentions(sigil, prompt);
    let mut remote_count = 0;
    names.retain(|name| {
        if catalog.find_local_skill(name.as_str()).is_some() {
            return true;
        }
        remote_count += 1;
        remote_count <= MAX_REMOTE_LOOKUPS
    });
    names
}

/// Loads the first page of each of `names`, with an equal share of the budget. A name without a
/// skill is skipped, because it could be a variable.
async fn load_skills(catalog: &Catalog, names: &[Name]) -> Vec<LoadedSection> {
    let entries = catalog.resolve_entries(names).await;
    let page_bytes = LOAD_BUDGET_BYTES / entries.len().max(1);
    let is_valid_page_size = PageSize::try_from(page_bytes).is_ok();
    let mut sections = Vec::new();
    for entry in entries {
        let name = &entry.name;
        let page = if is_valid_page_size {
            catalog.load_skill(LoadArguments::for_skill(name), Some(page_bytes)).await.ok()
        } else {
            None
        };
        let instruction = format_load_instruction(&entry);
        let text = match page {
            Some(page) if is_last_page(&page) => {
                format!("The user wants you to follow the skill {name}.\n{page}")
            }
            Some(page) => format!(
                "The user wants you to follow the skill {name}. This is only its start, so first {instruction}.\n{page}"
            ),
            None => {
                format!("The user wants you to follow the skill {name}, so first {instruction}.")
            }
        };
        sections.push(LoadedSection { name: entry.name, text });
    }
    sections
}

fn is_last_page(page: &str) -> bool {
    page.lines().next().is_some_and(|header| !header.contains(NEXT_OFFSET_FIELD))
}

fn format_slash_mention(entry: &CatalogEntry) -> String {
    let name = &entry.name;
    format!(
        "/{name} is the name of a skill. Tell the user that writing ${name} in a prompt loads it. To follow it now, {}.",
        format_load_instruction(entry)
    )
}

fn format_hint(entry: &CatalogEntry) -> String {
    let description = truncate_text(&sanitize_line(&entry.description), MAX_DESCRIPTION_CHARS);
    format!("\n- {}: {description} ({})", entry.name, format_load_instruction(entry))
}

/// Returns the phrase that tells the model how to read the skill `entry`.
fn format_load_instruction(entry: &CatalogEntry) -> String {
    match &entry.skill_md_path {
        Some(path) => sanitize_line(&format!("read {}", path.display())),
        None => format!("call loadSkill with skill://{}", entry.to_spec()),
    }
}
