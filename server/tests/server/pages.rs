//! Server-rendered pages and static assets.

use std::io::Read;

use flate2::read::GzDecoder;

use crate::{assert_contains, support::start_app};

#[tokio::test]
async fn pages_have_a_strict_csp_and_redirect_anonymous_users_to_sign_in() {
    let (app, ana) = start_app().await;
    let page = app.anonymous_client().get("~/sign-in").await.assert_status(200);
    assert_contains!(
        page.get_header("content-security-policy"),
        "default-src 'none'",
        "frame-ancestors 'none'"
    );
    let redirect = app.anonymous_client().get("~/w/ana/skills/demo").await.assert_status(303);
    assert_eq!(redirect.get_header("location"), "/sign-in?next=%2Fw%2Fana%2Fskills%2Fdemo");
    for missing_path in ["~/nothing", "~/w/ana/skills/demo", "~/w/bo/settings/skills"] {
        ana.get(missing_path).await.assert_status(404);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn concurrent_page_renders_all_succeed() {
    let (_app, ana) = start_app().await;
    ana.save_skill("demo", "", &[]).await;
    let load_pages = async |_| {
        for _ in 0..25 {
            assert_contains!(
                ana.get("~/w/ana/settings/skills").await.assert_status(200).text(),
                "About demo."
            );
        }
    };
    futures::future::join_all((0..8).map(load_pages)).await;
}

#[tokio::test]
async fn asset_has_the_same_bytes_with_and_without_compression() {
    let (app, _) = start_app().await;
    let client = app.anonymous_client();
    let page = client.get("~/sign-in").await;
    let (module_url, _) = page.get_header("link")[1..].split_once('>').unwrap();
    let path = format!("~{module_url}");

    let plain = client.get(&path).await.assert_status(200);
    assert!(plain.bytes.starts_with(b"\0asm") && !plain.headers.contains_key("content-encoding"));
    let gzip = client.with_header("accept-encoding", "gzip").get(&path).await.assert_status(200);
    assert_eq!(gzip.get_header("content-encoding"), "gzip");
    let mut decompressed = Vec::new();
    GzDecoder::new(&gzip.bytes[..]).read_to_end(&mut decompressed).unwrap();
    assert_eq!(decompressed, plain.bytes);
    client.get(&format!("{path}.missing")).await.assert_status(404);
}
