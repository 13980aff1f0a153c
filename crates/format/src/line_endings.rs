//! Converts between a file's line endings and a browser's `textarea`, which has only LF.

use std::{
    collections::{HashMap, VecDeque},
    iter,
};

/// Returns `text` with LF for each CRLF and CR.
pub fn normalize_line_endings(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Returns `edited`, an LF-only edit of `original`, with the original ending on each unchanged
/// line. A new line gets the ending of the line before it.
pub fn restore_line_endings(original: &str, edited: String) -> String {
    if !original.contains('\r') {
        return edited;
    }
    let old_lines = Vec::from_iter(split_lines(original));
    let new_lines = Vec::from_iter(edited.split('\n'));
    let is_equal = |((old, _), new): &(&(&str, &str), &&str)| old == *new;
    let prefix_count = old_lines.iter().zip(&new_lines).take_while(is_equal).count();
    let old_rest = &old_lines[prefix_count..];
    let new_rest = &new_lines[prefix_count..];
    let suffix_count =
        old_rest.iter().rev().zip(new_rest.iter().rev()).take_while(is_equal).count();
    let (old_middle, old_suffix) = old_rest.split_at(old_rest.len() - suffix_count);
    let new_middle = &new_rest[..new_rest.len() - suffix_count];

    // If the line count is unchanged, lines pair up by position, and otherwise by their text.
    let mut endings_by_text = HashMap::<_, VecDeque<_>>::new();
    for (text, ending) in old_middle {
        endings_by_text.entry(*text).or_default().push_back(*ending);
    }
    let middle_endings = new_middle.iter().enumerate().map(|(index, text)| {
        if old_middle.len() == new_middle.len() {
            old_middle[index].1
        } else {
            endings_by_text.get_mut(text).and_then(VecDeque::pop_front).unwrap_or_default()
        }
    });
    let endings = old_lines[..prefix_count]
        .iter()
        .map(|(_, ending)| *ending)
        .chain(middle_endings)
        .chain(old_suffix.iter().map(|(_, ending)| *ending));

    let mut result = String::with_capacity(edited.len() + new_lines.len());
    let mut last_ending = old_lines[0].1;
    for (index, (text, ending)) in new_lines.iter().zip(endings).enumerate() {
        result.push_str(text);
        if !ending.is_empty() {
            last_ending = ending;
        }
        if index + 1 < new_lines.len() {
            // An LF directly after a CR would merge with it into one ending.
            let would_merge = last_ending == "\n" && result.ends_with('\r');
            result.push_str(if would_merge { "\r" } else { last_ending });
        }
    }
    result
}

/// Yields each line of `text` with its ending. The last line, which may be empty, has the ending "".
fn split_lines(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut remaining = Some(text);
    iter::from_fn(move || {
        let text = remaining.take()?;
        let Some(index) = text.find(['\r', '\n']) else { return Some((text, "")) };
        let end = index + if text[index..].starts_with("\r\n") { 2 } else { 1 };
        remaining = Some(&text[end..]);
        Some((&text[..index], &text[index..end]))
    })
}
