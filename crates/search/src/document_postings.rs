//! Counts the terms and bigrams of one document, and converts the counts to postings.

use foldhash::{HashMap, HashMapExt};

use crate::{
    field::{self, Document, Field, FieldCounts, PerField},
    postings::{BigramKey, Posting, to_bigram_key},
    tokenizer::{TokenizeMode, tokenize},
    vocabulary::{TermId, Vocabulary},
};

/// The typical number of body bytes per distinct term and per distinct bigram, used to size maps.
const BYTES_PER_TERM: usize = 24;
const BYTES_PER_BIGRAM: usize = 12;

/// The postings of one document, before it has a doc id.
pub(crate) struct DocumentPostings {
    pub terms: Vec<(TermId, Posting)>,
    pub bigrams: Vec<((TermId, BigramKey), Posting)>,
    pub name_length: u8,
    /// The number of terms in the vocabulary after this document was tokenized.
    pub vocabulary_size: usize,
}

impl DocumentPostings {
    pub fn from_document(document: &Document, vocabulary: &mut Vocabulary) -> Self {
        let mut terms =
            HashMap::<_, FieldCounts>::with_capacity(document.body.len() / BYTES_PER_TERM);
        let mut bigrams =
            HashMap::<_, FieldCounts>::with_capacity(document.body.len() / BYTES_PER_BIGRAM);
        let mut lengths = PerField::default();
        let mut previous = None;
        for (field, text) in document.split_fields() {
            tokenize(text, TokenizeMode::Index, |word| {
                let Some(term) = vocabulary.intern(word) else { return };
                lengths[field as usize] += 1;
                terms.entry(term).or_default().add(field);
                if let Some((previous_term, previous_field)) = previous.replace((term, field))
                    && previous_field == field
                    && field != Field::Code
                {
                    bigrams.entry(to_bigram_key(previous_term, term)).or_default().add(field);
                }
            });
        }
        let weights = field::compute_field_weights(&lengths);
        Self {
            terms: to_postings(terms, &weights),
            bigrams: to_postings(bigrams, &weights),
            name_length: lengths[Field::Name as usize].min(255) as u8,
            vocabulary_size: vocabulary.term_count(),
        }
    }
}

fn to_postings<K>(counts: HashMap<K, FieldCounts>, weights: &PerField<f32>) -> Vec<(K, Posting)> {
    counts.into_iter().map(|(key, counts)| (key, Posting::new(counts, weights))).collect()
}
