//! Hybrid search: combines semantic similarity with the lexical scores.

use crate::{Scores, postings::DocId};

/// The number of top results from each of the two rankings that get a combined score.
pub const FUSION_DEPTH: usize = 50;
const SEMANTIC_WEIGHT: f32 = 0.3;
const MAX_SEMANTIC_WEIGHT: f32 = 0.75;
/// A query with this fraction of unknown words is probably in another language.
const FOREIGN_QUERY_RATIO: f32 = 0.4;
/// The similarity that a skill needs to be a match without any lexical score.
const MIN_MATCH_SIMILARITY: f32 = 0.2;
/// The similarity at which the semantic score can override incidental lexical matches.
const MIN_OVERRIDE_SIMILARITY: f32 = 0.3;
/// The similarity at which the prompt hook suggests a skill, regardless of lexical evidence.
const MIN_HINT_SIMILARITY: f32 = 0.5;

/// Provides the semantic similarity between one query and each skill.
pub trait SemanticScorer {
    /// Returns the names of the [`FUSION_DEPTH`] most similar skills.
    fn find_nearest(&self) -> Vec<&str>;

    /// Returns the similarity of the skill `name`: 0 for unrelated text, and 1 for the same
    /// meaning. Returns `None` if the skill has no embedding yet.
    fn get_normalized_similarity(&self, name: &str) -> Option<f32>;
}

impl Scores<'_> {
    /// Combines the similarities from `scorer` with the lexical scores. Call it after
    /// [`Scores::exclude`].
    pub fn fuse(&mut self, scorer: &impl SemanticScorer) {
        let lexical_top = self.select_top(FUSION_DEPTH);
        let semantic_top = scorer
            .find_nearest()
            .into_iter()
            .filter_map(|name| self.index.doc_ids.get(name).copied());
        let mut doc_ids: Vec<DocId> = semantic_top
            .filter(|doc_id| self.doc_scores[*doc_id as usize] >= 0.0)
            .chain(lexical_top.iter().copied())
            .collect();
        doc_ids.sort_unstable();
        doc_ids.dedup();
        let candidates: Vec<_> = doc_ids
            .into_iter()
            .map(|doc_id| (doc_id, scorer.get_normalized_similarity(self.index.get_name(doc_id))))
            .collect();
        let max_similarity = candidates
            .iter()
            .filter_map(|(_, similarity)| *similarity)
            .fold(MIN_MATCH_SIMILARITY, f32::max);

        let max_lexical_score = lexical_top
            .iter()
            .map(|doc_id| self.doc_scores[*doc_id as usize])
            .find(|score| score.is_finite())
            .unwrap_or(1.0);
        let lexical_weight =
            1.0 - self.compute_semantic_weight(max_similarity, lexical_top.first().copied());
        self.doc_scores.iter_mut().for_each(|score| *score *= lexical_weight / max_lexical_score);

        for (doc_id, similarity) in candidates {
            let score = &mut self.doc_scores[doc_id as usize];
            match similarity {
                // A skill without an embedding is ranked by its lexical score alone.
                None => *score /= lexical_weight,
                Some(similarity) if *score > 0.0 || similarity >= MIN_MATCH_SIMILARITY => {
                    *score += (1.0 - lexical_weight) * similarity.max(0.0) / max_similarity;
                    self.semantic_matches
                        .extend((similarity >= MIN_HINT_SIMILARITY).then_some(doc_id));
                }
                Some(_) => {}
            }
        }
    }

    /// Returns the weight of the semantic score, which increases with the fraction of query words
    /// that are not in the index.
    fn compute_semantic_weight(
        &self,
        max_similarity: f32,
        best_lexical_match: Option<DocId>,
    ) -> f32 {
        let words = &self.query.words;
        let unknown_words =
            words.iter().filter(|word| word.term.is_none() && word.expansions.is_empty());
        let unknown_ratio = unknown_words.count() as f32 / words.len().max(1) as f32;
        let is_lexical_noise = || {
            best_lexical_match
                .is_none_or(|doc_id| self.compute_evidence(doc_id).frontmatter_weight == 0.0)
        };
        if max_similarity < MIN_OVERRIDE_SIMILARITY {
            SEMANTIC_WEIGHT
        } else if unknown_ratio >= FOREIGN_QUERY_RATIO && is_lexical_noise() {
            // Less than 1, so that lexical matches are still listed, last.
            0.99
        } else {
            (SEMANTIC_WEIGHT + unknown_ratio).min(MAX_SEMANTIC_WEIGHT)
        }
    }
}
