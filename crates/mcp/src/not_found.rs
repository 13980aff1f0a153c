//! The error messages for a skill or a file that does not exist.

use skillshelf_format::{FilePath, Manifest, Name, SkillUri};

const MAX_SUGGESTIONS: usize = 3;
const MIN_SIMILARITY: f64 = 0.8;

/// Returns `message`, followed by the skills in `names` that are similar to `requested`.
pub fn format_skill_not_found<'a>(
    message: &str,
    requested: &str,
    names: impl Iterator<Item = &'a Name>,
) -> String {
    let requested =
        requested.trim_start_matches("skill://").split('/').next().and_then(Name::slugify);
    let suggestions = requested
        .map(|requested| find_similar(requested.as_str(), names, Name::as_str))
        .unwrap_or_default();
    let suggestions: Vec<String> =
        suggestions.iter().map(|name| format!("skill://{name}")).collect();
    format_suggestions(message, &suggestions, "Use searchSkills to find a skill.")
}

/// Returns the message for a `path` that is not in `files`, with suggestions of similar paths.
pub fn format_file_not_found(uri: &SkillUri, files: &Manifest, path: &FilePath) -> String {
    let suggestions = find_similar(path.file_name(), files.paths(), |path| path.file_name());
    let suggestions: Vec<String> =
        suggestions.iter().map(|path| uri.with_path(path).to_string()).collect();
    format_suggestions(
        &format!("The skill {} has no file {path}.", uri.name),
        &suggestions,
        "Load its SKILL.md, which ends with a list of its files.",
    )
}

/// Returns the `candidates` whose name is most similar to `requested`, best first.
fn find_similar<'a, T: ?Sized>(
    requested: &str,
    candidates: impl Iterator<Item = &'a T>,
    get_name: fn(&T) -> &str,
) -> Vec<&'a T> {
    let compute_similarity = |item| {
        let requested = requested.to_lowercase();
        let name = get_name(item).to_lowercase();
        strsim::jaro_winkler(&requested, &name).max(if name.contains(&requested) {
            MIN_SIMILARITY
        } else {
            0.0
        })
    };
    let mut suggestions: Vec<_> = candidates
        .map(|item| (compute_similarity(item), item))
        .filter(|(score, _)| *score >= MIN_SIMILARITY)
        .collect();
    suggestions.sort_by(|a, b| b.0.total_cmp(&a.0));
    suggestions.into_iter().take(MAX_SUGGESTIONS).map(|(_, item)| item).collect()
}

fn format_suggestions(message: &str, suggestions: &[String], advice: &str) -> String {
    match suggestions {
        [] => format!("{message} {advice}"),
        _ => format!("{message} Did you mean one of these?\n{}\n{advice}", suggestions.join("\n")),
    }
}
