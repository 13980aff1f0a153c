//! The HTTP client for GitHub: its redirect allowlist, its tokens and its retries.

use std::time::{Duration, Instant};

use bytes::Bytes;
use parking_lot::Mutex;
use reqwest::{Response, StatusCode, header::ACCEPT, redirect};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::{failure::Failure, settings::GitHubSettings};
use crate::Error;

const MAX_REDIRECTS: usize = 5;
const MAX_RETRIES: u32 = 3;
const MAX_ERROR_BODY_BYTES: u64 = 16 << 10;
/// How long the server's token is not sent after GitHub reports it as invalid. GitHub blocks an
/// address that keeps sending invalid credentials.
const TOKEN_SUSPENSION: Duration = Duration::from_mins(10);

pub(super) struct Client {
    http: reqwest::Client,
    pub settings: GitHubSettings,
    server_token_rejected_at: Mutex<Option<Instant>>,
}

/// Selects the token of a request.
#[derive(Clone, Copy)]
pub(super) enum Credential<'a> {
    Anonymous,
    /// The server's token, if it has one that GitHub accepts.
    Server,
    User(&'a SecretString),
}

/// One GET request.
pub(super) struct GetRequest {
    pub url: Url,
    pub accept: &'static str,
    pub max_bytes: u64,
}

impl Client {
    pub fn new(settings: GitHubSettings) -> reqwest::Result<Self> {
        let base_urls = [&settings.api_url, &settings.codeload_url, &settings.raw_url];
        let base_urls = base_urls.map(|base| format!("{}/", base.as_str().trim_end_matches('/')));
        let redirects = redirect::Policy::custom(move |attempt| {
            let is_allowed = base_urls.iter().any(|base| attempt.url().as_str().starts_with(base));
            if is_allowed && attempt.previous().len() <= MAX_REDIRECTS {
                attempt.follow()
            } else {
                attempt.stop()
            }
        });
        let http = reqwest::Client::builder()
            .user_agent(concat!("skillshelf/", env!("CARGO_PKG_VERSION")))
            .redirect(redirects)
            .connect_timeout(settings.timeout)
            .read_timeout(settings.timeout)
            .build()?;
        Ok(Self { http, settings, server_token_rejected_at: Mutex::default() })
    }

    /// Sends `request` with `credential`. Returns the response body, or `None` if the resource does
    /// not exist.
    pub async fn get(
        &self,
        request: &GetRequest,
        credential: Credential<'_>,
    ) -> Result<Option<Bytes>, Error> {
        let token = match credential {
            Credential::Anonymous => None,
            Credential::User(token) => Some(token),
            Credential::Server => match self.get_with_server_token(request).await {
                Some(result) => return result,
                None => None,
            },
        };
        self.send_with_retries(request, token).await.map_err(|failure| match failure {
            Failure::Denied(_) if token.is_some() => Error::TokenRejected,
            Failure::Denied(StatusCode::UNAUTHORIZED) => Error::AuthenticationRequired,
            failure => failure.into(),
        })
    }

    /// Sends `request` with the server's token. Returns `None` if it must be sent anonymously.
    async fn get_with_server_token(
        &self,
        request: &GetRequest,
    ) -> Option<Result<Option<Bytes>, Error>> {
        let rejected_at = *self.server_token_rejected_at.lock();
        let is_suspended = rejected_at.is_some_and(|time| time.elapsed() < TOKEN_SUSPENSION);
        if is_suspended || !self.settings.allows_server_token(&request.url) {
            return None;
        }
        let is_api_request = request.url.as_str().starts_with(self.settings.api_url.as_str());
        match self.send_with_retries(request, Some(self.settings.token.as_ref()?)).await {
            Err(Failure::Denied(status)) => {
                // Only status 401 suspends the token. Status 403 means that one organization
                // rejects it, for example because that organization requires single sign-on.
                if status == StatusCode::UNAUTHORIZED {
                    tracing::warn!(
                        "GitHub rejected SKILLSHELF_GITHUB_TOKEN, so requests are anonymous"
                    );
                    *self.server_token_rejected_at.lock() = Some(Instant::now());
                }
                None
            }
            // The codeload and raw hosts respond to an invalid token with status 404.
            Ok(None) if !is_api_request => None,
            result => Some(result.map_err(Error::from)),
        }
    }

    async fn send_with_retries(
        &self,
        request: &GetRequest,
        token: Option<&SecretString>,
    ) -> Result<Option<Bytes>, Failure> {
        for retry_index in 0..MAX_RETRIES {
            match self.send_request(request, token).await {
                Err(Failure::Transient { min_delay, .. }) => {
                    let backoff = self.settings.retry_delay * 2_u32.pow(retry_index);
                    tokio::time::sleep(backoff.max(min_delay)).await;
                }
                result => return result,
            }
        }
        self.send_request(request, token).await
    }

    async fn send_request(
        &self,
        request: &GetRequest,
        token: Option<&SecretString>,
    ) -> Result<Option<Bytes>, Failure> {
        let mut builder = self.http.get(request.url.clone()).header(ACCEPT, request.accept);
        if let Some(token) = token {
            builder = builder.bearer_auth(token.expose_secret());
        }
        let mut response = builder.send().await.map_err(|error| self.classify_error(&error))?;
        match response.status() {
            StatusCode::OK => self.read_body(&mut response, request.max_bytes).await.map(Some),
            // GitHub returns 422 for an unknown ref, and 409 for a repository without commits.
            StatusCode::NOT_FOUND | StatusCode::UNPROCESSABLE_ENTITY | StatusCode::CONFLICT => {
                Ok(None)
            }
            status => {
                let body =
                    self.read_body(&mut response, MAX_ERROR_BODY_BYTES).await.unwrap_or_default();
                Err(Failure::from_response(status, response.headers(), &body))
            }
        }
    }

    async fn read_body(&self, response: &mut Response, max_bytes: u64) -> Result<Bytes, Failure> {
        let mut body = Vec::new();
        while let Some(chunk) =
            response.chunk().await.map_err(|error| self.classify_error(&error))?
        {
            if (body.len() + chunk.len()) as u64 > max_bytes {
                return Err(Failure::Permanent(Error::ArchiveTooLarge(max_bytes)));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body.into())
    }

    fn classify_error(&self, error: &reqwest::Error) -> Failure {
        if error.is_timeout() {
            Failure::Permanent(Error::TimedOut(self.settings.timeout.as_secs()))
        } else if error.is_connect() {
            Failure::Permanent(Error::Unreachable)
        } else if error.is_builder() {
            // The token is the only part of a request that can be malformed.
            Failure::Denied(StatusCode::UNAUTHORIZED)
        } else {
            Failure::Transient { error: Error::DownloadInterrupted, min_delay: Duration::ZERO }
        }
    }
}
