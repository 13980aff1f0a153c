//! Decides whether a skill is relevant enough for the prompt hook to suggest it as a hint. Scores
//! are only relative, and the top result may be irrelevant, so this measures how much of the query's
//! idf-weighted content the skill matches.

use crate::{
    Scores,
    postings::DocId,
    query::QueryWord,
    rank::compute_idf,
    tokenizer::{is_filler_word, is_unspaced_script},
};

/// The maximum number of hints for one query.
pub const MAX_HINTS: usize = 4;

/// The evidence that a hint needs. One unit is a term that no other skill has, matched with the
/// maximum term weight.
const MIN_EVIDENCE: f32 = 0.7;
/// A short query cannot reach [`MIN_EVIDENCE`], so this fraction of its maximum suffices.
const MIN_EVIDENCE_RATIO: f32 = 0.7;
/// A long query matches every skill by chance, so the threshold is at least this factor times the
/// square root of the query's maximum evidence.
const EVIDENCE_LENGTH_FACTOR: f32 = 0.4;
/// The evidence that must come from the name, the description or the tags.
const MIN_FRONTMATTER_EVIDENCE: f32 = 0.3;
/// The equivalent of [`EVIDENCE_LENGTH_FACTOR`] for [`MIN_FRONTMATTER_EVIDENCE`].
const FRONTMATTER_LENGTH_FACTOR: f32 = 0.15;
/// The number of documents added to the corpus size when computing idf. Otherwise a term such as
/// "deploy" that all five skills of a small workspace contain would have no weight.
const IDF_SMOOTHING_DOCUMENTS: usize = 50;

/// A skill that matches a query.
#[derive(Debug, PartialEq)]
pub struct Match<'a> {
    pub name: &'a str,
    /// The query words that the skill contains, highest weight first.
    pub words: Vec<String>,
    /// Whether the skill is relevant enough for the prompt hook to suggest it as a hint.
    pub is_relevant: bool,
}

/// The evidence that one skill is relevant to a query.
pub(crate) struct Evidence<'a> {
    /// Each matched query word and its weight.
    words: Vec<(&'a str, f32)>,
    pub frontmatter_weight: f32,
    is_sufficient: bool,
}

impl<'a> Scores<'a> {
    /// Returns the `count` highest-scoring matches, each with its matched words.
    pub fn explain_matches(&self, count: usize) -> Vec<Match<'a>> {
        let to_match = |doc_id| {
            let Evidence { mut words, is_sufficient, .. } = self.compute_evidence(doc_id);
            let is_model_invocation_disabled = self.index.documents[doc_id as usize]
                .as_ref()
                .is_some_and(|skill| skill.is_model_invocation_disabled);
            words.sort_by(|a, b| b.1.total_cmp(&a.1));
            let words = words.into_iter().map(|(word, _)| word.to_owned()).collect();
            Match {
                name: self.index.get_name(doc_id),
                words,
                is_relevant: (is_sufficient || self.semantic_matches.contains(&doc_id))
                    && !is_model_invocation_disabled,
            }
        };
        self.select_top(count).into_iter().map(to_match).collect()
    }

    /// Returns the top matches that are relevant enough to be hints, which may be none.
    pub fn select_hints(&self) -> Vec<Match<'a>> {
        self.explain_matches(MAX_HINTS)
            .into_iter()
            .filter(|candidate| candidate.is_relevant)
            .collect()
    }

    pub(crate) fn compute_evidence(&self, doc_id: DocId) -> Evidence<'_> {
        let index = self.index;
        let get_idf = |frequency| compute_idf(frequency, index.len() + IDF_SMOOTHING_DOCUMENTS);
        let mut words = Vec::new();
        let mut total_weight = 0.0;
        let mut frontmatter_weight = 0.0;
        let mut max_weight = 0.0_f32;
        for QueryWord { text, term, expansions, .. } in &self.query.words {
            let get_postings = || {
                term.iter()
                    .chain(expansions.iter().filter(|_| term.is_none()))
                    .map(|term| &index.postings[*term as usize])
            };
            let document_frequency =
                get_postings().map(|postings| postings.unigrams.len()).max().unwrap_or(1);
            let idf =
                if is_filler_word(text) { 0.0 } else { get_idf(document_frequency) / get_idf(1) };
            // Character bigrams overlap, and half of them span a word boundary.
            max_weight += if text.starts_with(is_unspaced_script) { idf / 2.0 } else { idf };
            if let Some(posting) = get_postings()
                .filter_map(|postings| postings.find(doc_id))
                .max_by(|a, b| a.term_weight().total_cmp(&b.term_weight()))
            {
                let weight = idf * posting.term_weight() * if term.is_some() { 1.0 } else { 0.5 };
                total_weight += weight;
                frontmatter_weight += if posting.is_in_frontmatter() { weight } else { 0.0 };
                words.push((text.as_str(), weight));
            }
        }
        let is_sufficient = total_weight >= MIN_EVIDENCE.min(MIN_EVIDENCE_RATIO * max_weight)
            && total_weight >= EVIDENCE_LENGTH_FACTOR * max_weight.sqrt()
            && frontmatter_weight
                >= MIN_FRONTMATTER_EVIDENCE.max(FRONTMATTER_LENGTH_FACTOR * max_weight.sqrt());
        let is_exact_match = self.query.exact_match == Some(doc_id) && max_weight > 0.0;
        Evidence { words, frontmatter_weight, is_sufficient: is_sufficient || is_exact_match }
    }
}
