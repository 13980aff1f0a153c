//! Dispatches each MCP method to the request's [`Call`].

use std::sync::Arc;

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, GetSkillRequestParams, GetSkillResult,
        Implementation, ListResourcesResult, ListSkillsResult, ListToolsResult,
        PaginatedRequestParams, ReadResourceDirectoryRequestParams, ReadResourceDirectoryResult,
        ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};

use super::Call;

type Context = RequestContext<RoleServer>;
type McpResult<T> = Result<T, ErrorData>;

pub struct Handler;

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_resources()
            .enable_skills_with_directory_read();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("skillshelf", env!("CARGO_PKG_VERSION")))
            .with_instructions(skillshelf_mcp::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> McpResult<ListToolsResult> {
        Ok(ListToolsResult::with_all_items(skillshelf_mcp::define_tools::<
            skillshelf_mcp::SearchArguments,
        >()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> McpResult<CallToolResponse> {
        Ok(get_call(&context)?
            .call_tool(&request.name, request.arguments.unwrap_or_default())
            .await?
            .into())
    }

    async fn list_skills(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> McpResult<ListSkillsResult> {
        get_list_call(&context)
            .await?
            .list_skills(page.and_then(|page| page.cursor))
            .await
            .map_err(to_protocol_error)
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        context: Context,
    ) -> McpResult<GetSkillResult> {
        get_list_call(&context).await?.get_skill(&request.uri).await.map_err(to_protocol_error)
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> McpResult<ListResourcesResult> {
        get_list_call(&context)
            .await?
            .list_resources(page.and_then(|page| page.cursor))
            .await
            .map_err(to_protocol_error)
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> McpResult<ReadResourceResponse> {
        match get_call(&context)?.read_resource(&request.uri).await {
            Ok(contents) => Ok(contents.into()),
            Err(error) if error.is_client_error() => {
                Err(ErrorData::resource_not_found(error.log_and_get_message(), None))
            }
            Err(error) => Err(to_protocol_error(error)),
        }
    }

    async fn read_resource_directory(
        &self,
        request: ReadResourceDirectoryRequestParams,
        context: Context,
    ) -> McpResult<ReadResourceDirectoryResult> {
        get_list_call(&context).await?.read_directory(&request.uri).await.map_err(to_protocol_error)
    }
}

/// Returns the [`Call`] of `context`, after acquiring a permit for a response that lists skills or
/// files.
async fn get_list_call(context: &Context) -> McpResult<&Call> {
    let call = get_call(context)?;
    call.acquire_response_permit().await;
    Ok(call)
}

fn get_call(context: &Context) -> McpResult<&Call> {
    let request = context.extensions.get::<http::request::Parts>();
    let call = request.and_then(|request| request.extensions.get::<Arc<Call>>());
    call.map(Arc::as_ref)
        .ok_or_else(|| ErrorData::internal_error("The request was not authorized.", None))
}

fn to_protocol_error(error: skillshelf_core::Error) -> ErrorData {
    if error.is_client_error() {
        ErrorData::invalid_params(error.log_and_get_message(), None)
    } else {
        ErrorData::internal_error(error.log_and_get_message(), None)
    }
}
