//! Computes line diffs and three-way merges in bounded time and memory.

mod merge;

use std::{fmt, time::Instant};

use similar::{
    ChangeTag, DiffOp,
    algorithms::{Capture, Compact, Replace, myers},
    group_diff_ops,
};
use skillshelf_api_types::Change;

pub use self::merge::{Conflict, Merge};

const CONTEXT_LINES: usize = 3;
/// If the differing part of either text has more lines, it is reported as one removal and one
/// addition.
const MAX_COMPARED_LINES: usize = 500_000;

/// A range of changed lines, with its context.
pub struct Hunk<'a> {
    /// The number of lines before the hunk, in the old text and in the new text.
    pub offsets: (usize, usize),
    /// The hunk's content, as runs of whole lines.
    runs: Vec<(Change, &'a str)>,
}

impl<'a> Hunk<'a> {
    /// Yields each line with its ending.
    pub fn lines(&self) -> impl Iterator<Item = (Change, &'a str)> {
        let split_run = |&(change, run): &(Change, &'a str)| {
            run.split_inclusive('\n').map(move |line| (change, line))
        };
        self.runs.iter().flat_map(split_run)
    }
}

/// Writes the hunk in the unified format.
impl fmt::Display for Hunk<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format_range = |offset: usize, excluded| match self
            .lines()
            .filter(|(change, _)| *change != excluded)
            .count()
        {
            0 => format!("{offset},0"),
            1 => format!("{}", offset + 1),
            line_count => format!("{},{line_count}", offset + 1),
        };
        let old_range = format_range(self.offsets.0, Change::Added);
        let new_range = format_range(self.offsets.1, Change::Removed);
        writeln!(f, "@@ -{old_range} +{new_range} @@")?;
        for (change, line) in self.lines() {
            write!(f, "{}{line}", change.get_sign())?;
            if !line.ends_with('\n') {
                writeln!(f, "\n\\ No newline at end of file")?;
            }
        }
        Ok(())
    }
}

/// Compares `old` with `new`. After `deadline` the result is still correct, but no longer minimal.
pub fn compute_hunks<'a>(old: &'a str, new: &'a str, deadline: Instant) -> Vec<Hunk<'a>> {
    let (offset, old, new) = trim_common_lines(old, new);
    if [old, new].iter().any(|text| count_newlines(text) > MAX_COMPARED_LINES) {
        let runs = vec![(Change::Removed, old), (Change::Added, new)];
        return vec![Hunk { offsets: (offset, offset), runs }];
    }
    let [old_lines, new_lines] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let old_slice = &old_lines[..];
    let new_slice = &new_lines[..];
    let operations = diff_lines(old_slice, new_slice, deadline);
    let to_run = |line: similar::Change<&'a str>| match line.tag() {
        ChangeTag::Equal => (Change::Same, line.value()),
        ChangeTag::Delete => (Change::Removed, line.value()),
        ChangeTag::Insert => (Change::Added, line.value()),
    };
    let to_hunk = |operations: Vec<DiffOp>| {
        let first = operations[0];
        let lines =
            operations.iter().flat_map(|operation| operation.iter_changes(old_slice, new_slice));
        Hunk {
            offsets: (offset + first.old_range().start, offset + first.new_range().start),
            runs: lines.map(to_run).collect(),
        }
    };
    group_diff_ops(operations, CONTEXT_LINES).into_iter().map(to_hunk).collect()
}

/// Works like `similar::capture_diff`, without compiling its other algorithms.
fn diff_lines(old: &[&str], new: &[&str], deadline: Instant) -> Vec<DiffOp> {
    let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) =
        myers::diff_deadline(&mut hook, old, 0..old.len(), new, 0..new.len(), Some(deadline));
    hook.into_inner().into_inner().into_ops()
}

/// Removes the lines that both texts start and end with, except for the context. Returns the number
/// of lines removed from the start, and the rest of each text.
fn trim_common_lines<'a>(old: &'a str, new: &'a str) -> (usize, &'a str, &'a str) {
    let [old_lines, new_lines] = [old, new].map(|text| text.split_inclusive('\n'));
    let prefix_line_count =
        old_lines.clone().zip(new_lines).take_while(|(old, new)| old == new).count();
    let offset = prefix_line_count.saturating_sub(CONTEXT_LINES);
    let start: usize = old_lines.take(offset).map(str::len).sum();
    let old = &old[start..];
    let new = &new[start..];

    let [old_lines, new_lines] = [old, new].map(|text| text.split_inclusive('\n').rev());
    let suffix_line_count =
        old_lines.clone().zip(new_lines).take_while(|(old, new)| old == new).count();
    let suffix_bytes: usize =
        old_lines.take(suffix_line_count.saturating_sub(2 * CONTEXT_LINES)).map(str::len).sum();
    (offset, &old[..old.len() - suffix_bytes], &new[..new.len() - suffix_bytes])
}

fn count_newlines(text: &str) -> usize {
    text.bytes().filter(|byte| *byte == b'\n').count()
}
