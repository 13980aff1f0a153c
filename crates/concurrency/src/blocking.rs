//! Moves CPU-bound and blocking work off the async threads.

use std::any::Any;

/// The largest input that [`run_blocking_if_large`] processes on the caller's thread.
const MAX_INLINE_BYTES: usize = 128 << 10;

/// Runs `task` on the blocking thread pool and returns its result. A panic in `task` is resumed.
pub async fn run_blocking<T: Send + 'static>(task: impl FnOnce() -> T + Send + 'static) -> T {
    // Type-erased, since Tokio would otherwise compile a task type for each caller.
    let task: Box<dyn FnOnce() -> Box<dyn Any + Send> + Send> = Box::new(|| Box::new(task()));
    match tokio::task::spawn_blocking(task).await {
        Ok(result) => *result.downcast().expect("the task returns a T"),
        Err(error) => std::panic::resume_unwind(error.into_panic()),
    }
}

/// Runs `task`, whose duration is proportional to `byte_count`: inline if `byte_count` is small,
/// and otherwise through [`run_blocking`].
pub async fn run_blocking_if_large<T: Send + 'static>(
    byte_count: usize,
    task: impl FnOnce() -> T + Send + 'static,
) -> T {
    if byte_count <= MAX_INLINE_BYTES { task() } else { run_blocking(task).await }
}
