//! Results whose variant depends on the status of the response.

use http::StatusCode;
use serde::de::DeserializeOwned;
use skillshelf_api_types::ProposalResponse;

use crate::{Decoder, JsonDecoder, Response, call::decode_json};

/// The result of a write that may need review.
#[derive(Debug)]
pub enum WriteOutcome<R> {
    /// The write created a skill (201).
    Created(R),
    /// The write was applied to an existing skill (200 or 204).
    Applied(R),
    /// The write was stored as a proposal, and the skill is unchanged (202).
    Proposed(Box<ProposalResponse>),
}

impl<R: DeserializeOwned> Decoder<WriteOutcome<R>> for JsonDecoder {
    fn decode(response: Response) -> serde_json::Result<WriteOutcome<R>> {
        match response.status {
            StatusCode::CREATED => decode_json(response).map(WriteOutcome::Created),
            StatusCode::ACCEPTED => decode_json(response).map(WriteOutcome::Proposed),
            _ => decode_json(response).map(WriteOutcome::Applied),
        }
    }
}

/// The result of a request that may have an `If-None-Match` header.
#[derive(Debug)]
pub enum Conditional<R> {
    /// The ETag in the request is still current (304).
    NotModified,
    /// The current `value`, with the `etag` to send in the next request.
    Modified { value: R, etag: Option<String> },
}

impl<R: DeserializeOwned> Decoder<Conditional<R>> for JsonDecoder {
    fn decode(mut response: Response) -> serde_json::Result<Conditional<R>> {
        if response.status == StatusCode::NOT_MODIFIED {
            return Ok(Conditional::NotModified);
        }
        let etag = response.etag.take();
        Ok(Conditional::Modified { value: decode_json(response)?, etag })
    }
}
