//! Records a directory's last proposal, which becomes the directory's base revision once it is approved.
//!
//! The record is a [`state`] file, so every `directory` argument must be canonical.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skillshelf_format::Digest;

use crate::{
    connection::Server,
    error::ignore_not_found,
    skill_ref::SkillRef,
    store::{
        LockEntry,
        state::{self, StateKey},
    },
};

/// The last push from a directory that became a proposal.
#[derive(Serialize, Deserialize)]
pub struct LastProposal {
    /// The hash of the directory's base at the time of the push.
    pub base_hash: Option<Digest>,
    pub proposed: LockEntry,
    /// The time of the push, by the server's clock.
    pub proposed_at: Timestamp,
}

impl LastProposal {
    /// Records this as the last proposal from `directory` to `skill_ref`.
    pub fn write(&self, directory: &Path, skill_ref: &SkillRef) -> Result<()> {
        state::write(directory, StateKey::Proposed(skill_ref), self)
    }

    /// Removes the record of the last proposal from `directory` to `skill_ref`.
    pub fn remove(directory: &Path, skill_ref: &SkillRef) -> Result<()> {
        state::remove(directory, StateKey::Proposed(skill_ref))
    }

    /// Returns the revision that `directory` proposed to `skill_ref` on top of `base`, if it has
    /// been approved. That is the directory's true base, even if a later revision has reverted it.
    pub async fn find_approved(
        server: &Server,
        directory: &Path,
        skill_ref: &SkillRef,
        base: Option<&LockEntry>,
    ) -> Result<Option<LockEntry>> {
        let proposal: Option<Self> = state::read(directory, StateKey::Proposed(skill_ref))?;
        let Some(proposal) = proposal.filter(|proposal| {
            proposal.proposed.server == server.origin
                && proposal.base_hash == base.map(|base| base.hash)
        }) else {
            return Ok(None);
        };
        let history = server.api.list_revisions(&skill_ref.workspace, &skill_ref.name).await;
        let revisions = ignore_not_found(history)?.map(|history| history.revisions);
        let is_approved = revisions.iter().flatten().any(|revision| {
            revision.hash == proposal.proposed.hash && revision.created_at >= proposal.proposed_at
        });
        Ok(is_approved.then_some(proposal.proposed))
    }
}
