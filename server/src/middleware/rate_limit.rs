//! Limits the request rate of each token, so that one client cannot starve others. Each replica
//! counts separately.

use std::{num::NonZeroU32, sync::Arc, time::Duration};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use moka::sync::Cache;
use skillshelf_api_types::ErrorCode;
use skillshelf_core::{Error, Result, Secret};
use skillshelf_format::{Count, Digest};

const LIMITER_IDLE_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_TRACKED_TOKENS: u64 = 100_000;

pub struct TokenRateLimiter {
    requests_per_second: NonZeroU32,
    limiters: Cache<Digest, Arc<DefaultDirectRateLimiter>>,
}

impl TokenRateLimiter {
    pub fn new(requests_per_second: NonZeroU32) -> Self {
        let limiters =
            Cache::builder().max_capacity(MAX_TRACKED_TOKENS).time_to_idle(LIMITER_IDLE_TIMEOUT);
        Self { requests_per_second, limiters: limiters.build() }
    }

    /// Counts one request for `token`, and fails if that exceeds the limit.
    pub fn check_token(&self, token: &Secret) -> Result<()> {
        let create_limiter =
            || Arc::new(RateLimiter::direct(Quota::per_second(self.requests_per_second)));
        self.limiters.get_with(token.hash(), create_limiter).check().map_err(|_| {
            let limit = Count::pluralize(self.requests_per_second.get() as usize, "request");
            let detail = format!(
                "This token is over its limit of {limit} a second. Wait a second, and slow down."
            );
            Error::rate_limited(ErrorCode::RateLimited, Duration::from_secs(1), detail)
        })
    }
}
