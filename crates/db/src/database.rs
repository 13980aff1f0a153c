//! The database handle and its transactions.

use std::{path::PathBuf, sync::Arc};

use secrecy::SecretString;
use skillshelf_concurrency::KeyedSemaphore;
use sqlx::{Postgres, Sqlite, migrate::Migrator};
use tokio::sync::OwnedSemaphorePermit;

use crate::{
    error::Result,
    id::AccountId,
    postgres::{self, MonitoredPool, PostgresPools},
    sqlite::SqlitePools,
};

static MIGRATIONS: Migrator = sqlx_macros::migrate!("../../migrations");

#[derive(Clone)]
pub enum DatabaseLocation {
    Sqlite(PathBuf),
    /// A `postgres://` URL.
    Postgres(SecretString),
}

/// A handle on the connection pools. Clones share them.
#[derive(Clone)]
pub struct Database {
    pub(crate) engine: Arc<Engine>,
    /// One permit per account, which a write acquires before it waits for a connection. A write
    /// therefore waits behind at most one write of each other account.
    account_queues: Arc<KeyedSemaphore<AccountId>>,
}

pub(crate) enum Engine {
    Sqlite(Box<SqlitePools>),
    Postgres(PostgresPools),
}

/// An open transaction. Dropping it rolls it back.
pub struct Transaction {
    pub(crate) connection: Connection,
    _account_permit: Option<OwnedSemaphorePermit>,
}

pub(crate) enum Connection {
    Sqlite(sqlx::Transaction<'static, Sqlite>),
    Postgres(sqlx::Transaction<'static, Postgres>, Arc<MonitoredPool>),
}

impl Database {
    /// Connects to `location`, and creates or migrates the schema. Several processes may do this
    /// concurrently.
    pub async fn open(location: &DatabaseLocation) -> Result<Self> {
        let engine = match location {
            DatabaseLocation::Sqlite(path) => {
                Engine::Sqlite(SqlitePools::open(path, &MIGRATIONS).await?.into())
            }
            DatabaseLocation::Postgres(url) => {
                Engine::Postgres(PostgresPools::open(url, &MIGRATIONS).await?)
            }
        };
        Ok(Self { engine: Arc::new(engine), account_queues: Arc::new(KeyedSemaphore::new(1)) })
    }

    /// Closes SQLite's connections, which merges its write-ahead log into the database file.
    pub async fn close(&self) {
        if let Engine::Sqlite(pools) = &*self.engine {
            pools.close().await;
        }
    }

    pub fn is_sqlite(&self) -> bool {
        matches!(*self.engine, Engine::Sqlite(_))
    }

    /// Empties SQLite's write-ahead log, which otherwise keeps copies of deleted rows. Returns
    /// false if a long read prevented that.
    pub async fn checkpoint_wal(&self) -> Result<bool> {
        match &*self.engine {
            Engine::Sqlite(pools) => Ok(pools.checkpoint_wal().await?),
            Engine::Postgres(_) => Ok(true),
        }
    }

    /// Returns the errors that SQLite's integrity check finds in the database file.
    pub async fn find_integrity_errors(&self) -> Result<Vec<String>> {
        match &*self.engine {
            Engine::Sqlite(pools) => Ok(pools.find_integrity_errors().await?),
            Engine::Postgres(_) => Ok(Vec::new()),
        }
    }

    /// Begins a write transaction that belongs to no account.
    pub async fn begin(&self) -> Result<Transaction> {
        let connection = match &*self.engine {
            Engine::Sqlite(pools) => {
                Connection::Sqlite(pools.writer.begin_with("BEGIN IMMEDIATE").await?)
            }
            Engine::Postgres(pools) => {
                Connection::Postgres(pools.writers.begin("BEGIN").await?, pools.writers.clone())
            }
        };
        Ok(Transaction { connection, _account_permit: None })
    }

    /// Begins a write transaction that holds the lock of `account_id`. Such transactions are
    /// serialized, so what one of them has read stays true until it commits.
    pub async fn begin_with_account_lock(&self, account_id: AccountId) -> Result<Transaction> {
        let permit = self.acquire_write_permit(account_id).await?;
        let mut transaction = Transaction { _account_permit: Some(permit), ..self.begin().await? };
        // SQLite's single writer already locks the whole database.
        if let Connection::Postgres(connection, pool) = &mut transaction.connection {
            let lock = sqlx::query("SELECT id FROM accounts WHERE id = $1 FOR NO KEY UPDATE");
            pool.run_with_timeout(lock.bind(account_id.to_string()).execute(&mut **connection))
                .await?;
        }
        Ok(transaction)
    }

    /// Waits until `account_id` may queue one write. A statement that runs outside a transaction
    /// holds the permit so that it is scheduled fairly between accounts.
    pub async fn acquire_write_permit(
        &self,
        account_id: AccountId,
    ) -> Result<OwnedSemaphorePermit> {
        let permit = self.account_queues.acquire(account_id, 1);
        match *self.engine {
            Engine::Sqlite(_) => Ok(permit.await),
            Engine::Postgres(_) => Ok(postgres::with_timeout(permit).await?),
        }
    }

    /// Begins a read-only transaction that sees one snapshot and blocks no write.
    pub(crate) async fn begin_snapshot(&self) -> Result<Connection> {
        const BEGIN: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
        Ok(match &*self.engine {
            Engine::Sqlite(pools) => Connection::Sqlite(pools.scans.begin().await?),
            Engine::Postgres(pools) => {
                Connection::Postgres(pools.readers.begin(BEGIN).await?, pools.readers.clone())
            }
        })
    }
}

impl Transaction {
    pub async fn commit(self) -> Result<()> {
        match self.connection {
            Connection::Sqlite(transaction) => transaction.commit().await?,
            Connection::Postgres(transaction, pool) => {
                pool.run_with_timeout(transaction.commit()).await?
            }
        }
        Ok(())
    }
}
