//! Implements the `loadSkill` tool.

use std::sync::Arc;

use skillshelf_api_types::{ErrorCode, Proposal, ProposalState};
use skillshelf_core::{Error, Result, Skill, permission::Load};
use skillshelf_format::{FilePath, Name, Resolver, SkillUri};
use skillshelf_mcp::{LoadArguments, LoadedFile, list_directory};

use super::{Call, tools::create_argument_error};

impl Call {
    /// Returns one page of the file that `arguments.uri` names, or the listing of a directory.
    pub async fn load_skill(&self, arguments: LoadArguments) -> Result<String> {
        let offset = arguments.offset.unwrap_or(0);
        let mut followed_uri = None;
        if arguments.uri.contains("..") {
            followed_uri = self.follow_reference(&arguments.uri).await?;
        }
        let uri = match followed_uri.map_or_else(|| SkillUri::parse_reference(&arguments.uri), Ok) {
            Ok(uri) => uri,
            Err(error) => {
                return Err(self
                    .create_not_found_error(&error.to_string(), &arguments.uri)
                    .await?);
            }
        };
        if arguments.draft == Some(true) {
            return self.load_draft(&uri, offset).await;
        }
        let (mut uri, mut skill) = self.resolve_skill(uri).await?;
        if skill.get_file(&uri.get_path_or_skill_md()).is_err()
            && let Some(followed_uri) = self.follow_reference(&uri.to_string()).await?
        {
            (uri, skill) = self.resolve_skill(followed_uri).await?;
        }
        let path = uri.get_path_or_skill_md();
        let files = skill.manifest();
        let Some(file) = files.get(path.as_str()) else {
            return list_directory(&uri, files, &path).map_err(Error::not_found);
        };
        if path.is_skill_md() && offset == 0 {
            self.state.services.catalog.record_load(&self.access, &skill);
        }
        self.reserve_for_response(file.size.min(self.page_size.byte_count() as u64)).await;
        let bytes = self.state.services.skills.read_file(&skill, &path).await?;
        let get_disk_instructions = &|| self.format_download_instructions(&uri);
        LoadedFile {
            uri: &uri,
            files,
            file,
            bytes: &bytes,
            header_suffix: None,
            get_disk_instructions,
        }
        .format_page(self.page_size, offset)
        .map_err(create_argument_error)
    }

    /// Reads `text` as a skill's URI followed by a reference from its SKILL.md. Returns the target's
    /// URI if that is one of the skill's external files, or is in another skill.
    async fn follow_reference(&self, text: &str) -> Result<Option<SkillUri>> {
        let Some((uri, reference)) = SkillUri::split_reference(text) else { return Ok(None) };
        let (uri, skill) = match self.resolve_skill(uri).await {
            Err(error) if error.is_client_error() => return Ok(None),
            result => result?,
        };
        let catalog = self.state.services.catalog.get_catalog(&self.access).await?;
        let has_sibling_file = |name: &Name, path: &FilePath| catalog.has_path(name, path);
        Ok(Resolver::new(skill.name(), skill.manifest().paths(), &has_sibling_file)
            .resolve_uri(&uri, reference))
    }

    /// Returns the skill that `uri` names, with its resolved URI. A name without a workspace resolves
    /// to the workspace's own or shared skill, and then to a granted one. A disabled skill still
    /// shadows granted skills, so that disabling it does not substitute another owner's content.
    async fn resolve_skill(&self, uri: SkillUri) -> Result<(SkillUri, Arc<Skill>)> {
        let access = self.authorize_uri::<Load>(&uri).await?;
        let not_found = match self.state.services.catalog.get_skill(&access).await {
            Err(error) if error.code() == ErrorCode::NotFound && uri.workspace.is_none() => error,
            result => return Ok((uri, result?)),
        };
        let owners = match self
            .state
            .services
            .catalog
            .get_catalog(&self.access)
            .await?
            .get(uri.name.as_str())
        {
            Some(_disabled_skill) => Vec::new(),
            None => {
                self.state
                    .services
                    .sharing
                    .list_granting_workspaces(&self.access, &uri.name)
                    .await?
            }
        };
        let mut candidates: Vec<_> = owners
            .into_iter()
            .map(|owner| SkillUri { workspace: Some(owner), ..uri.clone() })
            .collect();
        if candidates.len() > 1 {
            let uri_list: String =
                candidates.iter().map(|candidate| format!("\n{candidate}")).collect();
            return Err(create_argument_error(format!(
                "Several skills named {} are shared with you. Load one of these:{uri_list}",
                uri.name
            )));
        }
        if let Some(granted_uri) = candidates.pop() {
            let skill = self
                .state
                .services
                .catalog
                .get_skill(&self.authorize_uri::<Load>(&granted_uri).await?)
                .await?;
            return Ok((granted_uri, skill));
        }
        Err(
            match self
                .state
                .services
                .review
                .get_draft(&access)
                .await?
                .filter(|draft| draft.manifest().is_some())
            {
                Some(draft) => Error::not_found(format!(
                    "{not_found} {}\nTo read your draft, pass draft: true.",
                    self.format_proposal_status(draft.metadata())
                )),
                None => {
                    self.create_not_found_error(&not_found.to_string(), uri.name.as_str()).await?
                }
            },
        )
    }

