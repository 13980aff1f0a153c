//! Garbage collection of objects that nothing refers to.
//!
//! An object's row becomes `dead` before the object is deleted, and never changes back. A write
//! commits only if its own rows are still `pending`, so if a write and a collection race, exactly
//! one of them succeeds.

use std::collections::HashSet;

use jiff::Timestamp;
use skillshelf_db::{SkillId, Transaction};
use skillshelf_format::Digest;

use crate::{
    blob_store::BlobStore,
    error::{Error, Result},
    queries,
};

impl BlobStore {
    /// Commits `transaction`, which holds the account's lock, and deletes the blobs of `skill_id`
    /// that are not in `referenced_digests`.
    pub async fn commit_and_collect_garbage(
        &self,
        mut transaction: Transaction,
        skill_id: SkillId,
        referenced_digests: &HashSet<Digest>,
    ) -> Result<()> {
        let mut dead_keys = Vec::new();
        for object in queries::select_live_objects(skill_id).fetch_all(&mut transaction).await? {
            if !referenced_digests.contains(&object.sha256.0) {
                queries::mark_dead(&object.object_key).execute(&mut transaction).await?;
                self.evict_blob(skill_id, object.sha256.0);
                dead_keys.push(object.object_key);
            }
        }
        transaction.commit().await?;
        self.delete_dead_objects(dead_keys).await.map(drop).unwrap_or_else(log_deferred_deletion);
        Ok(())
    }

    /// Works like [`Self::commit_and_collect_garbage`], but succeeds only if no copy of the deleted
    /// content remains, in the object store or in the database's write-ahead log. During a backup
    /// it commits nothing.
    pub async fn commit_and_purge(
        &self,
        mut transaction: Transaction,
        skill_id: SkillId,
        referenced_digests: &HashSet<Digest>,
    ) -> Result<()> {
        if queries::select_running_backup().has_rows(&mut transaction).await? {
            return Err(Error::BackupRunning);
        }
        self.commit_and_collect_garbage(transaction, skill_id, referenced_digests).await?;
        if queries::select_dead_object(skill_id).has_rows(&self.database).await?
            || !self.database.checkpoint_wal().await?
        {
            return Err(Error::PurgeIncomplete);
        }
        Ok(())
    }

    /// Deletes dead objects, and the pending objects of writes that began by `cutoff`. Returns the
    /// number of deleted objects.
    pub async fn collect_garbage(&self, cutoff: Timestamp) -> Result<usize> {
        let mut dead_keys = Vec::new();
        for key in queries::select_collectable_keys(cutoff).fetch_all(&self.database).await? {
            if queries::mark_dead_unless_live(&key).execute(&self.database).await? == 1 {
                dead_keys.push(key);
            }
        }
        self.delete_dead_objects(dead_keys).await
    }

    /// Evicts the blobs in this replica's disk cache that another replica has deleted.
    pub async fn evict_deleted_blobs(&self) -> Result<()> {
        let Some(disk_cache) = &self.disk_cache else { return Ok(()) };
        for (skill_id, sha256) in disk_cache.list_keys() {
            let live_key = queries::select_live_keys(skill_id, sha256);
            if live_key.fetch_optional(&self.database).await?.is_none() {
                self.evict_blob(skill_id, sha256);
            }
        }
        Ok(())
    }

    fn evict_blob(&self, skill_id: SkillId, sha256: Digest) {
        self.memory_cache.invalidate(&sha256);
        if let Some(disk_cache) = &self.disk_cache {
            disk_cache.remove(skill_id, sha256);
        }
    }

    /// Deletes the dead objects `keys` and returns their number, unless a backup is running: its
    /// snapshot may still list them. A backup that starts after the check sees them as dead.
    async fn delete_dead_objects(&self, keys: Vec<String>) -> Result<usize> {
        if keys.is_empty() || queries::select_running_backup().has_rows(&self.database).await? {
            return Ok(0);
        }
        let object_count = keys.len();
        self.delete_objects(keys).await?;
        Ok(object_count)
    }

    pub(crate) async fn delete_objects(&self, keys: Vec<String>) -> Result<()> {
        for key in keys {
            self.objects.delete(&key).await?;
            queries::delete_object(&key).execute(&self.database).await?;
        }
        Ok(())
    }
}

pub(crate) fn log_deferred_deletion(error: Error) {
    tracing::warn!("could not delete unused objects, and the next collection will retry: {error}");
}
