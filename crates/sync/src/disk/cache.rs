//! A best-effort cache on disk. A failed read is a cache miss, and a failed write is ignored.

use std::{
    fmt::Debug,
    fs,
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use etcetera::BaseStrategy;
use serde::{Serialize, de::DeserializeOwned};
use skillshelf_format::Digest;

const MAX_FILE_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// One cached value.
pub struct CacheFile {
    /// This is `None` if the user has no cache directory.
    path: Option<PathBuf>,
}

impl CacheFile {
    /// Returns the cache file for `key`. The encoding is not stable across builds, so the file
    /// name also depends on the executable's modification time.
    pub fn new(key: impl Debug) -> Self {
        let build_time =
            std::env::current_exe().and_then(|executable| executable.metadata()?.modified()).ok();
        let file_name = Digest::sha256(format!("{build_time:?} {key:?}").as_bytes());
        let path = etcetera::choose_base_strategy()
            .ok()
            .map(|strategy| strategy.cache_dir().join(format!("skillshelf/{file_name}")));
        Self { path }
    }

    /// Returns the cached value, or the default value on a miss.
    pub fn read<T: Default + DeserializeOwned>(&self) -> T {
        let bytes = self.path.as_ref().and_then(|path| fs::read(path).ok());
        bytes.and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default()
    }

    /// Atomically replaces the cached value with `value`.
    pub fn write(&self, value: &impl Serialize) {
        self.try_write(value);
    }

    fn try_write(&self, value: &impl Serialize) -> Option<()> {
        let path = self.path.as_ref()?;
        let directory = path.parent()?;
        if !path.exists() {
            fs::create_dir_all(directory).ok()?;
            remove_expired_files(directory);
        }
        let mut temporary_file = tempfile::NamedTempFile::new_in(directory).ok()?;
        temporary_file.write_all(&postcard::to_stdvec(value).ok()?).ok()?;
        temporary_file.persist(path).ok().map(drop)
    }
}

fn remove_expired_files(directory: &Path) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > MAX_FILE_AGE)) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
