//! Search, hints and description advice, with and without an embedding model.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
};

use axum::{Json, Router, routing::post};
use http::StatusCode;
use serde_json::{Value, json};
use skillshelf_api_types::{SemanticState, Skills};
use skillshelf_core::ModelSource;
use skillshelf_testkit::wait_until;

use crate::{assert_contains, support::*};

/// The mock's vectors have one dimension for each of these pairs of synonyms.
const SYNONYMS: [[&str; 2]; 3] =
    [["invoice", "청구서"], ["kubernetes", "쿠버네티스"], ["credential", "비밀번호"]];

/// A mock OpenAI-compatible endpoint that accepts at most 4 texts of 500 bytes in one request.
#[derive(Default)]
struct MockEmbeddingServer {
    is_down: AtomicBool,
    embedded_skill_count: AtomicUsize,
}

impl MockEmbeddingServer {
    async fn start(self: &Arc<Self>) -> url::Url {
        let endpoint = Arc::clone(self);
        let handle_request = async move |Json(request): Json<Value>| {
            if endpoint.is_down.load(SeqCst) {
                return Err(StatusCode::BAD_GATEWAY);
            }
            let texts = request["input"].as_array().unwrap();
            if texts.len() > 4 || texts.iter().any(|text| text.as_str().unwrap().len() > 500) {
                return Err(StatusCode::BAD_REQUEST);
            }
            let embed_text = |text: &Value| {
                let text = text.as_str().unwrap().to_lowercase();
                endpoint.embedded_skill_count.fetch_add(text.contains(": ").into(), SeqCst);
                json!({ "embedding": SYNONYMS.map(|words| u8::from(words.iter().any(|word| text.contains(word)))) })
            };
            Ok(Json(json!({ "data": Vec::from_iter(texts.iter().map(embed_text)) })))
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        tokio::spawn(
            axum::serve(listener, Router::new().route("/v1/embeddings", post(handle_request)))
                .into_future(),
        );
        url.parse().unwrap()
    }
}

fn create_model_options(url: &url::Url, model: &str) -> Options {
    let model = ModelSource::Endpoint { url: url.clone(), model: model.to_owned(), api_key: None };
    Options { model: Some(model), ..Options::default() }
}

async fn save_description(client: &Client, name: &str, description: &str) {
    let text = format!("---\nname: {name}\ndescription: {description}\n---\n");
    let current_skill = client.get(&format!("W/skills/{name}")).await.json();
    client
        .put_skill(name, &[("SKILL.md", &text)], current_skill["hash"].as_str())
        .await
        .get_field("hash");
}

async fn create_sample_skills(client: &Client) {
    save_description(client, "books", "Reconcile supplier invoices with the bank statement.").await;
    save_description(
        client,
        "rollback",
        "Roll a bad Kubernetes deployment back to the previous version.",
    )
    .await;
}

async fn wait_for_semantic_state(client: &Client, state: SemanticState) {
    let has_state = async || {
        client.get("W/skills?q=x").await.parse::<Skills>().semantic.unwrap().state == state
    };
    wait_until(&format!("the model is {state}"), has_state).await;
}

#[tokio::test]
async fn hints_match_the_task_and_exclude_seen_or_disabled_skills() {
    let (_app, ana) = start_app().await;
    create_sample_skills(&ana).await;
    let get_hints = async |query: Value| {
        ana.post("W/hints", query).await.assert_status(200).json()["hints"].take()
    };
    let task = "Our Kubernetes deployment is broken, so do a rollback";
    let hints = get_hints(json!({ "text": task })).await;
    assert_eq!(
        (&hints[0]["name"], &hints[0]["matched"][0], &hints[1]),
        (&json!("rollback"), &json!("rollback"), &Value::Null)
    );
    for unmatched_query in [
        json!({ "text": "thanks, go on" }),
        json!({ "text": "" }),
        json!({ "text": task, "seen": ["rollback"] }),
    ] {
        assert_eq!(get_hints(unmatched_query).await, json!([]));
    }
    let manual_skill_md =
        "---\ndescription: Wipe the staging cluster.\ndisable-model-invocation: true\n---\n";
    ana.put_skill("wipe", &[("SKILL.md", manual_skill_md)], None).await.assert_status(201);
    assert_eq!(
        (
            get_hints(json!({ "text": "wipe the staging cluster" })).await,
            ana.search_names("wipe").await.len()
        ),
        (json!([]), 1)
    );
    ana.put("W/skills/rollback/switch", json!({ "enabled": false })).await.assert_status(204);
    assert_eq!(get_hints(json!({ "text": task })).await, json!([]));
    ana.post("W/hints", json!({ "text": "x".repeat(50_001) }))
        .await
        .assert_error(422, "query_too_long");
}

#[tokio::test]
async fn semantic_search_matches_across_languages_and_reflects_edits() {
    let (_app, ana) = start_app_with(create_model_options(
        &Arc::<MockEmbeddingServer>::default().start().await,
        "one",
    ))
    .await;
    create_sample_skills(&ana).await;
    assert_eq!(ana.search_names("supplier").await, ["books"]);
    wait_for_semantic_state(&ana, SemanticState::Ready).await;
    assert_eq!(ana.search_names("청구서 정리").await, ["books"]);

    save_description(&ana, "books", &"Rotate the credentials. ".repeat(70)).await;
    assert_eq!(ana.search_names("청구서 정리").await, [""; 0]);
    wait_for_semantic_state(&ana, SemanticState::Ready).await;
    assert_eq!(ana.search_names("비밀번호").await, ["books"]);
    assert_eq!(ana.create_workspace("ops").await.search_names("비밀번호").await, [""; 0]);
}

#[tokio::test]
async fn vectors_persist_across_restarts_and_are_recomputed_for_another_model() {
    let endpoint = Arc::<MockEmbeddingServer>::default();
    let url = endpoint.start().await;
    let (app, ana) = start_app().await;
    create_sample_skills(&ana).await;
    for (model, expected_count) in [("one", 2), ("one", 2), ("two", 4)] {
        wait_for_semantic_state(
            &ana.on_server(&app.start_replica_with(create_model_options(&url, model)).await),
            SemanticState::Ready,
        )
        .await;
        assert_eq!(endpoint.embedded_skill_count.load(SeqCst), expected_count);
    }
}

#[tokio::test]
async fn search_falls_back_to_keywords_with_a_warning_while_the_model_is_down() {
    let endpoint = Arc::<MockEmbeddingServer>::default();
    let (_app, ana) = start_app_with(create_model_options(&endpoint.start().await, "one")).await;
    wait_for_semantic_state(&ana, SemanticState::Ready).await;
    endpoint.is_down.store(true, SeqCst);
    create_sample_skills(&ana).await;
    assert_contains!(
        ana.call_tool("searchSkills", json!({ "q": "supplier" })).await.unwrap(),
        "skill://books",
        "model has failed"
    );
    endpoint.is_down.store(false, SeqCst);
    wait_for_semantic_state(&ana, SemanticState::Ready).await;
    assert_eq!(ana.search_names("청구서").await, ["books"]);
}

#[tokio::test]
async fn preview_warns_of_a_vague_or_duplicate_description() {
    let (_app, ana) = start_app().await;
    create_sample_skills(&ana).await;
    let get_advice = async |name: &str, description: &str| {
        let files = json!([{ "path": "SKILL.md", "size": 1 }]);
        let draft = json!({ "name": name, "skillMd": format!("---\ndescription: {description}\n---\n"), "files": files });
        ana.post("W/preview", draft).await.json()["advice"].to_string()
    };
    let duplicate_description = "Reconciles the bank statement with supplier invoices.";
    assert_contains!(get_advice("new", "Helps with stuff.").await, "vague");
    assert_contains!(
        get_advice("new", duplicate_description).await,
        "nearly the same as that of books"
    );
    assert_eq!(get_advice("books", duplicate_description).await, "[]");
}

#[tokio::test]
async fn skill_list_can_be_sorted_by_update_time() {
    let (_app, ana) = start_app().await;
    create_sample_skills(&ana).await;
    assert_eq!(
        ana.get("W/skills?sort=updated&limit=1").await.json()["skills"][0]["name"],
        "rollback"
    );
}

#[tokio::test]
async fn search_is_correct_when_workspaces_exceed_the_memory_limit() {
    let (_app, ana) = start_app_with(Options { memory_bytes: 4096, ..Options::default() }).await;
    let ops = ana.create_workspace("ops").await;
    for round in ["alpha", "omega"] {
        for client in [&ana, &ops] {
            create_sample_skills(client).await;
            client.save_skill("demo", round, &[]).await;
        }
        assert_eq!([ana.search_names(round).await, ops.search_names(round).await], [["demo"]; 2]);
    }
}
