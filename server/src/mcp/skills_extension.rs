//! The MCP Skills extension, by which an MCP host (an agent application) loads skills without
//! tool calls. Here `skill://name` is the skill's directory. Every result has a TTL of zero, so
//! that no agent uses a stale revision.

use std::{collections::BTreeMap, sync::Arc};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::future::try_join_all;
use rmcp::model::{
    self, CacheScope, DIRECTORY_MIME_TYPE, GetSkillResult, ListResourcesResult, ListSkillsResult,
    ReadResourceDirectoryResult, ReadResourceResult, Resource, ResourceContents, SkillFrontmatter,
    SkillResource, SkillResources,
};
use skillshelf_core::{Error, Result, Skill, permission::Load};
use skillshelf_format::{FileEntry, FilePath, Frontmatter, Limits, Notice, SkillUri, as_text};

use super::Call;

const SKILLS_PER_PAGE: usize = 100;

impl Call {
    pub async fn list_skills(&self, cursor: Option<String>) -> Result<ListSkillsResult> {
        let (skills, next_cursor) = self.get_page(cursor).await?;
        let entries = skills.iter().map(async |skill| {
            match self.build_skill_entry(&SkillUri::for_skill(skill.name()), skill).await {
                // One corrupt file must not fail the whole list.
                Err(Error::Corrupt(_)) => Ok(None),
                entry => entry.map(Some),
            }
        });
        let entries: Vec<_> = entries.collect();
        let mut list = ListSkillsResult::with_all_items(
            try_join_all(entries).await?.into_iter().flatten().collect(),
        );
        list.next_cursor = next_cursor;
        Ok(list.with_ttl_ms(0).with_cache_scope(CacheScope::Private))
    }

    pub async fn get_skill(&self, uri: &str) -> Result<GetSkillResult> {
        let (uri, skill) = self.resolve_uri(uri).await?;
        if !uri.path.as_ref().is_some_and(FilePath::is_skill_md)
            || !is_portable(&skill)
            || uri.workspace.is_some()
        {
            return Err(Error::not_found(
                "No listed skill has that URI. A skill's URI ends in /SKILL.md.",
            ));
        }
        Ok(GetSkillResult::new(self.build_skill_entry(&uri, &skill).await?)
            .with_ttl_ms(0)
            .with_cache_scope(CacheScope::Private))
    }

    pub async fn list_resources(&self, cursor: Option<String>) -> Result<ListResourcesResult> {
        let (skills, next_cursor) = self.get_page(cursor).await?;
        let resources = skills.iter().map(|skill| {
            let uri = SkillUri::for_file(skill.name(), &FilePath::skill_md());
            Resource::new(uri.to_string(), skill.name().as_str())
                .with_description(skill.description())
                .with_mime_type("text/markdown")
        });
        let mut list = ListResourcesResult::with_all_items(resources.collect());
        list.next_cursor = next_cursor;
        Ok(list.with_ttl_ms(0).with_cache_scope(CacheScope::Private))
    }

    pub async fn read_resource(&self, requested_uri: &str) -> Result<ReadResourceResult> {
        let (uri, skill) = self.resolve_uri(requested_uri).await?;
        let path = uri
            .path
            .ok_or_else(|| Error::not_found("That is a skill's folder. Read its SKILL.md."))?;
        self.reserve_for_response(skill.get_file(&path)?.size).await;
        let bytes = self.state.services.skills.read_file(&skill, &path).await?;
        if path.is_skill_md() {
            self.state.services.catalog.record_load(&self.access, &skill);
        }
        let contents = match as_text(&bytes) {
            Some(text) => ResourceContents::text(text, requested_uri)
                .with_mime_type(guess_media_type(&path).unwrap_or("text/plain")),
            None => ResourceContents::blob(BASE64_STANDARD.encode(&bytes), requested_uri)
                .with_mime_type(guess_media_type(&path).unwrap_or("application/octet-stream")),
        };
        Ok(ReadResourceResult::new(vec![contents])
            .with_ttl_ms(0)
            .with_cache_scope(CacheScope::Private))
    }

