//! Commits a write, or stores it as a proposal if it needs review.

use bytes::Bytes;
use skillshelf_api_types::{self as api, ErrorCode};
use skillshelf_concurrency::run_blocking;
use skillshelf_db::{ProposalId, Transaction};
use skillshelf_format::{FilePath, Finding, Package, Permissions, Size, scan_file};
use skillshelf_storage::StagedBlobs;

use super::{
    notification::ReviewNotification, policy::needs_review, proposal::Proposal, queries,
    service::ReviewService,
};
use crate::{
    error::{Error, Result},
    events::Event,
    skills::{SavedSkill, Write, WriteSource},
    stored::Enum,
};

const MAX_OPEN_PROPOSALS_PER_TOKEN: i64 = 500;
const MAX_PROPOSED_BYTES_PER_TOKEN: u64 = 256 << 20;
/// The scan stops at this count, since one finding already makes a write need review.
const MAX_FINDINGS: usize = 500;

pub enum WriteResult {
    Saved(Box<SavedSkill>),
    Deleted,
    Proposed {
        proposal: Box<api::Proposal>,
        /// False if the write revised a proposal that was already open.
        is_new: bool,
        /// `None` for a deletion.
        package: Option<Box<Package>>,
    },
}

impl From<Option<SavedSkill>> for WriteResult {
    fn from(saved: Option<SavedSkill>) -> Self {
        saved.map_or(Self::Deleted, |saved| Self::Saved(Box::new(saved)))
    }
}

impl ReviewService {
    /// Submits `write`, whose files are not derived from the caller's open proposal for the skill
    /// (the draft). If there is such a proposal, `write` replaces it.
    pub(crate) async fn submit_replacing_draft(&self, mut write: Write<'_>) -> Result<WriteResult> {
        let mut draft = None;
        if write.context.caller.may_need_review() {
            let latest = self.find_latest_proposal(write.context, write.name).await?;
            draft = latest.filter(|latest| latest.is_applicable(write.context, write.base));
        }
        if let Some(draft) = &draft {
            write.skill_id = draft.skill_id;
        }
        self.submit(write, draft).await
    }

    /// Commits `write`, or stores it as a proposal if it needs review. Either way it replaces
    /// `draft`, the caller's open proposal as it was read.
    pub(crate) async fn submit(
        &self,
        write: Write<'_>,
        draft: Option<Proposal>,
    ) -> Result<WriteResult> {
        if !write.context.caller.may_need_review() {
            return Ok(self.writer.commit(&write).await?.into());
        }
        let findings = self.scan_changed_files(&write).await?;
        let staged = self.writer.stage(&write).await?;
        let result = self.commit_submission(&write, &staged, draft.as_ref(), findings).await;
        self.writer.discard_if_rejected(staged, result).await
    }

    async fn commit_submission(
        &self,
        write: &Write<'_>,
        staged: &StagedBlobs,
        draft: Option<&Proposal>,
        findings: Vec<Finding>,
    ) -> Result<WriteResult> {
        let context = write.context;
        let mut transaction = self.writer.begin(write, staged).await?;
        let latest = queries::select_latest_proposal(context, write.name)
            .fetch_optional(&mut transaction)
            .await?
            .filter(|latest| latest.is_applicable(context, write.base));
        if latest.as_ref().map(|latest| &latest.metadata) != draft.map(|draft| &draft.metadata) {
            let detail = "The draft changed during this save. Try again.";
            return Err(Error::new(ErrorCode::StaleBase, detail));
        }

        let has_findings = !findings.is_empty();
        let result = if !write.is_no_op()
            && needs_review(&mut transaction, context, write.skill_id, has_findings).await?
        {
            self.store_proposal(&mut transaction, write, draft, findings).await?
        } else {
            if let Some(draft) = draft {
                queries::delete_proposal(draft.id).execute(&mut transaction).await?;
            }
            write.apply(&mut transaction).await?.into()
        };
        if draft.is_some() {
            // The draft's previous blobs may now be unreferenced.
            self.writer.commit_and_collect_garbage(transaction, write.skill_id).await?;
        } else {
            transaction.commit().await?;
        }
        if let Some(queue) = &self.notification_queue
            && matches!(result, WriteResult::Proposed { is_new: true, .. })
        {
            queue.wake_workers();
        }
        Ok(result)
    }

