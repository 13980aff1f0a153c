//! Dispatches tool calls, and implements `searchSkills`.

use rmcp::{
    ErrorData,
    model::{CallToolResult, JsonObject},
};
use serde::de::DeserializeOwned;
use skillshelf_api_types::{ErrorCode, SemanticStatus};
use skillshelf_core::{Error, Result};
use skillshelf_mcp::{SearchArguments, SearchResults};

use super::Call;

impl Call {
    /// Runs the tool `name` with `arguments`. A failure of the tool is a result, not a protocol error.
    pub async fn call_tool(
        &self,
        name: &str,
        arguments: JsonObject,
    ) -> Result<CallToolResult, ErrorData> {
        let result = match name {
            "searchSkills" => async { self.search_skills(parse_arguments(arguments)?).await }.await,
            "loadSkill" => async { self.load_skill(parse_arguments(arguments)?).await }.await,
            // The write futures are large, and boxing them keeps this future small for reads.
            "saveSkill" => {
                Box::pin(async { self.save_skill(parse_arguments(arguments)?).await }).await
            }
            "deleteSkill" => {
                Box::pin(async { self.delete_skill(parse_arguments(arguments)?).await }).await
            }
            other => return Err(skillshelf_mcp::build_unknown_tool_error(other)),
        };
        Ok(skillshelf_mcp::to_call_result(result.map_err(|error| error.log_and_get_message())))
    }

    async fn search_skills(&self, arguments: SearchArguments) -> Result<String> {
        let page = self
            .state
            .services
            .search
            .list_skills(&self.access, &arguments.to_skill_query())
            .await?;
        let skills = page.skills.iter().map(|skill| (skill.name(), skill.description())).collect();
        let warnings = Vec::from_iter(page.semantic.and_then(SemanticStatus::format_warning));
        Ok(SearchResults { skills, total: page.total, warnings }.format_text(&arguments))
    }
}

fn parse_arguments<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    skillshelf_mcp::parse_arguments(arguments).map_err(create_argument_error)
}

pub fn create_argument_error(detail: impl ToString) -> Error {
    Error::new(ErrorCode::InvalidArguments, detail)
}
