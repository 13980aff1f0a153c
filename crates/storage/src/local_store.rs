//! Objects as files in a local directory.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Cursor, ErrorKind, Read, Seek},
    path::{Path, PathBuf},
    sync::Arc,
};

use bytes::Bytes;
use skillshelf_concurrency::run_blocking;

#[derive(Clone)]
pub struct LocalStore(Arc<Path>);

impl LocalStore {
    pub fn open(root: PathBuf) -> io::Result<Self> {
        fs::create_dir_all(&root)?;
        Ok(Self(root.into()))
    }

    /// Creates a marker directory with a random name, and returns that name. The store's path
    /// cannot be the id, since the same path can be a different directory on each machine.
    pub fn create_storage_id(&self) -> io::Result<String> {
        let storage_id = format!("folder-{:016x}", rand::random::<u64>());
        fs::create_dir(self.0.join(&storage_id))?;
        File::open(&self.0)?.sync_all().map(|()| storage_id)
    }

    pub fn has_storage_id(&self, storage_id: &str) -> bool {
        self.0.join(storage_id).is_dir()
    }

    pub async fn put(&self, objects: Vec<(String, Bytes)>) -> io::Result<()> {
        let store = self.clone();
        let objects = objects.into_iter().map(|(key, bytes)| (key, Cursor::new(bytes)));
        run_blocking(move || store.write_durably(objects)).await
    }

    pub async fn put_file(&self, key: String, mut file: File) -> io::Result<()> {
        let store = self.clone();
        run_blocking(move || file.rewind().and_then(|()| store.write_durably([(key, file)]))).await
    }

    fn write_durably(
        &self,
        objects: impl IntoIterator<Item = (String, impl Read)>,
    ) -> io::Result<()> {
        let root = &self.0;
        let mut directories = BTreeSet::new();
        for (key, mut content) in objects {
            let path = root.join(key);
            let ancestors = path.ancestors().skip(1).take_while(|path| path.starts_with(root));
            directories.extend(ancestors.map(Path::to_owned));
            fs::create_dir_all(path.parent().unwrap_or(root))?;
            let mut file = File::create(&path)?;
            io::copy(&mut content, &mut file)?;
            file.sync_all()?;
        }
        // A new directory entry is durable only after its directory has been synced.
        directories.iter().try_for_each(|directory| File::open(directory)?.sync_all())
    }

    pub fn open_file(&self, key: &str) -> io::Result<Option<File>> {
        ignore_not_found(File::open(self.0.join(key)))
    }

    pub async fn get(&self, key: &str) -> io::Result<Option<Bytes>> {
        ignore_not_found(tokio::fs::read(self.0.join(key)).await.map(Bytes::from))
    }

    pub async fn delete(&self, key: &str) -> io::Result<()> {
        ignore_not_found(tokio::fs::remove_file(self.0.join(key)).await).map(drop)
    }
}

/// Converts a `NotFound` error in `result` to `None`.
fn ignore_not_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
