//! The resources that this replica's imports share, and the limits on how many run at once.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use skillshelf_api_types::ErrorCode;
use skillshelf_concurrency::KeyedSemaphore;
use skillshelf_db::{AccountId, Database};
use skillshelf_import::{GitHub, Plan};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{local_names::list_local_names, options::ImportOptions, uploads::UploadStore};
use crate::{
    auth::Access,
    error::{Error, Result},
    jobs::JobQueue,
    memory_budget::MemoryBudget,
    review::ReviewService,
    skills::{SkillService, SkillWriter},
};

/// The limit on concurrent imports, each of which may hold part of its source in memory. Further
/// imports are queued.
const MAX_RUNNING_IMPORTS: usize = 8;
const MAX_RUNNING_PER_ACCOUNT: u32 = 2;
/// A queued or running import takes one slot, and one more for each [`UPLOAD_BYTES_PER_SLOT`] of
/// its temporary file.
const QUEUE_SLOTS_PER_ACCOUNT: u32 = 64;
const UPLOAD_BYTES_PER_SLOT: u64 = 16 << 20;
const FULL_QUEUE_RETRY_DELAY: Duration = Duration::from_secs(10);

pub struct ImportRunner {
    pub database: Database,
    pub github: GitHub,
    pub jobs: Arc<JobQueue>,
    pub memory_budget: Arc<MemoryBudget>,
    pub review: Arc<ReviewService>,
    pub skills: Arc<SkillService>,
    pub writer: Arc<SkillWriter>,
    pub uploads: UploadStore,
    pub scheduler: ImportScheduler,
}

impl ImportRunner {
    /// Returns `plan` with the kept paths and the names in `options`. A skill that the workspace
    /// has imported before keeps its current name in the workspace.
    pub(super) async fn apply_options<P>(
        &self,
        plan: Plan,
        access: &Access<P>,
        options: &ImportOptions,
    ) -> Result<Plan> {
        let mut target_names = BTreeMap::new();
        if let Some(pin) = plan.pinned_commit() {
            let catalog = self.skills.catalog.get_catalog(access).await?;
            target_names = list_local_names(&catalog, access, &pin.repository);
        }
        target_names.extend(options.target_names.clone());
        Ok(plan.with_kept_paths(options.kept_paths.clone()).with_target_names(target_names))
    }
}

pub struct ImportScheduler {
    running: Semaphore,
    running_by_account: KeyedSemaphore<AccountId>,
    queue_slots: KeyedSemaphore<AccountId>,
    pub(super) tasks: TaskTracker,
    pub(super) shutdown: CancellationToken,
}

impl Default for ImportScheduler {
    fn default() -> Self {
        Self {
            running: Semaphore::new(MAX_RUNNING_IMPORTS),
            running_by_account: KeyedSemaphore::new(MAX_RUNNING_PER_ACCOUNT),
            queue_slots: KeyedSemaphore::new(QUEUE_SLOTS_PER_ACCOUNT),
            tasks: TaskTracker::new(),
            shutdown: CancellationToken::new(),
        }
    }
}

impl ImportScheduler {
    /// Stops each import after the skill that it is saving, and waits for all of them.
    pub async fn shut_down(&self) {
        self.shutdown.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// Waits until an import of `account_id` may run.
    pub(super) async fn acquire_run_permits(
        &self,
        account_id: AccountId,
    ) -> (OwnedSemaphorePermit, SemaphorePermit<'_>) {
        let account_permit = self.running_by_account.acquire(account_id, 1).await;
        let global_permit = self.running.acquire().await.expect("the semaphore is never closed");
        (account_permit, global_permit)
    }

    /// Takes the queue slots for an import with a temporary file of `upload_bytes`, or fails if the
    /// queue of `account_id` is full.
    pub(super) fn acquire_queue_slots(
        &self,
        account_id: AccountId,
        upload_bytes: u64,
    ) -> Result<OwnedSemaphorePermit> {
        let slot_count = 1 + upload_bytes / UPLOAD_BYTES_PER_SLOT;
        self.queue_slots.try_acquire(account_id, slot_count).ok_or_else(|| {
            let detail = format!(
                "The account's import queue is full. It holds {QUEUE_SLOTS_PER_ACCOUNT} imports, or fewer large uploads. Try again when some have finished."
            );
            Error::rate_limited(ErrorCode::TooManyImports, FULL_QUEUE_RETRY_DELAY, detail)
        })
    }
}
