use std::sync::Arc;

use skillshelf_db::Database;
use skillshelf_storage::BlobStore;

use crate::{
    catalog::Embedder, imports::ImportRunner, jobs::JobQueue, quota::Quota, review::ReviewService,
    sessions::SessionService, trash::TrashService, usage::UsageCounter,
};

/// Runs administrative commands and background work. Its methods check no permissions, since
/// creating an `Operator` requires direct database access. Request handlers never receive one.
#[derive(Clone)]
pub struct Operator {
    pub(crate) database: Database,
    pub(crate) blobs: Arc<BlobStore>,
    pub(crate) jobs: Arc<JobQueue>,
    pub(crate) quota: Arc<Quota>,
    pub(crate) usage: Arc<UsageCounter>,
    pub(crate) embedder: Option<Arc<Embedder>>,
    pub(crate) sessions: Arc<SessionService>,
    pub(crate) review: Arc<ReviewService>,
    pub(crate) trash: Arc<TrashService>,
    pub(crate) import_runner: Arc<ImportRunner>,
}

impl Operator {
    /// Closes the database, which leaves an SQLite database as a single file.
    pub async fn close(&self) {
        self.database.close().await;
    }
}
