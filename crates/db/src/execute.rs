//! Runs a statement on either driver.

use futures::{FutureExt, TryStreamExt, future::BoxFuture};
use sqlx::{AssertSqlSafe, Either, postgres::PgRow, sqlite::SqliteRow};

use crate::{
    database::{Connection, Database, Engine, Transaction},
    error::Result,
    script::split_script,
    statement::Statement,
    value::Value,
};

/// The target of a statement: a connection from a pool, or an open transaction.
pub enum Executor<'a> {
    Pool(&'a Database),
    Transaction(&'a mut Transaction),
}

impl<'a> From<&'a Database> for Executor<'a> {
    fn from(database: &'a Database) -> Self {
        Self::Pool(database)
    }
}

impl<'a> From<&'a mut Transaction> for Executor<'a> {
    fn from(transaction: &'a mut Transaction) -> Self {
        Self::Transaction(transaction)
    }
}

/// Selects the pool for a statement outside a transaction.
#[derive(Clone, Copy)]
pub(crate) enum Workload {
    /// A read of a few rows by key.
    Lookup,
    /// A read of any number of rows.
    Scan,
    Write,
}

pub(crate) enum DriverRow {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

type RowHandler<'a> = &'a mut (dyn FnMut(DriverRow) -> sqlx::Result<()> + Send);

/// Builds an sqlx query from SQL text and an iterator of [`Value`]s.
macro_rules! bind_arguments {
    ($text:expr, $arguments:expr) => {
        $arguments.fold(sqlx::query($text), |query, argument| match argument {
            Value::Text(text) => query.bind(text),
            Value::Integer(integer) => query.bind(integer),
            Value::Boolean(boolean) => query.bind(boolean),
        })
    };
}

/// Runs `$query` on `$executor`, passes each row to `$handle_row`, and evaluates to the number of
/// affected rows.
macro_rules! run_query {
    ($driver:ident, $query:expr, $executor:expr, $handle_row:expr) => {{
        let mut results = sqlx::Executor::fetch_many($executor, $query);
        let mut affected_row_count = 0;
        while let Some(result) = results.try_next().await? {
            match result {
                Either::Left(summary) => affected_row_count += summary.rows_affected(),
                Either::Right(row) => $handle_row(DriverRow::$driver(row))?,
            }
            // Buffered rows are ready immediately, so a large result would never yield.
            tokio::task::coop::consume_budget().await;
        }
        affected_row_count
    }};
}

impl Statement {
    /// Executes the statement and returns the number of affected rows.
    pub async fn execute(self, executor: impl Into<Executor<'_>>) -> Result<u64> {
        self.run(executor.into(), Workload::Write, &mut |_| Ok(())).await
    }

    /// Returns whether the statement, which must be a lookup by key, selects any row.
    pub async fn has_rows(self, executor: impl Into<Executor<'_>>) -> Result<bool> {
        let mut has_rows = false;
        let mut handle_row = |_| {
            has_rows = true;
            Ok(())
        };
        self.run(executor.into(), Workload::Lookup, &mut handle_row).await?;
        Ok(has_rows)
    }

    /// Runs the statement, passes each row to `handle_row`, and returns the number of affected rows.
    ///
    /// It is boxed and not generic, so that the drivers' large futures are compiled once and are
    /// not part of every request's future.
    pub(crate) fn run<'a, 'e: 'a>(
        self,
        executor: Executor<'e>,
        workload: Workload,
        handle_row: RowHandler<'a>,
    ) -> BoxFuture<'a, Result<u64>> {
        async move {
            let result = match executor {
                Executor::Pool(database) => match &*database.engine {
                    Engine::Sqlite(pools) => match workload {
                        Workload::Lookup => {
                            self.run_on_sqlite(&mut *pools.lookups.acquire().await?, handle_row)
                                .await
                        }
                        Workload::Scan => {
                            self.run_on_sqlite(&mut *pools.scans.acquire().await?, handle_row).await
                        }
                        Workload::Write => {
                            self.run_on_sqlite(&mut *pools.writer.acquire().await?, handle_row)
                                .await
                        }
                    },
                    Engine::Postgres(pools) => {
                        let pool = match workload {
                            Workload::Lookup | Workload::Scan => &pools.readers,
                            Workload::Write => &pools.writers,
                        };
                        let acquire_and_run = async {
                            let mut connection = pool.get_pool().acquire().await?;
                            self.run_on_postgres(&mut connection, handle_row).await
                        };
                        pool.run_with_timeout(acquire_and_run).await
                    }
                },
                Executor::Transaction(transaction) => match &mut transaction.connection {
                    Connection::Sqlite(connection) => {
                        self.run_on_sqlite(connection, handle_row).await
                    }
                    Connection::Postgres(connection, pool) => {
                        pool.run_with_timeout(self.run_on_postgres(connection, handle_row)).await
                    }
                },
            };
            Ok(result?)
        }
        .boxed()
    }

    async fn run_on_sqlite(
        self,
        connection: &mut sqlx::SqliteConnection,
        handle_row: RowHandler<'_>,
    ) -> sqlx::Result<u64> {
        let query = bind_arguments!(self.text, self.arguments.into_iter());
        Ok(run_query!(Sqlite, query, connection, handle_row))
    }

    async fn run_on_postgres(
        self,
        connection: &mut sqlx::PgConnection,
        handle_row: RowHandler<'_>,
    ) -> sqlx::Result<u64> {
        if !self.text.as_str().contains(';') {
            let query = bind_arguments!(self.text, self.arguments.iter());
            return Ok(run_query!(Postgres, query, connection, handle_row));
        }
        let mut affected_row_count = 0;
        for part in split_script(self.text.as_str()).collect::<Vec<_>>() {
            let arguments = part.argument_indexes.iter().map(|&index| &self.arguments[index]);
            let query = bind_arguments!(AssertSqlSafe(part.text), arguments);
            affected_row_count += run_query!(Postgres, query, &mut *connection, handle_row);
        }
        Ok(affected_row_count)
    }
}
