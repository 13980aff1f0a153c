//! Queries the git repository around a path, by running `git` where its index is needed.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::paths::canonicalize_lenient;

/// Returns the root of the repository that contains `directory`. A repository at or above the home
/// directory, such as one for dotfiles, is not considered.
pub fn find_repository_root(directory: &Path) -> Option<&Path> {
    let home_directory = etcetera::home_dir().ok().map(|home| canonicalize_lenient(&home));
    directory
        .ancestors()
        .take_while(|ancestor| Some(*ancestor) != home_directory.as_deref())
        .find(|ancestor| ancestor.join(".git").exists())
}

/// Returns whether git's index has `path`, or a file under it.
pub fn is_tracked(path: &Path) -> bool {
    run_check(&["ls-files", "--error-unmatch"], path)
}

/// Returns the files under `directory` that are in git's index, relative to it.
pub fn list_tracked_files(directory: &Path) -> Vec<PathBuf> {
    read_stdout(&["ls-files", "-z"], directory).split_terminator('\0').map(PathBuf::from).collect()
}

/// Returns the path of `info/exclude`, if `directory` is the root of a repository or a worktree.
pub fn find_exclude_file(directory: &Path) -> Option<PathBuf> {
    let git_path = directory.join(".git");
    if git_path.metadata().ok()?.is_dir() {
        return Some(git_path.join("info/exclude"));
    }
    let path = read_stdout(&["rev-parse", "--git-path", "info/exclude"], directory);
    Some(directory.join(path.trim_end()))
}

/// Returns the root of the repository in which `git add --all` would stage `file`, if any.
pub fn find_repository_that_would_stage(file: &Path) -> Option<&Path> {
    let repository = file.ancestors().find(|ancestor| ancestor.join(".git").exists())?;
    (!run_check(&["check-ignore"], file)).then_some(repository)
}

/// Runs `git <arguments> -- <path>`, and returns whether it succeeded.
fn run_check(arguments: &[&str], path: &Path) -> bool {
    Command::new("git")
        .current_dir(path.ancestors().find(|ancestor| ancestor.is_dir()).unwrap_or(path))
        .args(arguments)
        .arg("--")
        .arg(path)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .is_ok_and(|status| status.success())
}

/// Runs `git <arguments>` in `directory`, and returns its stdout, or "" if git cannot start.
fn read_stdout(arguments: &[&str], directory: &Path) -> String {
    let output = Command::new("git").current_dir(directory).args(arguments).output();
    output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
}
