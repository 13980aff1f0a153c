//! The skill on the server that a push replaces, and the revision on which the push is based.

use anyhow::Result;
use skillshelf_api_types::{ErrorCode, SkillDetail};
use skillshelf_format::{Digest, Manifest, Name};

use crate::{
    connection::Session,
    error::{error_with_hint, get_error_code},
    last_proposal::LastProposal,
    local_skill::LocalSkill,
    skill_ref::SkillRef,
    store::{
        LockEntry, LockedStore,
        state::{self, StateKey},
    },
};

pub struct PushTarget<'a> {
    pub local: &'a LocalSkill,
    pub skill_ref: SkillRef,
    /// The skill that the server has at `skill_ref`, if there is one.
    pub current: Option<SkillDetail>,
    /// The revision of that skill on which the directory is based.
    pub base: Option<LockEntry>,
    origin: &'a str,
    /// The store that records the base. If it is `None`, a state file does.
    base_store: Option<&'a LockedStore>,
}

impl<'a> PushTarget<'a> {
    /// Fetches the skill to which `local` is pushed, and determines the base. `source` is the
    /// revision from which `local` was pulled into `store`.
    pub async fn resolve(
        session: &'a Session,
        local: &'a LocalSkill,
        source: Option<&LockEntry>,
        store: Option<&'a LockedStore>,
    ) -> Result<Self> {
        let skill_ref = local.get_skill_ref(&session.workspace);
        let current = session.get_optional_skill(&skill_ref).await?;
        let current_hash = current.as_ref().map(|current| current.skill.hash);
        let owner = current.as_ref().map_or(&skill_ref.workspace, |current| &current.skill.owner);
        let base = local.read_base(source.cloned(), &skill_ref)?.filter(|base| {
            // An equal hash identifies the skill even if the server's origin has changed.
            base.is_from(&session.origin, owner)
                || base.owner == *owner && Some(base.hash) == current_hash
        });
        // A push to a different skill must not change which skill the store tracks.
        let is_tracked_skill = source
            .is_none_or(|source| source.is_in_workspace(&skill_ref.workspace) && base.is_some());
        let base_store = store.filter(|_| is_tracked_skill);
        let mut target =
            Self { local, skill_ref, current, base, origin: &session.origin, base_store };

        let base = target.base.as_ref();
        if let Some(approved) =
            LastProposal::find_approved(session, &local.path, &target.skill_ref, base).await?
        {
            target.write_base(&approved)?;
            target.base = Some(approved);
        }
        Ok(target)
    }

    pub fn get_current_hash(&self) -> Option<Digest> {
        self.current.as_ref().map(|current| current.skill.hash)
    }

    pub fn get_base_hash(&self) -> Option<Digest> {
        self.base.as_ref().map(|base| base.hash)
    }

    /// Returns an entry for the revision with `files`, of the target skill that `owner` owns.
    pub fn create_entry(&self, owner: &Name, files: Manifest) -> LockEntry {
        LockEntry {
            server: self.origin.to_owned(),
            workspace: self.skill_ref.workspace.clone(),
            owner: owner.clone(),
            hash: files.compute_hash(),
            pinned: self.base.as_ref().is_some_and(|base| base.pinned),
            files,
        }
    }

    /// Records `entry` as the directory's base, and discards the record of its last proposal.
    pub fn write_base(&self, entry: &LockEntry) -> Result<()> {
        let LocalSkill { path, name, .. } = self.local;
        match self.base_store {
            Some(store) => store.set_base(name, entry.clone())?,
            None => state::write(path, StateKey::Pushed(&self.skill_ref), entry)?,
        }
        LastProposal::remove(path, &self.skill_ref)
    }

    /// Adds a hint to `error` if it is a conflict from a save request.
    pub fn explain_save_error(&self, error: anyhow::Error) -> anyhow::Error {
        let SkillRef { workspace, name } = &self.skill_ref;
        let format_hint = |alternative: &str| {
            format!(
                "`skillshelf diff {}` shows the difference; {alternative}--force replaces the server's version",
                self.local.to_argument()
            )
        };
        match get_error_code(&error) {
            Some(ErrorCode::StaleBase) if self.current.is_none() => error_with_hint(
                format!("{workspace} no longer has this skill, which the folder came from"),
                "restore it from “Recently deleted” in the web app, or add --force to create it anew",
            ),
            Some(ErrorCode::StaleBase) if self.local.root.is_some() => {
                error_with_hint(error, format_hint("`skillshelf sync` merges what it can, and "))
            }
            Some(ErrorCode::StaleBase) => error_with_hint(error, format_hint("")),
            // A push to a skill shared from another workspace fails before the request, so
            // `workspace` owns this skill, and the request had no base hash.
            Some(ErrorCode::NameTaken) => error_with_hint(
                format!(
                    "{workspace} already has a skill named {name}, and this folder did not come from it"
                ),
                format_hint(""),
            ),
            _ => error,
        }
    }
}
