//! Exports whole skills: as a zip for users, and as a JSON bundle for the CLI.

use std::{sync::Arc, vec};

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use bytes::Bytes;
use futures::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use skillshelf_api_types::{Bundle, BundleQuery};
use skillshelf_concurrency::{run_blocking, run_blocking_if_large};
use skillshelf_format::FileEntry;
use skillshelf_import::{Export, ExportedSkill};

use super::service::SkillService;
use crate::{
    auth::{AuthContext, SkillAccess, permission::Load},
    catalog::Skill,
    error::Result,
    memory_budget::Reservation,
};

/// The largest reservation of an export, which has one skill in memory at a time.
const MAX_EXPORT_RESERVATION_BYTES: u64 = 48 << 20;

/// The chunks of a zip. Each skill is read only when the previous chunk has been consumed.
pub type ZipStream = BoxStream<'static, Result<Bytes>>;

/// An export that has not returned its last chunk.
struct PendingExport {
    service: Arc<SkillService>,
    export: Export,
    skills: vec::IntoIter<Arc<Skill>>,
    _reservation: Reservation,
}

impl PendingExport {
    /// Returns the next chunk and, unless that is the last one, the rest of the export.
    async fn write_chunk(mut self) -> Result<(Bytes, Option<Self>)> {
        let Some(skill) = self.skills.next() else {
            return Ok((run_blocking(move || self.export.finish()).await?, None));
        };
        let contents = self.service.read_files(&skill, skill.manifest.files()).await?;
        let add_skill = move || {
            let state = ExportedSkill { hash: skill.hash(), is_enabled: skill.is_enabled() };
            let files = skill.manifest.files().iter().zip(contents);
            self.export.add_skill(skill.name(), state, files).map(|chunk| (chunk, Some(self)))
        };
        Ok(run_blocking(add_skill).await?)
    }
}

impl SkillService {
    /// Returns a zip with a directory for each of `skills`. A failure to read the first skill is
    /// returned at once, and a later one ends the stream.
    pub async fn export_zip(
        self: &Arc<Self>,
        context: &AuthContext,
        skills: Vec<Arc<Skill>>,
    ) -> Result<ZipStream> {
        let total_size: u64 = skills.iter().map(|skill| skill.manifest.get_total_size()).sum();
        let byte_count = (2 * total_size).min(MAX_EXPORT_RESERVATION_BYTES);
        let pending = PendingExport {
            service: Arc::clone(self),
            export: Export::default(),
            skills: skills.into_iter(),
            _reservation: self.memory_budget.reserve_bytes(context, byte_count).await,
        };
        let (first_chunk, pending) = pending.write_chunk().await?;
        let other_chunks = stream::try_unfold(pending, |pending| async move {
            match pending {
                Some(pending) => pending.write_chunk().await.map(Some),
                None => Ok(None),
            }
        });
        let other_chunks =
            other_chunks.inspect_err(|error| tracing::warn!(%error, "an export was aborted"));
        Ok(stream::iter([Ok(first_chunk)]).chain(other_chunks).boxed())
    }

    /// Returns the [`Bundle`] for `query` as JSON. An agent cannot list revisions, but it can get
    /// one whose hash it knows, such as from a lock file.
    pub async fn export_bundle(
        &self,
        access: &SkillAccess<Load>,
        query: BundleQuery,
    ) -> Result<Bytes> {
        let skill = self.catalog.get_skill(access).await?;
        let manifest =
            self.get_manifest(access, &skill, query.hash.unwrap_or(skill.hash())).await?;
        let client_manifest = match query.since {
            Some(hash) => self.find_manifest(access, &skill, hash).await?,
            None => None,
        };
        let is_changed = |file: &&FileEntry| {
            let client_file = client_manifest.as_ref().and_then(|old| old.get(file.path.as_str()));
            client_file.is_none_or(|client_file| client_file.sha256 != file.sha256)
        };
        let changed_files: Vec<_> = manifest.files().iter().filter(is_changed).cloned().collect();
        let content_bytes: u64 = changed_files.iter().map(|file| file.size).sum();
        // The contents, their base64 and the JSON are in memory together.
        let reservation = self.memory_budget.reserve_bytes(access, 4 * content_bytes).await;
        let contents = self.read_files(&skill, &changed_files).await?;

        let encode_bundle = move || {
            let digests = changed_files.iter().map(|file| file.sha256);
            let bundle = Bundle {
                owner: skill.owner_slug().clone(),
                hash: manifest.compute_hash(),
                files: manifest,
                contents: digests
                    .zip(contents.into_iter().map(|bytes| BASE64.encode(bytes)))
                    .collect(),
                has_since: client_manifest.is_some(),
            };
            let mut json = Vec::with_capacity(content_bytes as usize * 3 / 2);
            serde_json::to_writer(&mut json, &bundle).expect("a bundle has string keys");
            reservation.attach_to(json)
        };
        Ok(run_blocking_if_large(content_bytes as usize, encode_bundle).await)
    }
}
