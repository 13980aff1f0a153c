//! Finds `$name` and `/name` in a prompt.

use std::collections::HashSet;

use skillshelf_format::Name;

/// Returns the distinct names that follow `sigil` in `prompt`, in order. A mention must be a whole
/// token, so `US$rate`, `$my_var` and `/usr/bin` have none.
pub fn find_mentions(sigil: char, prompt: &str) -> Vec<Name> {
    let mut seen_names = HashSet::new();
    prompt
        .match_indices(sigil)
        .filter_map(|(index, _)| {
            parse_mention(sigil, &prompt[..index], &prompt[index + sigil.len_utf8()..])
        })
        .filter(|name| seen_names.insert(name.clone()))
        .collect()
}

/// Parses the name after one `sigil`, given the text `before` and `after` the sigil.
fn parse_mention(sigil: char, before: &str, after: &str) -> Option<Name> {
    let word_length = after.find(|character| !is_word_character(character)).unwrap_or(after.len());
    let (word, suffix) = after.split_at(word_length);
    let continues_token = before.ends_with(|character| {
        is_word_character(character)
            || "\\/$<~".contains(character)
            || sigil == '/' && ".:".contains(character)
    });
    let is_path = suffix.starts_with('/')
        || suffix.strip_prefix('.').is_some_and(|rest| rest.starts_with(is_word_character));
    let has_letter = word.contains(|character: char| character.is_ascii_alphabetic());
    if continues_token || is_path || !has_letter {
        return None;
    }
    word.trim_end_matches('-').parse().ok()
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_-".contains(character)
}

#[cfg(test)]
mod tests {
    use super::find_mentions;

    fn find_names(sigil: char, prompt: &str) -> Vec<String> {
        find_mentions(sigil, prompt).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn only_a_whole_token_is_a_mention() {
        assert_eq!(
            find_names('$', "Use $code-review, ($a-b) 用$c处理 and $a-b again:$d."),
            ["code-review", "a-b", "c", "d"]
        );
        assert_eq!(
            find_names(
                '$',
                r"$HOME $5 $5.00 US$rate $my_var \$escaped $dir/file $file.txt $ $$pid $Mixed"
            ),
            [""; 0]
        );
        assert_eq!(
            find_names('/', "/review this, not src/main or /usr/bin or https://host or </b>"),
            ["review"]
        );
    }
}
