//! Shortens lists and descriptions for use in messages.

const MAX_LISTED_ITEMS: usize = 8;
const MAX_DESCRIPTION_CHARS: usize = 100;

/// Joins the first few `items` with commas and counts the rest, as in `a, b, c and 4 more`.
pub fn format_list(items: &[impl ToString]) -> String {
    let listed: Vec<_> = items.iter().take(MAX_LISTED_ITEMS).map(ToString::to_string).collect();
    match items.len() - listed.len() {
        0 => listed.join(", "),
        omitted_count => format!("{} and {omitted_count} more", listed.join(", ")),
    }
}

/// Truncates `description` to fit in one row of a list.
pub fn truncate_description(description: &str) -> String {
    truncate_text(description, MAX_DESCRIPTION_CHARS)
}

/// Truncates `text` to `max_chars` characters, and appends an ellipsis if it was longer.
pub fn truncate_text(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}
