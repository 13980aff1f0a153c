use skillshelf_format::FilePath;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Database(#[from] skillshelf_db::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("the object for {0} is missing or does not match its hash")]
    Corrupt(FilePath),
    #[error("a blob that the write refers to was garbage-collected before the commit")]
    BlobCollected,
    #[error("a running backup may still need the purged blobs")]
    BackupRunning,
    #[error("a copy of the purged content remains")]
    PurgeIncomplete,
}
