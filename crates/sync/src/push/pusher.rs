//! Pushes one skill directory at a time.

use anyhow::Result;
use skillshelf_api_types::{ErrorCode, ProposalResponse, SaveSkillRequest, SkillDetail};
use skillshelf_client::WriteOutcome;
use skillshelf_format::{
    Digest, DraftFile, Finding, Limits, Manifest, Name, NamePolicy, Notice, Package,
};

use super::{
    files::{describe_skipped_paths, encode_file, read_draft_files},
    references::list_outside_references,
    repair::apply_server_repair,
    target::PushTarget,
};
use crate::{
    connection::Session,
    disk::{SkillDirectory, display_path},
    error::{error_with_hint, get_error_code},
    last_proposal::LastProposal,
    local_skill::LocalSkill,
    outcome::{Outcome, SkillResult},
    skill_ref::SkillRef,
    store::{InstallRoot, LockEntry, LockWaitCallback, LockedStore},
};

#[derive(Clone, Copy, Default)]
pub struct PushOptions {
    /// Whether to replace the server's revision whatever the base is, and to upload every file.
    pub force: bool,
    /// Whether to upload files whose text appears to contain a credential.
    pub allow_credentials: bool,
    /// Whether to skip a directory that was pulled from another workspace, instead of forking it.
    pub skip_foreign_skills: bool,
}

/// Pushes skills from locked stores. Call [`Pusher::write_lock_files`] afterwards.
pub struct Pusher<'a> {
    session: &'a Session,
    limits: Limits,
    stores: Vec<LockedStore>,
    options: PushOptions,
}

impl<'a> Pusher<'a> {
    /// Fetches the server's limits, and locks the store under each of `roots`.
    pub async fn open(
        session: &'a Session,
        roots: Vec<InstallRoot>,
        options: PushOptions,
        on_lock_wait: LockWaitCallback,
    ) -> Result<Self> {
        let limits = session.api.get_server_info().await?.limits;
        let stores = roots.into_iter().map(|root| LockedStore::open(root, on_lock_wait));
        Ok(Self { session, limits, stores: stores.collect::<Result<_>>()?, options })
    }

    pub fn write_lock_files(&self) -> Result<()> {
        self.stores.iter().try_for_each(LockedStore::write_lock_file)
    }

    /// Pushes `local`, unless it has not changed since its base.
    pub async fn push_skill(&self, local: &LocalSkill) -> Result<SkillResult> {
        let store = self.stores.iter().find(|store| Some(&store.root) == local.root.as_ref());
        let source = local.read_source(store.map(|store| &**store))?;
        let workspace = local.get_skill_ref(&self.session.workspace).workspace;
        let foreign_source = source.as_ref().filter(|source| !source.is_in_workspace(&workspace));
        if self.options.skip_foreign_skills
            && let Some(source) = foreign_source
        {
            return skip_foreign_skill(local, source);
        }

        let target = PushTarget::resolve(self.session, local, source.as_ref(), store).await?;
        self.push_to_target(&target, foreign_source).await
    }

    /// Pushes the directory of `target`. `foreign_source` is the lock entry of the skill that the
    /// directory was pulled from, if that skill is in another workspace.
    async fn push_to_target(
        &self,
        target: &PushTarget<'_>,
        foreign_source: Option<&LockEntry>,
    ) -> Result<SkillResult> {
        let PushTarget { local, skill_ref, current, base, .. } = target;
        let force = self.options.force;
        let current_hash = target.get_current_hash();
        let current_files = current
            .as_ref()
            .map(|current| Manifest::try_from(current.files.clone()))
            .transpose()?;
        let base_files = base.as_ref().map(|base| &base.files).or(current_files.as_ref());
        let directory = SkillDirectory::read(&local.path, base_files)?;
        let mut notes = describe_skipped_paths(&directory);
        if let Some(base) = base
            && !force
            && current.is_some()
            && directory.matches_revision(&base.files)
        {
            if Some(base.hash) != current_hash {
                notes.push("the server has a newer version to pull".to_owned());
            }
            let result = SkillResult::new(Outcome::Unchanged, Some(base.hash));
            return Ok(SkillResult { notes, ..result });
        }
        if let Some(current) = current
            && current.skill.owner != skill_ref.workspace
        {
            return Err(create_foreign_owner_error(&current.skill.owner, &local.name));
        }

        let files = read_draft_files(&directory, base_files, &self.limits)?;
        let name_policy = NamePolicy::Exact(skill_ref.name.clone());
        let package = Package::validate(files.clone(), &name_policy, &self.limits)?;
        notes.extend(self.check_credentials(local, &package, current_files.as_ref())?);
        let outside_references = list_outside_references(&package, &local.path).into_iter();
        notes.extend(outside_references.map(|reference| {
            format!("{}, line {}: {}", reference.file, reference.line, reference.message)
        }));
        let is_identical = Some(package.manifest.compute_hash()) == current_hash;
        let needs_repair = package.notices.iter().any(Notice::is_repair);
        let saved = match current {
            Some(current) if is_identical && !force && !needs_repair => current.clone(),
            _ => {
                let replaced_hash =
                    if force || is_identical { current_hash } else { target.get_base_hash() };
                let stored = current_files.as_ref().filter(|_| !force);
                let response = self.save_files(skill_ref, &files, stored, replaced_hash).await;
                match response.map_err(|error| target.explain_save_error(error))? {
                    WriteOutcome::Created(saved) | WriteOutcome::Applied(saved) => saved,
                    WriteOutcome::Proposed(response) => {
                        return record_proposal(target, package.manifest, &response, notes);
                    }
                }
            }
        };

        let saved_files = saved.files.clone().try_into()?;
        target.write_base(&target.create_entry(&saved.skill.owner, saved_files))?;
        notes.extend(
            apply_server_repair(self.session, skill_ref, &directory, &files, &saved).await?,
        );
        if let Some(source) = foreign_source {
            let source = source.get_owner_ref(&local.name);
            notes.push(format!(
                "this is a skill apart from {source}, which the folder still follows; to change that one, push {source}"
            ));
        }
        let outcome = match current {
            None => Outcome::Created,
            Some(_) if is_identical => Outcome::Unchanged,
            Some(_) => Outcome::Pushed,
        };
        let destination = format!("in {}, from {}", skill_ref.workspace, display_path(&local.path));
        Ok(SkillResult { outcome, hash: Some(saved.skill.hash), destination, notes })
    }

