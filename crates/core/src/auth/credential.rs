//! Sessions, personal tokens and agent tokens.

use jiff::Timestamp;
use skillshelf_api_types::{Channel, ErrorCode};
use skillshelf_db::{CredentialId, Database, Transaction, UserId, WorkspaceId};

use super::{
    caller::{Caller, CredentialKind, Scope},
    queries::{self, CredentialRow},
    secret::Secret,
};
use crate::{
    error::{Error, Result},
    label::validate_label,
};

/// The secret that a request presents, and the channel that it came through.
#[derive(Clone, Debug)]
pub struct Credential {
    pub secret: Secret,
    pub channel: Channel,
}

pub struct NewCredential<'a> {
    pub kind: CredentialKind,
    pub user_id: UserId,
    pub name: &'a str,
    pub scope: Scope,
    /// Set only for an agent token.
    pub workspace_id: Option<WorkspaceId>,
    pub expires_at: Option<Timestamp>,
}

impl<'a> NewCredential<'a> {
    /// Returns a personal token that does not expire.
    pub fn personal(user_id: UserId, name: &'a str, scope: Scope) -> Self {
        let kind = CredentialKind::Personal;
        Self { kind, user_id, name, scope, workspace_id: None, expires_at: None }
    }

    /// Stores the credential, and returns its id and its newly generated secret.
    pub async fn insert(self, transaction: &mut Transaction) -> Result<(CredentialId, Secret)> {
        let secret = Secret::generate(match self.kind {
            CredentialKind::Session => "sss",
            CredentialKind::Personal => "ssp",
            CredentialKind::Agent => "ssa",
        });
        let row = CredentialRow {
            id: CredentialId::generate(),
            secret_hash: secret.hash(),
            kind: self.kind,
            name: validate_label("token's name", self.name)?,
            scope: self.scope,
            user_id: self.user_id,
            workspace_id: self.workspace_id,
            expires_at: self.expires_at,
        };
        queries::insert_credential(&row).execute(transaction).await?;
        Ok((row.id, secret))
    }
}

/// Begins a transaction with the account's lock, and fails if the credential of `caller` has been
/// revoked since the request was authorized. Every write that creates a way to sign in uses this.
pub async fn begin_with_credential_check(
    database: &Database,
    caller: &Caller,
) -> Result<Transaction> {
    let mut transaction = database.begin_with_account_lock(caller.account_id).await?;
    if !queries::select_credential(caller.credential_id).has_rows(&mut transaction).await? {
        return Err(create_unauthenticated_error());
    }
    Ok(transaction)
}

pub(super) fn create_unauthenticated_error() -> Error {
    let detail =
        "The token or sign-in is unknown, expired or revoked. Sign in again, or get a new token.";
    Error::new(ErrorCode::Unauthenticated, detail)
}
