//! Workspaces and their members.

use skillshelf_api_types::{
    FeedOptions, Members, Membership, NewWorkspace, Workspace, WorkspaceChange, Workspaces,
};
use skillshelf_format::Name;

use crate::{
    Call, Client, Transport,
    urls::{api_url, append_query, workspace_url},
};

impl<T: Transport> Client<T> {
    /// Lists the current user's workspaces.
    pub fn list_workspaces(&self) -> Call<T, Workspaces> {
        self.get(api_url(&["workspaces"]))
    }

    /// Creates the workspace that `request` describes, with the current user as its manager.
    pub fn create_workspace(&self, request: &NewWorkspace) -> Call<T, Workspace> {
        self.post(api_url(&["workspaces"]), request)
    }

    /// Returns the settings of `workspace` and the caller's role in it.
    pub fn get_workspace(&self, workspace: &Name) -> Call<T, Workspace> {
        self.get(workspace_url(workspace, &[]))
    }

    /// Applies `change` to the settings of `workspace`.
    pub fn update_workspace(
        &self,
        workspace: &Name,
        change: &WorkspaceChange,
    ) -> Call<T, Workspace> {
        self.patch(workspace_url(workspace, &[]), change)
    }

    /// Deletes `workspace`.
    pub fn delete_workspace(&self, workspace: &Name) -> Call<T, ()> {
        self.delete(workspace_url(workspace, &[]))
    }

    /// Lists the members of `workspace`.
    pub fn list_members(&self, workspace: &Name) -> Call<T, Members> {
        self.get(workspace_url(workspace, &["members"]))
    }

    /// Adds the user `handle` to `workspace`, or changes their role in it.
    pub fn set_member(
        &self,
        workspace: &Name,
        handle: &Name,
        membership: &Membership,
        options: &FeedOptions,
    ) -> Call<T, ()> {
        self.put(
            append_query(&workspace_url(workspace, &["members", handle.as_str()]), options),
            membership,
        )
    }

    /// Removes the user `handle` from `workspace`.
    pub fn remove_member(
        &self,
        workspace: &Name,
        handle: &Name,
        options: &FeedOptions,
    ) -> Call<T, ()> {
        self.delete(append_query(&workspace_url(workspace, &["members", handle.as_str()]), options))
    }
}
