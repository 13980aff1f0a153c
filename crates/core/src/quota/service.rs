use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use skillshelf_api_types::ErrorCode;
use skillshelf_db::{AccountId, Database};
use skillshelf_format::Size;

use super::queries;
use crate::error::{Error, Result};

/// How long a replica counts only its own writes before it reads the account's total again.
const USAGE_TTL: Duration = Duration::from_secs(1);

pub struct Quota {
    database: Database,
    max_bytes: u64,
    usage_by_account: Mutex<HashMap<AccountId, CachedUsage>>,
}

struct CachedUsage {
    byte_count: u64,
    read_at: Instant,
}

impl CachedUsage {
    /// Adds `byte_count` unless the sum would exceed `max_bytes`. Returns whether it was added.
    fn try_add(&mut self, byte_count: u64, max_bytes: u64) -> bool {
        let sum = self.byte_count.saturating_add(byte_count);
        if sum <= max_bytes {
            self.byte_count = sum;
        }
        sum <= max_bytes
    }
}

impl Quota {
    pub fn new(database: Database, max_bytes: u64) -> Self {
        Self { database, max_bytes, usage_by_account: Mutex::default() }
    }

    /// Counts `byte_count` more bytes for `account_id`, or fails if they would exceed the limit.
    pub async fn add_usage(&self, account_id: AccountId, byte_count: u64) -> Result<()> {
        if let Some(usage) = self.usage_by_account.lock().get_mut(&account_id)
            && usage.read_at.elapsed() < USAGE_TTL
            && usage.try_add(byte_count, self.max_bytes)
        {
            return Ok(());
        }
        // The query scans an index entry for each object, so it uses `fetch_all`. `fetch_one` would run
        // it on the pool that is reserved for lookups by key.
        let sums = queries::select_stored_bytes(account_id).fetch_all(&self.database).await?;
        let stored_bytes = sums.into_iter().sum::<i64>() as u64;
        let mut usage = CachedUsage { byte_count: stored_bytes, read_at: Instant::now() };
        let is_within_limit = usage.try_add(byte_count, self.max_bytes);
        self.usage_by_account.lock().insert(account_id, usage);
        if is_within_limit {
            return Ok(());
        }
        let detail = format!(
            "This would add {} to the {} that the account stores, and the limit is {}. Purge deleted skills or old revisions, or ask the operator to raise MAX_ACCOUNT_BYTES.",
            Size(byte_count),
            Size(stored_bytes),
            Size(self.max_bytes)
        );
        Err(Error::new(ErrorCode::AccountTooLarge, detail))
    }

    /// Records the account and the size of each live object whose row has none.
    pub async fn measure_objects(&self) -> Result<()> {
        for skill_id in queries::select_unmeasured_skills().fetch_all(&self.database).await? {
            let manifests = queries::select_manifests(skill_id).fetch_all(&self.database).await?;
            let Some(account_id) = manifests.first().map(|row| row.account_id) else { continue };
            let files = manifests.iter().flat_map(|row| &row.files.0);
            let sizes: HashMap<_, _> = files.map(|file| (file.sha256, file.size)).collect();

            let mut transaction = self.database.begin_with_account_lock(account_id).await?;
            for (sha256, size) in sizes {
                queries::update_object_size(account_id, skill_id, sha256, size)
                    .execute(&mut transaction)
                    .await?;
            }
            transaction.commit().await?;
        }
        Ok(())
    }
}
