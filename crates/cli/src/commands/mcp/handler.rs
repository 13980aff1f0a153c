//! Lists the tools, and dispatches the calls to them.

use rmcp::{
    ErrorData, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
};
use skillshelf_api_types::{Harness, SERVER_NAME};
use skillshelf_sync::catalog::Catalog;

use super::{
    catalog_cache::CatalogCache,
    consent::{CallContext, PendingOffers, ToolOutcome},
    find_mcp::{define_find_mcp_tool, find_mcp_server},
    find_skill::{define_find_skill_tool, find_skill},
    skill_tools::{LocalSearchArguments, forward_write, load_skill, search_skills},
};

pub struct Handler {
    /// Whether `findSkill` and `findMcp` are available.
    has_discovery_tools: bool,
    /// The harness whose settings `findMcp` edits. By default the client's name selects it.
    harness: Option<Harness>,
    instructions: String,
    cache: CatalogCache,
    /// The installs that `findSkill` and `findMcp` have asked the user to confirm.
    offers: PendingOffers,
}

impl Handler {
    pub fn new(catalog: Catalog, has_discovery_tools: bool, harness: Option<Harness>) -> Self {
        let mut instructions = skillshelf_mcp::INSTRUCTIONS.to_owned();
        if !catalog.loaded_skills.is_empty() {
            let uris: Vec<_> =
                catalog.loaded_skills.keys().map(|name| format!("skill://{name}")).collect();
            instructions += &format!(
                "\nThe user has chosen these for this project, so load them first: {}",
                uris.join(" ")
            );
        }
        Self {
            has_discovery_tools,
            harness,
            instructions,
            cache: CatalogCache::new(catalog),
            offers: PendingOffers::default(),
        }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(SERVER_NAME, env!("CARGO_PKG_VERSION")))
            .with_instructions(&self.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: CallContext,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut tools = skillshelf_mcp::define_tools::<LocalSearchArguments>();
        if self.has_discovery_tools {
            tools.extend([define_find_skill_tool(), define_find_mcp_tool()]);
        }
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: CallContext,
    ) -> Result<CallToolResponse, ErrorData> {
        let cache = &self.cache;
        if let Some(state) = &request.request_state {
            return Ok(self.offers.resume_offer(state, request.input_responses, cache).await);
        }
        let arguments = request.arguments.unwrap_or_default();
        let outcome = match &*request.name {
            "searchSkills" => search_skills(cache, arguments).await.map(ToolOutcome::Text),
            "loadSkill" => load_skill(cache, arguments).await.map(ToolOutcome::Text),
            tool @ ("saveSkill" | "deleteSkill") => {
                forward_write(cache, tool, arguments).await.map(ToolOutcome::Text)
            }
            "findSkill" if self.has_discovery_tools => find_skill(cache, arguments, &context).await,
            "findMcp" if self.has_discovery_tools => {
                find_mcp_server(cache, arguments, self.harness, &context).await
            }
            unknown => return Err(skillshelf_mcp::build_unknown_tool_error(unknown)),
        };
        Ok(match outcome {
            Ok(ToolOutcome::Offer(offer)) => {
                self.offers.request_consent(offer, &context, cache).await
            }
            Ok(ToolOutcome::Text(text)) => skillshelf_mcp::to_call_result(Ok(text)).into(),
            Err(message) => skillshelf_mcp::to_call_result(Err(message)).into(),
        })
    }
}
