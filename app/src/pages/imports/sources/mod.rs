//! Sources: the repository branches that skills were imported from, and their updates.

mod changes;
mod check;
mod list;
mod page;
mod removal;
mod rows;

use skillshelf_api_types::{FileFilter, Upstream, UpstreamQuery, Upstreams};

pub use self::{list::SourcesPage, page::SourcePage};
use crate::{
    data::{ApiResource, Topic, use_live_resource},
    routing::use_workspace,
};

/// Returns all sources of the current workspace.
pub fn use_upstreams() -> ApiResource<Upstreams> {
    let workspace = use_workspace();
    use_live_resource(
        &[Topic::Skills],
        move || workspace.get(),
        |api, workspace| api.list_upstreams(&workspace, &UpstreamQuery::default()),
    )
}

/// Returns the repository of `upstream`, followed by each option that is not the default.
pub fn format_source_name(upstream: &Upstream) -> String {
    let mut name = upstream.repository.clone();
    if !upstream.base.is_empty() {
        name += &format!("/{}", upstream.base);
    }
    if let Some(reference) = &upstream.reference {
        name += &format!(" at {reference}");
    }
    if upstream.keep == FileFilter::Referenced {
        name += " (referenced files)";
    }
    name
}
