//! Compares imported skills with the current state of their repositories, and merges the changes.

mod check;
mod commits;
mod merge;
mod moves;
mod upstreams;

pub use self::{commits::CommitCache, merge::UpdateMerger};
