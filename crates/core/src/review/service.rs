use std::sync::Arc;

use bytes::Bytes;
use jiff::Timestamp;
use skillshelf_db::Database;
use skillshelf_format::{FileEntry, Name};
use skillshelf_storage::BlobStore;

use super::{
    proposal::{OwnProposal, Proposal},
    queries,
};
use crate::{
    auth::{AuthContext, SkillAccess},
    error::Result,
    jobs::JobQueue,
    skills::{SkillService, SkillWriter},
};

pub struct ReviewService {
    pub(crate) database: Database,
    pub(crate) blobs: Arc<BlobStore>,
    pub(crate) skills: Arc<SkillService>,
    pub(crate) writer: Arc<SkillWriter>,
    /// The queue for notifications of new proposals, or `None` if they are disabled.
    pub(crate) notification_queue: Option<Arc<JobQueue>>,
}

impl ReviewService {
    /// Returns the caller's own latest proposal for the skill, in any state.
    pub async fn get_draft<P>(&self, access: &SkillAccess<P>) -> Result<Option<OwnProposal>> {
        Ok(self.find_latest_proposal(access, access.name()).await?.map(OwnProposal))
    }

    /// Returns the content of `file`, which is in the manifest of `draft`.
    pub async fn read_draft_file(&self, draft: &OwnProposal, file: &FileEntry) -> Result<Bytes> {
        Ok(self.blobs.read(draft.0.skill_id, file).await?)
    }

    pub(crate) async fn find_latest_proposal(
        &self,
        context: &AuthContext,
        name: &Name,
    ) -> Result<Option<Proposal>> {
        Ok(queries::select_latest_proposal(context, name).fetch_optional(&self.database).await?)
    }

    /// Deletes the proposals that were closed before `cutoff`, with their blobs.
    pub(crate) async fn delete_proposals_closed_before(&self, cutoff: Timestamp) -> Result<()> {
        for row in queries::select_proposals_closed_before(cutoff).fetch_all(&self.database).await?
        {
            let mut transaction = self.database.begin_with_account_lock(row.account_id).await?;
            queries::delete_proposal(row.id).execute(&mut transaction).await?;
            self.writer.commit_and_collect_garbage(transaction, row.skill_id).await?;
        }
        Ok(())
    }
}
