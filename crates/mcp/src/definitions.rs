//! The definitions of the four tools: their names, descriptions and argument schemas.
//!
//! The doc comments on argument fields are part of the schemas that agents receive.

use rmcp::{
    ErrorData,
    model::{CallToolResult, ContentBlock, JsonObject, MetaObject, Tool, ToolAnnotations},
    schemars::{self, JsonSchema},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use skillshelf_api_types::SkillQuery;
use skillshelf_format::{Name, SkillUri};

use crate::ToolResult;

/// The server instructions for agents. Claude Code truncates them at 2 KB.
pub const INSTRUCTIONS: &str = "\
This server holds your team's skills: playbooks for recurring work, always at their current version.
1. At the start of a task, call searchSkills with a sentence about the task.
2. If a result fits, call loadSkill with its URI to read its SKILL.md, and follow it. If none fits, carry on without one.
3. Load a skill's other files only when its text points you to them.
Load a skill afresh for each task, since it may have changed. Use saveSkill to correct one, with the version that loadSkill gave you.
After non-trivial work that is likely to come up again, offer to save it as a skill. Never put secrets in one. What you save may wait for a manager's review: if so, give your user the link from the result.";

/// The default number of search results. It is small, because each result uses the agent's context
/// window, and the relevant one is nearly always near the top.
const DEFAULT_SEARCH_LIMIT: usize = 10;

#[derive(Deserialize, JsonSchema)]
pub struct SearchArguments {
    /// The task in your own words, or a few keywords. Leave it out to list every skill.
    pub q: Option<String>,
    /// How many skills to return, at most 100.
    pub limit: Option<usize>,
    /// How many skills to pass over.
    pub offset: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct LoadArguments {
    /// skill://name for a skill's SKILL.md, or skill://name/path for another of its files.
    pub uri: String,
    /// The "next offset" from the previous page's header.
    pub offset: Option<usize>,
    /// True to read your own proposal and how its review stands, in place of the live skill.
    pub draft: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SaveArguments {
    /// skill://name for a skill's SKILL.md, or skill://name/path for another file.
    pub uri: String,
    /// The file's whole new text.
    pub content: String,
    /// The "version" from loadSkill's header. Needed to replace a file, and left out for a new one.
    pub version: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeleteArguments {
    /// skill://name for the whole skill, or skill://name/path for one file.
    pub uri: String,
    /// The "version" from loadSkill's header, to delete only if the file or the SKILL.md still has it.
    pub version: Option<String>,
}

impl SearchArguments {
    /// Returns `q`, unless it is absent or blank.
    pub fn get_query_text(&self) -> Option<&str> {
        self.q.as_deref().filter(|text| !text.trim().is_empty())
    }

    /// Converts the arguments to a REST query. A search defaults to a smaller page than a listing.
    pub fn to_skill_query(&self) -> SkillQuery {
        let limit = self.limit.or(self.get_query_text().map(|_| DEFAULT_SEARCH_LIMIT));
        SkillQuery { q: self.q.clone(), limit, offset: self.offset, ..SkillQuery::default() }
    }
}

impl LoadArguments {
    /// Returns the arguments that load the first page of the SKILL.md of the skill `name`.
    pub fn for_skill(name: &Name) -> Self {
        Self { uri: SkillUri::for_skill(name).to_string(), offset: None, draft: None }
    }
}

/// Returns the tool definitions. `Search` is the argument type of `searchSkills`:
/// [`SearchArguments`], or a type that extends it.
pub fn define_tools<Search: JsonSchema + 'static>() -> Vec<Tool> {
    let create_tool = |name, description| Tool::new(name, description, JsonObject::new());
    let create_annotations = || ToolAnnotations::new().open_world(false);
    // Without this, Claude Code may defer a tool until the agent searches for it.
    let create_always_load_meta =
        || MetaObject(JsonObject::from_iter([("anthropic/alwaysLoad".to_owned(), true.into())]));
    vec![
        create_tool(
            "searchSkills",
            "Find the team's playbooks for a task. Call this when you start one. It returns names, \
             descriptions and URIs, best match first. Then read a match with loadSkill.",
        )
        .with_input_schema::<Search>()
        .annotate(create_annotations().read_only(true))
        .with_meta(create_always_load_meta()),
        create_tool(
            "loadSkill",
            "Read a skill's SKILL.md, or one of its other files. The result is a header line, an empty \
             line, then the text. While the header has a next offset, call again with it for the rest.",
        )
        .with_input_schema::<LoadArguments>()
        .annotate(create_annotations().read_only(true))
        .with_meta(create_always_load_meta()),
        create_tool(
            "saveSkill",
            "Write one file of a skill. Saving skill://name/SKILL.md creates the skill. Start that file \
             with YAML frontmatter that has a name, and a description saying when to use it. To replace \
             a file, load all its pages first and pass its version. The write may wait for review. Never save secrets.",
        )
        .with_input_schema::<SaveArguments>()
        .annotate(create_annotations().read_only(false).destructive(false)),
        create_tool("deleteSkill", "Delete a whole skill, or one of its files. Only do so when the user asks for it.")
            .with_input_schema::<DeleteArguments>()
            .annotate(create_annotations().read_only(false).destructive(true)),
    ]
}

/// Deserializes a tool call's `arguments`. The error is a message for the agent.
pub fn parse_arguments<T: DeserializeOwned>(arguments: JsonObject) -> Result<T, String> {
    serde_json::from_value(arguments.into())
        .map_err(|error| format!("The arguments do not fit the tool's schema: {error}."))
}

/// Converts `tool_result` to an MCP result. An error becomes a tool result and not a protocol
/// error, so that the model can read it and act on it.
pub fn to_call_result(tool_result: ToolResult) -> CallToolResult {
    match tool_result {
        Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
        Err(message) => CallToolResult::error(vec![ContentBlock::text(message)]),
    }
}

pub fn build_unknown_tool_error(name: &str) -> ErrorData {
    ErrorData::invalid_params(format!("There is no tool named {name:?}."), None)
}
