//! The identity behind a request.

use skillshelf_api_types::{AccessLevel, AccountRole, Author, Channel, ErrorCode};
use skillshelf_db::{AccountId, CredentialId, Transaction, UserId, WorkspaceId};
use skillshelf_format::Name;

use crate::{
    error::{Error, Result},
    events::{self, Event},
    stored::store_enums,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CredentialKind {
    Session,
    Personal,
    Agent,
}

/// What a credential may do, within its user's roles. Each scope includes the previous one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Read,
    Write,
    /// Also allows approving proposals, changing settings, and creating a credential with this
    /// scope.
    Manage,
}

store_enums! {
    CredentialKind { Session = "session", Personal = "personal", Agent = "agent" }
    Scope { Read = "read", Write = "write", Manage = "manage" }
}

impl Scope {
    /// Returns the scope for the REST API's `access` and `manage` fields.
    pub fn new(access: AccessLevel, can_manage: bool) -> Self {
        match access {
            AccessLevel::Read => Self::Read,
            AccessLevel::Write if can_manage => Self::Manage,
            AccessLevel::Write => Self::Write,
        }
    }

    pub fn to_access_level(self) -> AccessLevel {
        if self == Self::Read { AccessLevel::Read } else { AccessLevel::Write }
    }
}

/// An authenticated caller. For an agent token, the user is the one who created it.
#[derive(Clone)]
pub struct Caller {
    pub(crate) account_id: AccountId,
    pub(crate) user_id: UserId,
    pub(crate) handle: Name,
    pub(crate) account_role: AccountRole,
    pub(crate) credential_id: CredentialId,
    pub(crate) scope: Scope,
    /// The token's name, if it is an agent token.
    pub(crate) agent_name: Option<String>,
    pub(crate) channel: Channel,
}

impl Caller {
    pub(crate) fn has_agent_token(&self) -> bool {
        self.agent_name.is_some()
    }

    /// Returns whether a model is making the call, with any kind of token.
    pub(crate) fn is_agent(&self) -> bool {
        self.has_agent_token() || self.channel == Channel::Mcp
    }

    /// Returns whether a model could be making the call. An agent with a shell can use the token
    /// that `skillshelf login` saves, which lacks [`Scope::Manage`].
    pub(crate) fn may_need_review(&self) -> bool {
        self.is_agent() || self.scope < Scope::Manage
    }

    pub(crate) fn to_author(&self) -> Author {
        Author {
            handle: self.handle.clone(),
            agent: self.agent_name.clone(),
            via: self.channel,
            approved_by: None,
            proposed_by: None,
        }
    }

    /// Records `event` in the audit log of `workspace_id`, with this caller as the actor.
    pub(crate) async fn record_event(
        &self,
        transaction: &mut Transaction,
        workspace_id: WorkspaceId,
        event: &Event,
    ) -> Result<()> {
        let insert = events::insert_workspace_event(workspace_id, &self.to_author(), event);
        insert.execute(transaction).await?;
        Ok(())
    }

    /// Records `event` in the account's log, with this caller as the actor.
    pub(crate) async fn record_account_event(
        &self,
        transaction: &mut Transaction,
        event: &Event,
    ) -> Result<()> {
        let insert = events::insert_account_event(self.account_id, &self.to_author(), event);
        insert.execute(transaction).await?;
        Ok(())
    }

    /// Fails if the credential's scope is less than `required_scope`.
    pub(super) fn check_scope(&self, required_scope: Scope) -> Result<()> {
        if self.scope >= required_scope {
            Ok(())
        } else if self.scope == Scope::Read {
            let detail = "This token is read-only. To change anything, use one with write access.";
            Err(Error::new(ErrorCode::ReadOnly, detail))
        } else {
            let detail = "This token can work on skills, but cannot approve, change settings or make personal tokens. Use the web app, or `skillshelf login --manage`.";
            Err(Error::new(ErrorCode::CannotManage, detail))
        }
    }
}
