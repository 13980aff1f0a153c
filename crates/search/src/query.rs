//! Parses query text into the terms and bigrams to look up.

use foldhash::HashSet;

use crate::{
    Index,
    postings::DocId,
    tokenizer::{TokenizeMode, is_unspaced_script, tokenize},
    vocabulary::{Lookup, TermId},
};

/// A query of at most this many words may be incomplete, so its last word also matches as a prefix.
const MAX_WORDS_FOR_PREFIX: usize = 4;
/// A longer query gets no spelling correction: its other words find the skill, and many of its
/// unknown words are not misspellings.
const MAX_WORDS_FOR_CORRECTION: usize = 12;
const MIN_CORRECTED_CHARS: usize = 4;
const EXPANSION_WEIGHT: f32 = 0.5;
/// The exponent by which a word's weight decays with its position. A task description states its
/// topic first, and details later.
const POSITION_DECAY: f32 = 0.45;

pub(crate) struct Query {
    pub words: Vec<QueryWord>,
    pub bigrams: Vec<(TermId, TermId)>,
    /// The document whose name equals the query, if any.
    pub exact_match: Option<DocId>,
}

/// A distinct word of the query.
pub(crate) struct QueryWord {
    pub text: String,
    pub weight: f32,
    /// `None` if no document contains the word.
    pub term: Option<TermId>,
    /// The word's prefix completions or spelling corrections. They are scored as one term, so that
    /// a rare expansion does not outrank the common one that was probably intended.
    pub expansions: Vec<TermId>,
}

impl QueryWord {
    pub fn get_expansion_weight(&self) -> f32 {
        self.weight * EXPANSION_WEIGHT
    }
}

impl Query {
    pub fn new(index: &Index, text: &str) -> Self {
        let mut tokens = Vec::new();
        tokenize(text, TokenizeMode::Query, |word| tokens.push(word.to_owned()));
        let names = [text.trim().to_ascii_lowercase(), tokens.join("-")];
        let exact_match = names.iter().find_map(|name| index.doc_ids.get(name.as_str())).copied();
        let is_incomplete =
            tokens.len() <= MAX_WORDS_FOR_PREFIX && !text.ends_with(char::is_whitespace);
        let is_in_use = |term: &TermId| !index.postings[*term as usize].unigrams.is_empty();

        let mut query = Self { words: Vec::new(), bigrams: Vec::new(), exact_match };
        let mut seen_terms = HashSet::default();
        let mut seen_bigrams = HashSet::default();
        let mut seen_words = HashSet::default();
        let mut previous_term = None;
        let mut position = 0.0_f32;
        for (token_index, word) in tokens.iter().enumerate() {
            let is_single_character =
                word.chars().count() == 1 && word.starts_with(is_unspaced_script);
            let is_prefix = is_incomplete && token_index + 1 == tokens.len()
                || is_single_character && !seen_words.contains(word);
            let weight = (1.0 + position / 10.0).powf(-POSITION_DECAY);
            let (term, is_new) = match index.vocabulary.look_up_word(word) {
                Lookup::StopWord => (None, false),
                lookup => {
                    let term = if let Lookup::Known(term) = lookup {
                        Some(term).filter(is_in_use)
                    } else {
                        None
                    };
                    let bigram = std::mem::replace(&mut previous_term, term).zip(term);
                    query.bigrams.extend(bigram.filter(|bigram| seen_bigrams.insert(*bigram)));
                    position += 1.0;
                    (
                        term,
                        seen_words.insert(word) && term.is_none_or(|term| seen_terms.insert(term)),
                    )
                }
            };

            let mut expansions: Vec<TermId> = if is_prefix {
                index.vocabulary.find_completions(word).collect()
            } else {
                Vec::new()
            };
            expansions.retain(is_in_use);
            if is_new
                && term.is_none()
                && expansions.is_empty()
                && tokens.len() <= MAX_WORDS_FOR_CORRECTION
                && is_correctable(word)
            {
                expansions =
                    index.vocabulary.find_corrections(word).into_iter().filter(is_in_use).collect();
            }
            expansions.sort_unstable();
            expansions.dedup();
            if is_new || !expansions.is_empty() {
                query.words.push(QueryWord {
                    text: word.clone(),
                    weight,
                    term: term.filter(|_| is_new),
                    expansions,
                });
            }
        }
        query
    }
}

/// Returns whether to attempt spelling correction on `word`. A word with a digit is excluded,
/// because a different number is a different identifier.
fn is_correctable(word: &str) -> bool {
    word.chars().count() >= MIN_CORRECTED_CHARS && word.chars().all(char::is_alphabetic)
}
