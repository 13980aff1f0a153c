use std::sync::Arc;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use skillshelf_db::Database;
use skillshelf_format::{FileEntry, FilePath};
use skillshelf_storage::{BlobStore, MAX_CONCURRENT_READS};

use crate::{
    auth::{AuthContext, Authorizer},
    catalog::{CatalogService, Skill},
    error::Result,
    memory_budget::MemoryBudget,
};

/// Reads skills' files and history.
pub struct SkillService {
    pub(crate) database: Database,
    pub(crate) blobs: Arc<BlobStore>,
    pub(crate) authorizer: Arc<Authorizer>,
    pub(crate) catalog: Arc<CatalogService>,
    pub(crate) memory_budget: Arc<MemoryBudget>,
}

impl SkillService {
    /// Returns the content of the file at `path` in `skill`.
    pub async fn read_file(&self, skill: &Skill, path: &FilePath) -> Result<Bytes> {
        Ok(self.blobs.read(skill.id, skill.get_file(path)?).await?)
    }

    /// Returns the file at `path`, which counts toward the caller's memory budget until it is dropped.
    pub async fn download_file(
        &self,
        context: &AuthContext,
        skill: &Skill,
        path: &FilePath,
    ) -> Result<Bytes> {
        let size = skill.get_file(path)?.size;
        let reservation = self.memory_budget.reserve_bytes(context, size).await;
        Ok(reservation.attach_to(self.read_file(skill, path).await?))
    }

    /// Returns the contents of `files` in `skill`, in order, without caching them in memory.
    pub(crate) async fn read_files(
        &self,
        skill: &Skill,
        files: &[FileEntry],
    ) -> Result<Vec<Bytes>> {
        let reads: Vec<_> =
            files.iter().map(|file| self.blobs.read_uncached(skill.id, file)).collect();
        Ok(stream::iter(reads).buffered(MAX_CONCURRENT_READS).try_collect().await?)
    }
}
