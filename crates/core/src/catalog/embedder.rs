//! The embedding model. While it is loading, slow or failing, search uses keywords alone.

use std::{
    sync::OnceLock,
    time::{Duration, Instant},
};

use moka::sync::Cache;
use parking_lot::Mutex;
use skillshelf_api_types::SemanticState;
use skillshelf_embeddings::{Model, Source, Vector};
use skillshelf_format::Digest;
use tokio::sync::Notify;

/// A query that takes the model longer than this counts as a failure of the model.
pub const QUERY_TIMEOUT: Duration = Duration::from_secs(3);
/// How long searches skip the model after it has failed.
const RETRY_BACKOFF: Duration = Duration::from_secs(5);
const MAX_LOAD_BACKOFF: Duration = Duration::from_secs(60);
const MAX_TEXT_CHARS: usize = 2000;
const QUERY_CACHE_CAPACITY: u64 = 1000;

pub struct Embedder {
    source: Source,
    model: OnceLock<Model>,
    failed_at: Mutex<Option<Instant>>,
    query_cache: Cache<Digest, Vector>,
    /// Notified when a search finds skills that have no vector.
    pub(super) vectors_missing: Notify,
}

impl Embedder {
    pub fn new(source: Source) -> Self {
        Self {
            source,
            model: OnceLock::new(),
            failed_at: Mutex::default(),
            query_cache: Cache::new(QUERY_CACHE_CAPACITY),
            vectors_missing: Notify::new(),
        }
    }

    /// Loads the model, and retries until that succeeds.
    pub(super) async fn load_model(&self) -> &Model {
        let mut backoff = RETRY_BACKOFF;
        loop {
            match Model::open(&self.source).await {
                Ok(model) => {
                    tracing::info!("the embedding model is ready");
                    *self.failed_at.lock() = None;
                    return self.model.get_or_init(|| model);
                }
                Err(error) => self.record_failure(&error),
            }
            tokio::time::sleep(backoff).await;
            backoff = (backoff * 2).min(MAX_LOAD_BACKOFF);
        }
    }

    /// Returns the model and its vector for `query`, or the reason that there is none within `timeout`.
    pub(super) async fn embed_query(
        &self,
        query: &str,
        timeout: Duration,
    ) -> Result<(&Model, Vector), SemanticState> {
        let failed_at = *self.failed_at.lock();
        let model = match (self.model.get(), failed_at) {
            (None, None) => return Err(SemanticState::Loading),
            (None, Some(_)) => return Err(SemanticState::Failed),
            (_, Some(time)) if time.elapsed() < RETRY_BACKOFF => return Err(SemanticState::Failed),
            (Some(model), _) => model,
        };
        let text = truncate_text(query);
        let cache_key = Digest::sha256(text.as_bytes());
        if let Some(vector) = self.query_cache.get(&cache_key) {
            return Ok((model, vector));
        }

        let error = match tokio::time::timeout(timeout, model.embed(vec![text])).await {
            Ok(Ok(mut vectors)) => {
                let vector = vectors.remove(0);
                self.query_cache.insert(cache_key, vector.clone());
                return Ok((model, vector));
            }
            Err(_) if timeout < QUERY_TIMEOUT => return Err(SemanticState::Slow),
            Err(elapsed) => elapsed.into(),
            Ok(Err(error)) => error,
        };
        self.record_failure(&error);
        Err(SemanticState::Failed)
    }

    pub(super) fn record_failure(&self, error: &anyhow::Error) {
        tracing::warn!("the embedding model failed, so search uses keywords only: {error:#}");
        metrics::counter!("skillshelf_faults_total", "kind" => "model").increment(1);
        *self.failed_at.lock() = Some(Instant::now());
    }
}

/// Returns the prefix of `text` that is sent to the model.
pub fn truncate_text(text: &str) -> String {
    text.chars().take(MAX_TEXT_CHARS).collect()
}
