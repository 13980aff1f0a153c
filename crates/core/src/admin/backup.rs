//! Backup and restore.
//!
//! A backup is an SQLite file and a directory of objects, whichever backends it was taken from. An
//! old backup is therefore upgraded by the usual migrations.

use std::{
    fs::{self, File},
    io,
    path::Path,
    time::Duration,
};

use futures::{StreamExt, TryStreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use skillshelf_api_types::ErrorCode;
use skillshelf_db::{BackupId, Database, DatabaseLocation, copy_all_rows};
use skillshelf_format::{Count, Digest};
use skillshelf_storage::{BlobStore, MAX_CONCURRENT_READS, ObjectStore, StorageLocation};

use super::{
    integrity::{IntegrityReport, check_integrity},
    operator::Operator,
    queries::{self, ObjectRow},
};
use crate::{
    accounts::delete_setup_tokens,
    error::{Error, Result},
};

/// The last step of a backup renames the database file to this, so its presence marks a complete backup.
const DATABASE_FILE: &str = "metadata.sqlite";
const UNFINISHED_DATABASE_FILE: &str = "unfinished.sqlite";
const OBJECTS_DIRECTORY: &str = "contents";
/// How long garbage collection stays paused after a backup process has died.
const LEASE_DURATION: SignedDuration = SignedDuration::from_secs(60);
const LEASE_RENEWAL_INTERVAL: Duration = Duration::from_secs(10);

struct Backup {
    database: Database,
    blobs: BlobStore,
}

impl Backup {
    /// Opens the database at `database_path`, and the objects of the backup in `directory`.
    async fn open(database_path: &Path, directory: &Path) -> Result<Self> {
        let database = Database::open(&DatabaseLocation::Sqlite(database_path.to_owned())).await?;
        let location = StorageLocation::Directory(directory.join(OBJECTS_DIRECTORY));
        let blobs = BlobStore::new(database.clone(), ObjectStore::open(location).await?, 0, None)?;
        Ok(Self { database, blobs })
    }
}

impl Operator {
    /// Copies a snapshot of the installation into the empty `directory`, while it keeps serving.
    /// Returns the integrity report of the copy.
    pub async fn create_backup(&self, directory: &Path) -> Result<IntegrityReport> {
        if directory.read_dir()?.next().is_some() {
            let detail = format!("{} is not empty. Name a new folder.", directory.display());
            return Err(Error::new(ErrorCode::NotEmpty, detail));
        }
        let id = BackupId::generate();
        self.renew_backup_lease(id).await?;
        let renew_lease = async {
            loop {
                tokio::time::sleep(LEASE_RENEWAL_INTERVAL).await;
                self.renew_backup_lease(id).await?;
            }
        };
        let result = tokio::select! {
            result = self.write_backup(directory) => result,
            error = renew_lease => error,
        };
        queries::delete_backup_lease(id).execute(&self.database).await?;
        result
    }

    /// Restores the backup in `directory` into an installation that has no account. Returns the
    /// integrity report of the result. A corrupt backup is rejected unless `allow_corrupt` is true.
    pub async fn restore_backup(
        &self,
        directory: &Path,
        allow_corrupt: bool,
    ) -> Result<IntegrityReport> {
        let original_path = directory.join(DATABASE_FILE);
        if !original_path.is_file() {
            let detail = format!(
                "{} is not a finished backup: it has no {DATABASE_FILE}.",
                directory.display()
            );
            return Err(Error::new(ErrorCode::NotABackup, detail));
        }
        if self.count_accounts().await? > 0 {
            let detail = "This database already has an account. Restore into a new, empty one.";
            return Err(Error::new(ErrorCode::NotEmpty, detail));
        }
        // Opening the database may migrate it, so a temporary copy is opened instead of the backup.
        // `io::copy` is used because `fs::copy` would also copy read-only permissions.
        let temporary_directory = tempfile::tempdir()?;
        let copy_path = temporary_directory.path().join(DATABASE_FILE);
        io::copy(&mut File::open(original_path)?, &mut File::create(&copy_path)?)?;
        let backup = Backup::open(&copy_path, directory).await?;

        let errors = check_integrity(&backup.database, &backup.blobs).await?.errors;
        if let Some(first_error) = errors.first().filter(|_| !allow_corrupt) {
            let detail = format!(
                "Nothing was restored, since the backup has {}, such as {first_error}. Copy it again, or add --allow-damage.",
                Count::pluralize(errors.len(), "fault")
            );
            return Err(Error::new(ErrorCode::CorruptBackup, detail));
        }

        // The objects get new keys, so that if the restored installation shares storage with the
        // original one, its garbage collection never deletes the original's objects.
        let key_suffix = format!("{:08x}", rand::random::<u32>());
        copy_objects(&backup.database, backup.blobs.objects(), self.blobs.objects(), &key_suffix)
            .await?;
        queries::replace_key_suffixes(&key_suffix).execute(&backup.database).await?;
        // The rows are copied last and atomically, so an interrupted restore can be run again.
        copy_all_rows(&backup.database, &self.database).await?;
        backup.database.close().await;
        delete_setup_tokens().execute(&self.database).await?;
        self.check_integrity().await
    }

    async fn write_backup(&self, directory: &Path) -> Result<IntegrityReport> {
        let unfinished_path = directory.join(UNFINISHED_DATABASE_FILE);
        let Backup { database, blobs } = Backup::open(&unfinished_path, directory).await?;
        copy_all_rows(&self.database, &database).await?;
        let mut transaction = database.begin().await?;
        queries::delete_transient_rows().execute(&mut transaction).await?;
        transaction.commit().await?;
        copy_objects(&database, self.blobs.objects(), blobs.objects(), "").await?;

        let report = check_integrity(&database, &blobs).await?;
        database.checkpoint_wal().await?;
        database.close().await;
        fs::remove_file(unfinished_path.with_added_extension("lock"))?;
        fs::rename(unfinished_path, directory.join(DATABASE_FILE))?;
        File::open(directory)?.sync_all()?;
        Ok(report)
    }

    /// Takes or extends the lease `id`, which pauses garbage collection.
    async fn renew_backup_lease(&self, id: BackupId) -> Result<()> {
        let upsert = queries::upsert_backup_lease(id, Timestamp::now() + LEASE_DURATION);
        upsert.execute(&self.database).await?;
        Ok(())
    }
}

/// Copies the objects that `backup_database` lists, and replaces the end of each key with
/// `key_suffix`. It skips missing and corrupt objects, which the integrity check then reports.
async fn copy_objects(
    backup_database: &Database,
    source: &ObjectStore,
    destination: &ObjectStore,
    key_suffix: &str,
) -> Result<()> {
    let read_object = async |ObjectRow { object_key, sha256 }| {
        let content = source.get(&object_key).await?;
        let content = content.filter(|content| Digest::sha256(content) == sha256.0);
        let key_prefix = &object_key[..object_key.len() - key_suffix.len()];
        Ok(content.map(|content| (format!("{key_prefix}{key_suffix}"), content)))
    };
    let objects = queries::select_objects().fetch_all(backup_database).await?;
    let reads = stream::iter(objects).map(read_object).buffered(MAX_CONCURRENT_READS);
    let mut batches = reads.chunks(MAX_CONCURRENT_READS).map(Result::<Vec<_>>::from_iter);
    while let Some(batch) = batches.try_next().await? {
        destination.put(batch.into_iter().flatten().collect()).await?;
    }
    Ok(())
}
