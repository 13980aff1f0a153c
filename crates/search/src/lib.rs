//! Ranks skills for a query with an in-memory BM25F index. docs/search.md describes the method.
//!
//! An [`Index`] is updated incrementally. Its results depend only on the skills that it contains,
//! and never on the order of the updates.

mod description_quality;
mod document_postings;
mod evidence;
mod field;
mod fusion;
mod index;
mod postings;
mod query;
mod rank;
mod tokenizer;
mod vocabulary;

pub use description_quality::{is_near_duplicate, is_vague};
pub use evidence::{MAX_HINTS, Match};
pub use field::Document;
pub use fusion::{FUSION_DEPTH, SemanticScorer};
pub use index::Index;
pub use rank::{Ranking, Scores};
