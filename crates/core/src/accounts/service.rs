use std::sync::Arc;

use skillshelf_api_types::{AccountRole, CurrentUser, ErrorCode, SetupRequest};
use skillshelf_db::Database;

use super::{provisioning, queries};
use crate::{
    auth::{AccountAccess, Secret, permission::ReadAccount},
    error::{Error, Result},
    sessions::{self, PasswordHasher},
    workspaces,
};

pub struct AccountService {
    pub(crate) database: Database,
    pub(crate) password_hasher: Arc<PasswordHasher>,
}

impl AccountService {
    /// Returns the number of accounts. The sign-in page uses it, so it needs no authentication.
    pub async fn count_accounts(&self) -> Result<i64> {
        provisioning::count_accounts(&self.database).await
    }

    /// Creates the first account with the setup code in `request`, and returns a session's secret.
    pub async fn create_first_account(&self, request: SetupRequest) -> Result<Secret> {
        let handle = request.handle.trim().parse()?;
        let password_hash = self.password_hasher.hash(request.password).await?;

        let mut transaction = self.database.begin().await?;
        let code = Secret::from(request.code.as_str());
        if !sessions::consume_setup_token(&mut transaction, &code).await? {
            let detail = "This link has been used or has expired. If no account exists yet, restart the server for a new one.";
            return Err(Error::new(ErrorCode::LinkExpired, detail));
        }
        let account_id = provisioning::insert_account(&mut transaction, &request.account).await?;
        let user_id =
            provisioning::insert_user(&mut transaction, account_id, &handle, AccountRole::Owner)
                .await?;
        sessions::set_password(&mut transaction, user_id, &password_hash).await?;
        sessions::create_session(transaction, user_id).await
    }

    pub async fn get_current_user(
        &self,
        access: &AccountAccess<ReadAccount>,
    ) -> Result<CurrentUser> {
        let profile = queries::select_profile(access.user_id).fetch_one(&self.database).await?;
        Ok(CurrentUser {
            handle: access.handle.clone(),
            account: profile.account_name,
            role: access.account_role,
            has_password: profile.has_password,
            has_identity: profile.has_identity,
            allows_feeds: profile.allows_feeds,
            workspaces: workspaces::list_visible_workspaces(&self.database, access).await?,
        })
    }
}
