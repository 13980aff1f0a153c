//! A client for the search API of skills.sh. The API is undocumented, and its text is untrusted.

use std::{cmp::Reverse, time::Duration};

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use skillshelf_format::{Count, sanitize_line};
use skillshelf_import::Link;
use url::Url;

use super::endpoints::read_registry_url;
use crate::disk::CacheFile;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
const RESULT_LIMIT: &str = "20";
const MAX_CACHED_ENTRIES: usize = 2000;

#[derive(Clone)]
pub struct RegistryClient {
    base_url: Url,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct RegistryEntry {
    /// The id has the form `owner/repo/name`.
    pub id: String,
    pub name: String,
    /// The repository as `owner/repo` on GitHub, or the host name of another site.
    #[serde(default)]
    pub source: String,
    #[serde(default, rename = "installs")]
    pub install_count: u64,
}

#[derive(Deserialize)]
struct SearchResponse {
    skills: Vec<RegistryEntry>,
}

impl RegistryClient {
    /// Returns a client for `SKILLS_API_URL`, or for skills.sh if that is unset.
    pub fn from_environment() -> Result<Self> {
        Ok(Self { base_url: read_registry_url()? })
    }

    /// Returns the entries that match `query`, best first, and adds them to the cache.
    pub async fn search_skills(&self, query: &str) -> Result<Vec<RegistryEntry>> {
        let http = reqwest::Client::builder().timeout(REQUEST_TIMEOUT).build()?;
        let SearchResponse { skills } = self.send_search(&http, query).await.map_err(|error| {
            let error = anyhow::Error::new(error.without_url());
            anyhow!("skills.sh cannot be reached: {}", error.root_cause())
        })?;

        let mut older_entries = self.search_cache("");
        older_entries.retain(|old| skills.iter().all(|new| new.id != old.id));
        older_entries.truncate(MAX_CACHED_ENTRIES);
        self.get_cache_file().write(&[&skills[..], &older_entries].concat());
        Ok(skills)
    }

    /// Returns the cached entries whose id contains every word of `query`, most installed first.
    pub fn search_cache(&self, query: &str) -> Vec<RegistryEntry> {
        let query = query.to_lowercase();
        let mut entries: Vec<RegistryEntry> = self.get_cache_file().read();
        entries.retain(|entry| {
            query.split_whitespace().all(|word| entry.id.to_lowercase().contains(word))
        });
        entries.sort_by_key(|entry| Reverse(entry.install_count));
        entries
    }

    async fn send_search(
        &self,
        http: &reqwest::Client,
        query: &str,
    ) -> reqwest::Result<SearchResponse> {
        let url = format!("{}/api/search", self.base_url.as_str().trim_end_matches('/'));
        let request = http.get(url).query(&[("q", query), ("limit", RESULT_LIMIT)]);
        request.send().await?.error_for_status()?.json().await
    }

    fn get_cache_file(&self) -> CacheFile {
        CacheFile::new(self.base_url.as_str())
    }
}

impl RegistryEntry {
    pub fn is_on_github(&self) -> bool {
        self.source.split('/').count() == 2 && self.source.parse::<Link>().is_ok()
    }

    /// Returns the install count as a phrase, such as `3 installs`.
    pub fn format_install_count(&self) -> String {
        Count::pluralize(self.install_count as usize, "install")
    }

    /// Returns the name, the source and the install count on one sanitized line.
    pub fn format_summary(&self) -> String {
        let install_count = self.format_install_count();
        sanitize_line(&format!("{} from {}, with {install_count}", self.name, self.source))
    }
}
