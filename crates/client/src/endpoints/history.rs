//! Revisions and deleted skills.

use skillshelf_api_types::{
    BulkShareResult, DeletedSkills, Diff, DiffQuery, RestoreRequest, Revisions, SkillDetail,
};
use skillshelf_format::{Digest, Name};

use crate::{
    BytesDecoder, Call, Client, Transport, WriteOutcome,
    urls::{append_query, patch_url, skill_url, workspace_url},
};

impl<T: Transport> Client<T> {
    /// Lists the revisions of the skill `name` that the caller may see.
    pub fn list_revisions(&self, workspace: &Name, name: &Name) -> Call<T, Revisions> {
        self.get(skill_url(workspace, name, &["revisions"]))
    }

    /// Compares the two revisions of the skill `name` that `query` names.
    pub fn diff_revisions(
        &self,
        workspace: &Name,
        name: &Name,
        query: &DiffQuery,
    ) -> Call<T, Diff> {
        self.get(append_query(&skill_url(workspace, name, &["diff"]), query))
    }

    /// Returns the unified diff between the two revisions that `query` names.
    pub fn get_patch(
        &self,
        workspace: &Name,
        name: &Name,
        query: &DiffQuery,
    ) -> Call<T, Vec<u8>, BytesDecoder> {
        self.get_bytes(patch_url(workspace, name, query))
    }

    /// Returns the skill in `workspace` that has a revision with `hash`, whatever its current name.
    pub fn find_skill_by_revision(&self, workspace: &Name, hash: &Digest) -> Call<T, SkillDetail> {
        self.get(workspace_url(workspace, &["revisions", &hash.to_string()]))
    }

    /// Makes the revision `request.hash` the current content of the skill `name`.
    pub fn restore_revision(
        &self,
        workspace: &Name,
        name: &Name,
        request: &RestoreRequest,
    ) -> Call<T, WriteOutcome<SkillDetail>> {
        let url = skill_url(workspace, name, &["restore"]);
        self.post(url, request)
    }

    /// Permanently deletes the revision `revision_number` of the skill `name`.
    pub fn purge_revision(
        &self,
        workspace: &Name,
        name: &Name,
        revision_number: i64,
    ) -> Call<T, ()> {
        self.delete(skill_url(workspace, name, &["revisions", &revision_number.to_string()]))
    }

    /// Lists the deleted skills of `workspace` that can still be restored.
    pub fn list_deleted_skills(&self, workspace: &Name) -> Call<T, DeletedSkills> {
        self.get(workspace_url(workspace, &["deleted"]))
    }

    /// Restores the deleted skill `skill_id`, and returns the shares that could not be restored.
    pub fn restore_deleted_skill(
        &self,
        workspace: &Name,
        skill_id: &str,
    ) -> Call<T, BulkShareResult> {
        self.post(workspace_url(workspace, &["deleted", skill_id, "restore"]), &())
    }

    /// Permanently deletes the deleted skill `skill_id`.
    pub fn purge_deleted_skill(&self, workspace: &Name, skill_id: &str) -> Call<T, ()> {
        self.delete(workspace_url(workspace, &["deleted", skill_id]))
    }
}
