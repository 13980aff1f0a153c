//! Text detection and sanitization, and the formatting of counts and sizes.

use std::fmt;

/// Returns `bytes` as text, or `None` if they are not UTF-8 or contain a NUL.
pub fn as_text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
}

/// Returns `text` without its leading byte-order marks (U+FEFF).
pub fn strip_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// Returns `text` as one line that is safe to print to a terminal. Each run of whitespace and
/// control characters becomes one space.
pub fn sanitize_line(text: &str) -> String {
    // Fast path for printable ASCII. The fold has no branch per byte, so it is vectorized.
    let bytes = text.as_bytes();
    let is_plain = bytes.iter().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~'));
    if is_plain && !text.contains("  ") {
        return text.trim_ascii().to_owned();
    }
    let words = text.split(|c: char| c.is_whitespace() || is_control(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Returns whether `c` is a control character, a line separator or a bidirectional override.
pub(crate) fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Returns whether `c` is read by a model but not displayed to a user.
pub(crate) fn is_invisible(c: char) -> bool {
    is_control(c) && !matches!(c, '\t' | '\n' | '\r')
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}')
        || matches!(c, '\u{3164}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}')
}

/// Returns `line` with each invisible character replaced by its code point, as in `‹U+200B›`.
pub fn escape_invisible(line: &str) -> String {
    line.chars().fold(String::with_capacity(line.len()), |mut escaped, c| {
        if is_invisible(c) || c == '\r' {
            escaped.push_str(&format!("‹U+{:04X}›", u32::from(c)));
        } else {
            escaped.push(c);
        }
        escaped
    })
}

/// Estimates the number of model tokens in `text`: one for four ASCII characters, and one for each
/// other character.
pub fn estimate_token_count(text: &str) -> u64 {
    let quarter_tokens: u64 = text.chars().map(|c| if c.is_ascii() { 1 } else { 4 }).sum();
    quarter_tokens.div_ceil(4)
}

/// A number that is displayed with thousands separators, as in `4,096`.
pub struct Count(pub u64);

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            ..1000 => write!(f, "{}", self.0),
            _ => write!(f, "{},{:03}", Count(self.0 / 1000), self.0 % 1000),
        }
    }
}

impl Count {
    /// Formats `count` with the singular or plural of `noun`, as in `1 file` and `2 files`.
    pub fn pluralize(count: usize, noun: &str) -> String {
        format!("{} {noun}{}", Count(count as u64), if count == 1 { "" } else { "s" })
    }
}

/// A byte count that is displayed rounded, as in `1.5 KiB`. `{:#}` also shows the exact count.
pub struct Size(pub u64);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
        let Some((unit, symbol)) = units.into_iter().find(|(unit, _)| self.0 >= *unit) else {
            return f.write_str(&Count::pluralize(self.0 as usize, "byte"));
        };
        let rounded = (self.0 as f64 / unit as f64 * 10.0).round() / 10.0;
        if f.alternate() {
            write!(f, "{} bytes ({rounded} {symbol})", Count(self.0))
        } else {
            write!(f, "{rounded} {symbol}")
        }
    }
}
