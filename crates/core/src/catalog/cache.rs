//! The in-memory data of each workspace. Past a size limit, the least recently used workspace is
//! evicted, and is rebuilt on its next use.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use hashlink::LruCache;
use parking_lot::Mutex;
use skillshelf_db::WorkspaceId;
use tokio::sync::RwLock;

use super::{keyword_index::KeywordIndex, snapshot::Catalog, vector_index::WorkspaceVectors};

#[derive(Default)]
pub struct WorkspaceCache {
    pub catalog: RwLock<Arc<Catalog>>,
    pub keyword_index: Arc<RwLock<KeywordIndex>>,
    pub vectors: WorkspaceVectors,
    /// Indexed by [`CacheComponent`].
    component_sizes: [AtomicUsize; 3],
}

pub enum CacheComponent {
    Catalog,
    KeywordIndex,
    Vectors,
}

impl WorkspaceCache {
    fn compute_size(&self) -> usize {
        size_of::<Self>()
            + self.component_sizes.iter().map(|size| size.load(Relaxed)).sum::<usize>()
    }
}

pub struct WorkspaceCacheLru {
    /// This is not a `moka` cache, because `moka` frees evicted entries with a delay.
    entries: Mutex<LruCache<WorkspaceId, Arc<WorkspaceCache>>>,
    max_bytes: usize,
}

impl WorkspaceCacheLru {
    pub fn new(max_bytes: u64) -> Self {
        let max_bytes = max_bytes.try_into().unwrap_or(usize::MAX);
        Self { entries: Mutex::new(LruCache::new_unbounded()), max_bytes }
    }

    /// Returns the cache of `workspace_id`, which may be empty, and marks it as recently used.
    pub fn get_or_insert(&self, workspace_id: WorkspaceId) -> Arc<WorkspaceCache> {
        let mut entries = self.entries.lock();
        if let Some(cache) = entries.get(&workspace_id) {
            return Arc::clone(cache);
        }
        Arc::clone(entries.entry(workspace_id).or_insert_with(Arc::default))
    }

    /// Records that `component` of `cache` now uses `byte_count` bytes, and evicts workspaces that
    /// no longer fit. The most recently used one stays, whatever its size.
    pub fn update_size(
        &self,
        cache: &WorkspaceCache,
        component: CacheComponent,
        byte_count: usize,
    ) {
        if cache.component_sizes[component as usize].swap(byte_count, Relaxed) >= byte_count {
            return;
        }
        let mut evicted = Vec::new();
        let mut entries = self.entries.lock();
        let mut total_bytes: usize = entries.iter().map(|(_, cache)| cache.compute_size()).sum();
        while total_bytes > self.max_bytes
            && entries.len() > 1
            && let Some((_, cache)) = entries.remove_lru()
        {
            total_bytes = total_bytes.saturating_sub(cache.compute_size());
            evicted.push(cache);
        }
        // Freeing a large index is slow, so the lock is released first.
        drop(entries);
        drop(evicted);
    }
}
