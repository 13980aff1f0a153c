//! Assigns the ids by which a `<For>` identifies the rows of a list.
//!
//! The keyed diff of tachys 0.2.19 can leave rows in the wrong order when an update both adds and
//! moves rows. The ids that persist across an update therefore always keep their relative order: a
//! row that moves gets a new id, and is recreated.

use std::collections::HashMap;

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub id: usize,
    pub key: String,
}

#[derive(Debug, Default, PartialEq)]
pub struct RowIndex {
    rows: Vec<Row>,
    indexes_by_key: HashMap<String, usize>,
    next_id: usize,
}

impl RowIndex {
    /// Builds a row for each of `keys`. As many rows as possible keep the id they have in `previous`.
    pub fn new(keys: Vec<String>, previous: Option<&Self>) -> Self {
        let empty = Self::default();
        let previous = previous.unwrap_or(&empty);
        let mut previous_indexes: Vec<_> =
            keys.iter().map(|key| previous.find_index(key)).collect();
        retain_longest_increasing(&mut previous_indexes);

        let mut next = Self { next_id: previous.next_id, ..Self::default() };
        for (key, previous_index) in keys.into_iter().zip(previous_indexes) {
            let id = match previous_index {
                Some(index) => previous.rows[index].id,
                None => next.allocate_id(),
            };
            next.indexes_by_key.insert(key.clone(), next.rows.len());
            next.rows.push(Row { id, key });
        }
        next
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn find_index(&self, key: &str) -> Option<usize> {
        self.indexes_by_key.get(key).copied()
    }

    fn allocate_id(&mut self) -> usize {
        self.next_id += 1;
        self.next_id
    }
}

/// Sets each of `values` to `None` unless it is in one longest strictly increasing subsequence.
fn retain_longest_increasing(values: &mut [Option<usize>]) {
    // `tails[n]` is the smallest value that ends a subsequence of length `n + 1`.
    let mut tails: Vec<usize> = Vec::new();
    let mut lengths = vec![0; values.len()];
    for (index, value) in values.iter().enumerate() {
        let Some(value) = *value else { continue };
        let shorter_length = tails.partition_point(|tail| *tail < value);
        match tails.get_mut(shorter_length) {
            Some(tail) => *tail = value,
            None => tails.push(value),
        }
        lengths[index] = shorter_length + 1;
    }
    // Reconstruct the subsequence from its end: scan backwards, and retain the first value that ends a
    // subsequence of `remaining_length`.
    let mut remaining_length = tails.len();
    for index in (0..values.len()).rev() {
        if remaining_length > 0 && lengths[index] == remaining_length {
            remaining_length -= 1;
        } else {
            values[index] = None;
        }
    }
}
