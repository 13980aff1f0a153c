//! Tests of request building and response decoding, against a mock transport.

use std::{cell::RefCell, future::ready};

use futures::executor::block_on;
use http::{Method, StatusCode};
use skillshelf_api_types::{BaseHash, UploadOptions};
use skillshelf_client::{
    Body, Client, Conditional, Request, Response, ResponseFuture, Transport, WriteOutcome, urls,
};
use skillshelf_format::{Digest, Name};

/// A transport that records the last request and returns a fixed response.
struct MockTransport {
    response: Response,
    last_request: RefCell<Option<Request<&'static str>>>,
}

impl Transport for MockTransport {
    type Error = serde_json::Error;
    type Upload = &'static str;

    fn send(&self, request: Request<Self::Upload>) -> ResponseFuture<Self::Error> {
        self.last_request.replace(Some(request));
        Box::pin(ready(Ok(self.response.clone())))
    }

    fn convert_decode_error(error: serde_json::Error) -> Self::Error {
        error
    }
}

fn create_client(status: StatusCode, body: &str) -> Client<MockTransport> {
    let response = Response { status, etag: Some("\"2\"".to_owned()), body: body.into() };
    Client::new(MockTransport { response, last_request: RefCell::default() })
}

fn take_request(client: &Client<MockTransport>) -> Request<&'static str> {
    client.transport().last_request.take().expect("the client sent a request")
}

fn parse_name(text: &str) -> Name {
    text.parse().expect("the name is valid")
}

#[test]
fn an_id_is_encoded_as_one_path_segment() {
    let client = create_client(StatusCode::NO_CONTENT, "");
    let cases = [("a-1", "a-1"), ("a/b?c#d%", "a%2Fb%3Fc%23d%25"), ("..", "-"), ("", "-")];
    for (token_id, expected_segment) in cases {
        block_on(client.revoke_token(token_id)).expect("an empty body decodes to ()");
        assert_eq!(take_request(&client).url, format!("/api/v1/tokens/{expected_segment}"));
    }
}

#[test]
fn a_file_url_keeps_the_slashes_of_the_path() {
    let path = "docs/a #1.md".parse().expect("the path is valid");
    assert_eq!(
        urls::file_url(&parse_name("team"), &parse_name("pdf"), &path),
        "/api/v1/workspaces/team/skills/pdf/files/docs/a%20%231.md"
    );
}

#[test]
fn an_upload_reaches_the_transport_unchanged() {
    let client = create_client(StatusCode::ACCEPTED, r#"{"id":"7"}"#);
    let options = UploadOptions { choose: Some(true), ..UploadOptions::default() };
    let started = block_on(client.import_archive(&parse_name("team"), "archive", &options));
    assert_eq!(started.expect("the body is valid").id, "7");

    let request = take_request(&client);
    assert_eq!(request.method, Method::POST);
    assert_eq!(request.url, "/api/v1/workspaces/team/imports?choose=true");
    assert_eq!(request.body, Body::Upload("archive"));
}

#[test]
fn the_status_distinguishes_an_applied_write_from_a_proposal() {
    let delete_skill = |status, body: &str| {
        let client = create_client(status, body);
        let base = BaseHash { base_hash: None };
        block_on(client.delete_skill(&parse_name("team"), &parse_name("pdf"), &base))
    };
    assert!(matches!(delete_skill(StatusCode::NO_CONTENT, ""), Ok(WriteOutcome::Applied(()))));

    let body = serde_json::json!({
        "url": "http://127.0.0.1/review",
        "proposal": {
            "id": "1", "name": "pdf", "kind": "delete", "state": "open", "description": "",
            "hash": Digest::sha256(b""), "findings": [], "updatedAt": "2026-01-01T00:00:00Z",
            "author": { "handle": "ana", "via": "api" },
        },
    });
    let outcome = delete_skill(StatusCode::ACCEPTED, &body.to_string());
    assert!(matches!(outcome, Ok(WriteOutcome::Proposed(_))), "{outcome:?}");
}

#[test]
fn list_versions_sends_and_returns_etags() {
    let workspace = parse_name("team");
    let client = create_client(StatusCode::OK, r#"{"skills":[]}"#);
    let result = block_on(client.list_versions(&workspace, Some("\"1\"")));
    assert!(
        matches!(result, Ok(Conditional::Modified { etag: Some(etag), .. }) if etag == "\"2\"")
    );
    assert_eq!(take_request(&client).if_none_match.as_deref(), Some("\"1\""));

    let client = create_client(StatusCode::NOT_MODIFIED, "");
    let result = block_on(client.list_versions(&workspace, Some("\"2\"")));
    assert!(matches!(result, Ok(Conditional::NotModified)));
}

#[test]
fn an_unexpected_body_is_an_error_unless_it_is_discarded() {
    let client = create_client(StatusCode::OK, "<html>");
    assert!(block_on(client.get_server_info()).is_err());
    assert!(block_on(client.get_server_info().discard_body()).is_ok());
}
