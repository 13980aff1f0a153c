//! A workspace's feed, in the `.well-known/agent-skills` format that `npx skills add` reads.

use axum::{
    Json, Router,
    extract::{Path, State},
    response::{IntoResponse, Response},
    routing::get,
};
use futures::{StreamExt, TryStreamExt, stream};
use http::header;
use serde::Deserialize;
use serde_json::{Value, json};
use skillshelf_core::{Error, Secret};
use skillshelf_format::sanitize_line;

use crate::{AppState, PublicUrl, problem::Result};

const SCHEMA_URL: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";
const MAX_CONCURRENT_ARCHIVES: usize = 4;

/// The path parameters of a feed request.
#[derive(Deserialize)]
pub struct FeedPath {
    feed: String,
    file: String,
}

impl FeedPath {
    /// Returns the feed's secret, normalized as in the database lookup, so that every accepted
    /// form of it counts toward the same limits.
    pub fn to_secret(&self) -> Secret {
        Secret::from(&*sanitize_line(&self.feed))
    }
}

pub fn router() -> Router<AppState> {
    Router::new().route("/feeds/v1/{feed}/.well-known/agent-skills/{file}", get(serve_file))
}

/// Returns the URL of `feed`. The path has three segments, because `skills` 1.5 treats a path of
/// exactly two as a repository and sends it to GitHub.
pub fn format_url(public_url: &PublicUrl, feed: &Secret) -> String {
    format!("{public_url}/feeds/v1/{}", feed.expose())
}

/// Serves the feed's `index.json`, or the zip archive of one skill.
async fn serve_file(State(state): State<AppState>, Path(path): Path<FeedPath>) -> Result<Response> {
    let feed = path.to_secret();
    if let Some(rate_limiter) = &state.rate_limiter {
        rate_limiter.check_token(&feed)?;
    }
    let services = &state.services;
    let skills = services.feeds.list_feed_skills(&feed).await?;
    if path.file != "index.json" {
        let name = path.file.strip_suffix(".zip");
        let skill = skills.iter().find(|skill| name == Some(skill.name().as_str()));
        let skill = skill.ok_or_else(|| Error::not_found("The feed has no such file."))?;
        let zip = services.feeds.build_archive(skill).await?;
        return Ok(([(header::CONTENT_TYPE, "application/zip")], zip).into_response());
    }

    let entries = stream::iter(skills).map(async |skill| {
        let name = skill.name();
        let digest = services.feeds.get_archive_digest(&skill).await?;
        Ok::<_, Error>(json!({
            "name": name,
            "description": skill.description(),
            "type": "archive",
            "url": format!("{name}.zip"),
            "digest": format!("sha256:{digest}"),
        }))
    });
    let entries: Vec<Value> = entries.buffered(MAX_CONCURRENT_ARCHIVES).try_collect().await?;
    Ok(Json(json!({ "$schema": SCHEMA_URL, "skills": entries })).into_response())
}
