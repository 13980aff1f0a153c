use std::{collections::BTreeSet, time::Instant};

use skillshelf_format::Name;
use skillshelf_search::Index;

/// A workspace's keyword index, with the generation that it reflects.
#[derive(Default)]
pub struct KeywordIndex {
    pub generation: i64,
    pub index: Index,
    /// The skills that were indexed without their body, because their SKILL.md was corrupt.
    pub corrupt_names: BTreeSet<Name>,
    /// When to read `corrupt_names` again, in case their objects have been repaired.
    pub retry_at: Option<Instant>,
}

impl KeywordIndex {
    /// Returns whether the index must be updated before a search at `generation`.
    pub fn is_stale(&self, generation: i64) -> bool {
        self.generation < generation || self.retry_at.is_some_and(|time| time <= Instant::now())
    }
}
