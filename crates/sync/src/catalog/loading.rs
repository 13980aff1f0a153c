//! Implements the `loadSkill` tool over the local and the remote skills.

use skillshelf_format::{FilePath, Name, Resolver, SkillUri, sanitize_line};
use skillshelf_mcp::{LoadArguments, PageSize, ToolResult};

use super::{installed::InstalledSkill, resolver::Catalog};

impl Catalog {
    /// Returns the page that `arguments` select, of at most `page_bytes` if that is given. A copy
    /// that tracks a remote skill is read only if the server cannot provide the page.
    pub async fn load_skill(
        &self,
        arguments: LoadArguments,
        page_bytes: Option<usize>,
    ) -> ToolResult {
        let followed_uri = match self.follow_local_reference(&arguments.uri) {
            None => self.follow_remote_reference(&arguments).await,
            uri => uri,
        };
        let uri = followed_uri
            .map_or_else(|| SkillUri::parse_reference(&arguments.uri), Ok)
            .map_err(|error| self.format_not_found(&error.to_string(), &arguments.uri))?;
        let is_remote_only = uri.workspace.is_some() || arguments.draft == Some(true);
        let local_skill = self.find_local_skill(uri.name.as_str()).filter(|_| !is_remote_only);
        let remote_uri = match local_skill {
            Some(skill) => self
                .fetch_tracked_skill(skill)
                .await
                .map(|tracked| SkillUri { workspace: tracked.workspace, ..uri.clone() }),
            None => Some(uri.clone()),
        };
        let offset = arguments.offset.unwrap_or(0);
        if let Some(remote_uri) = remote_uri {
            let arguments =
                serde_json::json!(LoadArguments { uri: remote_uri.to_string(), ..arguments });
            if let Some(result) = self.remote.call_tool("loadSkill", arguments, page_bytes).await {
                return result;
            }
        }

        let Some(skill) = local_skill else {
            let message = format!("There is no skill named {} on this machine.", uri.name);
            return Err(self.format_not_found(&message, uri.name.as_str()));
        };
        let page_size = page_bytes.map_or(Ok(PageSize::default()), PageSize::try_from)?;
        skill.load_page(&uri, page_size, offset, Some(self.describe_local_source(skill)))
    }

    /// If `arguments.uri` contains `..`, returns the URI that the server resolves it to. A local
    /// skill of the resulting name still takes precedence over the server's.
    async fn follow_remote_reference(&self, arguments: &LoadArguments) -> Option<SkillUri> {
        SkillUri::split_reference(&arguments.uri)
            .filter(|(_, reference)| reference.contains(".."))?;
        let page = self
            .remote
            .call_tool("loadSkill", serde_json::json!({ "uri": arguments.uri }), None)
            .await?
            .ok()?;
        page.split_whitespace().next()?.trim_end_matches('/').parse().ok()
    }

    /// Reads `text` as a local skill's URI followed by a reference from its SKILL.md. Returns the
    /// target's URI if that is one of the skill's external files, or is in another local skill.
    fn follow_local_reference(&self, text: &str) -> Option<SkillUri> {
        let (uri, reference) = SkillUri::split_reference(text)?;
        let has_file = |name: &Name, path: &FilePath| {
            let skill = self.find_local_skill(name.as_str());
            skill.is_some_and(|skill| skill.get_canonical_directory().join(path.as_str()).exists())
        };
        if reference.is_empty() || reference.parse().is_ok_and(|path| has_file(&uri.name, &path)) {
            return None;
        }
        let files = self.find_local_skill(uri.name.as_str())?.list_files().ok()?;
        Resolver::new(&uri.name, files.paths(), &has_file).resolve_uri(&uri, reference)
    }

    /// Returns the suffix for the header of a page that is read from the local `skill`.
    fn describe_local_source(&self, skill: &InstalledSkill) -> String {
        let mut header_suffix = format!("from {}", skill.path.display());
        if let Some(source) = self.get_tracked_source(skill) {
            let reason = self
                .remote
                .get_error()
                .unwrap_or("it is gone from the server, or this token cannot read it");
            let skill_ref = source.get_skill_ref(&skill.name);
            header_suffix += &format!(", a copy of {skill_ref} that may be out of date: {reason}");
        }
        sanitize_line(&header_suffix)
    }

    /// Appends the catalog's warnings to `message`, and the names that resemble `requested_name`.
    fn format_not_found(&self, message: &str, requested_name: &str) -> String {
        let message = [vec![message.to_owned()], self.list_warnings()].concat().join(" ");
        skillshelf_mcp::format_skill_not_found(&message, requested_name, self.local.skills.keys())
    }
}
