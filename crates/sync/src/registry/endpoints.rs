//! The URLs of skills.sh and GitHub, which environment variables can override.

use std::env;

use anyhow::{Context, Result};
use skillshelf_import::GitHubSettings;
use url::Url;

pub fn read_registry_url() -> Result<Url> {
    read_url("SKILLS_API_URL", "https://skills.sh")
}

pub fn read_github_settings() -> Result<GitHubSettings> {
    Ok(GitHubSettings {
        web_url: None,
        api_url: read_url("SKILLSHELF_GITHUB_API_URL", GitHubSettings::API_URL)?,
        codeload_url: read_url("SKILLSHELF_GITHUB_CODELOAD_URL", GitHubSettings::CODELOAD_URL)?,
        raw_url: read_url("SKILLSHELF_GITHUB_RAW_URL", GitHubSettings::RAW_URL)?,
        token: read_variable("SKILLSHELF_GITHUB_TOKEN").map(Into::into),
        timeout: GitHubSettings::TIMEOUT,
        retry_delay: GitHubSettings::RETRY_DELAY,
    })
}

fn read_url(variable: &str, default: &str) -> Result<Url> {
    let value = read_variable(variable);
    value.as_deref().unwrap_or(default).parse().with_context(|| format!("{variable} is not a URL"))
}

/// Returns the value of the environment variable `name`, unless it is unset or empty.
fn read_variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
