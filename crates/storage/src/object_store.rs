//! A key-value store of bytes, on either backend.

use std::{fs::File, io, path::PathBuf, sync::Arc};

use bytes::Bytes;

use crate::{bucket::Bucket, local_store::LocalStore};

#[derive(Clone)]
pub enum StorageLocation {
    Directory(PathBuf),
    /// An S3 bucket, configured by the standard `AWS_*` variables.
    Bucket {
        name: String,
        prefix: String,
    },
}

#[derive(Clone)]
pub enum ObjectStore {
    Local(LocalStore),
    Bucket(Arc<Bucket>),
}

impl ObjectStore {
    pub async fn open(location: StorageLocation) -> io::Result<Self> {
        Ok(match location {
            StorageLocation::Directory(root) => Self::Local(LocalStore::open(root)?),
            StorageLocation::Bucket { name, prefix } => {
                Self::Bucket(Bucket::open(name, &prefix).await?.into())
            }
        })
    }

    pub fn is_remote(&self) -> bool {
        matches!(self, Self::Bucket(_))
    }

    /// Returns an id by which any replica can distinguish this store from another.
    pub fn create_storage_id(&self) -> io::Result<String> {
        match self {
            Self::Local(store) => store.create_storage_id(),
            Self::Bucket(bucket) => Ok(bucket.format_url()),
        }
    }

    /// Returns whether [`Self::create_storage_id`] returned `storage_id` for this store.
    pub fn has_storage_id(&self, storage_id: &str) -> bool {
        match self {
            Self::Local(store) => store.has_storage_id(storage_id),
            Self::Bucket(bucket) => bucket.format_url() == storage_id,
        }
    }

    /// Stores `objects`, which are pairs of key and content. They are durable when this returns.
    pub async fn put(&self, objects: Vec<(String, Bytes)>) -> io::Result<()> {
        match self {
            Self::Local(store) => store.put(objects).await,
            Self::Bucket(bucket) => bucket.put(objects).await,
        }
    }

    pub async fn get(&self, key: &str) -> io::Result<Option<Bytes>> {
        match self {
            Self::Local(store) => store.get(key).await,
            Self::Bucket(bucket) => bucket.get(key).await,
        }
    }

    /// Stores all of `file` under `key`, without reading it into memory.
    pub async fn put_file(&self, key: String, file: File) -> io::Result<()> {
        match self {
            Self::Local(store) => store.put_file(key, file).await,
            Self::Bucket(bucket) => bucket.put_file(&key, file).await,
        }
    }

    /// Opens the object `key`. A bucket's object is downloaded to a temporary file.
    pub async fn open_file(&self, key: &str) -> io::Result<Option<File>> {
        match self {
            Self::Local(store) => store.open_file(key),
            Self::Bucket(bucket) => bucket.download_file(key).await,
        }
    }

    /// Deletes every version of the object `key`. It succeeds if there is no such object.
    pub async fn delete(&self, key: &str) -> io::Result<()> {
        match self {
            Self::Local(store) => store.delete(key).await,
            Self::Bucket(bucket) => bucket.delete(key).await,
        }
    }
}
