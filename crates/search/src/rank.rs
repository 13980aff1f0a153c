//! Scores every document for a query, and selects the top results.

use std::ops::Range;

use crate::{
    Index,
    postings::{DocId, Posting, to_bigram_key},
    query::Query,
    vocabulary::TermId,
};

const BIGRAM_WEIGHT: f32 = 0.3;
/// The relative score bonus for a query that contains every term of a skill's name.
const NAME_COVERAGE_BONUS: f32 = 0.15;

/// One page of the skills that match a query.
#[derive(Debug, PartialEq)]
pub struct Ranking<'a> {
    /// The skill names, highest score first.
    pub names: Vec<&'a str>,
    /// The number of matches across all pages.
    pub total: usize,
}

/// The score of each skill for one query.
pub struct Scores<'a> {
    pub(crate) index: &'a Index,
    pub(crate) query: Query,
    /// Indexed by doc id. A score is positive for a match, and negative for an excluded skill.
    pub(crate) doc_scores: Vec<f32>,
    /// The documents that the prompt hook may suggest because of their semantic similarity alone.
    pub(crate) semantic_matches: Vec<DocId>,
}

impl Index {
    /// Scores every skill for `query`. A skill whose name equals `query` always ranks first.
    pub fn score(&self, query: &str) -> Scores<'_> {
        let query = Query::new(self, query);
        let mut doc_scores = vec![0.0; self.documents.len()];
        let mut name_matches = Vec::new();
        let mut bigram_postings = Vec::new();
        for word in &query.words {
            let postings = word.term.map_or(&[][..], |term| &self.postings[term as usize].unigrams);
            self.accumulate_scores(&mut doc_scores, postings, word.weight, |posting| {
                name_matches.push(posting.doc_id())
            });
            if !word.expansions.is_empty() {
                self.accumulate_scores(
                    &mut doc_scores,
                    &self.merge_postings(&word.expansions),
                    word.get_expansion_weight(),
                    drop,
                );
            }
        }
        for &(first, second) in &query.bigrams {
            let (term, key) = to_bigram_key(first, second);
            bigram_postings.clear();
            bigram_postings.extend(self.postings[term as usize].find_bigram(key));
            self.accumulate_scores(&mut doc_scores, &bigram_postings, BIGRAM_WEIGHT, drop);
        }

        // The list consists of a few sorted runs, which the stable sort only has to merge.
        name_matches.sort();
        for run in name_matches.chunk_by(PartialEq::eq) {
            let coverage = run.len() as f32 / f32::from(self.name_lengths[run[0] as usize]);
            doc_scores[run[0] as usize] *= 1.0 + NAME_COVERAGE_BONUS * coverage * coverage;
        }
        query.exact_match.iter().for_each(|doc_id| doc_scores[*doc_id as usize] = f32::INFINITY);
        Scores { index: self, query, doc_scores, semantic_matches: Vec::new() }
    }

    /// Adds `weight` × idf × term weight to `doc_scores` for each of `postings`. Calls
    /// `on_name_match` for each posting whose term is in the document's name.
    fn accumulate_scores(
        &self,
        doc_scores: &mut [f32],
        postings: &[Posting],
        weight: f32,
        mut on_name_match: impl FnMut(Posting),
    ) {
        let weight = weight * compute_idf(postings.len(), self.len());
        for &posting in postings {
            doc_scores[posting.doc_id() as usize] += weight * posting.term_weight();
            if posting.is_in_name() {
                on_name_match(posting);
            }
        }
    }

    /// Returns, for each document that contains any of `terms`, its highest-weight posting.
    pub(crate) fn merge_postings(&self, terms: &[TermId]) -> Vec<Posting> {
        let mut postings: Vec<Posting> = terms
            .iter()
            .flat_map(|term| &self.postings[*term as usize].unigrams)
            .copied()
            .collect();
        postings.sort_by_key(|posting| posting.doc_id());
        let select_max_weight = |group: &[Posting]| {
            group.iter().copied().max_by(|a, b| a.term_weight().total_cmp(&b.term_weight()))
        };
        postings.chunk_by(|a, b| a.doc_id() == b.doc_id()).filter_map(select_max_weight).collect()
    }
}

impl<'a> Scores<'a> {
    /// Excludes the skills in `names` from the results.
    pub fn exclude<'n>(&mut self, names: impl IntoIterator<Item = &'n str>) {
        for doc_id in names.into_iter().filter_map(|name| self.index.doc_ids.get(name)) {
            self.doc_scores[*doc_id as usize] = -1.0;
        }
    }

    /// Returns the matches at the 0-based `ranks`.
    pub fn get_page(&self, ranks: Range<usize>) -> Ranking<'a> {
        let names = self
            .select_top(ranks.end)
            .into_iter()
            .skip(ranks.start)
            .map(|doc_id| self.index.get_name(doc_id));
        Ranking {
            names: names.collect(),
            total: self.doc_scores.iter().filter(|score| **score > 0.0).count(),
        }
    }

    /// Returns the `count` highest-scoring documents in order. Ties are ordered by name.
    pub(crate) fn select_top(&self, count: usize) -> Vec<DocId> {
        const BLOCK_LENGTH: usize = 16;
        let get_score = |doc_id: &DocId| self.doc_scores[*doc_id as usize];
        let get_name = |doc_id: &DocId| self.index.get_name(*doc_id);
        let compare = |a: &DocId, b: &DocId| {
            get_score(b).total_cmp(&get_score(a)).then_with(|| get_name(a).cmp(get_name(b)))
        };
        let mut top = Vec::new();
        let mut threshold = f32::MIN_POSITIVE;
        for (block_index, scores) in self.doc_scores.chunks(BLOCK_LENGTH).enumerate() {
            // Nearly every block is skipped, and the branch-free fold takes a few instructions.
            if scores
                .iter()
                .fold(false, |has_candidate, score| has_candidate | (*score >= threshold))
            {
                let doc_ids = (block_index * BLOCK_LENGTH) as DocId..;
                top.extend(
                    doc_ids
                        .zip(scores)
                        .filter(|(_, score)| **score >= threshold)
                        .map(|(doc_id, _)| doc_id),
                );
                if top.len() > count.saturating_mul(2) {
                    threshold = get_score(top.select_nth_unstable_by(count, compare).1);
                    top.truncate(count);
                }
            }
        }
        top.sort_unstable_by(compare);
        top.truncate(count);
        top
    }
}

/// Returns BM25's inverse document frequency for a term that occurs in `document_frequency` of
/// `document_count` documents.
pub(crate) fn compute_idf(document_frequency: usize, document_count: usize) -> f32 {
    ((document_count as f32 - document_frequency as f32 + 0.5) / (document_frequency as f32 + 0.5))
        .ln_1p()
}
