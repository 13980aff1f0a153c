//! Splits long files into pages, because clients truncate long tool results.

use serde::Deserialize;

const PAGE_BYTES_RANGE: std::ops::RangeInclusive<usize> = 1000..=PageSize::MAX_BYTES;

/// The maximum size of one page, in bytes.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "usize")]
pub struct PageSize(usize);

impl Default for PageSize {
    /// The default is below opencode's limit of 50 KB and Claude Code's limit of 25,000 tokens.
    fn default() -> Self {
        Self(40_000)
    }
}

impl TryFrom<usize> for PageSize {
    type Error = String;

    fn try_from(bytes: usize) -> Result<Self, String> {
        let (min, max) = PAGE_BYTES_RANGE.into_inner();
        PAGE_BYTES_RANGE
            .contains(&bytes)
            .then_some(Self(bytes))
            .ok_or_else(|| format!("pageBytes is {bytes}, and must be from {min} to {max}"))
    }
}

impl PageSize {
    pub const MAX_BYTES: usize = 16_000_000;

    pub fn byte_count(self) -> usize {
        self.0
    }

    /// Returns whether `text` fits in one page.
    pub fn can_hold(self, text: &str) -> bool {
        text.len() <= self.0
    }

    /// Returns whether `new` appears to be an edit of only the first page of `old`, so that saving
    /// it would discard the other pages.
    pub fn is_only_first_page(self, old: &str, new: &str) -> bool {
        let page = self.get_first_page(old, 0);
        let get_last_line = |text| str::trim_end(text).lines().next_back();
        page.len() < old.len()
            && new.len().abs_diff(page.len()) < (old.len() - page.len()).min(page.len()) / 2
            && get_last_line(new) == get_last_line(page)
    }

    /// Returns the first page of `text`. It ends at a line break, unless one line is longer than a
    /// page. The last page reserves `footer_bytes` for a footer.
    pub fn get_first_page(self, text: &str, footer_bytes: usize) -> &str {
        let last_page_capacity = self.0.saturating_sub(footer_bytes).max(self.0 / 4);
        if text.len() <= last_page_capacity {
            return text;
        }
        let window = &text[..text.floor_char_boundary(self.0.min(text.len() - 1))];
        match window.rfind('\n') {
            Some(line_break) => &text[..=line_break],
            None if text.len() <= self.0 => text,
            None => window,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{
        prelude::*,
        test_runner::{Config, RngSeed},
    };

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7450), failure_persistence: None, ..Config::default() })]

        #[test]
        fn pages_are_bounded_end_at_line_breaks_and_concatenate_to_the_text(text in "([a語]{0,12}\r?\n?){0,12}", size in 8..40_usize, footer in 0..50_usize) {
            let mut rest = text.as_str();
            while !rest.is_empty() {
                let page = PageSize(size).get_first_page(rest, footer);
                prop_assert!(!page.is_empty() && page.len() <= size);
                rest = rest.strip_prefix(page).unwrap();
                prop_assert!(rest.is_empty() || page.ends_with('\n') || !page.contains('\n'));
            }
        }
    }
}
