//! Reading, approving and rejecting proposals, as a manager.

use bytes::Bytes;
use skillshelf_api_types::{
    self as api, Approval, Diff, ErrorCode, ProposalDetail, ProposalState, Rejection, TextFile,
};
use skillshelf_db::{Executor, ProposalId};
use skillshelf_format::{
    Content, DraftFile, Manifest, NamePolicy, Package, as_text, sanitize_line,
};

use super::{proposal::Proposal, queries, service::ReviewService};
use crate::{
    auth::{
        Access, AuthContext,
        permission::{Manage, ReadAdmin},
    },
    catalog::{Skill, select_workspace_skill},
    error::{Error, Result},
    events::Event,
    skills::{DiffInput, Write, WriteSource, check_has_no_new_credentials},
    stored::Enum,
};

/// The total size of the files that a reviewer can edit before approving.
const MAX_EDITABLE_BYTES: u64 = 1 << 20;

impl ReviewService {
    /// Lists the open proposals, oldest first.
    pub async fn list_proposals(&self, access: &Access<ReadAdmin>) -> Result<Vec<api::Proposal>> {
        let proposals =
            queries::select_open_proposals(access.workspace.id).fetch_all(&self.database).await?;
        Ok(proposals.into_iter().map(|proposal| proposal.metadata).collect())
    }

    /// Returns the proposal `id`. An open one comes with its diff against the current skill.
    pub async fn get_proposal(
        &self,
        access: &Access<ReadAdmin>,
        id: &str,
    ) -> Result<ProposalDetail> {
        let proposal = load_proposal(&self.database, access, id).await?;
        if proposal.metadata.state != ProposalState::Open {
            return Ok(ProposalDetail {
                proposal: proposal.metadata,
                stale: false,
                diff: Diff::default(),
                texts: Vec::new(),
                shared_with: Vec::new(),
            });
        }
        let current = self.find_current_skill(access, &proposal).await?;
        let (old, new) = to_diff_inputs(current.as_ref(), &proposal);
        let diff = self.skills.compute_diff(access, old, new).await?;
        let mut shared_with =
            queries::select_recipient_names(proposal.skill_id, access.workspace.id)
                .fetch_all(&self.database)
                .await?;
        shared_with.sort();
        Ok(ProposalDetail {
            stale: !proposal.is_applicable(access, current.as_ref()),
            texts: self.read_editable_files(&proposal, &diff).await?,
            proposal: proposal.metadata,
            diff,
            shared_with,
        })
    }

    /// Returns the whole change of the open proposal `id` as a unified diff.
    pub async fn get_proposal_patch(&self, access: &Access<ReadAdmin>, id: &str) -> Result<Bytes> {
        let proposal = load_proposal(&self.database, access, id).await?;
        check_is_open(&proposal)?;
        let current = self.find_current_skill(access, &proposal).await?;
        let (old, new) = to_diff_inputs(current.as_ref(), &proposal);
        self.skills.compute_patch(access, old, new).await
    }

    /// Applies the proposal `id`. Fails if it differs from `approval.hash`, or if its base is no
    /// longer the current skill.
    pub async fn approve_proposal(
        &self,
        access: &Access<Manage>,
        id: &str,
        approval: Approval,
    ) -> Result<()> {
        let proposal = load_proposal(&self.database, access, id).await?;
        check_is_unchanged(&proposal, &approval.hash)?;
        let api::Proposal { name, kind, hash, author, .. } = &proposal.metadata;
        let current = self.find_current_skill(access, &proposal).await?;
        if !proposal.is_applicable(access, current.as_ref()) {
            let detail = format!(
                "The skill {name} has changed since this was proposed. Reject it, and the agent can propose again."
            );
            return Err(Error::new(ErrorCode::StaleBase, detail));
        }
        let package = match &proposal.manifest {
            Some(manifest) => Some(self.apply_edits(&proposal, manifest, approval.edits).await?),
            None => None,
        };
        if let Some(package) = package.as_ref().filter(|_| !approval.allow_credentials) {
            check_has_no_new_credentials(package, proposal.manifest.as_ref()).await?;
        }
        let source = WriteSource::Approval {
            proposer: author.clone(),
            import_source: proposal.import_source.clone(),
            is_edited: package
                .as_ref()
                .is_some_and(|package| package.manifest.compute_hash() != *hash),
        };
        let skill_id = proposal.skill_id;
        let write =
            Write { context: access, name, skill_id, base: current.as_ref(), package, source };

        let staged = self.writer.stage(&write).await?;
        let result = async {
            let mut transaction = self.writer.begin(&write, &staged).await?;
            check_is_unchanged(
                &load_proposal(&mut transaction, access, id).await?,
                &approval.hash,
            )?;
            queries::close_proposal(proposal.id, ProposalState::Approved, None)
                .execute(&mut transaction)
                .await?;
            let event = Event::ProposalApproved { skill: name.clone(), kind: Enum(*kind) };
            access.record_event(&mut transaction, &event).await?;
            write.apply(&mut transaction).await?;
            self.writer.commit_and_collect_garbage(transaction, skill_id).await
        }
        .await;
        self.writer.discard_if_rejected(staged, result).await
    }

