//! Listing and administering an account's users.

use jiff::Timestamp;
use skillshelf_api_types::{
    AccountRole, AgentToken, AgentTokens, ErrorCode, FeedOptions, ResetOptions, UserRemovalOptions,
    Users,
};
use skillshelf_db::{AccountId, CredentialId, Transaction};

use super::{provisioning, queries, service::AccountService};
use crate::{
    auth::{
        AccountAccess, Secret, begin_with_credential_check,
        permission::{ManageSelf, ManageUsers, ReadAccount},
    },
    error::{Error, Result},
    events::Event,
    sessions::{self, LINK_LIFETIME},
    stored::Enum,
    workspaces::{self, UserRecord, VisibleFeeds},
};

impl AccountService {
    /// Lists the account's users by handle and, for an admin, its open invites.
    pub async fn list_users(&self, access: &AccountAccess<ReadAccount>) -> Result<Users> {
        let mut users = queries::select_users(access.account_id).fetch_all(&self.database).await?;
        users.sort_by(|left, right| left.handle.cmp(&right.handle));
        let mut invites = Vec::new();
        if access.account_role >= AccountRole::Admin {
            invites = queries::select_invites(access.account_id, Timestamp::now() - LINK_LIFETIME)
                .fetch_all(&self.database)
                .await?;
        }
        Ok(Users { users, invites })
    }

    /// Gives the user `handle` the account role `role`.
    pub async fn set_account_role(
        &self,
        access: &AccountAccess<ManageUsers>,
        handle: &str,
        role: AccountRole,
        options: FeedOptions,
    ) -> Result<()> {
        access.check_can_manage_role(role)?;
        let (mut transaction, user) = self.lock_managed_user(access, handle).await?;
        let visible_feeds = VisibleFeeds::read(&mut transaction, user.id).await?;
        queries::update_role(user.id, role).execute(&mut transaction).await?;
        check_has_owner(&mut transaction, access.account_id).await?;
        if !options.keep_feeds {
            visible_feeds.rotate_revoked(&mut transaction, access).await?;
        }
        let event = Event::AccountRoleChanged { handle: user.handle, role: Enum(role) };
        access.record_account_event(&mut transaction, &event).await?;
        Ok(transaction.commit().await?)
    }

    /// Revokes the credentials of the user `handle`. Returns the code of a link that sets a new
    /// password, and the revoked agent tokens.
    pub async fn reset_password(
        &self,
        access: &AccountAccess<ManageUsers>,
        handle: &str,
        options: &ResetOptions,
    ) -> Result<(Secret, Vec<AgentToken>)> {
        let (mut transaction, user) = self.lock_managed_user(access, handle).await?;
        let code =
            sessions::reset_credentials(&mut transaction, user.id, Some(access.user_id)).await?;
        let revoked_tokens =
            provisioning::revoke_agent_tokens(&mut transaction, user.id, &options.keep).await?;
        let event =
            Event::PasswordReset { handle: user.handle, revoked_token_count: revoked_tokens.len() };
        access.record_account_event(&mut transaction, &event).await?;
        transaction.commit().await?;
        Ok((code, revoked_tokens))
    }

    /// Lists the agent tokens and the feed URLs that removing the user `handle` would revoke.
    pub async fn preview_user_removal(
        &self,
        access: &AccountAccess<ManageSelf>,
        handle: &str,
    ) -> Result<AgentTokens> {
        let (mut transaction, user) = self.lock_self_or_managed_user(access, handle).await?;
        Ok(AgentTokens {
            tokens: queries::select_agent_tokens(user.id).fetch_all(&mut transaction).await?,
            feeds: VisibleFeeds::read(&mut transaction, user.id).await?.into_slugs(),
        })
    }

    /// Removes the user `handle`, and returns the agent tokens and the feed URLs that were revoked.
    pub async fn remove_user(
        &self,
        access: &AccountAccess<ManageSelf>,
        handle: &str,
        options: &UserRemovalOptions,
    ) -> Result<AgentTokens> {
        let (mut transaction, user) = self.lock_self_or_managed_user(access, handle).await?;
        for token_id in options.reassign.iter().map(|id| CredentialId::parse_or_nil(id)) {
            queries::reassign_agent_token(token_id, user.id, access.user_id)
                .execute(&mut transaction)
                .await?;
        }
        let tokens = queries::select_agent_tokens(user.id).fetch_all(&mut transaction).await?;
        let visible_feeds = VisibleFeeds::read(&mut transaction, user.id).await?;
        queries::delete_user(access.account_id, user.id, &user.handle)
            .execute(&mut transaction)
            .await?;
        check_has_owner(&mut transaction, access.account_id).await?;
        let mut feeds = Vec::new();
        if !options.keep_feeds {
            feeds = visible_feeds.rotate_revoked(&mut transaction, access).await?;
        }
        let event = Event::UserRemoved { handle: user.handle };
        access.record_account_event(&mut transaction, &event).await?;
        transaction.commit().await?;
        Ok(AgentTokens { tokens, feeds })
    }

    /// Begins a transaction and returns the user `handle`, or fails if the caller may not manage them.
    async fn lock_managed_user(
        &self,
        access: &AccountAccess<ManageUsers>,
        handle: &str,
    ) -> Result<(Transaction, UserRecord)> {
        let mut transaction = begin_with_credential_check(&self.database, access).await?;
        let user = workspaces::get_user(&mut transaction, access.account_id, handle).await?;
        access.check_can_manage_role(user.role)?;
        Ok((transaction, user))
    }

    /// Begins a transaction and returns the user `handle`, who is the caller or a user they manage.
    async fn lock_self_or_managed_user(
        &self,
        access: &AccountAccess<ManageSelf>,
        handle: &str,
    ) -> Result<(Transaction, UserRecord)> {
        let mut transaction = begin_with_credential_check(&self.database, access).await?;
        let user = workspaces::get_user(&mut transaction, access.account_id, handle).await?;
        if user.id != access.user_id {
            access.require::<ManageUsers>()?.check_can_manage_role(user.role)?;
        }
        Ok((transaction, user))
    }
}

async fn check_has_owner(transaction: &mut Transaction, account_id: AccountId) -> Result<()> {
    if queries::select_owner(account_id).has_rows(transaction).await? {
        return Ok(());
    }
    Err(Error::new(ErrorCode::LastOwner, "An account needs an owner. Make someone else one first."))
}
