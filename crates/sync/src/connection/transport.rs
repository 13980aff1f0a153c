//! The reqwest transport of the API client. It is the only code that sends a server's token.

use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::{Method, RequestBuilder, StatusCode, header, redirect};
use skillshelf_api_types::Problem;
use skillshelf_client::{Body, Request, Response, ResponseFuture, Transport};

use crate::{error::fatal_error_with_hint, interrupt::run_until_interrupted};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const READ_TIMEOUT: Duration = Duration::from_secs(60);
/// The timeout of a write request. It is long, because the request can be a large upload.
const WRITE_TIMEOUT: Duration = Duration::from_secs(600);
/// The number of times that a rate-limited request is retried.
const MAX_RETRIES: usize = 20;
/// A request is retried only if `Retry-After` has this value. A longer delay is an error.
const RETRY_DELAY_SECONDS: u64 = 1;
const CONNECTION_HINT: &str =
    "check that the server is running, and that SKILLSHELF_URL is its address";

#[derive(Clone)]
pub struct HttpTransport {
    http: reqwest::Client,
    origin: String,
    token: Option<String>,
}

impl HttpTransport {
    /// Returns a transport to `origin` that authenticates with `token`, if there is one.
    pub(super) fn new(origin: &str, token: Option<&str>) -> Result<Self> {
        // Redirects are not followed, because the token is for this server only.
        let mut builder = reqwest::Client::builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT);
        if origin.starts_with("http:") {
            // Loading the system's root certificates takes longer than most commands do, and a
            // proxy could read the unencrypted token.
            builder = builder.tls_certs_only([]).no_proxy();
        }
        Ok(Self {
            http: builder.build()?,
            origin: origin.to_owned(),
            token: token.map(str::to_owned),
        })
    }

    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }

    /// Returns an authenticated request for `path`, with the timeout that applies to `method`.
    pub(super) fn build_request(&self, method: Method, path: &str) -> RequestBuilder {
        let timeout = if method == Method::GET { READ_TIMEOUT } else { WRITE_TIMEOUT };
        let request = self.http.request(method, format!("{}{path}", self.origin)).timeout(timeout);
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }

    /// Sends `request`, and retries while it is rate-limited. Any final status other than 2xx or
    /// 304 is an error.
    pub(super) async fn execute(&self, request: RequestBuilder) -> Result<Response> {
        let mut retry_count = 0;
        loop {
            // The body is never a stream, so cloning fails only for an invalid header value.
            let attempt =
                request.try_clone().context("the token has a character that no token has")?;
            let response = self.await_network(attempt.send()).await?;
            let status = response.status();
            if is_retryable(&response) && retry_count < MAX_RETRIES {
                retry_count += 1;
                let delay = Duration::from_secs(RETRY_DELAY_SECONDS);
                run_until_interrupted(tokio::time::sleep(delay)).await?;
                continue;
            }
            let etag = get_header(&response, header::ETAG).map(str::to_owned);
            let body = self.await_network(response.bytes()).await?;
            return if status.is_success() || status == StatusCode::NOT_MODIFIED {
                Ok(Response { status, etag, body: body.into() })
            } else {
                Err(self.convert_error_response(status, &body))
            };
        }
    }

    /// Awaits `operation`. An interrupt or a network error is fatal.
    async fn await_network<T>(
        &self,
        operation: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T> {
        run_until_interrupted(operation).await?.map_err(|error| {
            let cause = anyhow::Error::new(error.without_url()).root_cause().to_string();
            let message = format!("could not reach {}: {cause}", self.origin);
            fatal_error_with_hint(message, CONNECTION_HINT)
        })
    }

    fn convert_error_response(&self, status: StatusCode, body: &[u8]) -> anyhow::Error {
        let origin = &self.origin;
        match (status, serde_json::from_slice::<Problem>(body)) {
            (StatusCode::UNAUTHORIZED, _) => fatal_error_with_hint(
                format!("{origin} does not accept the token, which may have been revoked"),
                "run `skillshelf login`, or set SKILLSHELF_TOKEN to a current one",
            ),
            (StatusCode::SERVICE_UNAVAILABLE | StatusCode::INSUFFICIENT_STORAGE, Ok(problem)) => {
                fatal_error_with_hint(problem, "run this again later")
            }
            (_, Ok(problem)) => problem.into(),
            (_, Err(_)) => {
                fatal_error_with_hint(format!("{origin} answered {status}"), CONNECTION_HINT)
            }
        }
    }
}

impl Transport for HttpTransport {
    type Error = anyhow::Error;
    type Upload = Vec<u8>;

    fn send(&self, request: Request<Vec<u8>>) -> ResponseFuture<anyhow::Error> {
        let mut builder = self.build_request(request.method, &request.url);
        if let Some(etag) = request.if_none_match {
            builder = builder.header(header::IF_NONE_MATCH, etag);
        }
        if let Some(content_type) = request.body.content_type() {
            builder = builder.header(header::CONTENT_TYPE, content_type);
        }
        let builder = match request.body {
            Body::Empty => builder,
            Body::Json(json) => builder.body(json),
            Body::Upload(bytes) => builder.body(bytes),
        };
        let transport = self.clone();
        Box::pin(async move { transport.execute(builder).await })
    }

    fn convert_decode_error(error: serde_json::Error) -> anyhow::Error {
        anyhow::Error::new(error).context("the server's answer is not what this version expects")
    }
}

fn is_retryable(response: &reqwest::Response) -> bool {
    let delay = get_header(response, header::RETRY_AFTER).and_then(|value| value.parse().ok());
    response.status() == StatusCode::TOO_MANY_REQUESTS && delay == Some(RETRY_DELAY_SECONDS)
}

fn get_header(response: &reqwest::Response, name: header::HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}
