//! Proposals that await review.

use skillshelf_api_types::{Approval, ProposalDetail, Proposals, Rejection};
use skillshelf_format::Name;

use crate::{
    BytesDecoder, Call, Client, Transport,
    urls::{proposal_patch_url, workspace_url},
};

impl<T: Transport> Client<T> {
    /// Lists the open proposals of `workspace`.
    pub fn list_proposals(&self, workspace: &Name) -> Call<T, Proposals> {
        self.get(workspace_url(workspace, &["proposals"]))
    }

    /// Returns the proposal `proposal_id` with its diff.
    pub fn get_proposal(&self, workspace: &Name, proposal_id: &str) -> Call<T, ProposalDetail> {
        self.get(workspace_url(workspace, &["proposals", proposal_id]))
    }

    /// Returns the unified diff of the open proposal `proposal_id`.
    pub fn get_proposal_patch(
        &self,
        workspace: &Name,
        proposal_id: &str,
    ) -> Call<T, Vec<u8>, BytesDecoder> {
        self.get_bytes(proposal_patch_url(workspace, proposal_id))
    }

    /// Approves the proposal `proposal_id`, if it still has the hash in `approval`.
    pub fn approve_proposal(
        &self,
        workspace: &Name,
        proposal_id: &str,
        approval: &Approval,
    ) -> Call<T, ()> {
        self.post(workspace_url(workspace, &["proposals", proposal_id, "approve"]), approval)
    }

    /// Rejects the proposal `proposal_id`.
    pub fn reject_proposal(
        &self,
        workspace: &Name,
        proposal_id: &str,
        rejection: &Rejection,
    ) -> Call<T, ()> {
        self.post(workspace_url(workspace, &["proposals", proposal_id, "reject"]), rejection)
    }
}
