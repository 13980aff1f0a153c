//! Resolves paths and formats them for messages.

use std::{
    borrow::Cow,
    env,
    path::{MAIN_SEPARATOR, Path, PathBuf},
    sync::LazyLock,
};

use anyhow::Result;
use etcetera::BaseStrategy;

/// Resolves the symlinks in the longest prefix of `path` that exists, and appends the rest.
pub fn canonicalize_lenient(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match path.parent().zip(path.file_name()) {
        Some((parent, name)) => canonicalize_lenient(parent).join(name),
        None => path.to_owned(),
    })
}

/// Returns the per-user directory for state files and backups.
pub fn get_state_directory() -> Result<PathBuf> {
    let strategy = etcetera::choose_base_strategy()?;
    Ok(strategy.state_dir().unwrap_or_else(|| strategy.data_dir()).join("skillshelf"))
}

/// Returns the last component of `path` as text, or an empty string if it has none.
pub fn get_file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// Returns `path` with `/` as the separator on every platform.
pub fn to_slash_path(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Formats `path` relative to the working directory or to the home directory, whichever gives
/// fewer components. A path outside both is formatted in full.
pub fn display_path(path: &Path) -> String {
    /// Each base directory, with the prefix that replaces it.
    static BASES: LazyLock<[(Option<PathBuf>, &str); 2]> = LazyLock::new(|| {
        let home_directory = etcetera::home_dir().ok().map(|home| canonicalize_lenient(&home));
        let working_directory =
            env::current_dir().ok().filter(|directory| directory.parent().is_some());
        [(home_directory, "~/"), (working_directory, "")]
    });
    let shortest = BASES
        .iter()
        .filter_map(|(base, prefix)| Some((path.strip_prefix(base.as_ref()?).ok()?, *prefix)))
        .min_by_key(|(relative_path, _)| relative_path.components().count());
    match shortest {
        Some((relative_path, "")) if relative_path == "" => ".".to_owned(),
        Some((relative_path, prefix)) => format!("{prefix}{}", relative_path.display()),
        None => path.display().to_string(),
    }
}

/// Formats `path` with [`display_path`], and quotes it for use in a shell command.
pub fn shell_quote_path(path: &Path) -> String {
    let text = display_path(path);
    // A shell does not expand a quoted tilde.
    let (prefix, rest) = text.strip_prefix("~/").map_or(("", text.as_str()), |rest| ("~/", rest));
    format!("{prefix}{}", shlex::try_quote(rest).unwrap_or_default())
}
