//! Session and password operations that other services also run inside their own transactions.

use jiff::{SignedDuration, Timestamp};
use skillshelf_db::{Transaction, UserId};

use super::{one_time_token::create_one_time_token, queries};
use crate::{
    auth::{CredentialKind, NewCredential, Scope, Secret},
    error::Result,
};

pub const SESSION_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);

/// Creates a session for `user_id`, commits `transaction`, and returns the session's secret.
pub async fn create_session(mut transaction: Transaction, user_id: UserId) -> Result<Secret> {
    let now = Timestamp::now();
    queries::delete_expired_credentials(user_id, now).execute(&mut transaction).await?;
    let session = NewCredential {
        kind: CredentialKind::Session,
        expires_at: Some(now + SESSION_LIFETIME),
        ..NewCredential::personal(user_id, "Browser", Scope::Manage)
    };
    let (_, secret) = session.insert(&mut transaction).await?;
    transaction.commit().await?;
    Ok(secret)
}

pub async fn set_password(
    transaction: &mut Transaction,
    user_id: UserId,
    password_hash: &str,
) -> Result<()> {
    queries::update_password(user_id, password_hash).execute(transaction).await?;
    Ok(())
}

/// Revokes the credentials of `user_id`, and returns the code of a link that sets a new password.
/// Agent tokens stay valid, since they cannot set a password. `reset_by` is the requesting admin.
pub async fn reset_credentials(
    transaction: &mut Transaction,
    user_id: UserId,
    reset_by: Option<UserId>,
) -> Result<Secret> {
    queries::disconnect_identity(user_id).execute(&mut *transaction).await?;
    queries::reset_failure_count(&user_id.to_string()).execute(&mut *transaction).await?;
    queries::delete_sign_in_methods(user_id).execute(&mut *transaction).await?;
    create_one_time_token(transaction, Some(user_id), reset_by).await
}
