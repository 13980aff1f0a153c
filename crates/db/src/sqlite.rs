//! SQLite's connection pools.

use std::{fs::File, path::Path, time::Duration};

use skillshelf_concurrency::run_blocking;
use sqlx::{
    ConnectOptions, Executor, SqlitePool,
    migrate::Migrator,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};

use crate::{error::Result, lookup_pool::LookupPool, query_planner::enable_stable_plans};

/// How long a statement waits for another process's write, such as an `admin` command's.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
/// How long to wait for a pooled connection. It is long, because callers have their own timeouts,
/// and a restore holds the write connection until it finishes.
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(60 * 60);
const CONNECTIONS_PER_READ_POOL: u32 = 4;
const CHECKPOINT_ATTEMPTS: usize = 50;
const CHECKPOINT_RETRY_INTERVAL: Duration = Duration::from_millis(100);

pub(crate) struct SqlitePools {
    /// Has one connection. SQLite allows one writer, and a queue is fairer than its busy-wait.
    pub writer: SqlitePool,
    pub lookups: LookupPool,
    /// Separate from `lookups`, so that large reads never delay authorization.
    pub scans: SqlitePool,
}

impl SqlitePools {
    /// Opens or creates the database at `path`, and applies `migrations`.
    pub async fn open(path: &Path, migrations: &Migrator) -> Result<Self> {
        // Switching a new file to WAL mode ignores the busy timeout, so processes take a file lock.
        let lock_path = path.with_added_extension("lock");
        let acquire_file_lock =
            move || File::create(lock_path).and_then(|file| file.lock().map(|()| file));
        let _lock_guard = run_blocking(acquire_file_lock).await.map_err(sqlx::Error::Io)?;

        let options = SqliteConnectOptions::new()
            .filename(path)
            .busy_timeout(BUSY_TIMEOUT)
            .statement_cache_capacity(256)
            .row_buffer_size(256)
            .disable_statement_logging();
        let writer_options = options
            .clone()
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            // Purged rows are overwritten instead of remaining in free pages.
            .pragma("secure_delete", "ON");
        let writer = create_pool(1, writer_options);

        let mut transaction = writer.begin_with("BEGIN IMMEDIATE").await?;
        migrations.run_direct(None, &mut *transaction, false).await?;
        transaction.commit().await?;

        let reader_options = options.read_only(true);
        Ok(Self {
            writer,
            lookups: LookupPool::new(CONNECTIONS_PER_READ_POOL as usize, reader_options.clone()),
            scans: create_pool(CONNECTIONS_PER_READ_POOL, reader_options),
        })
    }

    pub async fn close(&self) {
        // The writer closes last, because a read-only connection cannot remove the WAL file.
        self.lookups.close().await;
        self.scans.close().await;
        self.writer.close().await;
    }

    /// Empties the write-ahead log, and returns whether that succeeded. It waits for readers
    /// without holding the writer.
    pub async fn checkpoint_wal(&self) -> sqlx::Result<bool> {
        // One command, so that cancellation cannot leave the short busy timeout in effect.
        let script = format!(
            "PRAGMA busy_timeout = 10; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = {}",
            BUSY_TIMEOUT.as_millis()
        );
        for _ in 0..CHECKPOINT_ATTEMPTS {
            let rows = self.writer.fetch_all(sqlx::AssertSqlSafe(script.clone())).await?;
            let checkpoint_row = rows.get(1).ok_or(sqlx::Error::RowNotFound)?;
            if !sqlx::Row::try_get::<bool, _>(checkpoint_row, "busy")? {
                return Ok(true);
            }
            tokio::time::sleep(CHECKPOINT_RETRY_INTERVAL).await;
        }
        Ok(false)
    }

    pub async fn find_integrity_errors(&self) -> sqlx::Result<Vec<String>> {
        let mut lines: Vec<String> =
            sqlx::query_scalar("PRAGMA integrity_check").fetch_all(&self.scans).await?;
        lines.retain(|line| line != "ok");
        Ok(lines)
    }
}

fn create_pool(max_connections: u32, options: SqliteConnectOptions) -> SqlitePool {
    SqlitePoolOptions::new()
        .max_connections(max_connections)
        .acquire_timeout(ACQUIRE_TIMEOUT)
        .after_connect(|connection, _| Box::pin(enable_stable_plans(connection)))
        .test_before_acquire(false)
        // Connections stay open, since opening one can fail when the disk is full.
        .idle_timeout(None)
        .max_lifetime(None)
        .connect_lazy_with(options)
}
