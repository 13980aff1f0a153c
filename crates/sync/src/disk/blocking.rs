//! Moves file system work off the async runtime's worker threads.

use anyhow::Result;

/// Runs `task` on the blocking thread pool, so that concurrent downloads keep making progress.
pub async fn run_blocking<T: Send + 'static>(
    task: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(task).await?
}
