//! Personal and agent access tokens.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skillshelf_format::Name;
use utoipa::ToSchema;

use crate::string_enum;

string_enum! {
    pub enum AccessLevel { Read, Write }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NewToken {
    pub name: String,
    pub access: AccessLevel,
    /// `false` prevents a personal token from approving proposals, changing settings and creating
    /// personal tokens.
    pub manage: Option<bool>,
}

/// The token that authenticated the request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CurrentToken {
    pub id: String,
    /// The token's name, if it is an agent token.
    pub name: Option<String>,
    /// The user that a personal token acts as, or the creator of an agent token.
    pub handle: Name,
    pub account: String,
    /// The workspace of an agent token, or the user's personal workspace.
    pub workspace: Name,
    pub agent: bool,
    pub access: AccessLevel,
    pub manage: bool,
}

/// A new token with its secret, which is returned only once.
#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CreatedToken {
    pub id: String,
    pub token: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    pub id: String,
    pub name: String,
    pub access: AccessLevel,
    pub created_by: Name,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Tokens {
    pub tokens: Vec<Token>,
}
