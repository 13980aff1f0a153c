//! Downloads and verifies the files of a revision.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use skillshelf_api_types::BundleQuery;
use skillshelf_format::{Digest, FileEntry, Manifest};

use super::server::Server;
use crate::skill_ref::SkillRef;

/// A revision whose hashes have been verified.
pub struct Revision {
    pub files: Manifest,
    /// The file contents by hash. Files that are unchanged since the base revision are omitted.
    pub contents: HashMap<Digest, Vec<u8>>,
    /// Whether the skill's history has the base revision, which the query named as `since`.
    pub has_base: bool,
}

impl Revision {
    /// Downloads the revision of `skill_ref` that `query` selects. The response is untrusted, so
    /// its paths are validated and its hashes are recomputed.
    pub async fn fetch(server: &Server, skill_ref: &SkillRef, query: BundleQuery) -> Result<Self> {
        let bundle = server.api.get_bundle(&skill_ref.workspace, &skill_ref.name, &query).await?;
        ensure!(
            bundle.files.compute_hash() == query.hash.unwrap_or(bundle.hash),
            "the files that the server listed do not match their hash"
        );
        let mut contents = HashMap::new();
        for (sha256, base64) in bundle.contents {
            let bytes = STANDARD.decode(base64)?;
            ensure!(
                Digest::sha256(&bytes) == sha256,
                "a file from the server does not match its hash"
            );
            contents.insert(sha256, bytes);
        }
        Ok(Self { files: bundle.files, contents, has_base: bundle.has_since })
    }

    /// Returns the content of `file`. It is an error if the download omitted it.
    pub fn get_content(&self, file: &FileEntry) -> Result<&[u8]> {
        let content = self.contents.get(&file.sha256).map(Vec::as_slice);
        content.with_context(|| format!("the server did not send {}", file.path))
    }
}
