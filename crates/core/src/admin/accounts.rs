//! Creates accounts and users, and resets passwords, from the command line.

use skillshelf_api_types::{AccountRole, AgentToken};
use skillshelf_db::{AccountId, Transaction};
use skillshelf_format::Name;

use super::operator::Operator;
use crate::{
    accounts,
    auth::{NewCredential, Scope, Secret},
    error::Result,
    sessions, workspaces,
};

/// The credentials that an operator gives to a new user.
pub struct NewUserCredentials {
    pub token: Secret,
    /// The slug of the user's personal workspace.
    pub workspace: Name,
    pub sign_in_code: Secret,
}

impl Operator {
    pub async fn count_accounts(&self) -> Result<i64> {
        accounts::count_accounts(&self.database).await
    }

    /// Creates the account `name` with the owner `handle`.
    pub async fn create_account(&self, name: &str, handle: &str) -> Result<NewUserCredentials> {
        let handle = handle.parse()?;
        let mut transaction = self.database.begin().await?;
        let account_id = accounts::insert_account(&mut transaction, name).await?;
        create_user(transaction, account_id, handle, AccountRole::Owner).await
    }

    /// Adds the member `handle` to the account `account_name`.
    pub async fn add_member(&self, account_name: &str, handle: &str) -> Result<NewUserCredentials> {
        let account_id = accounts::get_account_id(&self.database, account_name).await?;
        let handle = handle.parse()?;
        let transaction = self.database.begin_with_account_lock(account_id).await?;
        create_user(transaction, account_id, handle, AccountRole::Member).await
    }

    /// Revokes the credentials of the user `handle`. Returns the code of a link that sets a new
    /// password, and the revoked agent tokens.
    pub async fn reset_password(
        &self,
        account_name: &str,
        handle: &str,
        keep_agent_tokens: bool,
    ) -> Result<(Secret, Vec<AgentToken>)> {
        let account_id = accounts::get_account_id(&self.database, account_name).await?;
        let mut transaction = self.database.begin_with_account_lock(account_id).await?;
        let user = workspaces::get_user(&mut transaction, account_id, handle).await?;
        let code = sessions::reset_credentials(&mut transaction, user.id, None).await?;
        let mut revoked_tokens = Vec::new();
        if !keep_agent_tokens {
            revoked_tokens = accounts::revoke_agent_tokens(&mut transaction, user.id, &[]).await?;
        }
        transaction.commit().await?;
        Ok((code, revoked_tokens))
    }

    /// Returns the code of a link that creates the first account, or `None` if an account exists.
    pub async fn create_setup_code(&self) -> Result<Option<Secret>> {
        if self.count_accounts().await? > 0 {
            return Ok(None);
        }
        let mut transaction = self.database.begin().await?;
        let code = sessions::create_one_time_token(&mut transaction, None, None).await?;
        transaction.commit().await?;
        Ok(Some(code))
    }
}

/// Creates a user with a personal token and a sign-in link, and commits `transaction`.
async fn create_user(
    mut transaction: Transaction,
    account_id: AccountId,
    handle: Name,
    role: AccountRole,
) -> Result<NewUserCredentials> {
    let user_id = accounts::insert_user(&mut transaction, account_id, &handle, role).await?;
    let credential = NewCredential::personal(user_id, "From the command line", Scope::Manage);
    let (_, token) = credential.insert(&mut transaction).await?;
    let sign_in_code =
        sessions::create_one_time_token(&mut transaction, Some(user_id), None).await?;
    transaction.commit().await?;
    Ok(NewUserCredentials { token, workspace: handle, sign_in_code })
}
