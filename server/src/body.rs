//! Reads request bodies within limits on their size, their memory and their complexity.

use std::{fs::File, time::Duration};

use axum::{
    body::{Body, BodyDataStream},
    extract::{FromRequest, Request},
};
use axum_extra::headers::{ContentLength, HeaderMapExt};
use bytes::Bytes;
use futures::{StreamExt, stream::Fuse};
use http::HeaderMap;
use serde::{Deserialize, de::DeserializeOwned};
use skillshelf_api_types::ErrorCode;
use skillshelf_concurrency::run_blocking_if_large;
use skillshelf_core::{AuthContext, Reservation, Services};
use skillshelf_format::{Count, Size};
use tokio::io::{AsyncWriteExt, BufWriter};

use crate::{
    AppState,
    connections::MAX_IDLE_TIMEOUT,
    problem::{ApiError, Result},
};

pub const MAX_JSON_BYTES: u64 = 1 << 20;
/// The number of JSON values is limited too, because two bytes of JSON can parse to a much larger value.
const MAX_JSON_VALUES: u64 = 50_000;
const JSON_VALUES_PER_FILE: u64 = 5;
/// This factor covers the raw body, the parsed strings and the decoded file contents.
const MEMORY_PER_BODY_BYTE: u64 = 4;
/// The number of bytes that are read from a body without Content-Length before memory is reserved.
const MAX_PREFETCH_BYTES: usize = 16 << 10;
/// The time limit for reading and discarding the remainder of a rejected body.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);

/// A JSON body of at most [`MAX_JSON_BYTES`].
pub struct JsonBody<T>(pub T);

impl<T: DeserializeOwned> FromRequest<AppState> for JsonBody<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &AppState) -> Result<Self> {
        let (parts, body) = request.into_parts();
        let bytes = BodyReader::new(&parts.headers, body, MAX_JSON_BYTES).read_all().await?;
        parse_json(&bytes).map(Self)
    }
}

/// The body of a route that has no fields: nothing, `null` or `{}`.
#[derive(Deserialize)]
pub struct EmptyBody {}

impl FromRequest<AppState> for EmptyBody {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &AppState) -> Result<Self> {
        JsonBody::<Option<Self>>::from_request(request, state).await.map(|_| Self {})
    }
}

/// Parses the JSON body of `request`, which may contain a whole skill, within the memory budget of
/// `context`. The caller must keep the returned reservation while it uses the value.
pub async fn read_skill_json<T: DeserializeOwned + Send + 'static>(
    services: &Services,
    context: &AuthContext,
    request: Request,
) -> Result<(T, Reservation)> {
    let (parts, body) = request.into_parts();
    let limits = &services.limits;
    let mut reader = BodyReader::new(&parts.headers, body, estimate_json_size(limits.skill_bytes));
    let reservation =
        services.memory_budget.reserve_bytes(context, reader.estimate_memory().await?).await;
    let bytes = reader.read_all().await?;
    let max_values =
        MAX_JSON_VALUES.saturating_add(limits.file_count.saturating_mul(JSON_VALUES_PER_FILE));
    let value =
        run_blocking_if_large(bytes.len(), move || parse_json_with_limit(&bytes, max_values))
            .await?;
    Ok((value, reservation))
}

/// Returns the size to allow for a JSON body with `text_bytes` of text. Escaping can triple the size
/// of text, as when `é` becomes `\u00e9`.
pub fn estimate_json_size(text_bytes: u64) -> u64 {
    text_bytes.saturating_mul(3).saturating_add(MAX_JSON_BYTES)
}

/// Parses `json`, and rejects any field that `T` lacks. An empty body is `null`.
pub fn parse_json<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    parse_json_with_limit(json, MAX_JSON_VALUES)
}

fn parse_json_with_limit<T: DeserializeOwned>(json: &[u8], max_values: u64) -> Result<T> {
    check_value_count(json, max_values)?;
    let mut deserializer =
        serde_json::Deserializer::from_slice(if json.is_empty() { b"null" } else { json });
    let mut unknown_field = None;
    let mut record_unknown_field = |path: serde_ignored::Path| {
        unknown_field.get_or_insert_with(|| path.to_string().replace("?.", ""));
    };
    let callback: &mut dyn FnMut(serde_ignored::Path) = &mut record_unknown_field;
    let result = serde_ignored::deserialize(&mut deserializer, callback)
        .and_then(|value| deserializer.end().map(|()| value));
    match unknown_field {
        Some(field) => Err(ApiError::malformed(format!(
            "The body has the unknown field {field:?}. See /api/v1/openapi.json for this route's fields."
        ))),
        None => result.map_err(|error| {
            ApiError::malformed(format!("The body is not the JSON expected: {error}."))
        }),
    }
}

