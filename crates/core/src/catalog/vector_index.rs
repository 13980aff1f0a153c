//! One workspace's vectors in memory, kept in sync with its catalog.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::RwLock;
use skillshelf_api_types::{SemanticState, SemanticStatus};
use skillshelf_db::{Database, WorkspaceId};
use skillshelf_embeddings::{Model, Vector, VectorIndex};
use skillshelf_format::{Digest, Name};
use skillshelf_search::{FUSION_DEPTH, Scores, SemanticScorer};
use tokio::{sync::Mutex, task::JoinHandle};

use super::{
    queries,
    snapshot::Catalog,
    vector_store::{MAX_READ_BATCH, compute_text_hash, read_vectors},
};
use crate::error::Result;

const MIN_FETCH_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct WorkspaceVectors {
    index: Arc<RwLock<VectorIndex>>,
    state: Mutex<SyncState>,
}

#[derive(Default)]
struct SyncState {
    generation: i64,
    text_hashes: HashMap<Name, Digest>,
    /// The entries of `text_hashes` whose vector is not in the index.
    missing: HashMap<Name, Digest>,
    next_fetch_at: Option<Instant>,
    /// The task that links new vectors into the index's graph.
    link_task: Option<JoinHandle<()>>,
}

impl WorkspaceVectors {
    pub fn estimate_bytes(&self) -> usize {
        self.index.read().estimate_memory_bytes()
    }

    /// Applies the changes in `catalog` and loads the stored vectors that are missing. Returns how
    /// many skills have a vector.
    pub async fn refresh(
        &self,
        database: &Database,
        model: &Model,
        workspace_id: WorkspaceId,
        catalog: &Catalog,
    ) -> Result<SemanticStatus> {
        let state = &mut *self.state.lock().await;
        if state.generation < catalog.generation {
            let changed_names = queries::select_changed_names(workspace_id, state.generation);
            for name in changed_names.fetch_all(database).await? {
                let text_hash = catalog.get(name.as_str()).map(|skill| compute_text_hash(skill));
                if text_hash.as_ref() != state.text_hashes.get(&name) {
                    self.index.write().remove(name.as_str());
                    for map in [&mut state.text_hashes, &mut state.missing] {
                        map.remove(&name);
                        map.extend(text_hash.map(|text_hash| (name.clone(), text_hash)));
                    }
                }
            }
            state.generation = catalog.generation;
        }
        let is_fetch_due = state.next_fetch_at.is_none_or(|time| time <= Instant::now());
        if !state.missing.is_empty() && is_fetch_due {
            self.fetch_missing(database, model, state).await?;
        }

        let total = state.text_hashes.len();
        let embedded_count = total - state.missing.len();
        let state =
            if embedded_count < total { SemanticState::Indexing } else { SemanticState::Ready };
        Ok(SemanticStatus { state, embedded_count, total })
    }

    /// Fuses `scores` with the similarity of each skill to `query`.
    pub fn fuse_scores(&self, scores: &mut Scores, model: &Model, query: &Vector) {
        scores.fuse(&QueryScorer { index: &self.index.read(), model, query });
    }

    async fn fetch_missing(
        &self,
        database: &Database,
        model: &Model,
        state: &mut SyncState,
    ) -> Result<()> {
        let started_at = Instant::now();
        let missing = Vec::from_iter(state.missing.clone());
        for batch in missing.chunks(MAX_READ_BATCH) {
            let text_hashes: Vec<_> = batch.iter().map(|(_, text_hash)| *text_hash).collect();
            let mut vectors = read_vectors(database, model, &text_hashes).await?;
            for (name, text_hash) in batch {
                if let Some(vector) = vectors.remove(text_hash) {
                    self.index.write().insert(name.as_str(), vector);
                    state.missing.remove(name);
                }
            }
        }
        // During a long backfill, this interval limits fetching to about 10% of the elapsed time.
        let interval = MIN_FETCH_INTERVAL.max(10 * started_at.elapsed());
        state.next_fetch_at = (!state.missing.is_empty()).then(|| Instant::now() + interval);

        if state.link_task.as_ref().is_none_or(JoinHandle::is_finished) {
            // A weak reference, so that the task ends when the workspace is evicted.
            let index = Arc::downgrade(&self.index);
            state.link_task = Some(tokio::task::spawn_blocking(move || {
                while index.upgrade().is_some_and(|index| index.read().link_next_node()) {}
            }));
        }
        Ok(())
    }
}

struct QueryScorer<'a> {
    index: &'a VectorIndex,
    model: &'a Model,
    query: &'a Vector,
}

impl SemanticScorer for QueryScorer<'_> {
    fn find_nearest(&self) -> Vec<&str> {
        self.index.find_nearest(self.query, FUSION_DEPTH)
    }

    fn get_normalized_similarity(&self, name: &str) -> Option<f32> {
        Some(self.model.normalize_similarity(self.index.get(name)?.compute_similarity(self.query)))
    }
}
