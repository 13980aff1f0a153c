//! Reads blobs through the caches, and verifies each one against its hash.

use std::collections::HashSet;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use moka::sync::Cache;
use skillshelf_concurrency::run_blocking_if_large;
use skillshelf_db::{Database, SkillId};
use skillshelf_format::{Digest, FileEntry};

use crate::{
    disk_cache::{CacheSettings, DiskCache},
    error::{Error, Result},
    object_store::ObjectStore,
    queries,
};

pub const MAX_CONCURRENT_READS: usize = 16;
/// The memory that a cache entry uses in addition to its content.
const ENTRY_OVERHEAD_BYTES: usize = 128;

/// File contents by skill and SHA-256. Database rows map them to objects, and decide which are live.
pub struct BlobStore {
    pub(crate) database: Database,
    pub(crate) objects: ObjectStore,
    /// Holds only verified content.
    pub(crate) memory_cache: Cache<Digest, Bytes>,
    pub(crate) disk_cache: Option<DiskCache>,
}

impl BlobStore {
    /// Creates a store that caches `memory_bytes` in memory. `disk_cache` applies only to a bucket.
    pub fn new(
        database: Database,
        objects: ObjectStore,
        memory_bytes: u64,
        disk_cache: Option<CacheSettings>,
    ) -> Result<Self> {
        let weigh_entry = |_: &Digest, content: &Bytes| {
            u32::try_from(content.len() + ENTRY_OVERHEAD_BYTES).unwrap_or(u32::MAX)
        };
        let memory_cache = Cache::builder().weigher(weigh_entry).max_capacity(memory_bytes).build();
        let disk_cache =
            disk_cache.filter(|_| objects.is_remote()).map(DiskCache::open).transpose()?;
        Ok(Self { database, objects, memory_cache, disk_cache })
    }

    pub fn objects(&self) -> &ObjectStore {
        &self.objects
    }

    /// Returns the content of `file` in the skill `skill_id`, and caches it in memory.
    pub async fn read(&self, skill_id: SkillId, file: &FileEntry) -> Result<Bytes> {
        if let Some(content) = self.memory_cache.get(&file.sha256) {
            return Ok(content);
        }
        let content = self.read_uncached(skill_id, file).await?;
        self.memory_cache.insert(file.sha256, content.clone());
        Ok(content)
    }

    /// Returns the content of `file` without using the memory cache, so that a bulk read does not
    /// evict frequently loaded files.
    pub async fn read_uncached(&self, skill_id: SkillId, file: &FileEntry) -> Result<Bytes> {
        if let Some(disk_cache) = &self.disk_cache
            && let Some(content) = disk_cache.get(skill_id, file.sha256).await
        {
            return Ok(content);
        }
        let content = self.read_verified(skill_id, file.sha256).await?;
        let content = content.ok_or_else(|| Error::Corrupt(file.path.clone()))?;
        if let Some(disk_cache) = &self.disk_cache {
            disk_cache.insert(skill_id, file.sha256, content.clone()).await;
        }
        Ok(content)
    }

    /// Returns the digests in `digests` that have no object with a matching SHA-256. It bypasses
    /// the caches.
    pub async fn find_missing(
        &self,
        skill_id: SkillId,
        digests: HashSet<Digest>,
    ) -> Result<HashSet<Digest>> {
        let check_digest = async |sha256| -> Result<Option<Digest>> {
            Ok(self.read_verified(skill_id, sha256).await?.is_none().then_some(sha256))
        };
        let checks = stream::iter(digests).map(check_digest).buffer_unordered(MAX_CONCURRENT_READS);
        Ok(checks.try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
    }

    /// Returns the content of the first live object that matches `sha256`.
    async fn read_verified(&self, skill_id: SkillId, sha256: Digest) -> Result<Option<Bytes>> {
        for key in queries::select_live_keys(skill_id, sha256).fetch_by_key(&self.database).await? {
            let Some(content) = self.objects.get(&key).await? else { continue };
            let hash_input = content.clone();
            if run_blocking_if_large(content.len(), move || Digest::sha256(&hash_input)).await
                == sha256
            {
                return Ok(Some(content));
            }
        }
        Ok(None)
    }
}
