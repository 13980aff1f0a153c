use skillshelf_api_types::{self as api, ProposalState, Source};
use skillshelf_db::{ProposalId, SkillId};
use skillshelf_format::{Digest, Manifest};

use crate::{auth::AuthContext, catalog::Skill};

pub struct Proposal {
    pub id: ProposalId,
    /// The skill that it changes, or the id that a new skill will have.
    pub skill_id: SkillId,
    /// `None` if it creates the skill.
    pub base_hash: Option<Digest>,
    /// `None` if it deletes the skill.
    pub manifest: Option<Manifest>,
    pub import_source: Option<Source>,
    pub metadata: api::Proposal,
}

impl Proposal {
    /// Returns whether `current`, the skill that has the proposal's name now, is its base.
    pub fn is_based_on(&self, context: &AuthContext, current: Option<&Skill>) -> bool {
        self.base_hash == current.map(Skill::hash)
            && current.is_none_or(|skill| skill.id == self.skill_id && skill.is_owned_by(context))
    }

    /// Returns whether it is open and based on `current`, so that it can be approved or revised.
    pub fn is_applicable(&self, context: &AuthContext, current: Option<&Skill>) -> bool {
        self.metadata.state == ProposalState::Open && self.is_based_on(context, current)
    }
}

/// The caller's own latest proposal for a skill name. This value authorizes reading its files.
pub struct OwnProposal(pub(super) Proposal);

impl OwnProposal {
    pub fn metadata(&self) -> &api::Proposal {
        &self.0.metadata
    }

    /// Returns the proposed files. A deletion or an approved proposal has none.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.0.manifest.as_ref().filter(|_| self.0.metadata.state != ProposalState::Approved)
    }
}
