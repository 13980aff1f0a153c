//! Browser tasks that are cancelled when they become stale.

use std::time::Duration;

use futures::{
    FutureExt,
    channel::oneshot,
    future::{LocalBoxFuture, abortable},
};
use leptos::{prelude::*, task::spawn_local};
use leptos_use_timeout_fn::use_timeout_fn;

type Task = LocalBoxFuture<'static, ()>;

/// Runs `task` until the current effect runs again or the current view is removed.
pub fn spawn_until_cleanup(task: impl Future<Output = ()> + 'static) {
    spawn_local(abort_on_cleanup(task.boxed_local()));
}

/// Calls `create_task` whenever a signal that it reads changes, and runs the returned task after
/// `delay`. The next call cancels the task, whether or not it has started.
pub fn use_debounced_task<F>(delay: Duration, create_task: impl Fn() -> Option<F> + 'static)
where
    F: Future<Output = ()> + 'static,
{
    use_debounced_boxed_task(delay, Box::new(move || create_task().map(FutureExt::boxed_local)));
}

/// Implements [`use_debounced_task`]. It is not generic, so that monomorphization does not
/// duplicate its code in the WebAssembly module.
fn use_debounced_boxed_task(delay: Duration, create_task: Box<dyn Fn() -> Option<Task>>) {
    let timeout = use_timeout_fn(|task: Task| spawn_local(task), delay.as_millis() as f64);
    Effect::new(move || {
        if let Some(task) = create_task() {
            (timeout.start)(abort_on_cleanup(task));
        }
    });
}

/// Wraps `task` so that the cleanup of the current reactive owner aborts it. This is what keeps a
/// slow response from replacing a newer one.
fn abort_on_cleanup(task: Task) -> Task {
    let (task, handle) = abortable(task);
    on_cleanup(move || handle.abort());
    task.map(drop).boxed_local()
}

pub async fn sleep(duration: Duration) {
    let (sender, receiver) = oneshot::channel();
    set_timeout(move || _ = sender.send(()), duration);
    receiver.await.ok();
}
