//! The job that notifies reviewers of a new proposal.

use serde::{Deserialize, Serialize};
use skillshelf_api_types::{self as api, ProposalKind};
use skillshelf_format::Name;

use crate::{
    jobs::{JobHandler, JobOutcome, Lease, NewJob},
    stored::Enum,
};

const QUEUE_NAME: &str = "review_notification";
const MAX_ATTEMPTS: i64 = 10;

/// A proposal as it was when it was created. It is also the job's stored payload.
#[derive(Serialize, Deserialize)]
pub struct ReviewNotification {
    pub workspace: Name,
    pub proposal_id: String,
    pub skill: Name,
    kind: Enum<ProposalKind>,
    /// The author's display text. It is untrusted, because it may contain a token's name.
    pub author: String,
    pub finding_count: usize,
}

impl ReviewNotification {
    pub(super) fn new(workspace: &Name, proposal: &api::Proposal) -> Self {
        Self {
            workspace: workspace.clone(),
            proposal_id: proposal.id.clone(),
            skill: proposal.name.clone(),
            kind: Enum(proposal.kind),
            author: proposal.author.to_string(),
            finding_count: proposal.findings.len(),
        }
    }

    pub fn kind(&self) -> ProposalKind {
        self.kind.0
    }

    pub(super) fn to_job(&self) -> NewJob<'static> {
        NewJob::new(QUEUE_NAME, self)
    }
}

pub enum NotificationError {
    /// A later attempt may succeed.
    Transient,
    Permanent,
}

/// Delivers notifications through the function that it wraps.
pub struct NotificationJob<F>(pub F);

impl<F, Delivery> JobHandler for NotificationJob<F>
where
    F: Fn(ReviewNotification) -> Delivery + Sync,
    Delivery: Future<Output = Result<(), NotificationError>> + Send,
{
    type Payload = ReviewNotification;

    fn queue_name(&self) -> &str {
        QUEUE_NAME
    }

    async fn run(&self, notification: ReviewNotification, lease: Lease) -> JobOutcome {
        match self.0(notification).await {
            Err(NotificationError::Transient) if lease.attempt_count < MAX_ATTEMPTS => {
                JobOutcome::retry_with_backoff(lease.attempt_count)
            }
            Ok(()) | Err(_) => JobOutcome::Finished,
        }
    }
}
