//! The URLs of API resources, as a percent-encoded path and query without the server's origin.
//!
//! The public functions return the URLs that pages and messages show as links.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use skillshelf_api_types::DiffQuery;
pub(crate) use skillshelf_api_types::rest::append_query;
use skillshelf_format::{FilePath, Name};

/// All characters but those that RFC 3986 calls unreserved.
const ESCAPED_IN_SEGMENT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Returns the URL that downloads the file `path` of the skill `name`.
pub fn file_url(workspace: &Name, name: &Name, path: &FilePath) -> String {
    append_file_path(skill_url(workspace, name, &["files"]), path)
}

/// Returns the URL that downloads the skill `name` as a zip.
pub fn skill_export_url(workspace: &Name, name: &Name) -> String {
    skill_url(workspace, name, &["export"])
}

/// Returns the URL that downloads all skills of `workspace` as a zip.
pub fn workspace_export_url(workspace: &Name) -> String {
    workspace_url(workspace, &["export"])
}

/// Returns the URL of the unified diff between the two revisions that `query` names.
pub fn patch_url(workspace: &Name, name: &Name, query: &DiffQuery) -> String {
    append_query(&skill_url(workspace, name, &["patch"]), query)
}

/// Returns the URL of the unified diff of the proposal `proposal_id`.
pub fn proposal_patch_url(workspace: &Name, proposal_id: &str) -> String {
    workspace_url(workspace, &["proposals", proposal_id, "patch"])
}

/// Returns the URL of the JSON report of the import `import_id`.
pub fn import_report_url(workspace: &Name, import_id: &str) -> String {
    workspace_url(workspace, &["imports", import_id])
}

/// Returns the URL of the OpenAPI document.
pub fn openapi_url() -> String {
    api_url(&["openapi.json"])
}

/// Returns the URL of the MCP endpoint of `workspace`. `page_bytes` overrides a load's page size.
pub fn mcp_url(workspace: &Name, page_bytes: Option<usize>) -> String {
    append_query(&format!("/mcp/{workspace}"), &[("pageBytes", page_bytes)])
}

pub(crate) fn api_url(segments: &[&str]) -> String {
    append_segments(skillshelf_api_types::rest::BASE_PATH.to_owned(), segments)
}

pub(crate) fn workspace_url(workspace: &Name, segments: &[&str]) -> String {
    append_segments(api_url(&["workspaces", workspace.as_str()]), segments)
}

pub(crate) fn skill_url(workspace: &Name, name: &Name, segments: &[&str]) -> String {
    append_segments(workspace_url(workspace, &["skills", name.as_str()]), segments)
}

pub(crate) fn append_file_path(url: String, path: &FilePath) -> String {
    format!("{url}/{}", path.to_url_encoded())
}

/// Appends each of `segments` to `url` as exactly one path segment.
fn append_segments(mut url: String, segments: &[&str]) -> String {
    for segment in segments {
        url.push('/');
        match *segment {
            // URL parsers resolve dot segments even when they are percent-encoded, so these would
            // select another route. No resource is named "-".
            "" | "." | ".." => url.push('-'),
            segment => url.extend(utf8_percent_encode(segment, ESCAPED_IN_SEGMENT)),
        }
    }
    url
}
