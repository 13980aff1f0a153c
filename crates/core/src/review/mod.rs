//! Review of writes that are made with a credential that an agent has or can read.
//!
//! A proposal's blobs are stored like a revision's, under the skill's id. No revision refers to
//! them until a manager approves the proposal.

mod decision;
mod notification;
mod policy;
mod proposal;
mod queries;
mod service;
mod submission;

pub use self::{
    notification::{NotificationError, NotificationJob, ReviewNotification},
    policy::check_needs_no_review,
    proposal::{OwnProposal, Proposal},
    service::ReviewService,
    submission::WriteResult,
};
