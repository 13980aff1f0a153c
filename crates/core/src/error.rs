//! The error type of every service.

use std::{
    io::{self, ErrorKind},
    time::Duration,
};

use skillshelf_api_types::ErrorCode;
use skillshelf_format::{FilePath, NameError, PathError, ValidationError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request was rejected. `detail` tells the caller why, and what to do next.
    #[error("{detail}")]
    Client { code: ErrorCode, detail: String, retry_after: Option<Duration> },
    #[error("the database failed: {0}")]
    Database(skillshelf_db::Error),
    #[error("the content store failed: {0}")]
    Storage(io::Error),
    #[error("the storage is full: {0}")]
    StorageFull(String),
    #[error("the stored copy of {0} is missing or does not match its hash")]
    Corrupt(FilePath),
}

impl Error {
    pub fn new(code: ErrorCode, detail: impl ToString) -> Self {
        Self::Client { code, detail: detail.to_string(), retry_after: None }
    }

    /// Returns the error for a resource that is absent, or hidden from the caller.
    pub fn not_found(detail: impl ToString) -> Self {
        Self::new(ErrorCode::NotFound, detail)
    }

    pub fn forbidden(detail: impl ToString) -> Self {
        Self::new(ErrorCode::Forbidden, detail)
    }

    /// Returns the error for a request that may be repeated after `retry_after`.
    pub fn rate_limited(code: ErrorCode, retry_after: Duration, detail: impl ToString) -> Self {
        Self::Client { code, detail: detail.to_string(), retry_after: Some(retry_after) }
    }

    pub fn is_client_error(&self) -> bool {
        matches!(self, Self::Client { .. })
    }

    pub fn code(&self) -> ErrorCode {
        match self {
            Self::Client { code, .. } => *code,
            Self::Database(_) | Self::Storage(_) => ErrorCode::Unavailable,
            Self::StorageFull(_) => ErrorCode::StorageFull,
            Self::Corrupt(_) => ErrorCode::Corrupt,
        }
    }

    /// Returns the message for the caller. A server error is logged and counted instead of
    /// returned, since its text may contain hosts and paths.
    pub fn log_and_get_message(&self) -> String {
        let (metric_label, message) = match self {
            Self::Client { detail, .. } => return detail.clone(),
            Self::Database(_) => {
                ("database", "The server cannot use its database. Try again shortly.")
            }
            Self::Storage(_) => {
                ("storage", "The server cannot use its file storage. Try again shortly.")
            }
            Self::StorageFull(_) => {
                ("full", "The server has no room left to store this. Tell whoever runs it.")
            }
            Self::Corrupt(path) => {
                ("damaged", &*format!("The stored copy of {path} is damaged. Save the file again."))
            }
        };
        tracing::error!("{self}");
        metrics::counter!("skillshelf_faults_total", "kind" => metric_label).increment(1);
        message.to_owned()
    }
}

impl From<skillshelf_db::Error> for Error {
    fn from(error: skillshelf_db::Error) -> Self {
        match error {
            skillshelf_db::Error::NewerFormat(format) => {
                let detail = format!(
                    "This data has format {format}, which a newer release of Skillshelf wrote. This is {}, and it has changed nothing. Upgrade it, or restore a backup from before the upgrade.",
                    env!("CARGO_PKG_VERSION")
                );
                Self::new(ErrorCode::NewerFormat, detail)
            }
            error if error.is_storage_full() => Self::StorageFull(error.to_string()),
            error => Self::Database(error),
        }
    }
}

impl From<skillshelf_storage::Error> for Error {
    fn from(error: skillshelf_storage::Error) -> Self {
        use skillshelf_storage::Error as StorageError;
        match error {
            StorageError::Database(error) => error.into(),
            StorageError::Io(error) => error.into(),
            StorageError::Corrupt(path) => Self::Corrupt(path),
            StorageError::BlobCollected => Self::new(
                ErrorCode::ContentDeleted,
                "One of the files was purged during this save. Try again.",
            ),
            StorageError::BackupRunning => Self::new(
                ErrorCode::BackupRunning,
                "A backup is running, so nothing was purged. Try again when it has finished, and delete that backup if it must not keep this content.",
            ),
            StorageError::PurgeIncomplete => Self::new(
                ErrorCode::PurgeIncomplete,
                "The content is out of the history, but the server could not erase every stored copy yet. It retries every hour, and `skillshelf admin collect` retries now.",
            ),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
                Self::StorageFull(error.to_string())
            }
            _ => Self::Storage(error),
        }
    }
}

impl From<skillshelf_import::Error> for Error {
    fn from(error: skillshelf_import::Error) -> Self {
        Self::new(ErrorCode::UpstreamFailed, error)
    }
}

impl From<ValidationError> for Error {
    fn from(error: ValidationError) -> Self {
        Self::new(ErrorCode::from(&error), error)
    }
}

impl From<NameError> for Error {
    fn from(error: NameError) -> Self {
        ValidationError::from(error).into()
    }
}

impl From<PathError> for Error {
    fn from(error: PathError) -> Self {
        ValidationError::from(error).into()
    }
}
