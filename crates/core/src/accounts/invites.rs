//! One-time links that add a user to an account.

use jiff::Timestamp;
use skillshelf_api_types::{AccountRole, ErrorCode, JoinRequest};
use skillshelf_db::{AccountId, Database, InviteId, Transaction};

use super::{provisioning, queries, service::AccountService};
use crate::{
    auth::{AccountAccess, Secret, begin_with_credential_check, permission::ManageUsers},
    error::{Error, Result},
    events::Event,
    sessions::{self, LINK_LIFETIME},
    stored::Enum,
};

/// A transaction that holds an account's lock, and the role of the user that it may create.
pub struct Signup {
    pub transaction: Transaction,
    pub account_id: AccountId,
    pub role: AccountRole,
}

impl AccountService {
    /// Creates an invite for `role`, and returns the code of its link.
    pub async fn create_invite(
        &self,
        access: &AccountAccess<ManageUsers>,
        role: AccountRole,
    ) -> Result<Secret> {
        access.check_can_manage_role(role)?;
        let code = Secret::generate("ssi");
        let mut transaction = begin_with_credential_check(&self.database, access).await?;
        queries::insert_invite(code.hash(), role, access.user_id).execute(&mut transaction).await?;
        let event = Event::InviteCreated { role: Enum(role) };
        access.record_account_event(&mut transaction, &event).await?;
        transaction.commit().await?;
        Ok(code)
    }

    pub async fn delete_invite(&self, access: &AccountAccess<ManageUsers>, id: &str) -> Result<()> {
        let mut transaction = self.database.begin_with_account_lock(access.account_id).await?;
        let delete = queries::delete_invite(access.account_id, InviteId::parse_or_nil(id));
        if delete.execute(&mut transaction).await? == 0 {
            return Err(Error::not_found("There is no such invite."));
        }
        access.record_account_event(&mut transaction, &Event::InviteWithdrawn).await?;
        Ok(transaction.commit().await?)
    }

    /// Consumes the invite in `request`, creates its user, and returns a session's secret.
    pub async fn accept_invite(&self, request: JoinRequest) -> Result<Secret> {
        let handle = request.handle.trim().parse()?;
        let password_hash = self.password_hasher.hash(request.password).await?;
        let Signup { mut transaction, account_id, role } =
            consume_invite(&self.database, &Secret::from(request.code.as_str())).await?;
        let user_id =
            provisioning::register_user(&mut transaction, account_id, handle, role).await?;
        sessions::set_password(&mut transaction, user_id, &password_hash).await?;
        sessions::create_session(transaction, user_id).await
    }
}

/// Begins a transaction in the account of the invite `code`, and deletes the invite in it.
pub async fn consume_invite(database: &Database, code: &Secret) -> Result<Signup> {
    let create_expired_error = || {
        let detail = "This invite has been used or has expired. Ask for a new one.";
        Error::new(ErrorCode::LinkExpired, detail)
    };
    let account_id = queries::select_invite_account(code.hash())
        .fetch_optional(database)
        .await?
        .ok_or_else(create_expired_error)?;
    let mut transaction = database.begin_with_account_lock(account_id).await?;
    let Enum(role) = queries::consume_invite(code.hash(), Timestamp::now() - LINK_LIFETIME)
        .fetch_optional(&mut transaction)
        .await?
        .ok_or_else(create_expired_error)?;
    Ok(Signup { transaction, account_id, role })
}
