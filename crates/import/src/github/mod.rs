//! GitHub as an import source.
//!
//! The listing comes from the tree API, because only that is complete. A file's content comes from
//! the tarball if its blob id matches the tree, and from a separate request otherwise. If the API
//! is rate-limited, a small public repository is listed from its tarball.

mod client;
mod failure;
mod link;
mod link_parser;
mod repository;
mod settings;
mod tree;

use std::sync::Arc;

use bytes::Bytes;
use secrecy::SecretString;
use tokio::sync::Semaphore;

use self::{client::Client, link::RefCandidate, repository::Repository, settings::build_url};
pub use self::{
    link::{Link, PinnedCommit},
    link_parser::Fragment,
    repository::parse_commit_id,
    settings::GitHubSettings,
};
use crate::{
    Error, Source, archive_recovery,
    listing::{Listing, split_path},
};

/// A repository that exceeds either size is never downloaded as a tarball.
const MAX_PACKED_BYTES: u64 = 20_000_000;
const MAX_UNPACKED_BYTES: u64 = 64_000_000;
const MAX_CONCURRENT_DOWNLOADS: usize = 16;

#[derive(Clone)]
pub struct GitHub(Arc<Client>);

impl GitHub {
    pub fn new(settings: GitHubSettings) -> reqwest::Result<Self> {
        Ok(Self(Arc::new(Client::new(settings)?)))
    }

    /// Parses `text` as a link on the configured host. If `web_url` is unset, a github.com link is
    /// accepted too, and is fetched from the configured API and download URLs, which may be a
    /// mirror.
    pub fn parse_link(&self, text: &str) -> Result<Link, Error> {
        let settings = &self.0.settings;
        match link_parser::parse_link(text, &settings.resolve_web_host()) {
            Err(error @ Error::OtherHost(_)) if settings.web_url.is_none() => {
                text.parse().map_err(|_| error)
            }
            result => result,
        }
    }

    /// Returns the URL of the page of `repository`, which has the form `owner/name`.
    pub fn build_repository_url(&self, repository: &str) -> String {
        build_url(&self.0.settings.resolve_web_url(), &[repository]).into()
    }

    /// Returns the URL of the page of `directory` at the commit `pin`.
    pub fn build_tree_url(&self, pin: &PinnedCommit, directory: &str) -> String {
        let web_url = self.0.settings.resolve_web_url();
        build_url(&web_url, &[&pin.repository, "tree", &pin.commit, directory]).into()
    }

    /// Downloads the file at `path` of the commit `pin`. Returns `None` if it is absent or larger
    /// than `max_bytes`. It calls the API only if GitHub refuses an anonymous download.
    pub async fn read_file(
        &self,
        pin: &PinnedCommit,
        path: &str,
        max_bytes: u64,
        token: Option<SecretString>,
    ) -> Result<Option<Bytes>, Error> {
        let mut repository = self.create_repository(&pin.repository, token);
        // The first request omits the server's token, because the repository may have become
        // private after `pin` was resolved.
        let mut result = repository.download_file(&pin.commit, path, max_bytes).await;
        let needs_server_token =
            |error: &Error| error.is_rate_limit() || *error == Error::AuthenticationRequired;
        let has_only_server_token = repository.token.is_none() && self.0.settings.token.is_some();
        if has_only_server_token && result.as_ref().is_err_and(needs_server_token) {
            repository.is_private = Some(repository.get_metadata().await?.private);
            result = repository.download_file(&pin.commit, path, max_bytes).await;
        }
        match result {
            Err(Error::ArchiveTooLarge(_)) => Ok(None),
            result => result,
        }
    }

    fn create_repository(&self, name: &str, token: Option<SecretString>) -> Repository {
        Repository { client: self.0.clone(), name: name.to_owned(), token, is_private: None }
    }

    /// Lists the files that `link` refers to. `token` gives access to a private repository.
    pub async fn open(&self, link: &Link, token: Option<SecretString>) -> Result<Source, Error> {
        let repository = self.create_repository(&link.repository, token);
        let result = match open_tree(repository.clone(), link).await {
            Err(rate_limit_error)
                if rate_limit_error.is_rate_limit() && repository.token.is_none() =>
            {
                match open_tarball(&repository, link).await {
                    // A directory that the tarball omits may still exist in the repository.
                    Err(
                        Error::ArchiveTooLarge(_)
                        | Error::UnpackedTooLarge(_)
                        | Error::AuthenticationRequired
                        | Error::RefOrPathNotFound { .. },
                    ) => Err(rate_limit_error),
                    result => result,
                }
            }
            result => result,
        };
        let source = result?.ok_or_else(|| create_not_found_error(link))?;
        Ok(Source { is_single_skill: link.is_single_skill, ..source })
    }
}

