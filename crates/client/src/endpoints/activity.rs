//! The audit log, usage statistics and change detection.

use skillshelf_api_types::{EventQuery, Events, Usage, WorkspaceVersion};
use skillshelf_format::Name;

use crate::{
    Call, Client, Transport,
    urls::{append_query, workspace_url},
};

impl<T: Transport> Client<T> {
    /// Returns the page of the audit log of `workspace` that `query` selects.
    pub fn list_events(&self, workspace: &Name, query: &EventQuery) -> Call<T, Events> {
        self.get(append_query(&workspace_url(workspace, &["events"]), query))
    }

    /// Returns statistics on how agents use `workspace`.
    pub fn get_usage(&self, workspace: &Name) -> Call<T, Usage> {
        self.get(workspace_url(workspace, &["usage"]))
    }

    /// Returns a value that changes whenever anything in `workspace` does.
    pub fn get_workspace_version(&self, workspace: &Name) -> Call<T, WorkspaceVersion> {
        self.get(workspace_url(workspace, &["pulse"]))
    }
}