    pub async fn read_directory(&self, uri: &str) -> Result<ReadResourceDirectoryResult> {
        let (uri, skill) = self.resolve_uri(uri.trim_end_matches('/')).await?;
        let prefix = uri.path.as_ref().map(|directory| format!("{directory}/")).unwrap_or_default();
        let mut children = BTreeMap::new();
        for file in skill.manifest().files() {
            let Some(relative_path) = file.path.as_str().strip_prefix(&prefix) else { continue };
            let name = relative_path.split('/').next().unwrap_or(relative_path);
            let child = uri.with_path(&format!("{prefix}{name}").parse()?);
            let mut resource =
                Resource::new(child.to_string(), name).with_mime_type(DIRECTORY_MIME_TYPE);
            if name == relative_path {
                resource.mime_type = guess_media_type(&file.path).map(str::to_owned);
                resource.size = Some(file.size);
            }
            children.insert(name, resource);
        }
        if children.is_empty() {
            return Err(Error::not_found("That is not a folder of the skill."));
        }
        let listing = ReadResourceDirectoryResult::with_all_items(children.into_values().collect());
        Ok(listing.with_ttl_ms(0).with_cache_scope(CacheScope::Private))
    }

    async fn resolve_uri(&self, uri: &str) -> Result<(SkillUri, Arc<Skill>)> {
        let uri: SkillUri = uri.parse().map_err(Error::not_found)?;
        let skill =
            self.state.services.catalog.get_skill(&self.authorize_uri::<Load>(&uri).await?).await?;
        Ok((uri, skill))
    }

    /// Returns the page of skills after `cursor`, and the next cursor. A cursor is the last name of the
    /// previous page, so a change between requests skips no skill.
    async fn get_page(&self, cursor: Option<String>) -> Result<(Vec<Arc<Skill>>, Option<String>)> {
        let catalog = self.state.services.catalog.get_catalog(&self.access).await?;
        let last_name = cursor.unwrap_or_default();
        let mut remaining_skills = catalog.skills().filter(|skill| {
            *skill.name().as_str() > *last_name && skill.is_enabled() && is_portable(skill)
        });
        let page: Vec<_> = remaining_skills.by_ref().take(SKILLS_PER_PAGE).cloned().collect();
        let cursor = remaining_skills.next().and(page.last()).map(|last| last.name().to_string());
        Ok((page, cursor))
    }

    async fn build_skill_entry(&self, uri: &SkillUri, skill: &Skill) -> Result<model::Skill> {
        let bytes = self.state.services.skills.read_file(skill, &FilePath::skill_md()).await?;
        let mut fields = Frontmatter::parse(as_text(&bytes).unwrap_or_default())?.fields;
        // Hosts compare the description with the file, so it is the YAML value without normalization.
        let description = fields.shift_remove("description");
        fields.shift_remove("name");
        let mut frontmatter = SkillFrontmatter::new(
            skill.name().as_str(),
            description.as_ref().and_then(|text| text.as_str()).unwrap_or_default(),
        );
        frontmatter.extra = fields;

        let format_uri = |path: &FilePath| uri.with_path(path).to_string();
        let to_resource = |file: &FileEntry| {
            SkillResource::new(format_uri(&file.path), format!("sha256:{}", file.sha256), file.size)
        };
        let resources =
            SkillResources::Files(skill.manifest().files().iter().map(to_resource).collect());
        Ok(model::Skill::new(format_uri(&FilePath::skill_md()), frontmatter, resources))
    }
}

/// Returns whether `skill` is within the limits of MCP hosts, which reject the whole list if one
/// entry exceeds them.
fn is_portable(skill: &Skill) -> bool {
    let files = skill.manifest().files();
    !skill.notices().iter().any(Notice::is_unportable)
        && files.len() as u64 <= Limits::STANDARD.file_count
        && skill.manifest().get_total_size() <= Limits::STANDARD.skill_bytes
}

fn guess_media_type(path: &FilePath) -> Option<&'static str> {
    mime_guess::from_path(path.as_str()).first_raw()
}
