//! Runs two operations against each other in both orders, and interleaved, instead of relying on their timing.

use std::{future::poll_fn, pin::pin, task::Poll, time::Duration};

use futures::future::maybe_done;

/// How long `second` runs alone. The limit prevents a deadlock if the suspended `first` holds a lock.
const EXCLUSIVE_DURATION: Duration = Duration::from_millis(250);

/// A sequence of rounds over the operations `first` and `second`. Round 0 runs `second` before
/// `first` starts, and the last round runs it after `first` has finished. Each other round runs it
/// at one await point of `first`.
#[derive(Default)]
pub struct Race {
    round: usize,
    is_finished: bool,
}

impl Race {
    /// Returns the index of the next round, or `None` after the last.
    pub fn next_round(&self) -> Option<usize> {
        (!self.is_finished).then_some(self.round)
    }

    /// Runs one round. `first` must do its work when it is polled, and not in a task or another process.
    pub async fn run<A, B>(
        &mut self,
        first: impl Future<Output = A>,
        second: impl Future<Output = B>,
    ) -> (A, B) {
        let mut first = pin!(maybe_done(first));
        let mut second = pin!(maybe_done(second));
        let mut remaining_polls = self.round;
        let poll_first = poll_fn(|context| {
            if remaining_polls == 0 {
                return Poll::Ready(false);
            }
            remaining_polls -= 1;
            first.as_mut().poll(context).map(|()| true)
        });
        self.is_finished = poll_first.await;
        if self.round == 0 {
            second.as_mut().await;
        }
        self.round += 1;

        tokio::time::timeout(EXCLUSIVE_DURATION, second.as_mut()).await.ok();
        tokio::join!(first.as_mut(), second.as_mut());
        (first.take_output().unwrap(), second.take_output().unwrap())
    }
}
