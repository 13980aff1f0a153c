//! Reads and writes `credentials.json`. Tokens are keyed by origin, so each one is sent only to
//! the server that issued it.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;
use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};
use skillshelf_format::Name;

use crate::disk::file::{self, FileMode};

#[derive(Default, Serialize, Deserialize)]
pub struct Credentials {
    /// The origin of the most recent login.
    #[serde(rename = "current")]
    pub current_origin: Option<String>,
    #[serde(rename = "servers")]
    pub logins_by_origin: BTreeMap<String, SavedLogin>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedLogin {
    pub token: String,
    /// The default workspace.
    pub workspace: Name,
    /// The id of `token` if the login created it, in which case a logout revokes it.
    #[serde(rename = "made")]
    pub created_token_id: Option<String>,
}

impl Credentials {
    /// Reads the user's credentials file. A missing file has no logins.
    pub fn load() -> Result<Self> {
        let hint = "delete it, and run `skillshelf login`";
        Ok(file::read_json(&get_credentials_path()?, hint)?.unwrap_or_default())
    }

    /// Replaces the user's credentials file.
    pub fn save(&self) -> Result<()> {
        let json = file::serialize_json(self);
        file::write_atomically(&get_credentials_path()?, &json, FileMode::Private)
    }
}

fn get_credentials_path() -> Result<PathBuf> {
    Ok(etcetera::choose_base_strategy()?.config_dir().join("skillshelf/credentials.json"))
}
