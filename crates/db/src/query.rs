//! Statements that return typed rows.

use std::str::FromStr;

use sqlx::{FromRow, error::BoxDynError, postgres::PgRow, sqlite::SqliteRow, types::Text};

use crate::{
    error::Result,
    execute::{DriverRow, Executor, Workload},
    statement::Statement,
};

/// A type that both drivers can decode from a row.
pub trait Row: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> {}

impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow>> Row for T {}

/// A statement whose rows decode to `T`. Outside a transaction it can only read.
#[must_use]
pub struct Query<T> {
    statement: Statement,
    decode_row: fn(DriverRow) -> sqlx::Result<T>,
}

fn decode_row<R: Row>(row: DriverRow) -> sqlx::Result<R> {
    match row {
        DriverRow::Sqlite(row) => R::from_row(&row),
        DriverRow::Postgres(row) => R::from_row(&row),
    }
}

impl Statement {
    /// Returns a query that decodes each row as the struct `R`.
    pub fn into_rows<R: Row>(self) -> Query<R> {
        Query { statement: self, decode_row: decode_row::<R> }
    }

    /// Returns a query that decodes each row as the struct `R`, and converts it to `T`.
    pub fn into_converted<R: Row + Into<T>, T>(self) -> Query<T> {
        Query { statement: self, decode_row: |row| decode_row::<R>(row).map(R::into) }
    }

    /// Returns a query that decodes the first column of each row.
    pub fn into_scalar<T>(self) -> Query<T>
    where
        (T,): Row,
    {
        Query { statement: self, decode_row: |row| Ok(decode_row::<(T,)>(row)?.0) }
    }

    /// Returns a query that parses the text in the first column of each row.
    pub fn into_parsed<T: FromStr<Err: Into<BoxDynError>>>(self) -> Query<T>
    where
        (Text<T>,): Row,
    {
        Query { statement: self, decode_row: |row| Ok(decode_row::<(Text<T>,)>(row)?.0.0) }
    }
}

impl<T: Send> Query<T> {
    /// Returns a query that first executes `statement`, which returns no rows, in the same round trip.
    pub fn preceded_by(self, statement: Statement) -> Self {
        Self { statement: Statement::join([statement, self.statement]), ..self }
    }

    /// Returns all rows.
    pub async fn fetch_all(self, executor: impl Into<Executor<'_>>) -> Result<Vec<T>> {
        self.fetch(executor.into(), Workload::Scan).await
    }

    /// Returns the rows of a lookup by key, which never waits behind a large read.
    pub async fn fetch_by_key(self, executor: impl Into<Executor<'_>>) -> Result<Vec<T>> {
        self.fetch(executor.into(), Workload::Lookup).await
    }

    /// Returns the first row of a lookup by key, if there is one.
    pub async fn fetch_optional(self, executor: impl Into<Executor<'_>>) -> Result<Option<T>> {
        Ok(self.fetch_by_key(executor).await?.into_iter().next())
    }

    /// Returns the first row of a lookup by key, and fails if there is none.
    pub async fn fetch_one(self, executor: impl Into<Executor<'_>>) -> Result<T> {
        Ok(self.fetch_optional(executor).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    async fn fetch(self, executor: Executor<'_>, workload: Workload) -> Result<Vec<T>> {
        let Self { statement, decode_row } = self;
        let mut rows = Vec::new();
        let mut handle_row = |row| decode_row(row).map(|row| rows.push(row));
        statement.run(executor, workload, &mut handle_row).await?;
        Ok(rows)
    }
}
