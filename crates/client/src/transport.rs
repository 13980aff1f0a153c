//! The interface between the client and an HTTP library.

use std::pin::Pin;

use http::{Method, StatusCode};
use serde::Serialize;

/// The future that [`Transport::send`] returns. A browser transport, whose futures are not `Send`,
/// wraps them in a `SendWrapper`.
pub type ResponseFuture<E> = Pin<Box<dyn Future<Output = Result<Response, E>> + Send>>;

/// Sends requests to one server.
pub trait Transport {
    /// The error that every endpoint method returns.
    type Error: 'static;
    /// The transport's own type for an uploaded archive, such as a `Vec<u8>` or a JavaScript
    /// `File`.
    type Upload;

    /// Returns a future that sends `request` when it is first polled.
    ///
    /// The future returns a [`Response`] for the statuses 2xx and 304, and an error for any other.
    /// The body of an error response from the API is a [`skillshelf_api_types::Problem`].
    fn send(&self, request: Request<Self::Upload>) -> ResponseFuture<Self::Error>;

    /// Converts `error`, from a successful response with an unexpected body, to [`Self::Error`].
    fn convert_decode_error(error: serde_json::Error) -> Self::Error;
}

/// An HTTP request whose body may be an upload of type `U`.
#[derive(Clone, Debug)]
pub struct Request<U> {
    pub method: Method,
    /// The percent-encoded path and query, without the server's origin.
    pub url: String,
    /// The value of the `If-None-Match` header.
    pub if_none_match: Option<String>,
    pub body: Body<U>,
}

impl<U> Request<U> {
    pub(crate) fn new(method: Method, url: String, body: Body<U>) -> Self {
        Self { method, url, if_none_match: None, body }
    }
}

/// The body of a [`Request`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body<U> {
    Empty,
    Json(String),
    Upload(U),
}

impl<U> Body<U> {
    pub(crate) fn from_json(value: &impl Serialize) -> Self {
        Self::Json(serde_json::to_string(value).expect("API types have only string keys"))
    }

    /// Returns the value of the `Content-Type` header, or `None` for an empty body.
    pub fn content_type(&self) -> Option<&'static str> {
        match self {
            Self::Empty => None,
            Self::Json(_) => Some("application/json"),
            Self::Upload(_) => Some("application/octet-stream"),
        }
    }
}

/// An HTTP response with the status 2xx or 304.
#[derive(Clone, Debug)]
pub struct Response {
    pub status: StatusCode,
    /// The value of the `ETag` header. Only [`crate::Client::list_versions`] reads it.
    pub etag: Option<String>,
    pub body: Vec<u8>,
}
