//! The repository or archive that an import reads.

use std::fs::File;

use secrecy::SecretString;
use skillshelf_import::{Link, Source};

use super::runner::ImportRunner;
use crate::error::Result;

pub enum ImportInput {
    GitHub { link: Link, token: Option<SecretString> },
    Upload { name: String, archive: Archive },
}

/// An uploaded archive. It is never held in memory.
pub enum Archive {
    Temporary(File),
    Stored { object_key: String },
}

impl ImportInput {
    pub fn from_link(link: Link, token: Option<String>) -> Self {
        Self::GitHub { link, token: normalize_github_token(token) }
    }

    pub fn token(&self) -> Option<&SecretString> {
        match self {
            Self::GitHub { token, .. } => token.as_ref(),
            Self::Upload { .. } => None,
        }
    }

    /// Lists the input's files. The outer error is an internal failure. The inner error means that
    /// the repository or archive cannot be read.
    pub async fn open(
        &self,
        runner: &ImportRunner,
    ) -> Result<Result<Source, skillshelf_import::Error>> {
        Ok(match self {
            Self::GitHub { link, token } => runner.github.open(link, token.clone()).await,
            Self::Upload { name, archive } => {
                let file = match archive {
                    Archive::Temporary(file) => file.try_clone()?,
                    Archive::Stored { object_key } => runner.uploads.open(object_key).await?,
                };
                Source::from_upload(name, file).await
            }
        })
    }
}

/// Trims `token`, and treats a blank one as absent.
pub fn normalize_github_token(token: Option<String>) -> Option<SecretString> {
    token.as_deref().map(str::trim).filter(|token| !token.is_empty()).map(Into::into)
}
