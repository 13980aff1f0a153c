use std::{borrow::Borrow, fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use utoipa::ToSchema;

/// The name of a skill, a workspace or a user: 1 to 64 lowercase letters, digits and single inner
/// hyphens.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct Name(String);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    #[error("The name is empty. Use lowercase letters, digits and hyphens.")]
    Empty,
    #[error("The name has {0} characters, and the limit is {max}. Shorten it.", max = Name::MAX_CHARS)]
    TooLong(usize),
    #[error(
        "{0:?} is not a valid name. Use lowercase letters, digits and single hyphens between them{example}.",
        example = Name::join_words(.0).map(|name| format!(", such as \"{name}\"")).unwrap_or_default()
    )]
    NotASlug(String),
}

impl Name {
    pub const MAX_CHARS: usize = 64;

    /// Converts `text` to a valid name, with every letter transliterated: "Größe prüfen" becomes
    /// `grosse-prufen`. Returns `None` if `text` has no letter or digit, or if the result is too
    /// long; a name is never truncated.
    pub fn slugify(text: &str) -> Option<Self> {
        let mut ascii = String::new();
        for c in text.nfkc() {
            match c {
                // These distinguish names such as C, C++ and C#.
                '+' if !ascii.is_empty() => ascii.push_str(" plus "),
                '#' if ascii.ends_with(|c: char| c.is_ascii_alphabetic()) => {
                    ascii.push_str(" sharp ")
                }
                _ if c.is_ascii() => ascii.push(c),
                _ if c.is_alphanumeric() || is_combining_mark(c) => {
                    match deunicode::deunicode_char(c) {
                        // The transliteration of an ideograph is a whole word, and ends with a space.
                        Some(word) if word.ends_with(' ') => ascii.extend([" ", word]),
                        Some(letters) => {
                            ascii.extend(letters.chars().filter(char::is_ascii_alphanumeric))
                        }
                        None => ascii.push_str(&format!(" u{:x} ", u32::from(c))),
                    }
                }
                _ => ascii.push(' '),
            }
        }
        Self::join_words(&ascii)
    }

    /// Joins the runs of letters and digits in `text`. Returns `None` if one is not ASCII.
    fn join_words(text: &str) -> Option<Self> {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Vec::from_iter(words).join("-").to_ascii_lowercase().try_into().ok()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Name {
    type Error = NameError;

    fn try_from(text: String) -> Result<Self, NameError> {
        let is_word = |word: &str| {
            !word.is_empty()
                && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
        };
        match text.chars().count() {
            0 => Err(NameError::Empty),
            char_count if char_count > Self::MAX_CHARS => Err(NameError::TooLong(char_count)),
            _ if text.split('-').all(is_word) => Ok(Self(text)),
            _ => Err(NameError::NotASlug(text)),
        }
    }
}

impl FromStr for Name {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        text.to_owned().try_into()
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