    /// Saves `files` as the revision that follows `replaced_hash`. Content that the `stored`
    /// revision has is not uploaded again, unless the server turns out to lack it.
    async fn save_files(
        &self,
        skill_ref: &SkillRef,
        files: &[DraftFile],
        stored: Option<&Manifest>,
        replaced_hash: Option<Digest>,
    ) -> Result<WriteOutcome<SkillDetail>> {
        let send_request = |stored: Option<&Manifest>| {
            let request = SaveSkillRequest {
                files: files.iter().map(|file| encode_file(file, stored)).collect(),
                base_hash: replaced_hash.map(|hash| hash.to_string()),
                allow_credentials: false,
            };
            self.session.api.save_skill(&skill_ref.workspace, &skill_ref.name, &request)
        };
        match send_request(stored).await {
            Err(error) if stored.is_some() && is_content_missing(&error) => {
                send_request(None).await
            }
            result => result,
        }
    }

    /// Fails if `package` has a credential that the `current` revision lacks, because an upload
    /// stays in the history. If credentials are allowed, returns a note instead.
    fn check_credentials(
        &self,
        local: &LocalSkill,
        package: &Package,
        current: Option<&Manifest>,
    ) -> Result<Option<String>> {
        let findings = package.find_new_credentials(current);
        if findings.is_empty() {
            return Ok(None);
        }
        let description =
            format!("what looks like a credential at {}", Finding::format_locations(&findings));
        if self.options.allow_credentials {
            return Ok(Some(format!("sent with {description}")));
        }
        let command = format!("skillshelf push {} --allow-credentials", local.to_argument());
        Err(error_with_hint(
            format!("nothing was sent, since there is {description}"),
            format!("take it out or, if it is only an example, run `{command}`"),
        ))
    }
}

/// Returns whether `error` means that the server lacks content that was sent as a hash. An open
/// proposal can have other files than the current revision, and a stored file can be corrupt.
fn is_content_missing(error: &anyhow::Error) -> bool {
    matches!(get_error_code(error), Some(ErrorCode::UnknownContent | ErrorCode::Corrupt))
}

/// Records that the push of `files` to `target` became a proposal, and returns its result.
fn record_proposal(
    target: &PushTarget,
    files: Manifest,
    response: &ProposalResponse,
    notes: Vec<String>,
) -> Result<SkillResult> {
    let workspace = &target.skill_ref.workspace;
    let proposal = LastProposal {
        base_hash: target.get_base_hash(),
        proposed: target.create_entry(workspace, files),
        proposed_at: response.proposal.updated_at,
    };
    proposal.write(&target.local.path, &target.skill_ref)?;
    let destination = format!("to {workspace}, where it waits for review: {}", response.url);
    Ok(SkillResult { outcome: Outcome::Proposed, hash: None, destination, notes })
}

/// Reports `local` as unchanged if it still matches its `source`, and fails otherwise.
fn skip_foreign_skill(local: &LocalSkill, source: &LockEntry) -> Result<SkillResult> {
    if SkillDirectory::read(&local.path, Some(&source.files))?.matches_revision(&source.files) {
        return Ok(SkillResult::new(Outcome::Unchanged, Some(source.hash)));
    }
    Err(create_foreign_owner_error(&source.owner, &local.name))
}

fn create_foreign_owner_error(owner: &Name, name: &Name) -> anyhow::Error {
    error_with_hint(
        format!("the skill belongs to {owner}"),
        format!(
            "as an editor of {owner}, or with a write grant, run `skillshelf push {owner}:{name}`"
        ),
    )
}