/// Fails if `json` has more than `max_values` array elements and object members, without parsing it.
pub fn check_value_count(json: &[u8], max_values: u64) -> Result<()> {
    if json.len() as u64 <= max_values {
        return Ok(());
    }
    let mut value_count = 0;
    let mut is_in_string = false;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            b',' | b'[' | b'{' if !is_in_string => value_count += 1,
            _ => {}
        }
    }
    if value_count <= max_values {
        return Ok(());
    }
    let detail = format!(
        "The body has {} JSON values, and the limit is {}. Send fewer.",
        Count(value_count),
        Count(max_values)
    );
    Err(ApiError::new(ErrorCode::BodyTooLarge, detail))
}

/// Reads a request body, and fails as soon as it is known to exceed `max_size`.
pub struct BodyReader {
    chunks: Fuse<BodyDataStream>,
    /// The bytes that have been read but not yet returned.
    buffer: Vec<u8>,
    declared_size: Option<u64>,
    read_size: u64,
    max_size: u64,
}

impl BodyReader {
    pub fn new(headers: &HeaderMap, body: Body, max_size: u64) -> Self {
        let declared_size = headers.typed_get::<ContentLength>().map(|length| length.0);
        Self {
            chunks: body.into_data_stream().fuse(),
            buffer: Vec::new(),
            declared_size,
            read_size: 0,
            max_size,
        }
    }

    /// Returns the value of Content-Length.
    pub fn declared_size(&self) -> Option<u64> {
        self.declared_size
    }

    /// Returns an estimate of the peak memory of reading and parsing the body.
    pub async fn estimate_memory(&mut self) -> Result<u64> {
        while self.declared_size.is_none() && self.buffer.len() <= MAX_PREFETCH_BYTES {
            match self.read_chunk().await? {
                Some(chunk) => self.buffer.extend_from_slice(&chunk),
                None => self.declared_size = Some(self.read_size),
            }
        }
        Ok(match self.declared_size {
            // An oversized body is rejected before it is read.
            Some(size) if size > self.max_size => 0,
            size => size.unwrap_or(self.max_size).saturating_mul(MEMORY_PER_BODY_BYTE),
        })
    }

    /// Replaces the size limit with what `get_limit` returns for the first `prefix_size` bytes, or
    /// for the whole body if it is shorter. Returns the new limit.
    pub async fn select_limit(
        &mut self,
        prefix_size: usize,
        get_limit: fn(&[u8]) -> u64,
    ) -> Result<u64> {
        self.max_size = u64::MAX;
        while self.buffer.len() < prefix_size
            && let Some(chunk) = self.read_chunk().await?
        {
            self.buffer.extend_from_slice(&chunk);
        }
        self.max_size = get_limit(&self.buffer);
        Ok(self.max_size)
    }

    pub async fn read_all(mut self) -> Result<Bytes> {
        while let Some(chunk) = self.read_chunk().await? {
            self.buffer.extend_from_slice(&chunk);
        }
        Ok(self.buffer.into())
    }

    /// Writes the body to an anonymous temporary file.
    pub async fn write_to_file(mut self) -> Result<File> {
        let file = tokio::fs::File::from_std(tempfile::tempfile()?);
        let mut writer = BufWriter::with_capacity(256 << 10, file);
        writer.write_all(&self.buffer).await?;
        while let Some(chunk) = self.read_chunk().await? {
            writer.write_all(&chunk).await?;
        }
        writer.flush().await?;
        Ok(writer.into_inner().into_std().await)
    }

    async fn read_chunk(&mut self) -> Result<Option<Bytes>> {
        if self.declared_size.unwrap_or_default().max(self.read_size) > self.max_size {
            return Err(self.reject_as_too_large());
        }
        let chunk =
            tokio::time::timeout(MAX_IDLE_TIMEOUT, self.chunks.next()).await.map_err(|_| {
                let detail = format!(
                    "Nothing of the request's body came for {MAX_IDLE_TIMEOUT:?}. Send it again."
                );
                ApiError::new(ErrorCode::TimedOut, detail)
            })?;
        let chunk = chunk
            .transpose()
            .map_err(|_| ApiError::malformed("The request ended before its body did."))?;
        self.read_size += chunk.as_ref().map_or(0, |chunk| chunk.len() as u64);
        Ok(chunk)
    }

    fn reject_as_too_large(&mut self) -> ApiError {
        // Many clients read the response only after they have sent the whole request.
        let remaining_chunks =
            std::mem::replace(&mut self.chunks, Body::empty().into_data_stream().fuse());
        tokio::spawn(tokio::time::timeout(
            DRAIN_TIMEOUT,
            remaining_chunks.all(async |chunk| chunk.is_ok()),
        ));
        let size =
            self.declared_size.map_or("longer".to_owned(), |size| format!("{:#}", Size(size)));
        let detail = format!(
            "The limit for this request's body is {:#}, and it is {size}. Send fewer or smaller files.",
            Size(self.max_size)
        );
        ApiError::new(ErrorCode::BodyTooLarge, detail)
    }
}
