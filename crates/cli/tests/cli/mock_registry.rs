//! A mock of the skills.sh search API.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use axum::{Json, Router, extract::Query, http::StatusCode, routing::get};
use serde_json::json;

/// The source, name and install count of each listed skill.
const ENTRIES: [(&str, &str, u32); 3] =
    [("acme/kit", "tdd", 1240), ("acme/kit", "risky", 7), ("docs.example", "steer\u{1b}[2J", 3)];

/// Starts the mock. Returns its URL, and a flag that makes it respond with status 502 while set.
pub async fn start_mock_registry() -> (String, Arc<AtomicBool>) {
    let is_down = Arc::<AtomicBool>::default();
    let outage_flag = Arc::clone(&is_down);
    let search = async move |Query(query): Query<HashMap<String, String>>| {
        let matches = ENTRIES
            .into_iter()
            .filter(|(_, name, _)| query["q"] == "agent" || name.contains(&query["q"]));
        let to_json = |(source, name, installs)| {
            json!({
                "id": format!("{source}/{name}"),
                "skillId": name,
                "name": name,
                "source": source,
                "installs": installs,
            })
        };
        let response = Json(json!({ "skills": Vec::from_iter(matches.map(to_json)) }));
        if is_down.load(SeqCst) { Err(StatusCode::BAD_GATEWAY) } else { Ok(response) }
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let router = Router::new().route("/api/search", get(search));
    tokio::spawn(axum::serve(listener, router).into_future());
    (url, outage_flag)
}
