//! Handles Ctrl-C in the commands that change the disk.

use skillshelf_sync::interrupt::request_interrupt;
use tokio::signal::ctrl_c;

/// The conventional exit code after SIGINT.
const INTERRUPTED_EXIT_CODE: i32 = 130;

/// Makes the first Ctrl-C cancel the network requests, and the second one exit immediately.
pub fn install_interrupt_handler() {
    tokio::spawn(async {
        if ctrl_c().await.is_ok() {
            request_interrupt();
            if ctrl_c().await.is_ok() {
                std::process::exit(INTERRUPTED_EXIT_CODE);
            }
        }
    });
}
