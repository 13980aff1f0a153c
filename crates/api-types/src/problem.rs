use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::ErrorCode;

/// An error response in the RFC 9457 format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    pub status: u16,
    pub title: String,
    /// A stable, machine-readable error code, such as `name_taken`.
    #[schema(value_type = String)]
    pub code: ErrorCode,
    /// A human-readable description of the error and how to resolve it.
    pub detail: String,
}

impl Problem {
    /// Returns a problem with the status and the title that belong to `code`.
    pub fn new(code: ErrorCode, detail: impl ToString) -> Self {
        Self {
            status: code.status().as_u16(),
            title: code.status().canonical_reason().unwrap_or_default().to_owned(),
            code,
            detail: detail.to_string(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.detail)
    }
}

impl std::error::Error for Problem {}
