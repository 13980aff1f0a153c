//! Detects descriptions that make a skill hard to find in a search.

use foldhash::HashSet;

use crate::{
    tokenizer::{TokenizeMode, is_filler_word, tokenize},
    vocabulary::stem_word,
};

const MIN_SPECIFIC_WORDS: f32 = 4.0;
/// The Jaccard similarity of their stems at which two descriptions are near duplicates.
const MIN_DUPLICATE_SIMILARITY: f32 = 0.7;
/// Words that could describe any skill.
const GENERIC_WORDS: &str = "agent asked asks assist assistant common general handle help helper helpful misc needed \
                       skill stuff task tbd todo tool useful user utility various whenever";

/// Returns whether `description` has too few specific words. A word of `name` counts as half.
pub fn is_vague(name: &str, description: &str) -> bool {
    let name_stems = collect_stems(name);
    let generic_stems = collect_stems(GENERIC_WORDS);
    let get_weight = |stem| if name_stems.contains(stem) { 0.5 } else { 1.0 };
    collect_stems(description).difference(&generic_stems).map(get_weight).sum::<f32>()
        < MIN_SPECIFIC_WORDS
}

/// Returns whether `description` and `other` consist of nearly the same stems.
pub fn is_near_duplicate(description: &str, other: &str) -> bool {
    let stems = collect_stems(description);
    let other_stems = collect_stems(other);
    let common_count = stems.intersection(&other_stems).count() as f32;
    common_count > 0.0
        && common_count >= MIN_DUPLICATE_SIMILARITY * stems.union(&other_stems).count() as f32
}

fn collect_stems(text: &str) -> HashSet<Box<str>> {
    let mut stems = HashSet::default();
    tokenize(text, TokenizeMode::Query, |word| {
        stems.extend(stem_word(word).filter(|_| !is_filler_word(word)).map(Box::from))
    });
    stems
}
