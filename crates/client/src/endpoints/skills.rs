//! Listing, reading and writing skills.

use skillshelf_api_types::{
    BaseHash, Examples, HintQuery, Hints, RenameRequest, SaveSkillRequest, SkillDetail, SkillQuery,
    Skills, TransferRequest,
};
use skillshelf_format::Name;

use crate::{
    Call, Client, Transport, WriteOutcome,
    urls::{api_url, append_query, skill_url, workspace_url},
};

impl<T: Transport> Client<T> {
    /// Returns one page of the skills in `workspace` that match `query`.
    pub fn list_skills(&self, workspace: &Name, query: &SkillQuery) -> Call<T, Skills> {
        self.get(append_query(&workspace_url(workspace, &["skills"]), query))
    }

    /// Returns the skills in `workspace` that are relevant to the task in `query`.
    pub fn get_hints(&self, workspace: &Name, query: &HintQuery) -> Call<T, Hints> {
        self.post(workspace_url(workspace, &["hints"]), query)
    }

    /// Returns the metadata and the file list of the skill `name`.
    pub fn get_skill(&self, workspace: &Name, name: &Name) -> Call<T, SkillDetail> {
        self.get(skill_url(workspace, name, &[]))
    }

    /// Creates or replaces the skill `name` with the files in `request`.
    pub fn save_skill(
        &self,
        workspace: &Name,
        name: &Name,
        request: &SaveSkillRequest,
    ) -> Call<T, WriteOutcome<SkillDetail>> {
        self.put(skill_url(workspace, name, &[]), request)
    }

    /// Deletes the skill `name`. Fails if `base` has a hash that is not the current one.
    pub fn delete_skill(
        &self,
        workspace: &Name,
        name: &Name,
        base: &BaseHash,
    ) -> Call<T, WriteOutcome<()>> {
        let url = append_query(&skill_url(workspace, name, &[]), base);
        self.delete(url)
    }

    /// Renames the skill `name` to `request.name`.
    pub fn rename_skill(
        &self,
        workspace: &Name,
        name: &Name,
        request: &RenameRequest,
    ) -> Call<T, ()> {
        self.post(skill_url(workspace, name, &["rename"]), request)
    }

    /// Transfers ownership of the skill `name` to `request.workspace`.
    pub fn transfer_skill(
        &self,
        workspace: &Name,
        name: &Name,
        request: &TransferRequest,
    ) -> Call<T, ()> {
        self.post(skill_url(workspace, name, &["transfer"]), request)
    }

    /// Lists the example skills that the server includes.
    pub fn list_examples(&self) -> Call<T, Examples> {
        self.get(api_url(&["examples"]))
    }

    /// Adds the example skill `name` to `workspace`.
    pub fn add_example(&self, workspace: &Name, name: &Name) -> Call<T, WriteOutcome<SkillDetail>> {
        let url = workspace_url(workspace, &["examples", name.as_str()]);
        self.post(url, &())
    }
}
