//! Writes blobs in three steps: insert pending rows, upload the objects with no transaction open,
//! and make the rows live in the transaction that commits the revision.
//!
//! Every object key has a random suffix and is used once, so deleting an unused object can never
//! delete one that a later write refers to.

use std::collections::{HashMap, HashSet};

use bytes::Bytes;
use skillshelf_db::{AccountId, SkillId, Transaction, WorkspaceId};
use skillshelf_format::Digest;

use crate::{
    blob_store::BlobStore,
    collection::log_deferred_deletion,
    error::{Error, Result},
    queries::{self, PendingObject},
};

/// Keeps a statement below both engines' limits on the number of parameters.
const MAX_OBJECTS_PER_STATEMENT: usize = 512;

/// The skill that blobs are stored under.
#[derive(Clone, Copy)]
pub struct BlobOwner {
    pub account_id: AccountId,
    pub workspace_id: WorkspaceId,
    pub skill_id: SkillId,
}

/// Uploaded objects whose rows are still pending.
#[derive(Default)]
pub struct StagedBlobs(Vec<PendingObject>);

impl BlobStore {
    /// Uploads `contents` as pending blobs of `owner`.
    pub async fn stage(
        &self,
        owner: BlobOwner,
        contents: &HashMap<Digest, Bytes>,
    ) -> Result<StagedBlobs> {
        let BlobOwner { account_id, workspace_id, skill_id } = owner;
        let create_object = |(&sha256, content): (&Digest, &Bytes)| PendingObject {
            key: format!("{workspace_id}/{skill_id}/{sha256}-{:016x}", rand::random::<u64>()),
            sha256,
            size: content.len(),
        };
        let objects: Vec<_> = contents.iter().map(create_object).collect();
        if objects.is_empty() {
            return Ok(StagedBlobs::default());
        }

        for batch in objects.chunks(MAX_OBJECTS_PER_STATEMENT) {
            let _permit = self.database.acquire_write_permit(account_id).await?;
            let insert = queries::insert_pending_objects(account_id, skill_id, batch);
            insert.execute(&self.database).await?;
        }
        let uploads =
            objects.iter().map(|object| (object.key.clone(), contents[&object.sha256].clone()));
        self.objects.put(uploads.collect()).await?;
        if let Some(disk_cache) = &self.disk_cache {
            for (sha256, content) in contents {
                disk_cache.insert(skill_id, *sha256, content.clone()).await;
            }
        }
        Ok(StagedBlobs(objects))
    }

    /// Deletes `staged`. Call it only if the transaction that would make it live did not commit.
    pub async fn discard(&self, staged: StagedBlobs) {
        let keys = staged.0.into_iter().map(|object| object.key).collect();
        self.delete_objects(keys).await.unwrap_or_else(log_deferred_deletion);
    }
}

impl StagedBlobs {
    /// Makes these blobs live in `transaction`. Fails if one of them, or another blob in
    /// `required_digests`, has been garbage-collected since the write was prepared.
    pub async fn mark_live(
        &self,
        transaction: &mut Transaction,
        skill_id: SkillId,
        mut required_digests: HashSet<Digest>,
    ) -> Result<()> {
        for batch in self.0.chunks(MAX_OBJECTS_PER_STATEMENT) {
            if queries::mark_live(batch).execute(&mut *transaction).await? != batch.len() as u64 {
                return Err(Error::BlobCollected);
            }
        }
        for object in &self.0 {
            required_digests.remove(&object.sha256);
        }
        for sha256 in required_digests {
            let key = queries::select_live_keys(skill_id, sha256).fetch_optional(&mut *transaction);
            key.await?.ok_or(Error::BlobCollected)?;
        }
        Ok(())
    }
}
