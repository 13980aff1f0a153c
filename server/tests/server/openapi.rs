//! The OpenAPI document, and the reference page that is generated from it.

use std::collections::BTreeMap;

use crate::support::start_app;

#[tokio::test]
async fn openapi_document_matches_the_snapshot() {
    let (app, _) = start_app().await;
    insta::assert_json_snapshot!(
        "openapi",
        app.anonymous_client().get("/openapi.json").await.json()
    );
}

#[tokio::test]
async fn api_reference_page_is_up_to_date() {
    let (app, _) = start_app().await;
    let document = app.anonymous_client().get("/openapi.json").await.json();
    let mut tables = BTreeMap::<&str, String>::new();
    for (path, operations) in document["paths"].as_object().unwrap() {
        for (method, operation) in
            operations.as_object().unwrap().iter().filter(|(key, _)| *key != "parameters")
        {
            let path = path.replace("/workspaces/{workspace}", "W");
            let summary = operation["summary"].as_str().unwrap();
            *tables.entry(operation["tags"][0].as_str().unwrap()).or_default() +=
                &format!("| `{} {path}` | {summary} |\n", method.to_uppercase());
        }
    }
    let format_section = |(tag, rows)| format!("\n## {tag}\n\n| Route | Does |\n|---|---|\n{rows}");
    skillshelf_testkit::assert_generated_page(
        "api.md",
        &String::from_iter(tables.into_iter().map(format_section)),
    );
}
