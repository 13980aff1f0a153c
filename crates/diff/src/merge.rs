//! Merges two edits of one text, line by line.

use std::{ops::Range, time::Instant};

use similar::DiffTag;
use skillshelf_api_types::MergeSide;

use crate::{MAX_COMPARED_LINES, count_newlines, diff_lines};

/// The result of a three-way merge.
pub struct Merge(Vec<Region>);

enum Region {
    Merged(String),
    Conflict(Conflict),
}

/// Lines that the two sides changed differently.
pub struct Conflict {
    /// The 1-based line of the local text at which `local` starts.
    pub line: usize,
    pub local: String,
    pub upstream: String,
}

/// One side's replacement of `range`, a range of line indexes in the base text.
struct Edit {
    side: MergeSide,
    range: Range<usize>,
    replacement: String,
}

impl Merge {
    /// Merges the changes from `base` to `local` with those from `base` to `upstream`. Changes to
    /// adjacent lines do not conflict. After `deadline`, conflicts may be wider than necessary.
    pub fn new(base: &str, local: &str, upstream: &str, deadline: Instant) -> Self {
        if [base, local, upstream].iter().any(|text| count_newlines(text) > MAX_COMPARED_LINES) {
            let conflict = Conflict { line: 1, local: local.into(), upstream: upstream.into() };
            return Self(vec![Region::Conflict(conflict)]);
        }
        let base_lines = Vec::from_iter(base.split_inclusive('\n'));
        let mut edits = list_edits(&base_lines, local, MergeSide::Local, deadline);
        edits.extend(list_edits(&base_lines, upstream, MergeSide::Upstream, deadline));
        edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        remove_repeated_insertions(&mut edits);

        let mut regions = Vec::new();
        let mut base_index = 0;
        let mut local_line = 1;
        let mut remaining = edits.as_slice();
        while !remaining.is_empty() {
            let (range, edit_count) = find_overlapping_edits(remaining);
            let (group, rest) = remaining.split_at(edit_count);
            regions.push(Region::Merged(base_lines[base_index..range.start].concat()));
            local_line += range.start - base_index;

            let [local, upstream] = [MergeSide::Local, MergeSide::Upstream]
                .map(|side| apply_edits(&base_lines, range.clone(), group, side));
            let local_line_count = count_newlines(&local);
            let is_changed_by = |side| group.iter().any(|edit| edit.side == side);
            regions.push(if !is_changed_by(MergeSide::Local) {
                Region::Merged(upstream)
            } else if !is_changed_by(MergeSide::Upstream) || local == upstream {
                Region::Merged(local)
            } else {
                Region::Conflict(Conflict { line: local_line, local, upstream })
            });
            local_line += local_line_count;
            base_index = range.end;
            remaining = rest;
        }
        regions.push(Region::Merged(base_lines[base_index..].concat()));
        Self(regions)
    }

    pub fn iter_conflicts(&self) -> impl Iterator<Item = &Conflict> {
        self.0.iter().filter_map(|region| match region {
            Region::Merged(_) => None,
            Region::Conflict(conflict) => Some(conflict),
        })
    }

    /// Returns the merged text, with the lines of `preferred_side` in each conflict.
    pub fn to_text(&self, preferred_side: MergeSide) -> String {
        let mut text = String::new();
        for region in &self.0 {
            let lines = match (region, preferred_side) {
                (Region::Merged(lines), _) => lines,
                (Region::Conflict(conflict), MergeSide::Local) => &conflict.local,
                (Region::Conflict(conflict), MergeSide::Upstream) => &conflict.upstream,
            };
            // One side may end without a line break where the other side appends lines.
            if !text.is_empty() && !text.ends_with('\n') && !lines.is_empty() {
                text.push('\n');
            }
            text.push_str(lines);
        }
        text
    }
}

fn list_edits(base_lines: &[&str], text: &str, side: MergeSide, deadline: Instant) -> Vec<Edit> {
    let lines = Vec::from_iter(text.split_inclusive('\n'));
    let mut edits: Vec<Edit> = Vec::new();
    // The ranges are computed from their lengths, because the `old_index` of an insertion is
    // unreliable after `similar` compacts the operations.
    let mut base_index = 0;
    let mut index = 0;
    for operation in diff_lines(base_lines, &lines, deadline) {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        let range = base_index..base_index + old_range.len();
        let new_lines = &lines[index..index + new_range.len()];
        base_index = range.end;
        index += new_lines.len();
        if tag != DiffTag::Equal {
            edits.push(Edit { side, range, replacement: new_lines.concat() });
        }
    }
    edits
}

/// Removes from the sorted `edits` each insertion whose lines the other side added at the same
/// position, as part of replacing the adjacent lines.
fn remove_repeated_insertions(edits: &mut Vec<Edit>) {
    let is_repeated = |index: usize| {
        let insertion = &edits[index];
        let lines = insertion.replacement.split_inclusive('\n');
        // Edits of one side are never adjacent, so a matching replacement is at most two indexes
        // from the insertion.
        let neighbors = edits.iter().take(index + 3).skip(index.saturating_sub(2));
        let mut replacements =
            neighbors.filter(|edit| edit.side != insertion.side && !edit.range.is_empty());
        insertion.range.is_empty()
            && replacements.any(|edit| {
                let other_lines = edit.replacement.split_inclusive('\n');
                let line_count = lines.clone().count();
                edit.range.start == insertion.range.start
                    && other_lines.clone().take(line_count).eq(lines.clone())
                    || edit.range.end == insertion.range.start
                        && other_lines.rev().take(line_count).eq(lines.clone().rev())
            })
    };
    let mut repeated = Vec::from_iter((0..edits.len()).map(is_repeated)).into_iter();
    edits.retain(|_| repeated.next() == Some(false));
}

