//! Scripts: SQL text with several statements that share one list of arguments.

/// One statement of a script, with its placeholders renumbered from `$1`.
pub struct ScriptPart {
    pub text: String,
    /// For each placeholder in `text`, the index of its value among the script's arguments.
    pub argument_indexes: Vec<usize>,
}

/// Splits `script` at each `;`, since PostgreSQL prepares one statement at a time. A part has only
/// the arguments that it uses, because sqlx caches a prepared statement by its text, and two
/// scripts with different arguments may share a part.
pub fn split_script(script: &str) -> impl Iterator<Item = ScriptPart> {
    script.split(';').map(|statement| {
        let mut argument_indexes = Vec::new();
        let text = renumber_placeholders(statement, |number| {
            let position = argument_indexes.iter().position(|&index| index == number - 1);
            1 + position.unwrap_or_else(|| {
                argument_indexes.push(number - 1);
                argument_indexes.len() - 1
            })
        });
        ScriptPart { text, argument_indexes }
    })
}

/// Returns `text` with the number of each `$N` placeholder replaced by the result of `map_number`.
pub fn renumber_placeholders(text: &str, mut map_number: impl FnMut(usize) -> usize) -> String {
    let mut segments = text.split('$');
    let mut output = segments.next().unwrap_or_default().to_owned();
    for segment in segments {
        let rest = segment.trim_start_matches(|character: char| character.is_ascii_digit());
        let number =
            segment[..segment.len() - rest.len()].parse().expect("`$` starts a placeholder");
        output += &format!("${}{rest}", map_number(number));
    }
    output
}
