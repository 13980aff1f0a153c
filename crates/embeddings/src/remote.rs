//! A client for an OpenAI-compatible `/embeddings` endpoint.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use crate::Vector;

const TIMEOUT: Duration = Duration::from_secs(60);
/// A rejected text of at most this many bytes is not truncated further, because every model accepts
/// that length.
const MIN_TRUNCATION_BYTES: usize = 200;

pub struct RemoteModel {
    http: reqwest::Client,
    url: Url,
    model: String,
    key: Option<SecretString>,
}

#[derive(Deserialize)]
struct EmbeddingResponse {
    data: Vec<EmbeddingItem>,
}

#[derive(Deserialize)]
struct EmbeddingItem {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl RemoteModel {
    /// Creates a client for `model`. `url` is the server's origin, its API base URL, or the
    /// endpoint.
    pub fn new(url: &Url, model: &str, key: Option<SecretString>) -> Result<Self> {
        let base = url.path().trim_end_matches('/').trim_end_matches("/embeddings");
        let mut url = url.clone();
        if url.path() == "/" {
            url.set_path("/v1/embeddings");
        } else {
            url.set_path(&format!("{base}/embeddings"));
        }
        let http = reqwest::Client::builder()
            .timeout(TIMEOUT)
            .redirect(reqwest::redirect::Policy::none())
            .build()?;
        Ok(Self { http, url, model: model.to_owned(), key })
    }

    pub fn get_id(&self) -> String {
        format!("{}{} {}", self.url.origin().ascii_serialization(), self.url.path(), self.model)
    }

    /// Returns one vector for each of `texts`. Endpoints report their limits on batch size and text
    /// length only by rejecting a request, so a rejected batch is split in half and a rejected text
    /// is truncated to half.
    pub async fn embed(&self, texts: &[String]) -> Result<Vec<Vector>> {
        let request = self
            .http
            .post(self.url.clone())
            .json(&serde_json::json!({ "model": self.model, "input": texts }));
        let request =
            self.key.iter().fold(request, |request, key| request.bearer_auth(key.expose_secret()));
        // Omit the URL from errors, because it may contain an API key.
        let response = request.send().await.map_err(reqwest::Error::without_url)?;
        let status = response.status();
        let body = response.bytes().await.map_err(reqwest::Error::without_url)?;
        match (status.as_u16(), texts) {
            (200..300, _) => {}
            (400 | 413 | 422, [text]) if text.len() > MIN_TRUNCATION_BYTES => {
                return Box::pin(
                    self.embed(&[text[..text.floor_char_boundary(text.len() / 2)].to_owned()]),
                )
                .await;
            }
            (400 | 413 | 422, [_, _, ..]) => {
                let (first, second) = texts.split_at(texts.len() / 2);
                return Ok([
                    Box::pin(self.embed(first)).await?,
                    Box::pin(self.embed(second)).await?,
                ]
                .concat());
            }
            // Omit the body of an authentication error, because it may quote part of the key.
            (401 | 403, _) => bail!("the endpoint returned {status}"),
            _ => bail!(
                "the endpoint returned {status}: {:.200}",
                skillshelf_format::sanitize_line(&String::from_utf8_lossy(&body))
            ),
        }
        let EmbeddingResponse { mut data } = serde_json::from_slice(&body)?;
        ensure!(
            data.len() == texts.len(),
            "the endpoint returned {} vectors for {} texts",
            data.len(),
            texts.len()
        );
        data.sort_by_key(|item| item.index);
        Ok(data.into_iter().map(|item| item.embedding.into()).collect())
    }
}
