//! One credential can have only a limited number of unread responses.

use std::pin::pin;

use axum::response::Response;
use futures::poll;
use http::Method;
use serde_json::json;
use tower::ServiceExt;

use crate::support::{App, Client, start_app};

const RESPONSES_PER_CREDENTIAL: usize = 16;

/// Sends a request to the router of `app`, and returns the response without reading its body.
async fn send_unread(
    app: &App,
    client: &Client,
    method: Method,
    path: &str,
    body: &str,
) -> Response {
    let request = client.in_process(app).build_request(method, path, body.to_owned());
    let request = http::Request::<reqwest::Body>::try_from(request).unwrap();
    let response = app.router.clone().oneshot(request).await.unwrap();
    assert_eq!(response.status(), 200, "{path}");
    response
}

/// Asserts that `send_request` blocks while [`RESPONSES_PER_CREDENTIAL`] responses are unread, that
/// `send_unaffected` completes meanwhile, and that dropping one response unblocks it.
async fn assert_limited(send_request: impl AsyncFn() -> Response, send_unaffected: impl AsyncFn()) {
    let mut unread_responses = Vec::new();
    for _ in 0..RESPONSES_PER_CREDENTIAL {
        unread_responses.push(send_request().await);
    }
    // Each round completes other requests, so a request that was not blocked would complete too.
    let mut blocked_request = pin!(send_request());
    for _ in 0..20 {
        assert!(poll!(&mut blocked_request).is_pending());
        send_unaffected().await;
    }
    unread_responses.pop();
    blocked_request.await;
}

#[tokio::test]
async fn unread_rest_responses_block_lists_but_not_loads_searches_pages_or_other_tokens() {
    let (app, ana) = start_app().await;
    let other_token = ana.with_login_token().await;
    ana.save_skill("demo", "", &[]).await;
    let send_unaffected = async || {
        for path in [
            "W/skills?q=demo",
            "W/skills/demo",
            "W/skills/demo/files/SKILL.md",
            "W/skills/demo/bundle",
            "W/export",
            "~/w/ana/settings/sharing",
        ] {
            ana.get(path).await.assert_status(200);
        }
        ana.load_via_mcp("skill://demo").await.unwrap();
        other_token.get("W/versions").await.assert_status(200);
    };
    let send_request = async || send_unread(&app, &ana, Method::GET, "W/versions", "").await;
    assert_limited(send_request, send_unaffected).await;
}

#[tokio::test]
async fn unread_mcp_lists_block_lists_but_not_loads() {
    let (app, ana) = start_app().await;
    ana.save_skill("demo", "", &[]).await;
    for method in ["skills/list", "resources/list"] {
        let (client, request) = ana.prepare_rpc(method, json!({}));
        let body = request.to_string();
        let send_request =
            async || send_unread(&app, &client, Method::POST, "~/mcp/ana", &body).await;
        assert_limited(send_request, async || {
            drop(ana.load_via_mcp("skill://demo").await.unwrap())
        })
        .await;
    }
}

#[tokio::test]
async fn unread_feed_responses_block_only_that_feed() {
    let (app, ana) = start_app().await;
    let feed_url = ana.put("W/feed", json!({})).await.get_field("url");
    let path = format!("{}/.well-known/agent-skills/index.json", feed_url.replace(&app.url, "~"));
    let send_request = async || send_unread(&app, &ana, Method::GET, &path, "").await;
    assert_limited(send_request, async || drop(ana.get("W/versions").await.assert_status(200)))
        .await;
}
