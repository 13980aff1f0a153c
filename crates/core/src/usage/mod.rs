//! Counts of loads, agent calls and searches without results.
//!
//! Requests add to the counts in memory, and each replica flushes them in batches. No request waits
//! for a write, and a crash loses a few seconds of counts.

mod counter;
mod queries;

pub use self::{counter::UsageCounter, queries::to_day_number};
