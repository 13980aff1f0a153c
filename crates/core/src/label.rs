//! Names that are free text, such as an account's or a token's.

use skillshelf_api_types::ErrorCode;

use crate::error::{Error, Result};

const MAX_CHARS: usize = 80;

/// Validates `text` and returns it trimmed. An error message refers to it as `field_name`.
pub fn validate_label<'a>(field_name: &str, text: &'a str) -> Result<&'a str> {
    let text = text.trim();
    let char_count = text.chars().count();
    let reason = if char_count == 0 {
        "is empty. Type one".to_owned()
    } else if char_count > MAX_CHARS {
        format!("has {char_count} characters, and the limit is {MAX_CHARS}. Shorten it")
    } else if text.contains(char::is_control) {
        "has a control character. Remove it".to_owned()
    } else {
        return Ok(text);
    };
    Err(Error::new(ErrorCode::InvalidLabel, format!("The {field_name} {reason}.")))
}
