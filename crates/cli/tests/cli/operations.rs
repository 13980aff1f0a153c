//! Logs, metrics, rate limits, timeouts and startup checks of the server.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use serde_json::{Value, json};
use skillshelf_testkit::Stores;

use crate::support::TestHost;

#[tokio::test]
async fn log_is_json_with_request_ids_and_without_secrets() {
    let host = TestHost::new().await;
    let ana = host.run_json("admin create-account --name Acme --handle ana");
    let server = host.start_server("--log trace");
    let token = &ana["token"];
    let code = ana["signInUrl"].as_str().unwrap().rsplit('/').next().unwrap();
    server.http.post(format!("{}/sign-in/{code}", server.url)).send().await.unwrap();
    server.send_json("PUT", "/me/password", token, json!({ "new": "correct horse" })).await;
    server.get_json("/workspaces/ana/skills?q=layoffs", token).await;
    let get_request_id = async |sent_id: &str| {
        let request = server
            .build_request("GET", "/workspaces/nowhere", token)
            .header("x-request-id", sent_id);
        request.send().await.unwrap().headers()["x-request-id"].to_str().unwrap().to_owned()
    };
    let preserved_id = get_request_id("proxy-1").await;
    let generated_id = get_request_id("\" odd").await;
    assert_eq!((preserved_id.as_str(), generated_id.len()), ("proxy-1", 16));

    let log = server.read_log();
    let lines: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
    for id in [preserved_id, generated_id] {
        let line = lines.iter().find(|line| line["span"]["id"] == id).unwrap();
        assert_eq!(
            [&line["route"], &line["status"]],
            [&json!("/api/v1/workspaces/{workspace}"), &json!(404)]
        );
    }
    for secret in [token.as_str().unwrap(), code, "correct horse", "layoffs"] {
        assert!(!log.contains(secret), "{secret} is in {log}");
    }
}

#[tokio::test]
async fn metrics_are_served_only_on_the_metrics_address() {
    let host = TestHost::new().await;
    let token = host.create_account();
    let server = host.start_server("--metrics-listen 127.0.0.1:0");
    server.get_json("/workspaces/ana/skills", &token).await;
    let scrape = async |url: String| server.http.get(url + "/metrics").send().await.unwrap();
    assert_eq!(scrape(server.url.clone()).await.status(), 404);
    let metrics = scrape(format!("http://{}", server.find_log_field("metrics").unwrap()))
        .await
        .text()
        .await
        .unwrap();
    let expected_line = r#"skillshelf_request_seconds_count{method="GET",route="/api/v1/workspaces/{workspace}/skills",status="200"} 1"#;
    assert!(metrics.contains(expected_line), "{metrics}");
}

#[tokio::test]
async fn rate_limit_applies_per_token_and_sets_retry_after() {
    let host = TestHost::new().await;
    let token = host.create_account();
    let server = host.start_server("--rate-limit 1");
    let bo = host.run_json("admin add-member --account Acme --handle bo")["token"].take();
    let burst = (0..50).map(|_| server.build_request("GET", "/me", &token).send());
    let responses = futures::future::try_join_all(burst).await.unwrap();
    assert!(responses.iter().any(|response| response.status() == 200));
    assert_eq!(
        responses.iter().find(|response| response.status() == 429).unwrap().headers()["retry-after"],
        "1"
    );
    assert_eq!(server.get_json("/me", &bo).await["handle"], "bo");
}

#[tokio::test]
async fn stalled_request_times_out() {
    let host = TestHost::new().await;
    let server = host.start_server("--request-timeout 1s");
    let host = &server.url["http://".len()..];
    let send = |text: String| {
        let mut stream = TcpStream::connect(host).unwrap();
        let mut response = String::new();
        stream.write_all(text.as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    };
    let request_head =
        format!("POST /api/v1/session HTTP/1.1\r\nhost: {host}\r\ncontent-length: 9\r\n");
    assert_eq!(send(request_head.clone()), "");
    assert!(send(request_head + "\r\n{").starts_with("HTTP/1.1 408"));
}

#[tokio::test]
async fn check_of_a_missing_data_directory_fails_without_creating_it() {
    let host = TestHost::with_stores(Stores::with_backends(false, false).await);
    host.run_failing("admin check --data-dir typo", "typo does not exist");
    assert!(!host.resolve_path("typo").exists());
}

#[tokio::test]
async fn database_from_a_newer_release_is_rejected() {
    let host = TestHost::new().await;
    host.create_account();
    let insert_newer_migration = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                 SELECT 999, description, success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";
    host.stores.execute(insert_newer_migration).await;
    for command in ["serve --listen 127.0.0.1:0", "admin check"] {
        host.run_failing(command, "format 999, which a newer release");
    }
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn invalid_storage_settings_fail_at_startup_and_are_named() {
    let mut host = TestHost::with_stores(Stores::with_backends(true, true).await);
    host.run_failing("admin check --storage s3://absent", "s3://absent: NoSuchBucket");
    host.run_failing("admin check --storage gs://bucket", "a folder or s3://bucket/prefix");
    let url = host.stores.database_url.as_ref().unwrap().replace("skillshelf@", "nobody:hunter2@");
    assert!(
        !host
            .run_failing(&format!("admin check --database-url {url}"), "nobody")
            .contains("hunter2")
    );
    host.set_env("AWS_SECRET_ACCESS_KEY", "wrong");
    host.run_failing("admin check", "SignatureDoesNotMatch");
}
