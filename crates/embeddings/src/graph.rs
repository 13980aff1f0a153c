//! An HNSW graph over row indexes, for approximate nearest-neighbour search.

use std::slice;

use hnsw_rs::prelude::{Distance, Hnsw};

use crate::Vector;

/// HNSW's `M`.
const MAX_CONNECTIONS: usize = 16;
const MAX_LAYERS: usize = 16;
const EF_CONSTRUCTION: usize = 128;
/// The minimum size of a search's candidate list, which determines its recall.
const EF_SEARCH: usize = 256;

/// An HNSW graph. Each node holds a one-element slice of [`Vector`], so that it shares its
/// allocation with the row.
pub struct Graph(Hnsw<'static, Vector, CosineDistance>);

impl Graph {
    /// The approximate memory of one node, excluding the shared vector.
    pub const BYTES_PER_NODE: usize = 2500;

    /// Creates an empty graph. It can grow past `capacity` nodes.
    pub fn with_capacity(capacity: usize) -> Self {
        Self(Hnsw::new(MAX_CONNECTIONS, capacity, MAX_LAYERS, EF_CONSTRUCTION, CosineDistance))
    }

    pub fn insert(&self, row: usize, vector: &Vector) {
        self.0.insert((slice::from_ref(vector), row));
    }

    /// Returns the whole candidate list for `query`: at least `2 * count` rows, if there are as many.
    pub fn search(&self, query: &Vector, count: usize) -> Vec<usize> {
        let ef_search = EF_SEARCH.max(2 * count);
        let neighbours = self.0.search(slice::from_ref(query), ef_search, ef_search);
        neighbours.iter().map(|neighbour| neighbour.d_id).collect()
    }
}

struct CosineDistance;

impl Distance<Vector> for CosineDistance {
    fn eval(&self, left: &[Vector], right: &[Vector]) -> f32 {
        // Rounding can take a similarity above 1, and `hnsw_rs` panics on a negative distance.
        (1.0 - left[0].compute_similarity(&right[0])).max(0.0)
    }
}
