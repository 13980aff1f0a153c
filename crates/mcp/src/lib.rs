//! The arguments and result text of the four MCP tools. The server's endpoint and `skillshelf mcp`
//! both use this crate, which does no I/O.

mod definitions;
mod loaded_file;
mod not_found;
mod paging;
mod search_results;

pub use definitions::{
    DeleteArguments, INSTRUCTIONS, LoadArguments, SaveArguments, SearchArguments,
    build_unknown_tool_error, define_tools, parse_arguments, to_call_result,
};
pub use loaded_file::{FOOTER_DELIMITER, LoadedFile, list_directory};
pub use not_found::format_skill_not_found;
pub use paging::PageSize;
pub use search_results::SearchResults;

/// The text of a tool's result, or an error message that tells the agent what to do next.
pub type ToolResult = Result<String, String>;
