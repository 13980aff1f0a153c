//! An index of named vectors, with nearest-neighbour search.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Deref,
    sync::Arc,
};

use parking_lot::Mutex;

use crate::graph::Graph;

/// An exact scan of this many values, or 30,000 vectors of 384 dimensions, takes about 5 ms.
const MAX_SCANNED_VALUES: usize = 12_000_000;
/// The graph is rebuilt once it has more than one tombstone for this many live rows.
const LIVE_ROWS_PER_TOMBSTONE: usize = 4;

/// An embedding, normalized to unit length unless it is all zeros.
#[derive(Clone)]
pub struct Vector(Arc<[f32]>);

impl From<Vec<f32>> for Vector {
    fn from(values: Vec<f32>) -> Self {
        let norm = compute_dot_product(&values, &values).sqrt();
        Self(values.iter().map(|value| if norm.is_normal() { value / norm } else { 0.0 }).collect())
    }
}

impl Deref for Vector {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.0
    }
}

impl Vector {
    /// Returns the cosine similarity to `other`.
    pub fn compute_similarity(&self, other: &Self) -> f32 {
        compute_dot_product(self, other)
    }
}

/// Returns the dot product of `a` and `b`. It sums in 32 independent lanes, because the compiler
/// cannot vectorize a single floating-point sum.
fn compute_dot_product(a: &[f32], b: &[f32]) -> f32 {
    let (a, a_rest) = a.as_chunks::<32>();
    let (b, b_rest) = b.as_chunks::<32>();
    let mut lanes = [0.0; 32];
    for (a, b) in a.iter().zip(b) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    lanes.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// An index of named vectors. Above `max_scanned_values` values in total, it also maintains an HNSW
/// graph, and scans only the rows that are not linked into the graph yet.
pub struct VectorIndex {
    /// `None` marks a removed row. It is a tombstone while the graph still has its node, and
    /// otherwise its index is in `free_rows`.
    rows: Vec<Option<(Arc<str>, Vector)>>,
    row_by_name: HashMap<Arc<str>, usize>,
    free_rows: Vec<usize>,
    graph: Option<Graph>,
    unlinked_rows: Mutex<BTreeSet<usize>>,
    max_scanned_values: usize,
}

impl Default for VectorIndex {
    fn default() -> Self {
        Self::with_scan_limit(MAX_SCANNED_VALUES)
    }
}

impl VectorIndex {
    /// Creates an index that uses an exact scan while it has at most `max_scanned_values` values.
    pub fn with_scan_limit(max_scanned_values: usize) -> Self {
        Self {
            rows: Vec::new(),
            row_by_name: HashMap::new(),
            free_rows: Vec::new(),
            graph: None,
            unlinked_rows: Mutex::default(),
            max_scanned_values,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Vector> {
        self.rows[*self.row_by_name.get(name)?].as_ref().map(|(_, vector)| vector)
    }

    /// Returns an estimate of the memory in use, in bytes.
    pub fn estimate_memory_bytes(&self) -> usize {
        let dimensions = self.rows.iter().flatten().next().map_or(0, |(_, vector)| vector.len());
        let node_bytes = if self.graph.is_some() { Graph::BYTES_PER_NODE } else { 0 };
        self.rows.len() * (100 + 4 * dimensions + node_bytes)
    }

    pub fn insert(&mut self, name: &str, vector: Vector) {
        self.remove(name);
        let name = Arc::from(name);
        let dimensions = vector.len();
        let row = self.free_rows.pop().unwrap_or(self.rows.len());
        self.rows.resize(self.rows.len().max(row + 1), None);
        self.rows[row] = Some((Arc::clone(&name), vector));
        self.row_by_name.insert(name, row);
        self.unlinked_rows.get_mut().insert(row);

        let live_count = self.row_by_name.len();
        let tombstone_count = self.rows.len() - live_count - self.free_rows.len();
        let needs_graph = live_count * dimensions > self.max_scanned_values;
        if needs_graph && self.graph.is_none()
            || tombstone_count * LIVE_ROWS_PER_TOMBSTONE > live_count
        {
            self.graph = needs_graph.then(|| Graph::with_capacity(live_count));
            self.free_rows = (0..self.rows.len()).filter(|&row| self.rows[row].is_none()).collect();
            *self.unlinked_rows.get_mut() = self.row_by_name.values().copied().collect();
        }
    }

    pub fn remove(&mut self, name: &str) {
        let Some(row) = self.row_by_name.remove(name) else { return };
        self.rows[row] = None;
        // The graph cannot delete a node, so a linked row is not reused until the next rebuild.
        if self.unlinked_rows.get_mut().remove(&row) {
            self.free_rows.push(row);
        }
    }

    /// Links one row into the graph, concurrently with searches. Returns false if none is left.
    pub fn link_next_node(&self) -> bool {
        let Some(graph) = &self.graph else { return false };
        let Some(row) = self.unlinked_rows.lock().first().copied() else { return false };
        if let Some((_, vector)) = &self.rows[row] {
            graph.insert(row, vector);
        }
        self.unlinked_rows.lock().remove(&row)
    }

    /// Returns the names of the `count` vectors most similar to `query`, nearest first.
    pub fn find_nearest(&self, query: &Vector, count: usize) -> Vec<&str> {
        let candidates =
            self.search_graph(query, count).unwrap_or_else(|| (0..self.rows.len()).collect());
        let rows = candidates.into_iter().flat_map(|row| &self.rows[row]);
        let mut matches: Vec<(f32, &str)> =
            rows.map(|(name, vector)| (vector.compute_similarity(query), &**name)).collect();
        let compare =
            |a: &(f32, &str), b: &(f32, &str)| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(b.1));
        if count < matches.len() {
            matches.select_nth_unstable_by(count, compare);
            matches.truncate(count);
        }
        matches.sort_unstable_by(compare);
        matches.into_iter().map(|(_, name)| name).collect()
    }

    /// Returns the unlinked rows and the graph's candidates for `query`. Returns `None` if there is
    /// no graph, or if fewer than `count` of its candidates are live.
    fn search_graph(&self, query: &Vector, count: usize) -> Option<Vec<usize>> {
        let graph = self.graph.as_ref()?;
        // Read first, so that a row that is linked concurrently is in at least one of the two sets.
        let mut rows = self.unlinked_rows.lock().clone();
        let mut candidates = graph.search(query, count);
        candidates.retain(|&row| self.rows[row].is_some());
        if candidates.len() < count {
            return None;
        }
        rows.extend(candidates);
        Some(Vec::from_iter(rows))
    }
}
