//! Users' identities at an OpenID Connect provider.
//!
//! An identity is connected to a user only by that user, or by creating the user. A matching name
//! or email address never gives access to an existing user.

use skillshelf_api_types::{AccountRole, Channel, ErrorCode};
use skillshelf_db::{AccountId, Transaction, UserId};
use skillshelf_format::Name;

use super::{
    invites::{Signup, consume_invite},
    provisioning, queries,
    service::AccountService,
};
use crate::{
    auth::{AccountAccess, Secret, begin_with_credential_check, permission::ManageSelf},
    error::{Error, Result},
    events::Event,
    sessions, workspaces,
};

const MAX_HANDLE_PREFIX_CHARS: usize = 40;

/// The verified claims of an ID token.
pub struct Identity {
    pub issuer: String,
    pub subject: String,
    /// The username or email address from which a new user's handle is derived.
    pub nickname: String,
}

/// Decides whether an unknown identity becomes a new user.
pub enum SignupPolicy<'a> {
    /// It joins through the invite that has this code.
    Invite(Secret),
    /// It becomes a member of the account that has this name.
    Account(&'a str),
    Deny,
}

impl AccountService {
    /// Signs in the user of `identity`, whom `policy` may create first. Returns a session's secret.
    pub async fn sign_in_with_identity(
        &self,
        identity: &Identity,
        policy: SignupPolicy<'_>,
    ) -> Result<Secret> {
        let existing = queries::select_identity(&identity.issuer, &identity.subject)
            .fetch_optional(&self.database)
            .await?;
        if let Some(row) = existing.as_ref().filter(|row| row.connected) {
            return sessions::create_session(self.database.begin().await?, row.user_id).await;
        }

        let Signup { mut transaction, account_id, role } = match policy {
            SignupPolicy::Invite(code) => consume_invite(&self.database, &code).await?,
            // An identity that was disconnected needs an invite. Otherwise signing in with it would
            // create a second user for the same person.
            SignupPolicy::Account(name) if existing.is_none() => {
                let account_id = provisioning::get_account_id(&self.database, name).await?;
                let transaction = self.database.begin_with_account_lock(account_id).await?;
                Signup { transaction, account_id, role: AccountRole::Member }
            }
            SignupPolicy::Account(_) | SignupPolicy::Deny => {
                let detail = "Nobody here has that identity. Open an invite, or sign in with your password and connect it.";
                return Err(Error::new(ErrorCode::UnknownIdentity, detail));
            }
        };
        let handle =
            find_available_handle(&mut transaction, account_id, &identity.nickname).await?;
        let user_id =
            provisioning::register_user(&mut transaction, account_id, handle, role).await?;
        replace_identity(&mut transaction, user_id, identity).await?;
        sessions::create_session(transaction, user_id).await
    }

    /// Lets `identity` sign in as the caller, in place of their previous identity.
    pub async fn connect_identity(
        &self,
        access: &AccountAccess<ManageSelf>,
        identity: &Identity,
    ) -> Result<()> {
        // Require a browser session: otherwise a leaked token could connect an identity that
        // survives the token's revocation.
        if access.channel != Channel::Browser {
            return Err(Error::forbidden("Connect it from the web app."));
        }
        let mut transaction = begin_with_credential_check(&self.database, access).await?;
        replace_identity(&mut transaction, access.user_id, identity).await?;
        access.record_account_event(&mut transaction, &Event::IdentityConnected).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn disconnect_identity(&self, access: &AccountAccess<ManageSelf>) -> Result<()> {
        let mut transaction = begin_with_credential_check(&self.database, access).await?;
        sessions::disconnect_identity(access.user_id).execute(&mut transaction).await?;
        access.record_account_event(&mut transaction, &Event::IdentityDisconnected).await?;
        Ok(transaction.commit().await?)
    }
}

/// Makes `identity` the only identity of `user_id`, or fails if it is connected to another user.
async fn replace_identity(
    transaction: &mut Transaction,
    user_id: UserId,
    identity: &Identity,
) -> Result<()> {
    queries::delete_identity(user_id).execute(&mut *transaction).await?;
    let upsert = queries::upsert_identity(&identity.issuer, &identity.subject, user_id);
    if upsert.execute(transaction).await? == 0 {
        return Err(Error::new(ErrorCode::IdentityTaken, "That identity is someone else's here."));
    }
    Ok(())
}

/// Derives a handle from `nickname`: `Ana.Lima@example.com` gives `ana-lima` or, if that is taken,
/// `ana-lima-2`.
async fn find_available_handle(
    transaction: &mut Transaction,
    account_id: AccountId,
    nickname: &str,
) -> Result<Name> {
    let local_part = nickname.split('@').next().unwrap_or_default();
    let prefix: String = local_part.chars().take(MAX_HANDLE_PREFIX_CHARS).collect();
    let prefix = Name::slugify(&prefix).map_or("member".to_owned(), |name| name.to_string());
    let mut handle = prefix.parse()?;
    let mut suffix = 1;
    while workspaces::is_slug_taken(transaction, account_id, &handle).await? {
        suffix += 1;
        handle = format!("{prefix}-{suffix}").parse()?;
    }
    Ok(handle)
}
