//! The base path of the REST API, and query strings.

use serde::Serialize;

pub const BASE_PATH: &str = "/api/v1";

/// Appends the fields of `query` to `path` as a query string, omitting those that are `None`.
pub fn append_query(path: &str, query: &impl Serialize) -> String {
    match serde_html_form::to_string(query).expect("query must serialize to flat key-value pairs") {
        query if query.is_empty() => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}
