//! The GitHub requests for one repository.

use std::sync::Arc;

use bytes::Bytes;
use secrecy::SecretString;
use serde::{Deserialize, de::DeserializeOwned};
use url::Url;

use super::{
    MAX_PACKED_BYTES, MAX_UNPACKED_BYTES,
    client::{Client, Credential, GetRequest},
    settings::build_url,
};
use crate::{Error, archive::UnpackedArchive, listing::Listing};

/// The maximum size of an API response. GitHub truncates a tree at 7 MB.
const MAX_RESPONSE_BYTES: u64 = 32 << 20;

#[derive(Clone)]
pub(super) struct Repository {
    pub client: Arc<Client>,
    /// The repository, as `owner/name`.
    pub name: String,
    /// The user's token, which is used only for this import.
    pub token: Option<SecretString>,
    /// Whether the repository is private. `None` if the API has not been asked.
    pub is_private: Option<bool>,
}

#[derive(Deserialize)]
pub(super) struct RepositoryMetadata {
    pub full_name: String,
    pub private: bool,
    /// The compressed size in KiB.
    #[serde(default)]
    pub size: u64,
}

#[derive(Deserialize)]
pub(super) struct Tree {
    pub tree: Vec<TreeEntry>,
    #[serde(default)]
    pub truncated: bool,
}

#[derive(Deserialize)]
pub(super) struct TreeEntry {
    pub path: String,
    pub mode: String,
    pub sha: String,
    #[serde(default)]
    pub size: u64,
}

impl Repository {
    pub async fn get_metadata(&self) -> Result<RepositoryMetadata, Error> {
        let metadata = self.call_api(&[], None, "application/vnd.github+json").await?;
        let metadata: Option<RepositoryMetadata> =
            metadata.as_deref().map(parse_json).transpose()?;
        // Hide a private repository that only the server's token can read, because users must not
        // get access through that token.
        let visible = metadata.filter(|metadata| !metadata.private || self.token.is_some());
        visible.ok_or_else(|| Error::RepositoryNotFound(self.name.clone()))
    }

    /// Returns the id of the commit that `reference` points to, if it exists.
    pub async fn resolve_commit(&self, reference: &str) -> Result<Option<String>, Error> {
        let sha =
            self.call_api(&["commits", reference], None, "application/vnd.github.sha").await?;
        sha.map(|sha| parse_commit_id(&String::from_utf8_lossy(&sha))).transpose()
    }

    /// Returns the tree of the commit or tree `sha`, or `None` if the repository has no such object.
    pub async fn get_tree(&self, sha: &str, recursive: bool) -> Result<Option<Tree>, Error> {
        let query = recursive.then_some("recursive=1");
        let tree = self.call_api(&["git/trees", sha], query, "application/vnd.github+json").await?;
        tree.as_deref().map(parse_json).transpose()
    }

    /// Downloads the files at `reference` that are not marked `export-ignore`. Without a token,
    /// this does not count against the API rate limit.
    pub async fn download_tarball(
        &self,
        reference: &str,
    ) -> Result<Option<UnpackedArchive>, Error> {
        let settings = &self.client.settings;
        let url = match self.token {
            Some(_) => build_url(&settings.api_url, &["repos", &self.name, "tarball", reference]),
            None => build_url(&settings.codeload_url, &[&self.name, "tar.gz", reference]),
        };
        let Some(archive) = self.download(url, MAX_PACKED_BYTES).await? else { return Ok(None) };

        let mut unpacked =
            match UnpackedArchive::read(std::io::Cursor::new(archive), MAX_UNPACKED_BYTES).await {
                Err(Error::CorruptArchive(_) | Error::TruncatedArchive | Error::NotAnArchive) => {
                    return Err(Error::DownloadInterrupted);
                }
                unpacked => unpacked?,
            };
        let strip_root_directory =
            |(path, entry): (String, _)| Some((path.split_once('/')?.1.to_owned(), entry));
        unpacked.listing =
            Listing(unpacked.listing.0.into_iter().filter_map(strip_root_directory).collect());
        let non_utf8_paths = unpacked.non_utf8_paths.iter();
        unpacked.non_utf8_paths =
            non_utf8_paths.filter_map(|path| Some(path.split_once('/')?.1.to_owned())).collect();
        Ok(Some(unpacked))
    }

    pub async fn download_file(
        &self,
        commit: &str,
        path: &str,
        max_bytes: u64,
    ) -> Result<Option<Bytes>, Error> {
        let url = build_url(&self.client.settings.raw_url, &[&self.name, commit, path]);
        self.download(url, max_bytes).await
    }

    /// Downloads content from `url`. The server's token may have access to private repositories, so
    /// it is sent only if the repository is known to be public.
    async fn download(&self, url: Url, max_bytes: u64) -> Result<Option<Bytes>, Error> {
        let credential = match (&self.token, self.is_private) {
            (Some(token), _) => Credential::User(token),
            (None, Some(false)) => Credential::Server,
            (None, _) => Credential::Anonymous,
        };
        self.client.get(&GetRequest { url, accept: "*/*", max_bytes }, credential).await
    }

    async fn call_api(
        &self,
        path: &[&str],
        query: Option<&str>,
        accept: &'static str,
    ) -> Result<Option<Bytes>, Error> {
        let settings = &self.client.settings;
        let mut url = build_url(&settings.api_url, &[&["repos", &self.name], path].concat());
        url.set_query(query);
        let credential = self.token.as_ref().map_or(Credential::Server, Credential::User);
        self.client
            .get(&GetRequest { url, accept, max_bytes: MAX_RESPONSE_BYTES }, credential)
            .await
    }
}

/// Returns `text` trimmed, if it is a full commit id.
pub fn parse_commit_id(text: &str) -> Result<String, Error> {
    let id = text.trim();
    let is_valid = id.len() >= 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_valid
        .then(|| id.to_owned())
        .ok_or_else(|| Error::UnexpectedResponse("no commit id".to_owned()))
}

fn parse_json<T: DeserializeOwned>(json: &[u8]) -> Result<T, Error> {
    serde_json::from_slice(json)
        .map_err(|_| Error::UnexpectedResponse("JSON of another shape".to_owned()))
}
