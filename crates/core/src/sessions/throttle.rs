//! Limits password attempts. The count is in the database, so it applies across replicas.

use jiff::{SignedDuration, Timestamp};
use skillshelf_api_types::ErrorCode;
use skillshelf_db::Database;
use skillshelf_format::Count;

use super::queries;
use crate::error::{Error, Result};

const MAX_FAILURES: i64 = 20;
const WINDOW: SignedDuration = SignedDuration::from_mins(10);

/// Counts a failed attempt for `target`, or fails if it has reached the limit. Call it before
/// verifying the password, or concurrent guesses would all be verified.
pub async fn count_attempt(database: &Database, target: &str) -> Result<()> {
    let mut transaction = database.begin().await?;
    let now = Timestamp::now();
    let failures = queries::increment_failure_count(target, now, now + WINDOW)
        .fetch_one(&mut transaction)
        .await?;
    if failures.count > MAX_FAILURES {
        let retry_after = now.duration_until(failures.ends_at.into()).unsigned_abs();
        let minutes = Count::pluralize(retry_after.as_secs() as usize / 60 + 1, "minute");
        let detail =
            format!("The password was wrong {MAX_FAILURES} times. Try again in {minutes}.");
        return Err(Error::rate_limited(ErrorCode::TooManyFailures, retry_after, detail));
    }
    Ok(transaction.commit().await?)
}
