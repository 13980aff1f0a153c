//! Formats changed files as a size-limited [`Diff`] for a page, or as a complete unified diff.

use std::{
    fmt::{self, Write},
    time::{Duration, Instant},
};

use bytes::Bytes;
use skillshelf_api_types::{Change, Diff, DiffLine, FileDiff};
use skillshelf_diff::{Hunk, compute_hunks};
use skillshelf_format::{FilePath, as_text, escape_invisible};

/// The time for finding minimal differences, over all files of one comparison.
const MINIMIZATION_TIMEOUT: Duration = Duration::from_millis(500);
const MAX_LINES: usize = 4000;
const MAX_LINES_PER_FILE: usize = 2000;
const MAX_TEXT_BYTES: usize = 512 << 10;
const MAX_LINE_BYTES: usize = 16 << 10;

pub struct ChangedFile {
    pub path: FilePath,
    pub change: Change,
    /// The new executable bit, if it changed.
    pub new_executable: Option<bool>,
    pub old_content: Bytes,
    pub new_content: Bytes,
}

impl ChangedFile {
    /// Returns the changed lines, or `None` for a binary file.
    fn compute_hunks(&self, deadline: Instant) -> Option<Vec<Hunk<'_>>> {
        Some(compute_hunks(as_text(&self.old_content)?, as_text(&self.new_content)?, deadline))
    }
}

pub fn format_diff(files: &[ChangedFile]) -> Diff {
    let deadline = Instant::now() + MINIMIZATION_TIMEOUT;
    let mut budget = OutputBudget { line_count: MAX_LINES, byte_count: MAX_TEXT_BYTES };
    Diff { files: files.iter().map(|file| budget.format_file(file, deadline)).collect() }
}

pub fn format_patch(files: &[ChangedFile]) -> String {
    let deadline = Instant::now() + MINIMIZATION_TIMEOUT;
    let mut patch = String::new();
    for file in files {
        write_patch(&mut patch, file, deadline).expect("writing to a string cannot fail");
    }
    patch
}

/// The lines and bytes that can still be added to a [`Diff`].
struct OutputBudget {
    line_count: usize,
    byte_count: usize,
}

impl OutputBudget {
    fn format_file(&mut self, file: &ChangedFile, deadline: Instant) -> FileDiff {
        let hunks = file.compute_hunks(deadline);
        let mut diff = FileDiff {
            path: file.path.clone(),
            change: file.change,
            executable: file.new_executable,
            binary: hunks.is_none(),
            hunks: Vec::new(),
            truncated: false,
        };
        let min_line_count = self.line_count.saturating_sub(MAX_LINES_PER_FILE);
        for hunk in hunks.into_iter().flatten() {
            let (mut old_number, mut new_number) = hunk.offsets;
            let mut lines = Vec::new();
            for (change, line) in hunk.lines() {
                if self.line_count == min_line_count || self.byte_count == 0 {
                    diff.hunks.extend((!lines.is_empty()).then_some(lines));
                    return FileDiff { truncated: true, ..diff };
                }
                old_number += usize::from(change != Change::Added);
                new_number += usize::from(change != Change::Removed);
                let number = if change == Change::Removed { old_number } else { new_number };
                let line = line.trim_end_matches(['\n', '\r']);
                let mut text = escape_invisible(&line[..line.floor_char_boundary(MAX_LINE_BYTES)]);
                if line.len() > MAX_LINE_BYTES {
                    diff.truncated = true;
                    text.push('…');
                }
                self.line_count -= 1;
                self.byte_count = self.byte_count.saturating_sub(text.len());
                lines.push(DiffLine { change, number, text });
            }
            diff.hunks.push(lines);
        }
        diff
    }
}

fn write_patch(patch: &mut String, file: &ChangedFile, deadline: Instant) -> fmt::Result {
    let format_name = |prefix, is_absent| {
        if is_absent { "/dev/null".to_owned() } else { format!("{prefix}/{}", file.path) }
    };
    let old_name = format_name("a", file.change == Change::Added);
    let new_name = format_name("b", file.change == Change::Removed);
    if let Some(executable) = file.new_executable {
        writeln!(patch, "Mode of {new_name} is now {}", if executable { 755 } else { 644 })?;
    }
    let Some(hunks) = file.compute_hunks(deadline) else {
        return writeln!(patch, "Binary files {old_name} and {new_name} differ");
    };
    writeln!(patch, "--- {old_name}\n+++ {new_name}")?;
    hunks.iter().try_for_each(|hunk| write!(patch, "{hunk}"))
}
