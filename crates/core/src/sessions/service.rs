use std::sync::Arc;

use jiff::Timestamp;
use skillshelf_api_types::{ErrorCode, PasswordChange, PasswordReset, SignInRequest};
use skillshelf_db::Database;
use skillshelf_format::{Digest, Name, sanitize_line};

use super::{
    one_time_token::consume_sign_in_token,
    password::PasswordHasher,
    queries,
    session::{create_session, set_password},
    throttle,
};
use crate::{
    auth::{
        AccountAccess, Secret, begin_with_credential_check,
        permission::{ManageSelf, ReadAccount},
    },
    error::{Error, Result},
};

/// Signs users in and out. A method without an `AccountAccess` parameter verifies a password or a
/// code itself.
pub struct SessionService {
    pub(crate) database: Database,
    pub(crate) password_hasher: Arc<PasswordHasher>,
}

impl SessionService {
    /// Verifies the password in `request`, and returns a new session's secret.
    pub async fn sign_in(&self, request: SignInRequest) -> Result<Secret> {
        let handle = request.handle.trim().to_lowercase().parse::<Name>().ok();
        let account_name =
            request.account.as_deref().map(normalize_account_name).filter(|name| !name.is_empty());
        let mut users = queries::select_passwords(handle.as_ref(), account_name.as_deref())
            .fetch_by_key(&self.database)
            .await?;
        // A handle that exists in several accounts identifies no user.
        let user = users.pop().filter(|_| users.is_empty());

        // An unknown handle is throttled too, so that the limit does not reveal which users exist.
        let throttle_target = match &user {
            Some(user) => user.user_id.to_string(),
            None => Digest::sha256(format!("{account_name:?} {handle:?}").as_bytes()).to_string(),
        };
        let stored_hash = user.as_ref().and_then(|user| user.password_hash.clone());
        if self.verify_password(&throttle_target, request.password, stored_hash).await?
            && let Some(user) = user
        {
            let mut transaction = self.database.begin().await?;
            // The password may have changed during verification.
            let lock = queries::lock_password(user.user_id, user.password_hash.as_deref());
            if lock.execute(&mut transaction).await? == 1 {
                return create_session(transaction, user.user_id).await;
            }
        }

        let detail = if account_name.is_some() {
            "The account, the handle or the password is wrong."
        } else if queries::select_second_account().has_rows(&self.database).await? {
            "The handle or the password is wrong, or the account's name is needed too."
        } else {
            "The handle or the password is wrong."
        };
        Err(Error::new(ErrorCode::WrongPassword, detail))
    }

    /// Consumes the sign-in link `code`, and returns a new session's secret. Returns `None` if the
    /// link is unknown or has expired.
    pub async fn sign_in_with_link(&self, code: &Secret) -> Result<Option<Secret>> {
        let mut transaction = self.database.begin().await?;
        match consume_sign_in_token(&mut transaction, code).await? {
            Some(user_id) => create_session(transaction, user_id).await.map(Some),
            None => Ok(None),
        }
    }

    /// Consumes the link in `reset`, sets its password, and returns a new session's secret.
    pub async fn complete_password_reset(&self, reset: PasswordReset) -> Result<Secret> {
        let password_hash = self.password_hasher.hash(reset.password).await?;
        let mut transaction = self.database.begin().await?;
        let code = Secret::from(reset.code.as_str());
        let user_id = consume_sign_in_token(&mut transaction, &code).await?.ok_or_else(|| {
            let detail = "This link has been used or has expired. Ask for a new one.";
            Error::new(ErrorCode::LinkExpired, detail)
        })?;
        set_password(&mut transaction, user_id, &password_hash).await?;
        create_session(transaction, user_id).await
    }

    /// Deletes the caller's session. It has no effect on a token.
    pub async fn sign_out(&self, access: &AccountAccess<ReadAccount>) -> Result<()> {
        queries::delete_session(access.credential_id).execute(&self.database).await?;
        Ok(())
    }

    /// Sets the caller's password, and deletes their other sessions.
    pub async fn change_password(
        &self,
        access: &AccountAccess<ManageSelf>,
        change: PasswordChange,
    ) -> Result<()> {
        let user_id = access.user_id;
        let stored_hash = queries::select_password_hash(user_id).fetch_one(&self.database).await?;
        let current_password = change.current.unwrap_or_default();
        if stored_hash.is_some()
            && !self.verify_password(&user_id.to_string(), current_password, stored_hash).await?
        {
            let detail = "The current password is wrong.";
            return Err(Error::new(ErrorCode::WrongCurrentPassword, detail));
        }
        let password_hash = self.password_hasher.hash(change.new).await?;

        let mut transaction = begin_with_credential_check(&self.database, access).await?;
        set_password(&mut transaction, user_id, &password_hash).await?;
        queries::delete_other_sessions(user_id, access.credential_id)
            .execute(&mut transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    pub(crate) async fn delete_expired_failure_counts(&self, now: Timestamp) -> Result<()> {
        queries::delete_expired_failure_counts(now).execute(&self.database).await?;
        Ok(())
    }

    /// Returns whether `password` matches `stored_hash`, within the attempt limit of `throttle_target`.
    async fn verify_password(
        &self,
        throttle_target: &str,
        password: String,
        stored_hash: Option<String>,
    ) -> Result<bool> {
        throttle::count_attempt(&self.database, throttle_target).await?;
        let is_correct = self.password_hasher.verify(password, stored_hash).await;
        if is_correct {
            queries::reset_failure_count(throttle_target).execute(&self.database).await?;
        }
        Ok(is_correct)
    }
}

/// Returns the form of `account_name` by which accounts are looked up.
pub fn normalize_account_name(account_name: &str) -> String {
    sanitize_line(account_name).to_lowercase()
}
