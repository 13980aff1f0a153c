//! Splits text into words, for indexing and for queries.

use std::sync::LazyLock;

use foldhash::HashSet;
use unicode_normalization::{
    UnicodeNormalization,
    char::{decompose_canonical, is_combining_mark},
};

/// The maximum length of a word. Longer tokens are hashes or encoded data, and are skipped.
const MAX_WORD_BYTES: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TokenizeMode {
    Index,
    Query,
}

/// Calls `visit` with each word of `text`, in lowercase and without accents.
///
/// Scripts without spaces are tokenized as overlapping character bigrams. If `mode` is `Index`, the
/// last character of each run is also a word, so that every character starts a word and can be
/// found by prefix.
pub(crate) fn tokenize(text: &str, mode: TokenizeMode, mut visit: impl FnMut(&str)) {
    // Most lines are ASCII, and most others have only a dash or an arrow between ASCII words, so
    // only the non-ASCII segments are folded.
    for (is_ascii, segment) in split_segments(text) {
        if is_ascii {
            tokenize_ascii(segment, &mut visit);
        } else {
            tokenize_folded(&fold_text(segment), mode, &mut visit);
        }
    }
}

/// Yields the segments of `text`, each with whether it is ASCII. ASCII text is one segment, and
/// other text is split at spaces.
fn split_segments(text: &str) -> impl Iterator<Item = (bool, &str)> {
    let is_ascii = text.is_ascii();
    text.splitn(if is_ascii { 1 } else { usize::MAX }, ' ')
        .map(move |segment| (is_ascii || segment.is_ascii(), segment))
}

fn tokenize_ascii(text: &str, visit: &mut impl FnMut(&str)) {
    let bytes = text.as_bytes();
    let mut end = 0;
    let mut lowercase = String::new();
    while let Some(skipped_bytes) = bytes[end..].iter().position(u8::is_ascii_alphanumeric) {
        let start = end + skipped_bytes;
        let length = bytes[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        end = start + extend_over_suffix(&text[start..], length);
        match &text[start..end] {
            word if word.len() > MAX_WORD_BYTES => {}
            word if word.bytes().any(|byte| byte.is_ascii_uppercase()) => {
                word.clone_into(&mut lowercase);
                lowercase.make_ascii_lowercase();
                visit(&lowercase);
            }
            word => visit(word),
        }
    }
}

/// Returns `length`, the length of the word at the start of `text`, extended over a `#` or `++`
/// after a single letter. This keeps C, C# and C++ distinct.
fn extend_over_suffix(text: &str, length: usize) -> usize {
    let suffix =
        ["#", "++"].into_iter().find(|suffix| length == 1 && text[length..].starts_with(suffix));
    length + suffix.map_or(0, str::len)
}

fn tokenize_folded(mut rest: &str, mode: TokenizeMode, visit: &mut impl FnMut(&str)) {
    while let Some(start) = rest.find(is_word_character) {
        rest = &rest[start..];
        let is_unspaced = rest.starts_with(is_unspaced_script);
        let end = rest
            .find(|c| !is_word_character(c) || is_unspaced_script(c) != is_unspaced)
            .unwrap_or(rest.len());
        let end = extend_over_suffix(rest, end);
        let run = &rest[..end];
        rest = &rest[end..];

        if is_unspaced {
            let boundaries: Vec<usize> =
                run.char_indices().map(|(index, _)| index).chain([end]).collect();
            boundaries.windows(3).for_each(|window| visit(&run[window[0]..window[2]]));
            if mode == TokenizeMode::Index || boundaries.len() == 2 {
                visit(&run[boundaries[boundaries.len() - 2]..]);
            }
        } else if run.len() <= MAX_WORD_BYTES {
            visit(run);
        }
    }
}

/// Returns `text` in NFKC, in lowercase and without accents.
fn fold_text(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for c in text.nfkc().flat_map(char::to_lowercase) {
        if c.is_ascii() || is_unspaced_script(c) {
            folded.push(c);
        } else if let Some(ascii) = transliterate(c) {
            folded.push_str(ascii);
        } else {
            let is_accent = |part| matches!(part, '\u{300}'..='\u{36f}');
            decompose_canonical(c, |part| folded.extend((!is_accent(part)).then_some(part)));
        }
    }
    folded
}

/// Returns the usual ASCII spelling of `c`, if it is a letter with no Unicode decomposition.
fn transliterate(c: char) -> Option<&'static str> {
    Some(match c {
        'ß' => "ss",
        'æ' => "ae",
        'œ' => "oe",
        'þ' => "th",
        'đ' | 'ð' => "d",
        'ħ' => "h",
        'ı' => "i",
        'ł' => "l",
        'ø' => "o",
        _ => return None,
    })
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || !c.is_ascii() && is_combining_mark(c)
}

/// Returns whether `c` is Thai, Lao, Myanmar, Khmer, Chinese, Japanese or Korean.
pub(crate) fn is_unspaced_script(c: char) -> bool {
    matches!(
        c,
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{3ffff}'
    )
}

/// Returns whether `word` is an English stop word.
pub(crate) fn is_stop_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        "a about after all also am an and any are as at be because been before being but by can could \
         did do does for from had has have he her here his how i if in into is it its just ll m me my \
         need no not of on or our please re s she should so some such t than that the their them then \
         there these they this those to us ve very want was we were what when where which while who why \
         will with would you your"
            .split(' ')
            .collect()
    });
    WORDS.contains(word)
}

/// Returns whether `word` is conversational filler. It is scored in a search, but does not count
/// toward the relevance threshold at which the prompt hook suggests a skill.
pub(crate) fn is_filler_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        "actually again ahead another anything approved back bit continue cool didn doesn don done down \
         else everything fine first get give go going good got great hello hi instead isn keep know last \
         leave let like long look looks made make many mean meant more much next nice nope nothing now ok \
         okay one other out perfect proceed put rest right same say second see show something sorry \
         sounds still stop sure take tell thank thanks thing things think time today try two up use wait \
         way well whole work worked works wrong yeah yep yes yet"
            .split(' ')
            .collect()
    });
    WORDS.contains(word)
}
