//! Writes that the user requests.

use std::{cell::Cell, time::Duration};

use futures::{FutureExt, future::LocalBoxFuture};
use leptos::{prelude::*, reactive::signal::MappedSignal};
use send_wrapper::SendWrapper;
use skillshelf_api_types::Problem;

use super::{Result, Topic, invalidation::Invalidator, task::sleep, use_invalidator};

/// How long a [`Mutation::with_cooldown`] stays pending after a success. It is longer than both a
/// double click and the refetch that follows a mutation.
const ROW_COOLDOWN: Duration = Duration::from_millis(700);

type Task = LocalBoxFuture<'static, Result<()>>;

/// An `Action` passes its input by reference, so the task is taken out of a cell.
type ActionInput = SendWrapper<Cell<Option<Task>>>;

/// An [`Action`] that runs one task at a time, and then invalidates a fixed list of topics.
///
/// The action's input is the task itself, so `Action` is monomorphized only once, which keeps the
/// WebAssembly module small.
#[derive(Clone, Copy)]
pub struct Mutation {
    action: Action<ActionInput, Result<()>>,
    result: MappedSignal<Option<Result<()>>>,
    pub is_pending: Signal<bool>,
}

impl Mutation {
    /// Returns a mutation that invalidates `topics` after each task, even after a failed one.
    pub fn new(topics: &'static [Topic]) -> Self {
        Self::from_options(topics, None)
    }

    /// Returns a mutation that stays pending for a short time after it has succeeded.
    ///
    /// Use it for the buttons of a list whose rows move after each task. If they are disabled while
    /// the mutation is pending, a repeated click cannot hit another row.
    pub fn with_cooldown(topics: &'static [Topic]) -> Self {
        Self::from_options(topics, Some(ROW_COOLDOWN))
    }

    fn from_options(topics: &'static [Topic], cooldown: Option<Duration>) -> Self {
        let invalidator = use_invalidator();
        let action = Action::new(move |input: &ActionInput| {
            let task = input.replace(None).expect("an action calls its function once for an input");
            SendWrapper::new(run_task(task, invalidator, topics, cooldown))
        });
        Self { action, result: action.value(), is_pending: action.pending().into() }
    }

    /// Runs `task`, unless an earlier one is pending. A double click therefore acts once.
    pub fn dispatch(self, task: impl Future<Output = Result<()>> + 'static) {
        self.dispatch_boxed(task.boxed_local());
    }

    fn dispatch_boxed(self, task: Task) {
        if self.is_pending.try_get_untracked() == Some(false) {
            self.clear_problem();
            self.action.dispatch(SendWrapper::new(Cell::new(Some(task))));
        }
    }

    /// Returns the error of the last task, and subscribes the current effect to it.
    pub fn get_problem(self) -> Option<Problem> {
        self.result.try_get()??.err()
    }

    pub fn clear_problem(self) {
        self.action.clear();
    }
}

async fn run_task(
    task: Task,
    invalidator: Invalidator,
    topics: &[Topic],
    cooldown: Option<Duration>,
) -> Result<()> {
    let result = task.await;
    // A failure may be partial, or may mean that the page is out of date.
    invalidator.invalidate(topics);
    if let Some(cooldown) = cooldown.filter(|_| result.is_ok()) {
        sleep(cooldown).await;
    }
    result
}
