//! One change to a skill, and the rows that it writes.

use skillshelf_api_types::{Author, Channel, ErrorCode, Origin, Source};
use skillshelf_db::{SkillId, Statement, Transaction};
use skillshelf_format::{Name, Package};

use super::{links, queries};
use crate::{
    auth::{AuthContext, SkillAccess},
    catalog::{Skill, select_workspace_skill},
    error::{Error, Result},
    events::{self, Event},
    workspaces::bump_skill_generations,
};

pub struct SavedSkill {
    pub skill: Skill,
    pub outcome: SaveOutcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveOutcome {
    Created,
    Replaced,
    /// The files were identical, so no revision was created.
    Unchanged,
}

/// A new state for one skill name in a workspace.
pub struct Write<'a> {
    pub context: &'a AuthContext,
    pub name: &'a Name,
    /// A new skill has its id before its row exists, because its blobs are stored under that id.
    pub skill_id: SkillId,
    /// The version that this write replaces, or `None` to create the skill.
    pub base: Option<&'a Skill>,
    /// The new files, or `None` to delete the skill.
    pub package: Option<Package>,
    pub source: WriteSource<'a>,
}

/// The operation that produced a write.
pub enum WriteSource<'a> {
    Edit,
    Import(ImportWrite<'a>),
    Restore {
        revision_number: i64,
    },
    /// The package has the skill's new name.
    Rename,
    Approval {
        proposer: Author,
        import_source: Option<Source>,
        /// Whether the approver changed the proposal's files.
        is_edited: bool,
    },
}

pub struct ImportWrite<'a> {
    /// The location on GitHub. `None` for an upload, which keeps the skill's earlier source.
    pub source: Option<Source>,
    /// Whether the skill is enabled, if the write creates it.
    pub is_enabled: bool,
    /// Returns a statement that commits with the write. Its argument is `None` for a proposal.
    pub record_result: &'a (dyn Fn(Option<SaveOutcome>) -> Statement + Sync),
}

impl WriteSource<'_> {
    pub fn import_source(&self) -> Option<&Source> {
        match self {
            Self::Import(ImportWrite { source, .. })
            | Self::Approval { import_source: source, .. } => source.as_ref(),
            Self::Edit | Self::Restore { .. } | Self::Rename => None,
        }
    }
}

impl<'a> Write<'a> {
    pub fn new<P>(
        access: &'a SkillAccess<P>,
        base: Option<&'a Skill>,
        package: Option<Package>,
        source: WriteSource<'a>,
    ) -> Self {
        let skill_id = base.map_or_else(SkillId::generate, |base| base.id);
        Self { context: access, name: access.name(), skill_id, base, package, source }
    }

    pub fn is_no_op(&self) -> bool {
        self.base.map(Skill::hash)
            == self.package.as_ref().map(|package| package.manifest.compute_hash())
    }

    /// Returns who is responsible for the files as they are written.
    pub fn resolve_author(&self) -> Author {
        let caller = self.context.caller.to_author();
        match &self.source {
            WriteSource::Edit | WriteSource::Restore { .. } | WriteSource::Rename => caller,
            WriteSource::Import(_) => Author { via: Channel::Import, ..caller },
            WriteSource::Approval { proposer, is_edited: true, .. } => {
                Author { proposed_by: Some(proposer.to_string()), ..caller }
            }
            WriteSource::Approval { proposer, .. } => {
                Author { approved_by: Some(caller.handle), ..proposer.clone() }
            }
        }
    }

    /// Applies the change in a transaction from `SkillWriter::begin`. Returns `None` for a deletion.
    pub async fn apply(&self, transaction: &mut Transaction) -> Result<Option<SavedSkill>> {
        let skill_id = self.skill_id;
        let workspace = &self.context.workspace;
        let author = self.resolve_author();
        let Some(package) = &self.package else {
            if self.base.is_some() {
                links::soft_delete_skill(transaction, &author, skill_id).await?;
            }
            return Ok(None);
        };

        let outcome = match self.base {
            None => SaveOutcome::Created,
            Some(_) if self.is_no_op() => SaveOutcome::Unchanged,
            Some(_) => SaveOutcome::Replaced,
        };
        let mut statements = Vec::new();
        if outcome == SaveOutcome::Created {
            statements.push(queries::insert_skill(
                skill_id,
                workspace.id,
                self.name,
                self.resolve_origin(),
            ));
            statements.push(queries::insert_workspace_link(workspace.id, skill_id));
        }
        if outcome != SaveOutcome::Unchanged {
            statements.push(queries::insert_revision(
                workspace.account_id,
                skill_id,
                package,
                &author,
            ));
            statements.push(events::insert_workspace_event(
                workspace.id,
                &author,
                &self.to_event(package),
            ));
        }
        if let Some(source) = self.source.import_source() {
            statements.push(queries::update_source(skill_id, source));
        }
        if let WriteSource::Import(import) = &self.source {
            statements.push((import.record_result)(Some(outcome)));
            if outcome == SaveOutcome::Created && !import.is_enabled {
                statements.push(queries::disable_workspace_link(workspace.id, skill_id));
            }
        }
        // Before a rename, this marks the old name as changed, so that caches remove it.
        statements.push(bump_skill_generations(skill_id));
        if matches!(self.source, WriteSource::Rename) {
            links::check_can_rename(transaction, skill_id, &package.name).await?;
            statements.push(queries::update_name(skill_id, &package.name));
        }

        let stored = select_workspace_skill(workspace.id, &package.name)
            .preceded_by(Statement::join(statements))
            .fetch_one(transaction)
            .await?;
        let skill = Skill { notices: package.notices.clone(), ..stored };
        Ok(Some(SavedSkill { skill, outcome }))
    }

    /// Returns the origin of a skill that this write creates. A review does not change it.
    fn resolve_origin(&self) -> Origin {
        let initiator = match &self.source {
            WriteSource::Approval { proposer, .. } => proposer.clone(),
            _ => self.resolve_author(),
        };
        if initiator.via == Channel::Import {
            Origin::Imported
        } else if initiator.is_agent() {
            Origin::Generated
        } else {
            Origin::Custom
        }
    }

    fn to_event(&self, package: &Package) -> Event {
        let skill = self.name.clone();
        match self.source {
            WriteSource::Rename => {
                Event::SkillRenamed { old_name: skill, new_name: package.name.clone() }
            }
            WriteSource::Restore { revision_number } => {
                Event::RevisionRestored { skill, number: revision_number }
            }
            _ if self.resolve_origin() == Origin::Imported => Event::SkillImported { skill },
            _ if self.base.is_none() => Event::SkillCreated { skill },
            _ => Event::SkillChanged { skill },
        }
    }
}

/// Returns the error for a write to `name` whose base is not `current`. `has_base` is false if the
/// write expected the name to be unused.
pub fn create_conflict_error(name: &Name, has_base: bool, current: Option<&Skill>) -> Error {
    let Some(current) = current else {
        let detail = format!(
            "The skill {name} does not exist, or was deleted since it was read. Save it without a base to create it."
        );
        return Error::new(ErrorCode::StaleBase, detail);
    };
    if has_base {
        let detail = format!(
            "{} changed the skill {name} since it was read, and its hash is now {}. Read it again, and make the change on that version.",
            current.metadata.updated_by.handle,
            current.hash()
        );
        Error::new(ErrorCode::StaleBase, detail)
    } else {
        let detail = format!(
            "{} already has a skill named {name}. Choose another name, or give its hash as baseHash to replace it.",
            current.owner_slug()
        );
        Error::new(ErrorCode::NameTaken, detail)
    }
}
