//! Tests of the guarantees in docs/reliability.md, on real processes.

mod backup;
mod corruption;
mod crash;
mod garbage_collection;
mod import_crash;
mod outage;
mod replicas;
mod writer;

/// Returns `full` if the environment variable `FULL` is set, and `quick` otherwise.
fn get_round_count(quick: usize, full: usize) -> usize {
    if std::env::var_os("FULL").is_some() { full } else { quick }
}
