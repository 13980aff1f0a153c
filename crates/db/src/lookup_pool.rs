//! SQLite connections for lookups by key.
//!
//! sqlx's own pool spawns a task and pings the connection's thread on every release, which costs
//! as much as such a lookup does.

use std::ops::{Deref, DerefMut};

use parking_lot::Mutex;
use sqlx::{ConnectOptions, Connection, SqliteConnection, sqlite::SqliteConnectOptions};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::query_planner::enable_stable_plans;

pub struct LookupPool {
    options: SqliteConnectOptions,
    semaphore: Semaphore,
    idle_connections: Mutex<Vec<SqliteConnection>>,
}

/// A connection that returns to its pool when it is dropped.
pub struct LookupConnection<'a> {
    connection: Option<SqliteConnection>,
    pool: &'a LookupPool,
    _permit: SemaphorePermit<'a>,
}

impl LookupPool {
    pub fn new(max_connections: usize, options: SqliteConnectOptions) -> Self {
        Self {
            options,
            semaphore: Semaphore::new(max_connections),
            idle_connections: Mutex::default(),
        }
    }

    pub async fn acquire(&self) -> sqlx::Result<LookupConnection<'_>> {
        let permit = self.semaphore.acquire().await.map_err(|_| sqlx::Error::PoolClosed)?;
        let idle_connection = self.idle_connections.lock().pop();
        let connection = match idle_connection {
            Some(connection) => connection,
            None => {
                let mut connection = self.options.connect().await?;
                enable_stable_plans(&mut connection).await?;
                connection
            }
        };
        Ok(LookupConnection { connection: Some(connection), pool: self, _permit: permit })
    }

    /// Rejects further lookups, and closes the idle connections.
    pub async fn close(&self) {
        self.semaphore.close();
        let connections = std::mem::take(&mut *self.idle_connections.lock());
        for connection in connections {
            // The error is ignored, because a read-only connection has no pending writes.
            connection.close().await.ok();
        }
    }
}

impl Deref for LookupConnection<'_> {
    type Target = SqliteConnection;

    fn deref(&self) -> &SqliteConnection {
        self.connection.as_ref().expect("only `drop` takes the connection")
    }
}

impl DerefMut for LookupConnection<'_> {
    fn deref_mut(&mut self) -> &mut SqliteConnection {
        self.connection.as_mut().expect("only `drop` takes the connection")
    }
}

impl Drop for LookupConnection<'_> {
    fn drop(&mut self) {
        self.pool.idle_connections.lock().extend(self.connection.take());
    }
}
