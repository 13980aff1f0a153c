//! The types that synchronize local copies with the server: versions, bundles and feeds.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use skillshelf_format::{Digest, Manifest, Name};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Versions {
    /// The version of every skill, sorted by name.
    pub skills: Vec<Version>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Version {
    pub name: Name,
    pub owner: Name,
    pub hash: Digest,
    pub enabled: bool,
}

impl From<&crate::Skill> for Version {
    fn from(skill: &crate::Skill) -> Self {
        Self {
            name: skill.name.clone(),
            owner: skill.owner.clone(),
            hash: skill.hash,
            enabled: skill.enabled,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct BundleQuery {
    /// The hash of the revision to return. The default is the current revision.
    pub hash: Option<Digest>,
    /// The hash of a revision that the caller has. The contents of unchanged files are omitted.
    pub since: Option<Digest>,
}

/// A revision's manifest and file contents in one response.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Bundle {
    pub owner: Name,
    pub hash: Digest,
    pub files: Manifest,
    /// The base64-encoded file contents, keyed by SHA-256.
    pub contents: HashMap<Digest, String>,
    /// Whether `since` is a revision of this skill that the caller can read.
    pub has_since: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Feed {
    /// The secret URL that gives read access to the workspace's own skills. Null while the feed is
    /// disabled.
    pub url: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AccountChange {
    /// Whether managers may enable feeds. `false` also disables every existing feed.
    pub allows_feeds: bool,
}
