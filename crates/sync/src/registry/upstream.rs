//! The state file that records the repository from which a directory was downloaded.

use std::path::Path;

use serde::{Deserialize, Serialize};
use skillshelf_format::{Digest, Manifest};

use crate::{
    import::strip_url_credentials,
    store::state::{self, StateKey},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Upstream {
    pub(super) url: String,
    pub(super) commit: String,
    /// The path of the skill in the repository.
    #[serde(rename = "folder")]
    pub(super) directory: String,
    pub(super) files: Manifest,
    /// The fingerprint of Claude Code's copy, if it has a copy instead of a symlink.
    #[serde(rename = "copy")]
    pub(super) copy_fingerprint: Option<Digest>,
}

impl Upstream {
    /// Returns the upstream of the canonical `directory`, or `None` if it was not downloaded.
    pub fn read(directory: &Path) -> Option<Self> {
        let journal = state::get_journal(directory, StateKey::Upstream).ok()?;
        let journaled = journal.read_if_swapped(directory, |upstream: &Self| &upstream.files);
        journaled.or_else(|| state::read(directory, StateKey::Upstream).ok()?)
    }

    /// Returns the repository and the abbreviated commit, without any credentials in the URL.
    pub fn format_source(&self) -> String {
        format!("{} at {:.7}", strip_url_credentials(&self.url), self.commit)
    }
}
