//! Importing while GitHub fails or limits requests, and the use of the server's token.

use serde_json::json;
use skillshelf_import::{GitHub, GitHubSettings, PinnedCommit};
use skillshelf_testkit::Fault;

use crate::{
    assert_contains,
    import_github::{DEMO_PATHS, create_repository},
    support::{App, Client, ImportExt, Options, start_app, start_app_with},
};

const SERVER_TOKEN: &str = "servers";

async fn start_app_with_token() -> (App, Client) {
    start_app_with(Options { github_token: Some(SERVER_TOKEN), ..Options::default() }).await
}

/// Injects `fault` into `count` requests whose path contains `substring`, or into all of them.
fn inject_fault(app: &App, substring: &str, fault: Fault, count: Option<usize>) {
    let mut behaviour = app.github.behaviour();
    behaviour.faults = vec![(substring.to_owned(), fault)];
    behaviour.remaining_fault_count = count;
}

#[tokio::test]
async fn transient_failures_are_retried() {
    let (app, ana) = start_app().await;
    create_repository(&app).commit();
    let faults =
        [Fault::Status(502), Fault::Status(429), Fault::RetryAfter(403, 0), Fault::TruncatedBody];
    for (index, fault) in faults.into_iter().enumerate() {
        inject_fault(&app, "logo.png", fault, Some(3));
        let workspace = ana.create_workspace(&format!("case-{index}")).await;
        assert_eq!(
            workspace.import_url("acme/kit/skills").await.get_imported_names(),
            ["demo", "other"]
        );
        assert_eq!(app.github.behaviour().remaining_fault_count, Some(0));
    }
}

#[tokio::test]
async fn retries_are_bounded_and_a_long_delay_is_reported() {
    let (app, ana) = start_app().await;
    create_repository(&app).commit();
    for (fault, expected_message, expected_request_count) in [
        (Fault::Status(503), "503", 4),
        (Fault::Status(429), "secondary rate limit", 4),
        (Fault::RetryAfter(429, 600), "600 seconds", 1),
        (Fault::SecondaryRateLimit, "secondary rate limit", 1),
    ] {
        inject_fault(&app, "/api", fault, None);
        let import = ana.import_with_options(json!({ "url": "acme/kit", "token": "anas" })).await;
        assert_contains!(import.get_error(), expected_message);
        assert_eq!(app.github.take_request_paths().len(), expected_request_count);
    }
}

#[tokio::test]
async fn secondary_rate_limit_falls_back_to_the_tarball() {
    let (app, ana) = start_app_with_token().await;
    create_repository(&app).commit();
    inject_fault(&app, "/api", Fault::SecondaryRateLimit, None);
    assert_eq!(ana.import_url("acme/kit").await.get_imported_names(), ["demo", "other"]);
}

#[tokio::test]
async fn failed_tarball_falls_back_to_single_files() {
    for fault in [Fault::Status(500), Fault::Status(429), Fault::TruncatedBody] {
        let (app, ana) = start_app().await;
        create_repository(&app).commit();
        inject_fault(&app, "/codeload", fault, None);
        assert_eq!(ana.import_url("acme/kit").await.get_imported_names(), ["demo", "other"]);
        assert_eq!(ana.list_paths("demo").await, DEMO_PATHS);
    }
}

#[tokio::test]
async fn server_token_is_sent_to_every_host_for_a_public_repository() {
    let (app, ana) = start_app_with_token().await;
    create_repository(&app).commit();
    for (url, expected_host) in [("acme/kit/skills", "/raw"), ("acme/kit", "/codeload")] {
        ana.import_url(url).await.get_imported_names();
        let requests = app.github.take_requests();
        assert!(requests.iter().any(|(path, _)| path.starts_with(expected_host)));
        assert!(requests.iter().all(|(_, token)| token.as_deref() == Some(SERVER_TOKEN)));
    }
}

#[tokio::test]
async fn server_token_does_not_read_a_private_repository_when_the_api_is_rate_limited() {
    let (app, ana) = start_app_with_token().await;
    create_repository(&app).commit();
    app.github.behaviour().private.insert("acme/kit".into(), vec![SERVER_TOKEN.into()]);
    inject_fault(&app, "/api", Fault::SecondaryRateLimit, None);
    assert_contains!(ana.import_url("acme/kit").await.get_error(), "no public repository");
    let requests = app.github.take_requests();
    assert_eq!(requests[1..], [("/codeload/acme/kit/tar.gz/HEAD".to_owned(), None)]);
}

#[tokio::test]
async fn single_file_is_read_with_the_server_token_only_while_its_repository_is_public() {
    let (app, _ana) = start_app().await;
    let commit = create_repository(&app).commit();
    let pin = PinnedCommit {
        repository: "acme/kit".into(),
        reference: None,
        commit,
        directory: String::new(),
    };
    let github =
        GitHub::new(GitHubSettings { token: Some(SERVER_TOKEN.into()), ..app.github.settings() })
            .unwrap();
    let read_logo =
        async |max_bytes| github.read_file(&pin, "skills/demo/logo.png", max_bytes, None).await;
    assert_eq!(read_logo(2).await, Ok(None));
    assert_eq!(app.github.take_requests().len(), 1);

    inject_fault(&app, "/raw", Fault::SecondaryRateLimit, Some(1));
    assert_eq!(*read_logo(3).await.unwrap().unwrap(), [0x89, 0, 0xff]);

    app.github.behaviour().private.insert("acme/kit".into(), vec![SERVER_TOKEN.into()]);
    assert_eq!(read_logo(3).await, Ok(None));
    inject_fault(&app, "/raw", Fault::SecondaryRateLimit, Some(1));
    assert!(read_logo(3).await.unwrap_err().needs_token());
}

#[tokio::test]
async fn expired_server_token_does_not_block_a_public_import() {
    let (app, ana) = start_app_with_token().await;
    create_repository(&app).commit();
    app.github.behaviour().expired_tokens = vec![SERVER_TOKEN.into(), "anas".into()];
    assert_eq!(ana.import_url("acme/kit").await.get_imported_names(), ["demo", "other"]);
    assert_eq!(app.github.take_requests().iter().filter(|(_, token)| token.is_some()).count(), 1);

    let import = ana.import_with_options(json!({ "url": "acme/kit", "token": "anas" })).await;
    assert_contains!(import.get_error(), "GitHub refused the token");
    inject_fault(&app, "/api", Fault::Status(401), None);
    assert_contains!(ana.import_url("acme/kit").await.get_error(), "Ask the operator");
}