async fn open_tree(mut repository: Repository, link: &Link) -> Result<Option<Source>, Error> {
    let metadata = repository.get_metadata().await?;
    repository.name = metadata.full_name;
    repository.is_private = Some(metadata.private);
    for candidate in &link.ref_candidates {
        let commit = match &candidate.commit {
            Some(commit) => Some(commit.clone()),
            None => {
                repository.resolve_commit(candidate.reference.as_deref().unwrap_or("HEAD")).await?
            }
        };
        let Some(commit) = commit else { continue };
        let listing = tree::list_commit(&repository, &commit, &candidate.directory).await?;
        if has_path(&listing, &candidate.directory) {
            // GitHub's packed size includes the history, so it is an upper bound.
            let unpacked_bytes = listing.get_total_size("");
            let packed_bytes = unpacked_bytes.min(metadata.size << 10);
            let is_large = unpacked_bytes > MAX_UNPACKED_BYTES || packed_bytes > MAX_PACKED_BYTES;
            let remote = RemoteCommit::new(&repository, candidate, commit);
            return Ok(Some(Source { is_large, ..remote.into_source(listing) }));
        }
    }
    Ok(None)
}

async fn open_tarball(repository: &Repository, link: &Link) -> Result<Option<Source>, Error> {
    let mut result = Ok(None);
    for candidate in &link.ref_candidates {
        let reference = candidate.commit.as_deref().or(candidate.reference.as_deref());
        let Some(tarball) = repository.download_tarball(reference.unwrap_or("HEAD")).await? else {
            continue;
        };
        if has_path(&tarball.listing, &candidate.directory) {
            let commit = parse_commit_id(&tarball.commit.unwrap_or_default())?;
            let remote = RemoteCommit::new(repository, candidate, commit);
            let mut source = Source {
                skipped: tarball.skipped,
                non_utf8_paths: tarball.non_utf8_paths,
                ..remote.into_source(tarball.listing)
            };
            archive_recovery::add_submodules(&mut source, "").await?;
            archive_recovery::recover_files_affected_by_export_rules(&mut source).await?;
            return Ok(Some(source));
        }
        result = Err(create_not_found_error(link));
    }
    result
}

/// Returns whether `directory` is in `listing`, as a directory or as a possible symlink to one.
fn has_path(listing: &Listing, directory: &str) -> bool {
    listing.has_directory(directory) || listing.get(directory).is_some()
}

fn create_not_found_error(link: &Link) -> Error {
    let repository = link.repository.clone();
    match skillshelf_format::sanitize_line(&link.join_ref_and_path()) {
        requested if requested.is_empty() => Error::RepositoryNotFound(repository),
        requested => Error::RefOrPathNotFound { repository, requested },
    }
}

/// One commit of a repository, from which files are read on demand.
pub(crate) struct RemoteCommit {
    repository: Repository,
    pub pin: PinnedCommit,
    download_permits: Semaphore,
}

impl RemoteCommit {
    fn new(repository: &Repository, candidate: &RefCandidate, commit: String) -> Self {
        let pin = PinnedCommit {
            repository: repository.name.clone(),
            reference: candidate.reference.clone(),
            commit,
            directory: candidate.directory.clone(),
        };
        let download_permits = Semaphore::new(MAX_CONCURRENT_DOWNLOADS);
        Self { repository: repository.clone(), pin, download_permits }
    }

    fn into_source(self, listing: Listing) -> Source {
        let source = Source::new(split_path(&self.pin.repository).1, listing);
        Source { scope: self.pin.directory.clone(), remote: Some(self), ..source }
    }

    pub fn is_private(&self) -> bool {
        self.repository.is_private == Some(true)
    }

    /// Downloads the file at `path`, and checks that it has `size` bytes.
    pub async fn read(&self, path: &str, size: u64) -> Result<Bytes, Error> {
        let _permit = self.download_permits.acquire().await;
        match self.repository.download_file(&self.pin.commit, path, size).await {
            Ok(Some(bytes)) if bytes.len() as u64 == size => Ok(bytes),
            Ok(Some(_)) => Err(Error::DownloadInterrupted),
            Ok(None) => {
                Err(Error::UnexpectedResponse(format!("it lists {path:?} but does not serve it")))
            }
            Err(Error::ArchiveTooLarge(_)) => {
                Err(Error::UnexpectedResponse(format!("{path:?} is larger than listed")))
            }
            Err(error) => Err(error),
        }
    }

    /// Downloads the file at `path`, which may be absent from the listing. Returns `None` if it
    /// does not exist.
    pub async fn read_unlisted(&self, path: &str) -> Result<Option<Bytes>, Error> {
        self.repository.download_file(&self.pin.commit, path, MAX_PACKED_BYTES).await
    }

    /// Downloads the tarball, and stores in `listing` the content of each file whose blob id
    /// matches. Files that `export-ignore` omits or `export-subst` rewrites are left to
    /// [`Self::read`], and so are all files if the download fails.
    pub async fn load_from_tarball(&self, listing: &mut Listing) {
        let Ok(Some(tarball)) = self.repository.download_tarball(&self.pin.commit).await else {
            return;
        };
        for (path, tarball_entry) in tarball.listing.0 {
            if let Some(entry) =
                listing.0.get_mut(&path).filter(|entry| entry.id == tarball_entry.id)
            {
                entry.content = tarball_entry.content;
            }
        }
    }
}
