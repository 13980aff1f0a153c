//! The contents of skills' files, in a local directory or an S3 bucket.

mod blob_store;
mod bucket;
mod collection;
mod disk_cache;
mod error;
mod local_store;
mod object_store;
mod queries;
mod staging;

pub use self::{
    blob_store::{BlobStore, MAX_CONCURRENT_READS},
    disk_cache::CacheSettings,
    error::{Error, Result},
    object_store::{ObjectStore, StorageLocation},
    staging::{BlobOwner, StagedBlobs},
};
