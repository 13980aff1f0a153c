use jiff::Timestamp;
use skillshelf_db::{CredentialId, FromRow, Millis, Query, Statement, UserId, sql};
use skillshelf_format::{Digest, Name};

#[derive(FromRow)]
pub struct PasswordRow {
    pub user_id: UserId,
    pub password_hash: Option<String>,
}

#[derive(FromRow)]
pub struct FailureCountRow {
    pub count: i64,
    pub ends_at: Millis,
}

/// Selects up to two users who have `handle`, in the account `folded_name` or else in any account.
pub fn select_passwords(handle: Option<&Name>, folded_name: Option<&str>) -> Query<PasswordRow> {
    sql!(
        "SELECT u.id AS user_id, u.password_hash FROM users u JOIN accounts a ON a.id = u.account_id
         WHERE u.handle = $1 AND a.folded_name = COALESCE($2, a.folded_name) LIMIT 2",
        handle,
        folded_name
    )
    .into_rows()
}

pub fn select_password_hash(user_id: UserId) -> Query<Option<String>> {
    sql!("SELECT password_hash FROM users WHERE id = $1", user_id).into_scalar()
}

pub fn select_second_account() -> Statement {
    sql!("SELECT 1 FROM accounts LIMIT 1 OFFSET 1")
}

/// Locks the row of `user_id` if it still has `password_hash`, and otherwise affects no row.
pub fn lock_password(user_id: UserId, password_hash: Option<&str>) -> Statement {
    sql!(
        "UPDATE users SET password_hash = $2 WHERE id = $1 AND password_hash = $2",
        user_id,
        password_hash
    )
}

/// Sets the password of `user_id`, and invalidates their one-time links.
pub fn update_password(user_id: UserId, password_hash: &str) -> Statement {
    sql!(
        "UPDATE users SET password_hash = $2 WHERE id = $1;
         DELETE FROM one_time_tokens WHERE user_id = $1",
        user_id,
        password_hash
    )
}

/// Marks the identity of `user_id` as disconnected. The row is kept, so that the identity's next
/// sign-in does not create a new user.
pub fn disconnect_identity(user_id: UserId) -> Statement {
    sql!("UPDATE identities SET connected = FALSE WHERE user_id = $1", user_id)
}

/// Deletes every way to act as `user_id` except agent tokens. Credentials are deleted last, since
/// each of the other rows can create one.
pub fn delete_sign_in_methods(user_id: UserId) -> Statement {
    sql!(
        "DELETE FROM one_time_tokens WHERE user_id = $1 OR created_by = $1;
         UPDATE users SET password_hash = NULL WHERE id = $1;
         DELETE FROM invites WHERE created_by = $1;
         DELETE FROM device_authorizations WHERE user_id = $1;
         DELETE FROM credentials WHERE user_id = $1 AND kind <> 'agent'",
        user_id
    )
}

pub fn delete_session(credential_id: CredentialId) -> Statement {
    sql!("DELETE FROM credentials WHERE id = $1 AND kind = 'session'", credential_id)
}

pub fn delete_other_sessions(user_id: UserId, kept_id: CredentialId) -> Statement {
    sql!(
        "DELETE FROM credentials WHERE user_id = $1 AND kind = 'session' AND id <> $2",
        user_id,
        kept_id
    )
}

pub fn delete_expired_credentials(user_id: UserId, now: Timestamp) -> Statement {
    sql!("DELETE FROM credentials WHERE user_id = $1 AND expires_at <= $2", user_id, now)
}

pub fn insert_one_time_token(
    secret_hash: Digest,
    user_id: Option<UserId>,
    created_by: Option<UserId>,
    expires_at: Timestamp,
) -> Statement {
    sql!(
        "INSERT INTO one_time_tokens (secret_hash, user_id, created_by, expires_at) VALUES ($1, $2, $3, $4)",
        secret_hash,
        user_id,
        created_by,
        expires_at
    )
}

/// Deletes an unexpired token and returns its user, which is NULL for a setup token.
pub fn delete_one_time_token(secret_hash: Digest) -> Query<Option<UserId>> {
    sql!(
        "DELETE FROM one_time_tokens WHERE secret_hash = $1 AND expires_at > $2 RETURNING user_id",
        secret_hash,
        Timestamp::now()
    )
    .into_scalar()
}

/// Counts a failure for `target`. If its window has ended at `now`, a new one runs to `window_end`.
pub fn increment_failure_count(
    target: &str,
    now: Timestamp,
    window_end: Timestamp,
) -> Query<FailureCountRow> {
    sql!(
        "INSERT INTO failed_sign_ins AS f (target, count, ends_at) VALUES ($1, 1, $3)
         ON CONFLICT (target) DO UPDATE SET
             count = CASE WHEN f.ends_at > $2 THEN f.count + 1 ELSE 1 END,
             ends_at = CASE WHEN f.ends_at > $2 THEN f.ends_at ELSE $3 END
         RETURNING count, ends_at",
        target,
        now,
        window_end
    )
    .into_rows()
}

pub fn reset_failure_count(target: &str) -> Statement {
    sql!("DELETE FROM failed_sign_ins WHERE target = $1", target)
}

pub fn delete_expired_failure_counts(now: Timestamp) -> Statement {
    sql!("DELETE FROM failed_sign_ins WHERE ends_at < $1", now)
}
