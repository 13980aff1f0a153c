//! A local cache of a bucket's objects that survives a restart. A lost or corrupt file is harmless,
//! since each read verifies the hash.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use bytes::Bytes;
use moka::{notification::RemovalCause, policy::EvictionPolicy, sync::Cache};
use skillshelf_concurrency::run_blocking;
use skillshelf_db::SkillId;
use skillshelf_format::Digest;

/// The file system's allocation unit, in which sizes are counted.
const BLOCK_BYTES: u64 = 4096;

#[derive(Clone)]
pub struct CacheSettings {
    pub directory: PathBuf,
    pub max_bytes: u64,
}

type Key = (SkillId, Digest);

#[derive(Clone)]
pub(crate) struct DiskCache {
    directory: Arc<Path>,
    /// The size of each file. Evicting an entry deletes its file.
    sizes: Cache<Key, u64>,
}

impl DiskCache {
    /// Opens the cache, and indexes the files that its directory already has.
    pub fn open(settings: CacheSettings) -> io::Result<Self> {
        let directory: Arc<Path> = settings.directory.into();
        fs::create_dir_all(&directory)?;
        let listener_directory = Arc::clone(&directory);
        let sizes = Cache::builder()
            .max_capacity(settings.max_bytes / BLOCK_BYTES)
            .weigher(|_, size: &u64| u32::try_from(size / BLOCK_BYTES + 1).unwrap_or(u32::MAX))
            .eviction_policy(EvictionPolicy::lru())
            .eviction_listener(move |key: Arc<Key>, _, cause| {
                if cause != RemovalCause::Replaced {
                    fs::remove_file(build_path(&listener_directory, *key)).ok();
                }
            })
            .build();
        for entry in fs::read_dir(&directory)?.flatten() {
            if let (Some(key), Ok(metadata)) = (parse_key(&entry.path()), entry.metadata()) {
                sizes.insert(key, metadata.len());
            }
        }
        sizes.run_pending_tasks();
        Ok(Self { directory, sizes })
    }

    /// Returns the cached content if it matches `sha256`.
    pub async fn get(&self, skill_id: SkillId, sha256: Digest) -> Option<Bytes> {
        let key = (skill_id, sha256);
        self.sizes.get(&key)?;
        let path = build_path(&self.directory, key);
        let read = move || fs::read(path).ok().filter(|content| Digest::sha256(content) == sha256);
        run_blocking(read).await.map(Bytes::from)
    }

    pub async fn insert(&self, skill_id: SkillId, sha256: Digest, content: Bytes) {
        let Self { directory, sizes } = self.clone();
        let key = (skill_id, sha256);
        run_blocking(move || {
            if let Err(error) = fs::write(build_path(&directory, key), &content) {
                tracing::warn!("could not write to the disk cache: {error}");
            }
            sizes.insert(key, content.len() as u64);
            sizes.run_pending_tasks();
        })
        .await;
    }

    pub fn remove(&self, skill_id: SkillId, sha256: Digest) {
        self.sizes.invalidate(&(skill_id, sha256));
    }

    pub fn list_keys(&self) -> Vec<Key> {
        self.sizes.iter().map(|(key, _)| *key).collect()
    }
}

fn build_path(directory: &Path, (skill_id, sha256): Key) -> PathBuf {
    directory.join(format!("{skill_id}-{sha256}"))
}

fn parse_key(path: &Path) -> Option<Key> {
    let (skill_id, sha256) = path.file_name()?.to_str()?.split_once('-')?;
    Some((SkillId::parse_or_nil(skill_id), sha256.parse().ok()?))
}
