//! Process-wide cancellation. It cancels network requests and sleeps, but never a change to the
//! disk that is in progress.

use std::sync::LazyLock;

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use crate::error::fatal_error_with_hint;

static INTERRUPT_TOKEN: LazyLock<CancellationToken> = LazyLock::new(CancellationToken::new);

/// Makes every current and later call of [`run_until_interrupted`] fail.
pub fn request_interrupt() {
    INTERRUPT_TOKEN.cancel();
}

/// Returns whether [`request_interrupt`] has been called.
pub fn is_interrupted() -> bool {
    INTERRUPT_TOKEN.is_cancelled()
}

/// Awaits `future`, or returns a fatal error as soon as an interrupt is requested.
pub async fn run_until_interrupted<T>(future: impl Future<Output = T>) -> Result<T> {
    INTERRUPT_TOKEN.run_until_cancelled(future).await.ok_or_else(|| {
        fatal_error_with_hint(
            "interrupted",
            "each skill is whole, so run this again to do the rest",
        )
    })
}
