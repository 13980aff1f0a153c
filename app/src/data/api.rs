//! The app's transport for the API client: HTTP in the browser, an in-process call on the server.

use std::sync::Arc;

use futures::FutureExt;
use gloo_net::http::RequestBuilder;
use http::StatusCode;
use leptos::prelude::use_context;
use send_wrapper::SendWrapper;
use skillshelf_api_types::{ErrorCode, Problem};
use skillshelf_client::{Body, Call, Client, Request, Response, ResponseFuture, Transport};
use wasm_bindgen::JsValue;

use crate::ssr::SsrContext;

pub type Result<T> = std::result::Result<T, Problem>;

pub type ApiClient = Client<AppTransport>;

pub type ApiCall<T> = Call<AppTransport, T>;

/// The client for event handlers and effects, which run only in the browser. A resource also runs
/// on the server, so it must use the client that is passed to its fetcher.
pub const API: ApiClient = Client::new(AppTransport::Browser);

#[derive(Clone)]
pub enum AppTransport {
    Browser,
    /// Sends only GET requests, because rendering a page changes nothing.
    Ssr(Arc<dyn SsrContext>),
}

impl Transport for AppTransport {
    type Error = Problem;
    /// A `File` or a `Uint8Array`.
    type Upload = JsValue;

    fn send(&self, request: Request<JsValue>) -> ResponseFuture<Problem> {
        let response = match self {
            Self::Browser => SendWrapper::new(send_from_browser(request)).boxed(),
            Self::Ssr(context) => context.get(&request.url),
        };
        response.map(check_response).boxed()
    }

    fn convert_decode_error(_: serde_json::Error) -> Problem {
        create_problem("The server has been updated. Reload the page.")
    }
}

/// Returns the client for the side that is rendering the current view.
pub fn use_api_client() -> ApiClient {
    Client::new(use_context().map_or(AppTransport::Browser, AppTransport::Ssr))
}

/// Returns a problem that the app itself detected, with `detail` as its message.
pub fn create_problem(detail: impl ToString) -> Problem {
    Problem::new(ErrorCode::Unknown, detail)
}

/// Returns the status and the body of the response to `request`, or `None` on a network error.
async fn send_from_browser(request: Request<JsValue>) -> Option<(StatusCode, Vec<u8>)> {
    let mut builder = RequestBuilder::new(&request.url).method(request.method);
    if let Some(content_type) = request.body.content_type() {
        builder = builder.header("content-type", content_type);
    }
    let request = match request.body {
        Body::Empty => builder.build(),
        Body::Json(json) => builder.body(JsValue::from(json)),
        Body::Upload(file) => builder.body(file),
    };
    let response = request.ok()?.send().await.ok()?;
    Some((response.status().try_into().ok()?, response.binary().await.ok()?))
}

/// Converts a missing `response`, or one with an error status, to a problem.
fn check_response(response: Option<(StatusCode, Vec<u8>)>) -> Result<Response> {
    let create_network_problem =
        || create_problem("The server did not answer. Check your connection, and try again.");
    let (status, body) = response.ok_or_else(create_network_problem)?;
    if !status.is_success() {
        return Err(serde_json::from_slice(&body).unwrap_or_else(|_| create_network_problem()));
    }
    // The browser's HTTP cache handles ETags.
    Ok(Response { status, etag: None, body })
}
