//! Keeps each workspace's keyword index in sync with its catalog.

use std::{
    collections::BTreeSet,
    io,
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, future::OptionFuture, stream};
use skillshelf_concurrency::{KeyedSemaphore, run_blocking};
use skillshelf_db::AccountId;
use skillshelf_format::{Frontmatter, Name, as_text};
use skillshelf_search::Document;
use skillshelf_storage::{BlobStore, MAX_CONCURRENT_READS};
use tokio::sync::{OwnedRwLockWriteGuard, RwLockReadGuard};
use tokio_util::task::LocalPoolHandle;

use super::{
    cache::{CacheComponent, WorkspaceCache},
    keyword_index::KeywordIndex,
    queries,
    service::CatalogService,
    skill::Skill,
    snapshot::Catalog,
};
use crate::{auth::WorkspaceRef, error::Result};

const MAX_BATCH_FILES: usize = 128;
const MAX_BATCH_BYTES: u64 = 2 << 20;
/// Each local read occupies a thread, and the allocator retains memory for each thread.
const MAX_CONCURRENT_LOCAL_READS: usize = 2;
const CORRUPT_FILE_RETRY_DELAY: Duration = Duration::from_secs(10);

pub struct Indexer {
    catalog: Arc<CatalogService>,
    blobs: Arc<BlobStore>,
    /// Indexes are built on dedicated threads. The allocator retains memory for each thread, so an
    /// index that was built on arbitrary threads would use several times its size.
    threads: LocalPoolHandle,
    /// Limits each account's concurrent full builds. An incremental update needs no permit.
    full_build_semaphore: KeyedSemaphore<AccountId>,
    /// Has fewer permits than there are threads, so that one account cannot occupy all of them.
    batch_semaphore: KeyedSemaphore<AccountId>,
}

/// A skill with its parsed SKILL.md.
struct ParsedSkill {
    skill: Arc<Skill>,
    tags: Vec<String>,
    is_model_invocation_disabled: bool,
    /// `None` if SKILL.md is corrupt. The skill is then indexed by its name and description.
    body: Option<Bytes>,
}

