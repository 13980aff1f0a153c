//! Host and Origin checks, credentials, and responses to malformed requests.

use http::Method;

use crate::{assert_contains, support::start_app};

#[tokio::test]
async fn only_health_probes_accept_another_host_or_origin() {
    let (app, ana) = start_app().await;
    for path in ["W/skills", "/openapi.json", "~/mcp/ana", "~/sign-in", "~/nothing"] {
        ana.with_header("host", "evil.example").get(path).await.assert_error(403, "wrong_host");
        for origin in ["https://evil.example", "null", "http://127.0.0.1:1"] {
            ana.with_header("origin", origin).get(path).await.assert_error(403, "wrong_origin");
        }
    }
    for probe in ["~/healthz", "~/readyz"] {
        app.anonymous_client()
            .with_header("host", "evil.example")
            .get(probe)
            .await
            .assert_status(200);
    }
}

#[tokio::test]
async fn localhost_and_the_loopback_address_are_equivalent_and_require_a_token() {
    let (app, ana) = start_app().await;
    let origin = app.url.replace("127.0.0.1", "localhost");
    let localhost_client =
        ana.with_header("host", &origin["http://".len()..]).with_header("origin", &origin);
    localhost_client.get("W/skills").await.assert_status(200);
    assert_eq!(
        app.anonymous_client()
            .get("W/skills")
            .await
            .assert_status(401)
            .get_header("www-authenticate"),
        "Bearer"
    );
}

#[tokio::test]
async fn every_malformed_request_gets_a_problem_document() {
    let (_app, ana) = start_app().await;
    ana.send(Method::PUT, "W/skills/demo", "{").await.assert_error(422, "malformed_request");
    ana.get("W/skills?limit=many").await.assert_error(422, "malformed_request");
    ana.get("W/skills/%FF").await.assert_error(404, "not_found");
    ana.get("/nothing").await.assert_error(404, "not_found");
    ana.delete("/me").await.assert_error(405, "method_not_allowed");
    let oversized_response = ana.send(Method::POST, "/workspaces", vec![b' '; 3 << 20]).await;
    assert_contains!(
        oversized_response.assert_error(413, "body_too_large"),
        "1,048,576 bytes",
        "3,145,728 bytes"
    );
}

#[tokio::test]
async fn token_is_not_accepted_as_a_session_cookie() {
    let (app, ana) = start_app().await;
    let token =
        ana.headers["authorization"].to_str().unwrap().replace("Bearer ", "skillshelf_session=");
    app.anonymous_client().with_header("cookie", &token).get("/me").await.assert_status(401);
}
