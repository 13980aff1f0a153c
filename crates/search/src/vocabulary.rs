//! Maps words to term ids, and finds prefix completions and spelling corrections.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};
use string_interner::{DefaultStringInterner, DefaultSymbol, Symbol};

use crate::tokenizer::is_stop_word;

/// The id of a stem. Ids are assigned from 0 in order of first occurrence.
pub(crate) type TermId = u32;

/// The length at which a chunk of [`Vocabulary::sorted_words`] is split in two.
const MAX_CHUNK_LENGTH: usize = 512;

/// Every word indexed so far, and its term.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Vocabulary {
    /// The unstemmed words, interned so that each is stemmed only once.
    words: DefaultStringInterner,
    /// Indexed by word symbol. `None` marks a stop word.
    terms: Vec<Option<TermId>>,
    /// The words in order, in non-empty chunks, so that an insertion moves few elements.
    sorted_words: Vec<Vec<DefaultSymbol>>,
    stems: DefaultStringInterner,
}

impl Vocabulary {
    pub fn term_count(&self) -> usize {
        self.stems.len()
    }

    /// Adds `word` if it is new, and returns its term. Returns `None` for a stop word.
    pub fn intern(&mut self, word: &str) -> Option<TermId> {
        let symbol = self.words.get_or_intern(word);
        if symbol.to_usize() == self.terms.len() {
            self.terms.push(stem_word(word).map(|stem| to_term_id(self.stems.get_or_intern(stem))));
            self.insert_sorted(word, symbol);
        }
        self.terms[symbol.to_usize()]
    }

    fn insert_sorted(&mut self, word: &str, symbol: DefaultSymbol) {
        let (chunk_index, index) = self.find_position(word);
        let Some(chunk) = self.sorted_words.get_mut(chunk_index) else {
            return self.sorted_words.push(vec![symbol]);
        };
        chunk.insert(index, symbol);
        if chunk.len() == MAX_CHUNK_LENGTH {
            let upper_half = chunk.split_off(MAX_CHUNK_LENGTH / 2);
            self.sorted_words.insert(chunk_index + 1, upper_half);
        }
    }

    /// Returns the index of the chunk in which `word` sorts, and the index within that chunk.
    fn find_position(&self, word: &str) -> (usize, usize) {
        let is_less = |other: &DefaultSymbol| self.words.resolve(*other) < Some(word);
        let chunks = &self.sorted_words;
        let chunk_index = chunks.partition_point(|chunk| is_less(&chunk[0])).saturating_sub(1);
        (chunk_index, chunks.get(chunk_index).map_or(0, |chunk| chunk.partition_point(is_less)))
    }

    pub fn look_up_word(&self, word: &str) -> Lookup {
        let term = match self.words.get(word) {
            Some(symbol) => self.terms[symbol.to_usize()].map(Some),
            None => stem_word(word).map(|stem| self.stems.get(stem).map(to_term_id)),
        };
        term.map_or(Lookup::StopWord, |term| term.map_or(Lookup::Unknown, Lookup::Known))
    }

    fn get_term(&self, word: &str) -> Option<TermId> {
        self.terms[self.words.get(word)?.to_usize()]
    }

    /// Returns the terms of the words at Damerau-Levenshtein distance 1 from `word`, and of two
    /// known words that concatenate to `word`.
    pub fn find_corrections(&self, word: &str) -> Vec<TermId> {
        let letters: Vec<char> = word.chars().collect();
        let mut terms = Vec::new();
        let mut candidate = String::new();
        let mut try_edit = |start: usize, middle: &[char], end: usize| {
            candidate.clear();
            candidate.extend(letters[..start].iter().chain(middle).chain(&letters[end..]));
            terms.extend(self.get_term(&candidate));
        };
        for index in 0..=letters.len() {
            for letter in
                ('a'..='z').chain(letters.iter().copied().filter(|letter| !letter.is_ascii()))
            {
                try_edit(index, &[letter], index);
                try_edit(index, &[letter], letters.len().min(index + 1));
            }
            try_edit(index, &[], letters.len().min(index + 1));
            if let [first, second, ..] = letters[index..] {
                try_edit(index, &[second, first], index + 2);
            }
        }
        // Try a missing space, as in `cicd`.
        let look_up_halves =
            |(index, _)| [&word[..index], &word[index..]].map(|part| self.get_term(part));
        let split_terms = word
            .char_indices()
            .take(letters.len() - 1)
            .skip(2)
            .map(look_up_halves)
            .find(|[a, b]| a.is_some() && b.is_some());
        terms.extend(split_terms.into_iter().flatten().flatten());
        terms
    }

    pub fn estimate_memory_bytes(&self) -> usize {
        self.words.len() * 64
    }

    /// Yields the terms of the words that start with `prefix`.
    pub fn find_completions(&self, prefix: &str) -> impl Iterator<Item = TermId> {
        let (chunk_index, index) = self.find_position(prefix);
        let words = self.sorted_words[chunk_index..].iter().flatten().skip(index);
        words
            .take_while(move |word| {
                self.words.resolve(**word).is_some_and(|text| text.starts_with(prefix))
            })
            .filter_map(|word| self.terms[word.to_usize()])
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lookup {
    Known(TermId),
    Unknown,
    StopWord,
}

/// Returns the English stem of `word`, or `None` if it is a stop word.
pub(crate) fn stem_word(word: &str) -> Option<Cow<'_, str>> {
    (!is_stop_word(word)).then(|| Stemmer::create(Algorithm::English).stem(word))
}

fn to_term_id(stem: DefaultSymbol) -> TermId {
    stem.to_usize() as TermId
}
