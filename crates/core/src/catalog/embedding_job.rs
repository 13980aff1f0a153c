//! The job that computes missing vectors, after a write and after a change of model.

use std::time::{Duration, Instant};

use skillshelf_db::Database;
use skillshelf_embeddings::Model;

use super::{
    embedder::Embedder,
    queries::{self, UnembeddedWorkspaceRow},
    skill::Skill,
    vector_store::{compute_text_hash, format_embedding_text, insert_vector, read_vectors},
};
use crate::{
    error::Result,
    jobs::{JobHandler, JobOutcome, JobQueue, Lease, NewJob},
};

const SCHEDULE_INTERVAL: Duration = Duration::from_secs(1);
const PROGRESS_LOG_INTERVAL: Duration = Duration::from_secs(10);
const TEXTS_PER_BATCH: usize = 32;

/// Loads the model of `embedder`, and then keeps every skill's vector current. It never returns.
pub async fn run_embedding_worker(database: &Database, jobs: &JobQueue, embedder: &Embedder) {
    let model = embedder.load_model().await;
    // Each model has its own queue, since replicas may differ in model during a rollout.
    let queue_name = &format!("embedding:{}", model.id);
    let job = EmbeddingJob { database, embedder, model, queue_name };
    let schedule_jobs = async {
        loop {
            if let Err(error) = job.enqueue_if_needed(jobs).await {
                tracing::warn!("could not enqueue the embedding job: {error}");
            }
            tokio::time::timeout(SCHEDULE_INTERVAL, embedder.vectors_missing.notified()).await.ok();
        }
    };
    tokio::join!(jobs.run_worker(job), schedule_jobs);
}

#[derive(Clone, Copy)]
struct EmbeddingJob<'a> {
    database: &'a Database,
    embedder: &'a Embedder,
    model: &'a Model,
    queue_name: &'a str,
}

impl JobHandler for EmbeddingJob<'_> {
    type Payload = ();

    fn queue_name(&self) -> &str {
        self.queue_name
    }

    async fn run(&self, (): (), lease: Lease) -> JobOutcome {
        match self.embed_changed_workspaces().await {
            Ok(()) => JobOutcome::Finished,
            Err(error) => {
                self.embedder.record_failure(&error);
                JobOutcome::retry_with_backoff(lease.attempt_count)
            }
        }
    }
}

impl EmbeddingJob<'_> {
    async fn list_unembedded_workspaces(&self) -> Result<Vec<UnembeddedWorkspaceRow>> {
        Ok(queries::select_unembedded_workspaces(&self.model.id).fetch_all(self.database).await?)
    }

    async fn enqueue_if_needed(&self, jobs: &JobQueue) -> Result<()> {
        if !self.list_unembedded_workspaces().await?.is_empty() {
            jobs.enqueue(self.database, &NewJob::unique(self.queue_name)).await?;
            jobs.wake_workers();
        }
        Ok(())
    }

    async fn embed_changed_workspaces(&self) -> anyhow::Result<()> {
        for workspace in self.list_unembedded_workspaces().await? {
            let skills =
                queries::select_changed_skills(workspace.id, workspace.embedded_generation)
                    .fetch_all(self.database)
                    .await?;
            let mut logged_at = Instant::now();
            for (batch_index, batch) in skills.chunks(TEXTS_PER_BATCH).enumerate() {
                if logged_at.elapsed() > PROGRESS_LOG_INTERVAL {
                    logged_at = Instant::now();
                    let done_count = batch_index * TEXTS_PER_BATCH;
                    tracing::info!(workspace = %workspace.id, "embedded {done_count} of {} skills", skills.len());
                }
                self.embed_skills(batch).await?;
            }
            queries::upsert_embedding_progress(&self.model.id, workspace.id, workspace.generation)
                .execute(self.database)
                .await?;
        }
        Ok(())
    }

    /// Computes and stores a vector for each of `skills` that has none.
    async fn embed_skills(&self, skills: &[Skill]) -> anyhow::Result<()> {
        let text_hashes: Vec<_> = skills.iter().map(compute_text_hash).collect();
        let stored = read_vectors(self.database, self.model, &text_hashes).await?;
        let missing: Vec<_> =
            skills.iter().zip(text_hashes).filter(|(_, hash)| !stored.contains_key(hash)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let texts = missing.iter().map(|(skill, _)| format_embedding_text(skill)).collect();
        let vectors = self.model.embed(texts).await?;

        let mut transaction = self.database.begin().await?;
        for ((skill, text_hash), vector) in missing.into_iter().zip(vectors) {
            insert_vector(self.model, skill.id, text_hash, &vector)
                .execute(&mut transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }
}