    async fn load_draft(&self, uri: &SkillUri, offset: usize) -> Result<String> {
        let draft =
            self.state.services.review.get_draft(&self.authorize_uri::<Load>(uri).await?).await?;
        let draft = draft.ok_or_else(|| {
            Error::not_found(format!(
                "You have no draft of {}. Leave out draft to load the live skill.",
                uri.name
            ))
        })?;
        let path = uri.get_path_or_skill_md();
        let status = self.format_proposal_status(draft.metadata());
        let Some(files) = draft.manifest() else {
            return Ok(format!("{uri} | no draft text\n\n{status}"));
        };
        let Some(file) = files.get(path.as_str()) else {
            return list_directory(uri, files, &path).map_err(Error::not_found);
        };
        let bytes = self.state.services.review.read_draft_file(&draft, file).await?;
        let header_suffix = Some(format!("draft. {status}"));
        let get_disk_instructions = &|| "A draft cannot be downloaded.".to_owned();
        LoadedFile { uri, files, file, bytes: &bytes, header_suffix, get_disk_instructions }
            .format_page(self.page_size, offset)
            .map_err(create_argument_error)
    }

    /// Returns an error with `message` that suggests skill names similar to `requested_name`.
    async fn create_not_found_error(&self, message: &str, requested_name: &str) -> Result<Error> {
        let catalog = self.state.services.catalog.get_catalog(&self.access).await?;
        let names = catalog.skills().filter(|skill| skill.is_enabled()).map(|skill| skill.name());
        Ok(Error::not_found(skillshelf_mcp::format_skill_not_found(message, requested_name, names)))
    }

    /// Describes the review status of the caller's own `proposal`.
    fn format_proposal_status(&self, proposal: &Proposal) -> String {
        match (proposal.state, &proposal.reason) {
            (ProposalState::Open, _) => format!(
                "Your proposal waits for review at {}",
                self.state
                    .settings
                    .public_url
                    .format_proposal_url(self.access.slug(), &proposal.id)
            ),
            (ProposalState::Approved, _) => "Your last proposal was approved.".to_owned(),
            (ProposalState::Rejected, Some(reason)) => {
                format!("Your proposal was rejected: {reason}")
            }
            (ProposalState::Rejected, None) => {
                "Your proposal was rejected, with no reason given.".to_owned()
            }
        }
    }

    fn format_download_instructions(&self, uri: &SkillUri) -> String {
        let workspace = uri.workspace.as_ref().unwrap_or(self.access.slug());
        let name = &uri.name;
        let url = format!(
            "{}{}",
            self.state.settings.public_url,
            skillshelf_client::urls::skill_export_url(workspace, name)
        );
        format!(
            "To get the skill's folder into ~/.agents/skills, run: skillshelf pull {workspace}:{name} --global\n\
             Without that command, put this MCP server's token in SKILLSHELF_TOKEN and run:\n\
             cd \"$(mktemp -d)\" && curl -fsS -H \"Authorization: Bearer $SKILLSHELF_TOKEN\" -o skill.zip '{url}' \
             && unzip -q skill.zip && echo \"$PWD/{name}\""
        )
    }
}
