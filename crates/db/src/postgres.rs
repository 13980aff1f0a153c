//! PostgreSQL's connection pools. Every operation has a timeout, since the server may stop
//! responding at any time.

use std::{
    io::{self, ErrorKind},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use sqlx::{
    ConnectOptions, Connection, Executor, PgPool, Postgres, Transaction,
    migrate::Migrator,
    postgres::{PgConnectOptions, PgPoolOptions},
};

use crate::error::Result;

/// The timeout of one statement, including its wait for a connection.
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(5);
/// `lock_timeout` is shorter than [`STATEMENT_TIMEOUT`]. `idle_in_transaction_session_timeout`
/// makes PostgreSQL release the locks of a Skillshelf replica that has stopped responding.
const SESSION_SETTINGS: &str =
    "SET lock_timeout = '4s'; SET idle_in_transaction_session_timeout = '10s'";
const CONNECTIONS_PER_POOL: u32 = 8;
/// A connection that was used more recently than this is not pinged before its next use.
const MAX_IDLE_WITHOUT_PING: Duration = Duration::from_secs(1);

/// The pools are separate, so that writers that wait for a lock never delay a reader.
pub(crate) struct PostgresPools {
    pub writers: Arc<MonitoredPool>,
    pub readers: Arc<MonitoredPool>,
}

impl PostgresPools {
    /// Connects to `url` and applies `migrations`.
    pub async fn open(url: &SecretString, migrations: &Migrator) -> Result<Self> {
        let options: PgConnectOptions = url.expose_secret().parse()?;
        let options = options.application_name("skillshelf");
        // This connection has no lock timeout, since replicas that start together wait for each other.
        let mut connection = with_timeout(options.connect()).await??;
        migrations.run_direct(None, &mut connection, false).await?;
        connection.close().await?;
        Ok(Self {
            writers: Arc::new(MonitoredPool::new(options.clone())),
            readers: Arc::new(MonitoredPool::new(options)),
        })
    }
}

/// A pool that is replaced when none of its connections responds. sqlx releases a connection's slot
/// only after a response, which never arrives after a failover.
pub(crate) struct MonitoredPool {
    options: PgConnectOptions,
    state: Mutex<PoolState>,
}

struct PoolState {
    pool: PgPool,
    last_response_at: Instant,
}

impl MonitoredPool {
    fn new(options: PgConnectOptions) -> Self {
        Self { state: Mutex::new(PoolState::new(&options)), options }
    }

    pub fn get_pool(&self) -> PgPool {
        self.state.lock().pool.clone()
    }

    /// Begins a transaction with `statement`.
    pub async fn begin(
        &self,
        statement: &'static str,
    ) -> sqlx::Result<Transaction<'static, Postgres>> {
        self.run_with_timeout(self.get_pool().begin_with(statement)).await
    }

    /// Awaits `operation` with a timeout, and replaces the pool if nothing responded meanwhile.
    pub async fn run_with_timeout<T>(
        &self,
        operation: impl Future<Output = sqlx::Result<T>>,
    ) -> sqlx::Result<T> {
        let started_at = Instant::now();
        let result = with_timeout(operation).await;
        let mut state = self.state.lock();
        if result.is_ok() {
            state.last_response_at = Instant::now();
        } else if state.last_response_at < started_at {
            let old_state = std::mem::replace(&mut *state, PoolState::new(&self.options));
            tokio::spawn(async move { with_timeout(old_state.pool.close()).await });
        }
        result?
    }
}

impl PoolState {
    fn new(options: &PgConnectOptions) -> Self {
        let pool = PgPoolOptions::new()
            .max_connections(CONNECTIONS_PER_POOL)
            .after_connect(|connection, _| {
                Box::pin(async move { connection.execute(SESSION_SETTINGS).await.map(drop) })
            })
            .test_before_acquire(false)
            .before_acquire(|connection, metadata| {
                Box::pin(async move {
                    Ok(metadata.idle_for < MAX_IDLE_WITHOUT_PING || connection.ping().await.is_ok())
                })
            })
            .connect_lazy_with(options.clone());
        Self { pool, last_response_at: Instant::now() }
    }
}

/// Awaits `future` for at most [`STATEMENT_TIMEOUT`].
pub(crate) async fn with_timeout<T>(future: impl Future<Output = T>) -> sqlx::Result<T> {
    tokio::time::timeout(STATEMENT_TIMEOUT, future).await.map_err(|_| {
        io::Error::new(ErrorKind::TimedOut, format!("timed out after {STATEMENT_TIMEOUT:?}")).into()
    })
}
