//! Shares with workspaces, and grants to users.

use skillshelf_api_types::{
    BulkShareRequest, BulkShareResult, NewGrant, SetEnabledRequest, SharingGrid, SkillAccessList,
    Skills,
};
use skillshelf_format::Name;

use crate::{
    Call, Client, Transport,
    urls::{api_url, skill_url, workspace_url},
};

impl<T: Transport> Client<T> {
    /// Returns the shares, possible share targets and grants of the skill `name`.
    pub fn get_access_list(&self, workspace: &Name, name: &Name) -> Call<T, SkillAccessList> {
        self.get(skill_url(workspace, name, &["audience"]))
    }

    /// Shares the skill `name` with the workspace `target`.
    pub fn create_share(&self, workspace: &Name, name: &Name, target: &Name) -> Call<T, ()> {
        self.put(skill_url(workspace, name, &["shares", target.as_str()]), &())
    }

    /// Stops sharing the skill `name` with the workspace `target`, which may equal `workspace`.
    pub fn remove_share(&self, workspace: &Name, name: &Name, target: &Name) -> Call<T, ()> {
        self.delete(skill_url(workspace, name, &["shares", target.as_str()]))
    }

    /// Gives the user `handle` the access level in `grant` to the skill `name`.
    pub fn set_grant(
        &self,
        workspace: &Name,
        name: &Name,
        handle: &Name,
        grant: &NewGrant,
    ) -> Call<T, ()> {
        self.put(skill_url(workspace, name, &["grants", handle.as_str()]), grant)
    }

    /// Removes the grant of the user `handle` on the skill `name`.
    pub fn remove_grant(&self, workspace: &Name, name: &Name, handle: &Name) -> Call<T, ()> {
        self.delete(skill_url(workspace, name, &["grants", handle.as_str()]))
    }

    /// Enables or disables the skill `name`.
    pub fn set_skill_enabled(
        &self,
        workspace: &Name,
        name: &Name,
        request: &SetEnabledRequest,
    ) -> Call<T, ()> {
        self.put(skill_url(workspace, name, &["switch"]), request)
    }

    /// Returns the outgoing and incoming shares of `workspace`.
    pub fn get_sharing_grid(&self, workspace: &Name) -> Call<T, SharingGrid> {
        self.get(workspace_url(workspace, &["sharing"]))
    }

    /// Creates or removes a share for each of `request.skills`, and returns the failures.
    pub fn set_shares(
        &self,
        workspace: &Name,
        request: &BulkShareRequest,
    ) -> Call<T, BulkShareResult> {
        self.post(workspace_url(workspace, &["sharing"]), request)
    }

    /// Lists the skills on which the current user has a grant.
    pub fn list_granted_skills(&self) -> Call<T, Skills> {
        self.get(api_url(&["me", "granted"]))
    }
}
