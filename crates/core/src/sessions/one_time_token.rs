//! The codes in one-time links. A token signs its user in or, without a user, creates the first account.

use jiff::{SignedDuration, Timestamp};
use skillshelf_db::{Transaction, UserId};

use super::queries;
use crate::{auth::Secret, error::Result};

pub const LINK_LIFETIME: SignedDuration = SignedDuration::from_hours(7 * 24);

/// Creates a token for `user_id`, or a setup token if that is `None`. `created_by` is the admin who
/// requested it, whose removal or role change invalidates it.
pub async fn create_one_time_token(
    transaction: &mut Transaction,
    user_id: Option<UserId>,
    created_by: Option<UserId>,
) -> Result<Secret> {
    let code = Secret::generate("ssl");
    let expires_at = Timestamp::now() + LINK_LIFETIME;
    queries::insert_one_time_token(code.hash(), user_id, created_by, expires_at)
        .execute(transaction)
        .await?;
    Ok(code)
}

/// Deletes the token `code`, and returns its user if it was a valid sign-in token.
pub async fn consume_sign_in_token(
    transaction: &mut Transaction,
    code: &Secret,
) -> Result<Option<UserId>> {
    Ok(queries::delete_one_time_token(code.hash()).fetch_optional(transaction).await?.flatten())
}

/// Deletes the token `code`, and returns whether it was a valid setup token.
pub async fn consume_setup_token(transaction: &mut Transaction, code: &Secret) -> Result<bool> {
    let token = queries::delete_one_time_token(code.hash()).fetch_optional(transaction).await?;
    Ok(token.is_some_and(|user_id| user_id.is_none()))
}