    /// Closes the proposal `id` without applying it. Fails if it differs from `rejection.hash`.
    pub async fn reject_proposal(
        &self,
        access: &Access<Manage>,
        id: &str,
        rejection: &Rejection,
    ) -> Result<()> {
        let mut transaction =
            self.database.begin_with_account_lock(access.caller.account_id).await?;
        let proposal = load_proposal(&mut transaction, access, id).await?;
        match &rejection.hash {
            Some(hash) => check_is_unchanged(&proposal, hash)?,
            None => check_is_open(&proposal)?,
        }
        let reason = rejection.reason.as_deref().map(sanitize_line).filter(|line| !line.is_empty());
        queries::close_proposal(proposal.id, ProposalState::Rejected, reason.as_deref())
            .execute(&mut transaction)
            .await?;
        let api::Proposal { name, kind, .. } = proposal.metadata;
        let event = Event::ProposalRejected { skill: name, kind: Enum(kind) };
        access.record_event(&mut transaction, &event).await?;
        Ok(transaction.commit().await?)
    }

    /// Returns the skill that has the name of `proposal` now.
    async fn find_current_skill(
        &self,
        context: &AuthContext,
        proposal: &Proposal,
    ) -> Result<Option<Skill>> {
        let query = select_workspace_skill(context.workspace.id, &proposal.metadata.name);
        Ok(query.fetch_optional(&self.database).await?)
    }

    /// Returns the text files that `proposal` adds or changes in `diff`, up to [`MAX_EDITABLE_BYTES`].
    async fn read_editable_files(&self, proposal: &Proposal, diff: &Diff) -> Result<Vec<TextFile>> {
        let Some(manifest) = &proposal.manifest else { return Ok(Vec::new()) };
        let mut remaining_bytes = MAX_EDITABLE_BYTES;
        let mut files = Vec::new();
        for file_diff in &diff.files {
            if let Some(file) = manifest.get(file_diff.path.as_str())
                && !file_diff.binary
                && file.size <= remaining_bytes
            {
                remaining_bytes -= file.size;
                let content = self.blobs.read(proposal.skill_id, file).await?;
                if let Some(text) = as_text(&content) {
                    files.push(TextFile { path: file.path.clone(), text: text.to_owned() });
                }
            }
        }
        Ok(files)
    }

    /// Returns the package of `proposal`, whose files are `manifest`, with the reviewer's `edits`.
    async fn apply_edits(
        &self,
        proposal: &Proposal,
        manifest: &Manifest,
        edits: Vec<TextFile>,
    ) -> Result<Package> {
        let mut files: Vec<DraftFile> = manifest.files().iter().map(DraftFile::from).collect();
        for TextFile { path, text } in edits {
            let file = files.iter_mut().find(|file| file.path == path).ok_or_else(|| {
                Error::new(ErrorCode::UnknownFile, format!("The proposal has no file {path}."))
            })?;
            file.content = Content::Bytes(text.into());
        }
        let name_policy = NamePolicy::Exact(proposal.metadata.name.clone());
        self.writer.validate_package(proposal.skill_id, name_policy, files).await
    }
}

/// Returns the old and the new side of the diff from `current` to `proposal`.
fn to_diff_inputs<'a>(
    current: Option<&'a Skill>,
    proposal: &'a Proposal,
) -> (DiffInput<'a>, DiffInput<'a>) {
    let old = current.map_or(DiffInput::Empty, DiffInput::from);
    let new = match &proposal.manifest {
        Some(manifest) => DiffInput::Stored(proposal.skill_id, manifest),
        None => DiffInput::Empty,
    };
    (old, new)
}

async fn load_proposal(
    executor: impl Into<Executor<'_>>,
    context: &AuthContext,
    id: &str,
) -> Result<Proposal> {
    let query = queries::select_proposal(context.workspace.id, ProposalId::parse_or_nil(id));
    query.fetch_optional(executor).await?.ok_or_else(|| {
        Error::not_found("There is no such proposal. Its agent may have withdrawn it.")
    })
}

fn check_is_open(proposal: &Proposal) -> Result<()> {
    let state = proposal.metadata.state;
    if state == ProposalState::Open {
        return Ok(());
    }
    Err(Error::new(ErrorCode::ProposalClosed, format!("This proposal has already been {state}.")))
}

/// Fails unless `proposal` is open and has `expected_hash`.
fn check_is_unchanged(proposal: &Proposal, expected_hash: &str) -> Result<()> {
    check_is_open(proposal)?;
    if proposal.metadata.hash.to_string() == expected_hash {
        return Ok(());
    }
    let detail = "The proposal has changed since it was read. Read it again before you decide.";
    Err(Error::new(ErrorCode::ProposalChanged, detail))
}
