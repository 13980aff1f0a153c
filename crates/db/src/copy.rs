//! Copies rows between two databases of either engine. It reads the tables from the schema, so a
//! migration needs no change here.

use futures::TryStreamExt;
use sqlx::{AssertSqlSafe, Row, SqlSafeStr};
use sqlx_macros::FromRow;

use crate::{
    database::{Connection, Database, Transaction},
    error::Result,
    statement::Statement,
    value::{ToValue, Value},
};

const ROWS_PER_INSERT: usize = 100;

struct Table {
    name: String,
    columns: Vec<Column>,
}

#[derive(FromRow)]
struct Column {
    name: String,
    sql_type: String,
}

/// Copies a snapshot of `source` into `destination` in one transaction. At least one of the two
/// must be SQLite, whose schema lists the tables.
pub async fn copy_all_rows(source: &Database, destination: &Database) -> Result<()> {
    let tables = list_tables(if source.is_sqlite() { source } else { destination }).await?;
    let mut snapshot = source.begin_snapshot().await?;
    let mut transaction = destination.begin().await?;
    for table in tables {
        table.copy_rows(&mut snapshot, &mut transaction).await?;
    }
    transaction.commit().await
}

/// Returns the tables of `sqlite` in order of creation, which satisfies their foreign keys.
async fn list_tables(sqlite: &Database) -> Result<Vec<Table>> {
    const SELECT_TABLES: &str = "SELECT name FROM sqlite_schema
        WHERE type = 'table' AND name <> '_sqlx_migrations' AND name NOT LIKE 'sqlite%' ORDER BY rowid";
    const SELECT_COLUMNS: &str = "SELECT name, type AS sql_type FROM pragma_table_info($1)";

    let names = Statement::new(SELECT_TABLES, Vec::new()).into_scalar::<String>();
    let mut tables = Vec::new();
    for name in names.fetch_all(sqlite).await? {
        let columns = Statement::new(SELECT_COLUMNS, vec![name.to_value()]).into_rows();
        tables.push(Table { name, columns: columns.fetch_all(sqlite).await? });
    }
    Ok(tables)
}

impl Table {
    async fn copy_rows(
        &self,
        source: &mut Connection,
        destination: &mut Transaction,
    ) -> Result<()> {
        let table = quote_identifier(&self.name);
        let columns: Vec<_> =
            self.columns.iter().map(|column| quote_identifier(&column.name)).collect();
        let columns = columns.join(", ");
        let select = AssertSqlSafe(format!("SELECT {columns} FROM {table}"));
        let insert =
            AssertSqlSafe(format!("INSERT INTO {table} ({columns}) VALUES")).into_sql_str();

        macro_rules! stream_rows {
            ($connection:expr) => {
                sqlx::query(select)
                    .try_map(|row| {
                        let read_value =
                            |(index, column): (usize, &Column)| match column.sql_type.as_str() {
                                "BIGINT" => Row::try_get(&row, index).map(Value::Integer),
                                "BOOLEAN" => Row::try_get(&row, index).map(Value::Boolean),
                                _ => Row::try_get(&row, index).map(Value::Text),
                            };
                        self.columns.iter().enumerate().map(read_value).collect()
                    })
                    .fetch(&mut **$connection)
            };
        }
        let rows = match source {
            Connection::Sqlite(connection) => stream_rows!(connection),
            Connection::Postgres(connection, _) => stream_rows!(connection),
        };
        let mut batches = rows.try_chunks(ROWS_PER_INSERT).map_err(|error| error.1);
        while let Some(batch) = batches.try_next().await? {
            let statement = Statement { text: insert.clone(), arguments: Vec::new() };
            statement.append_rows(batch).execute(&mut *destination).await?;
        }
        Ok(())
    }
}

fn quote_identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