impl Indexer {
    pub fn new(catalog: Arc<CatalogService>, blobs: Arc<BlobStore>) -> Self {
        let thread_count =
            std::thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 8));
        Self {
            catalog,
            blobs,
            threads: LocalPoolHandle::new(thread_count),
            full_build_semaphore: KeyedSemaphore::new(thread_count as u32),
            batch_semaphore: KeyedSemaphore::new(thread_count as u32 - 1),
        }
    }

    /// Updates the index in `cache` to at least the generation of `workspace`, and locks it for reading.
    pub(super) async fn refresh_index<'a>(
        self: &Arc<Self>,
        cache: &'a Arc<WorkspaceCache>,
        workspace: &WorkspaceRef,
    ) -> Result<RwLockReadGuard<'a, KeywordIndex>> {
        let read_guard = cache.keyword_index.read().await;
        if !read_guard.is_stale(workspace.generation) {
            return Ok(read_guard);
        }
        drop(read_guard);

        let write_guard = Arc::clone(&cache.keyword_index).write_owned().await;
        if write_guard.is_stale(workspace.generation) {
            // A separate task, so that a cancelled request does not discard a long build.
            let update =
                Arc::clone(self).update_index(Arc::clone(cache), workspace.clone(), write_guard);
            tokio::spawn(update).await.map_err(io::Error::from)??;
        } else {
            drop(write_guard);
        }
        Ok(cache.keyword_index.read().await)
    }

    async fn update_index(
        self: Arc<Self>,
        cache: Arc<WorkspaceCache>,
        workspace: WorkspaceRef,
        mut state: OwnedRwLockWriteGuard<KeywordIndex>,
    ) -> Result<()> {
        if state.index.needs_rebuild() {
            let old_state = std::mem::take(&mut *state);
            run_blocking(move || drop(old_state)).await;
        }
        let full_build_permit = (state.generation == 0)
            .then(|| self.full_build_semaphore.acquire(workspace.account_id, 1));
        let _full_build_permit = OptionFuture::from(full_build_permit).await;

        let catalog = self.catalog.refresh_catalog(&cache, &workspace).await?;
        let mut names = queries::select_changed_names(workspace.id, state.generation)
            .fetch_all(&self.catalog.database)
            .await?;
        names.extend(state.corrupt_names.iter().cloned());
        for name in names.iter().filter(|name| catalog.get(name.as_str()).is_none()) {
            state.index.remove(name.as_str());
        }

        // Each batch is read and parsed while the previous one is being indexed.
        let mut corrupt_names = BTreeSet::new();
        let mut batches = create_batches(&catalog, &names).into_iter();
        let mut batch = self.parse_skills(batches.next().unwrap_or_default()).await?;
        while !batch.is_empty() {
            let corrupt_skills = batch.iter().filter(|parsed| parsed.body.is_none());
            corrupt_names.extend(corrupt_skills.map(|parsed| parsed.skill.name().clone()));
            let permit = self.batch_semaphore.acquire(workspace.account_id, 1).await;
            let insertion = self.threads.spawn_pinned(async move || {
                let _permit = permit;
                state.index.extend(&Vec::from_iter(batch.iter().map(ParsedSkill::to_document)));
                state
            });
            let (updated_state, next_batch) =
                tokio::join!(insertion, self.parse_skills(batches.next().unwrap_or_default()));
            state = updated_state.map_err(io::Error::from)?;
            batch = next_batch?;
        }

        state.generation = catalog.generation;
        state.retry_at =
            (!corrupt_names.is_empty()).then(|| Instant::now() + CORRUPT_FILE_RETRY_DELAY);
        state.corrupt_names = corrupt_names;
        self.catalog.caches.update_size(
            &cache,
            CacheComponent::KeywordIndex,
            state.index.estimate_memory_bytes(),
        );
        Ok(())
    }

    async fn parse_skills(&self, skills: Vec<Arc<Skill>>) -> Result<Vec<ParsedSkill>> {
        if skills.is_empty() {
            return Ok(Vec::new());
        }
        let concurrency = if self.blobs.objects().is_remote() {
            MAX_CONCURRENT_READS
        } else {
            MAX_CONCURRENT_LOCAL_READS
        };
        let reads: Vec<_> = skills.iter().map(|skill| self.read_skill_md(skill)).collect();
        let contents: Vec<_> = stream::iter(reads).buffered(concurrency).try_collect().await?;
        let pairs = skills.into_iter().zip(contents);
        let parse =
            move || pairs.map(|(skill, content)| ParsedSkill::new(skill, content)).collect();
        Ok(run_blocking(parse).await)
    }

    /// Returns the SKILL.md of `skill`, or `None` if it is corrupt.
    async fn read_skill_md(&self, skill: &Skill) -> Result<Option<Bytes>> {
        match self.blobs.read_uncached(skill.id, skill.manifest.get_skill_md()).await {
            Err(skillshelf_storage::Error::Corrupt(_)) => Ok(None),
            result => Ok(Some(result?)),
        }
    }
}

/// Groups the skills in `catalog` that have one of `names` into non-empty batches.
fn create_batches(catalog: &Catalog, names: &[Name]) -> Vec<Vec<Arc<Skill>>> {
    let mut batches: Vec<Vec<_>> = Vec::new();
    let mut batch_bytes = 0;
    for skill in names.iter().filter_map(|name| catalog.get(name.as_str()).cloned()) {
        let size = skill.manifest.get_skill_md().size;
        batch_bytes += size;
        match batches.last_mut() {
            Some(batch) if batch.len() < MAX_BATCH_FILES && batch_bytes <= MAX_BATCH_BYTES => {
                batch.push(skill)
            }
            _ => {
                batches.push(vec![skill]);
                batch_bytes = size;
            }
        }
    }
    batches
}

impl ParsedSkill {
    fn new(skill: Arc<Skill>, skill_md: Option<Bytes>) -> Self {
        let text = skill_md.as_deref().and_then(as_text);
        let frontmatter = text.and_then(|text| Frontmatter::parse(text).ok());
        let body_start = frontmatter.as_ref().map_or(0, |frontmatter| frontmatter.body_start);
        Self {
            skill,
            tags: frontmatter.iter().flat_map(Frontmatter::get_tags).map(str::to_owned).collect(),
            is_model_invocation_disabled: frontmatter
                .as_ref()
                .is_some_and(Frontmatter::is_model_invocation_disabled),
            body: skill_md.map(|content| content.slice(body_start..)),
        }
    }

    fn to_document(&self) -> Document<'_> {
        Document {
            name: self.skill.name().as_str(),
            description: self.skill.description(),
            tags: &self.tags,
            is_model_invocation_disabled: self.is_model_invocation_disabled,
            body: self.body.as_deref().and_then(as_text).unwrap_or_default(),
        }
    }
}
