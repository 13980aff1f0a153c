//! The base URLs of a GitHub installation, and the token, timeout and retry delay of requests to it.

use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::SecretString;
use url::{Position, Url};

const RESERVED_CHARACTERS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Clone, Debug)]
pub struct GitHubSettings {
    /// The base URL of the web pages. By default it is derived from `api_url`.
    pub web_url: Option<Url>,
    pub api_url: Url,
    pub codeload_url: Url,
    pub raw_url: Url,
    /// The server's token, which raises the rate limits. It is never used to read a private
    /// repository.
    pub token: Option<SecretString>,
    /// The connect timeout and the read timeout.
    pub timeout: Duration,
    /// The delay before the first retry of a request. It doubles with each retry.
    pub retry_delay: Duration,
}

impl GitHubSettings {
    pub const API_URL: &str = "https://api.github.com";
    pub const CODELOAD_URL: &str = "https://codeload.github.com";
    pub const RAW_URL: &str = "https://raw.githubusercontent.com";
    pub const TIMEOUT: Duration = Duration::from_secs(30);
    pub const RETRY_DELAY: Duration = Duration::from_millis(500);
    const WEB_URL: &str = "https://github.com";

    /// Returns `web_url` or else, if `api_url` has an Enterprise form, that installation's web URL.
    pub(super) fn resolve_web_url(&self) -> Url {
        let api_url = self.api_url.as_str().trim_end_matches('/');
        let derived_url = match api_url.strip_suffix("/api/v3") {
            Some(url) => url.to_owned(),
            None if api_url.ends_with(".ghe.com") => api_url.replacen("://api.", "://", 1),
            None => Self::WEB_URL.to_owned(),
        };
        let parse_derived_url = || derived_url.parse().unwrap_or_else(|_| self.api_url.clone());
        self.web_url.clone().unwrap_or_else(parse_derived_url)
    }

    /// Returns the host of the web pages, with its port unless that is the default.
    pub(super) fn resolve_web_host(&self) -> String {
        self.resolve_web_url()[Position::BeforeHost..Position::AfterPort].to_owned()
    }

    /// Returns whether `token` may be sent to `url`. An Enterprise token must not reach github.com
    /// through a base URL that was left at its default.
    pub(super) fn allows_server_token(&self, url: &Url) -> bool {
        let has_origin = |url: &Url, base: &str| url.origin().ascii_serialization() == base;
        has_origin(&self.api_url, Self::API_URL)
            || !has_origin(url, Self::CODELOAD_URL) && !has_origin(url, Self::RAW_URL)
    }
}

/// Returns `base` with `paths` appended. Each segment is percent-encoded, and `.` and `..` are
/// dropped, so the result is always below `base`.
pub(super) fn build_url(base: &Url, paths: &[&str]) -> Url {
    let segments = paths.iter().flat_map(|path| path.split('/'));
    let suffix: String = segments
        .filter(|segment| !matches!(*segment, "" | "." | ".."))
        .map(|segment| format!("/{}", utf8_percent_encode(segment, RESERVED_CHARACTERS)))
        .collect();
    let mut url = base.clone();
    url.set_path(&format!("{}{suffix}", base.path().trim_end_matches('/')));
    url
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_settings(api_url: &str) -> GitHubSettings {
        GitHubSettings {
            web_url: None,
            api_url: api_url.parse().unwrap(),
            codeload_url: GitHubSettings::CODELOAD_URL.parse().unwrap(),
            raw_url: GitHubSettings::RAW_URL.parse().unwrap(),
            token: None,
            timeout: GitHubSettings::TIMEOUT,
            retry_delay: GitHubSettings::RETRY_DELAY,
        }
    }

    #[test]
    fn web_host_is_derived_from_an_enterprise_api_url() {
        for (api_url, expected_host) in [
            (GitHubSettings::API_URL, "github.com"),
            ("https://mirror.example/api", "github.com"),
            ("https://git.example:8443/api/v3/", "git.example:8443"),
            ("https://api.acme.ghe.com", "acme.ghe.com"),
        ] {
            assert_eq!(create_settings(api_url).resolve_web_host(), expected_host);
        }
    }

    #[test]
    fn enterprise_token_is_not_allowed_on_the_default_hosts() {
        let enterprise = create_settings("https://git.example/api/v3");
        assert!(enterprise.allows_server_token(&enterprise.api_url));
        assert!(!enterprise.allows_server_token(&enterprise.raw_url));
        assert!(!enterprise.allows_server_token(&enterprise.codeload_url));
        assert!(create_settings(GitHubSettings::API_URL).allows_server_token(&enterprise.raw_url));
    }

    #[test]
    fn built_url_stays_below_its_base() {
        let url =
            build_url(&"https://git.example/raw/".parse().unwrap(), &["a/b", "../.\t./%2e%2e/c d"]);
        assert_eq!(url.path(), "/raw/a/b/.%09./%252e%252e/c%20d");
    }
}