/// Returns the base range and the count of the first `edits` that overlap, directly or through
/// each other. `edits` must be sorted and not empty. Two insertions at one position overlap.
fn find_overlapping_edits(edits: &[Edit]) -> (Range<usize>, usize) {
    let mut range = edits[0].range.clone();
    let mut edit_count = 1;
    for edit in &edits[1..] {
        if edit.range.start >= range.end && edit.range != range {
            break;
        }
        range.end = range.end.max(edit.range.end);
        edit_count += 1;
    }
    (range, edit_count)
}

/// Returns the text of `base_lines[range]` after applying the `edits` that belong to `side`.
fn apply_edits(
    base_lines: &[&str],
    range: Range<usize>,
    edits: &[Edit],
    side: MergeSide,
) -> String {
    let mut text = String::new();
    let mut base_index = range.start;
    for edit in edits.iter().filter(|edit| edit.side == side) {
        text.extend(base_lines[base_index..edit.range.start].iter().copied());
        text.push_str(&edit.replacement);
        base_index = edit.range.end;
    }
    text.extend(base_lines[base_index..range.end].iter().copied());
    text
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::{
        prelude::*,
        test_runner::{Config, RngSeed},
    };

    use super::*;

    fn merge_texts(base: &str, local: &str, upstream: &str) -> Merge {
        Merge::new(base, local, upstream, Instant::now() + Duration::from_secs(3600))
    }

    #[test]
    fn changes_to_adjacent_lines_do_not_conflict() {
        let merge = merge_texts("a\nb\nc\n", "A\nb\nc\n", "a\nB\nc\nd\n");
        assert_eq!(merge.iter_conflicts().count(), 0);
        assert_eq!(merge.to_text(MergeSide::Local), "A\nB\nc\nd\n");
    }

    #[test]
    fn only_overlapping_lines_conflict() {
        let merge = merge_texts("a\nb\nc\nd\n", "new\na\nb1\nc\nd\n", "a\nb2\nc\nD\n");
        let conflicts = merge.iter_conflicts();
        let conflicts =
            conflicts.map(|conflict| (conflict.line, &*conflict.local, &*conflict.upstream));
        assert_eq!(Vec::from_iter(conflicts), [(3, "b1\n", "b2\n")]);
        assert_eq!(merge.to_text(MergeSide::Local), "new\na\nb1\nc\nD\n");
        assert_eq!(merge.to_text(MergeSide::Upstream), "new\na\nb2\nc\nD\n");
    }

    #[test]
    fn different_insertions_at_one_position_conflict() {
        assert_eq!(merge_texts("a\n", "a\nb\n", "a\nc\n").iter_conflicts().count(), 1);
    }

    #[test]
    fn a_line_that_both_sides_added_appears_once() {
        for local in ["A\nnew\nb\n", "a\nnew\nB\n"] {
            assert_eq!(
                merge_texts("a\nb\n", local, "a\nnew\nb\n").to_text(MergeSide::Upstream),
                local
            );
        }
    }

    #[test]
    fn appended_lines_start_on_a_new_line() {
        assert_eq!(merge_texts("a\n", "a", "a\nb\n").to_text(MergeSide::Local), "a\nb\n");
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7450), failure_persistence: None, ..Config::default() })]

        #[test]
        fn one_sided_or_identical_changes_merge_exactly(base in "[abc\n]{0,30}", changed in "[abc\n]{0,30}") {
            for (local, upstream) in [(&base, &changed), (&changed, &base), (&changed, &changed)] {
                let merge = merge_texts(&base, local, upstream);
                prop_assert_eq!(merge.iter_conflicts().count(), 0);
                prop_assert_eq!(&merge.to_text(MergeSide::Upstream), &changed);
            }
        }

        #[test]
        fn changes_to_different_lines_are_all_kept(editors in prop::collection::vec(0..3_u8, 0..30)) {
            let build_text = |active_editors: &[u8]| -> String {
                let lines = editors.iter().enumerate();
                lines.map(|(index, editor)| format!("{index} {}\n", active_editors.contains(editor))).collect()
            };
            let merge = merge_texts(&build_text(&[]), &build_text(&[1]), &build_text(&[2]));
            prop_assert_eq!(merge.iter_conflicts().count(), 0);
            prop_assert_eq!(merge.to_text(MergeSide::Local), build_text(&[1, 2]));
        }

        #[test]
        fn swapping_the_sides_gives_the_same_text(base in "[ab\n]{0,24}", left in "[ab\n]{0,24}", right in "[ab\n]{0,24}") {
            prop_assert_eq!(
                merge_texts(&base, &left, &right).to_text(MergeSide::Local),
                merge_texts(&base, &right, &left).to_text(MergeSide::Upstream)
            );
        }
    }
}