    /// Stores `write` as a new proposal, or as the next version of `draft`.
    async fn store_proposal(
        &self,
        transaction: &mut Transaction,
        write: &Write<'_>,
        draft: Option<&Proposal>,
        findings: Vec<Finding>,
    ) -> Result<WriteResult> {
        let context = write.context;
        if context.is_cross_workspace {
            return Err(Error::forbidden(format!(
                "This change needs review in {}, and an agent can only propose into the workspace that it is connected to. Ask your user to make it.",
                context.slug()
            )));
        }
        let id = draft.map_or_else(ProposalId::generate, |draft| draft.id);
        check_proposal_limits(transaction, write, id).await?;
        queries::upsert_proposal(id, write, &findings).execute(&mut *transaction).await?;
        if let WriteSource::Import(import) = &write.source {
            (import.record_result)(None).execute(&mut *transaction).await?;
        }
        let stored = queries::select_proposal(context.workspace.id, id);
        let proposal = stored.fetch_one(&mut *transaction).await?.metadata;

        let skill = write.name.clone();
        let event = match draft {
            Some(_) => Event::ProposalRevised { skill },
            None => Event::ProposalCreated { skill, kind: Enum(proposal.kind) },
        };
        context.record_event(transaction, &event).await?;
        if let Some(queue) = self.notification_queue.as_ref().filter(|_| draft.is_none()) {
            let job = ReviewNotification::new(context.slug(), &proposal).to_job();
            queue.enqueue(transaction, &job).await?;
        }
        Ok(WriteResult::Proposed {
            proposal: Box::new(proposal),
            is_new: draft.is_none(),
            package: write.package.clone().map(Box::new),
        })
    }

    /// Returns the scan's findings in the files of `write` that differ from its base.
    async fn scan_changed_files(&self, write: &Write<'_>) -> Result<Vec<Finding>> {
        let Some(package) = &write.package else { return Ok(Vec::new()) };
        let mut changed_files = Vec::new();
        for file in package.manifest.files() {
            let base_file = write.base.and_then(|base| base.manifest.get(file.path.as_str()));
            if base_file.is_some_and(|base_file| base_file.sha256 == file.sha256) {
                continue;
            }
            let content = match package.contents.get(&file.sha256) {
                Some(content) => content.clone(),
                None => self.blobs.read(write.skill_id, file).await?,
            };
            changed_files.push((file.path.clone(), content));
        }
        let old_skill_md = match write.base {
            None => Bytes::new(),
            Some(base) => match self.blobs.read(write.skill_id, base.manifest.get_skill_md()).await
            {
                // `write` may be replacing the corrupt SKILL.md, so it must not fail.
                Err(skillshelf_storage::Error::Corrupt(_)) => Bytes::new(),
                result => result?,
            },
        };

        let scan_files = move || {
            let scan_changed_file = |(path, content): &(FilePath, Bytes)| {
                let new_permissions =
                    path.is_skill_md().then(|| Permissions::find_widening(&old_skill_md, content));
                new_permissions.flatten().into_iter().chain(scan_file(path, content))
            };
            changed_files.iter().flat_map(scan_changed_file).take(MAX_FINDINGS).collect()
        };
        Ok(run_blocking(scan_files).await)
    }
}

/// Fails if storing `write` as the proposal `id` would exceed a limit on the caller's open proposals.
async fn check_proposal_limits(
    transaction: &mut Transaction,
    write: &Write<'_>,
    id: ProposalId,
) -> Result<()> {
    let credential_id = write.context.caller.credential_id;
    let other_totals =
        queries::select_open_totals(credential_id, id).fetch_one(transaction).await?;
    let other_count = other_totals.proposal_count;
    let size = write.package.as_ref().map_or(0, |package| package.manifest.get_total_size());
    let total_bytes = other_totals.byte_count as u64 + size;
    let exceeded_limit = if other_count >= MAX_OPEN_PROPOSALS_PER_TOKEN {
        format!("{other_count} open proposals, and the limit is {MAX_OPEN_PROPOSALS_PER_TOKEN}")
    } else if other_count > 0 && total_bytes > MAX_PROPOSED_BYTES_PER_TOKEN {
        let limit = Size(MAX_PROPOSED_BYTES_PER_TOKEN);
        format!("{} in open proposals with this one, and the limit is {limit}", Size(total_bytes))
    } else {
        return Ok(());
    };
    let detail = format!("This token has {exceeded_limit}. Ask a manager to review them first.");
    Err(Error::new(ErrorCode::TooManyProposals, detail))
}
