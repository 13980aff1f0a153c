//! Clones a repository with the user's own `git`, so that their keys and credential helpers apply.

use std::{
    fs,
    path::Path,
    process::{Output, Stdio},
};

use anyhow::{Result, ensure};
use tokio::process::Command;
use url::Url;

use super::archive::{SymlinkPolicy, pack_directory};
use crate::error::error_with_hint;

/// These attributes override `.gitattributes`, so that files are checked out byte for byte.
const VERBATIM_ATTRIBUTES: &str = "* -text -eol -ident -working-tree-encoding\n";

/// The skills of a repository's newest commit.
pub struct Checkout {
    /// The repository's host and path.
    pub name: String,
    /// A gzipped tar of the skills.
    pub archive: Vec<u8>,
    pub commit: String,
}

impl Checkout {
    /// Clones `url` into a temporary directory and packs its skills. It is an error if the newest
    /// commit does not descend from `ancestor_commit`. Git can ask for a password on the terminal
    /// only if `allow_git_prompt` is set.
    pub async fn clone_repository(
        url: &str,
        ancestor_commit: Option<&str>,
        allow_git_prompt: bool,
    ) -> Result<Self> {
        Self::clone_at_reference(url, None, ancestor_commit, allow_git_prompt).await
    }

    /// Like [`Self::clone_repository`], for the branch, tag or commit `reference`.
    pub(super) async fn clone_at_reference(
        url: &str,
        reference: Option<&str>,
        ancestor_commit: Option<&str>,
        allow_git_prompt: bool,
    ) -> Result<Self> {
        let clone_directory = tempfile::tempdir()?;
        let clone_path = clone_directory.path();
        let template_directory = tempfile::tempdir()?;
        fs::create_dir(template_directory.path().join("info"))?;
        fs::write(template_directory.path().join("info/attributes"), VERBATIM_ATTRIBUTES)?;

        let mut command = Command::new("git");
        command.args(["clone", "--quiet"]);
        // `--branch` does not accept a commit id, which may be anywhere in the history.
        let commit_id = reference.filter(|name| name.bytes().all(|byte| byte.is_ascii_hexdigit()));
        if commit_id.is_none() {
            command.arg(if ancestor_commit.is_some() { "--single-branch" } else { "--depth=1" });
            command.args(reference.map(|name| format!("--branch={name}")));
        }
        command.arg("--template");
        command.arg(template_directory.path()).args(["--", url]).arg(clone_path);
        if !allow_git_prompt {
            command.env("GIT_TERMINAL_PROMPT", "0");
        }
        let output = run_git(command).await?;
        let display_url = strip_url_credentials(url);
        if !output.status.success() {
            let stderr = String::from_utf8_lossy(&output.stderr).replace(url, &display_url);
            return Err(error_with_hint(
                format!("git could not clone {display_url}: {stderr}"),
                "check that `git clone` works with this URL",
            ));
        }

        if let Some(commit) = commit_id {
            let output = run_git_in(clone_path, &["checkout", "--quiet", commit, "--"]).await?;
            ensure!(output.status.success(), "{display_url} has no branch, tag or commit {commit}");
        }
        if let Some(commit) = ancestor_commit {
            let output =
                run_git_in(clone_path, &["merge-base", "--is-ancestor", commit, "HEAD"]).await?;
            ensure!(
                output.status.success(),
                "the history of {display_url} was rewritten, so it cannot be fast-forwarded"
            );
        }
        let head = run_git_in(clone_path, &["rev-parse", "HEAD"]).await?;
        let name = display_url.trim_end_matches('/').trim_end_matches(".git");
        let repository_name = name.rsplit('/').next().unwrap_or(name);
        Ok(Self {
            name: name.to_owned(),
            commit: String::from_utf8(head.stdout)?.trim().to_owned(),
            archive: pack_directory(clone_path, repository_name, SymlinkPolicy::InternalOnly)?,
        })
    }
}

/// Returns the host and the path of `url`. A value that is not a URL is returned unchanged.
pub fn strip_url_credentials(url: &str) -> String {
    match Url::parse(url) {
        Ok(url) => format!("{}{}", url.host_str().unwrap_or_default(), url.path()),
        Err(_) => url.to_owned(),
    }
}

async fn run_git_in(directory: &Path, arguments: &[&str]) -> Result<Output> {
    let mut command = Command::new("git");
    command.current_dir(directory).args(arguments);
    run_git(command).await
}

async fn run_git(mut command: Command) -> Result<Output> {
    command.stdin(Stdio::null()).kill_on_drop(true).output().await.map_err(|_| {
        error_with_hint("could not run git", "install it, or use a folder or an archive")
    })
}
