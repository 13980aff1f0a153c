use std::sync::Arc;

use sqlx::migrate::MigrateError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

const POSTGRES_DISK_FULL: &str = "53100";
const SQLITE_FULL: &str = "13";
const SQLITE_IOERR_SHMSIZE: &str = "4874";

/// A database error. It is `Clone` so that requests that share a query can share its error.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Driver(Arc<sqlx::Error>),
    #[error("the database has format {0}, which is newer than this release supports")]
    NewerFormat(i64),
}

impl Error {
    /// Returns whether the database's disk is full.
    pub fn is_storage_full(&self) -> bool {
        let Self::Driver(error) = self else { return false };
        let code = error.as_database_error().and_then(|error| error.code());
        matches!(code.as_deref(), Some(POSTGRES_DISK_FULL | SQLITE_FULL | SQLITE_IOERR_SHMSIZE))
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Driver(Arc::new(error))
    }
}

impl From<MigrateError> for Error {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(format) => Self::NewerFormat(format),
            error => sqlx::Error::from(error).into(),
        }
    }
}
