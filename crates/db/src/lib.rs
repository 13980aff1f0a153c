//! One set of SQL statements over SQLite and PostgreSQL, through sqlx.
//!
//! The schema uses only TEXT, BIGINT and BOOLEAN. The engines differ on `LIKE`, NULL order and
//! collation, so callers fold case and sort names in Rust.

mod copy;
mod database;
mod error;
mod execute;
mod id;
mod lookup_pool;
mod postgres;
mod query;
mod query_planner;
mod registry;
mod script;
mod sqlite;
mod statement;
mod value;

pub use sqlx::types::Text;
pub use sqlx_macros::FromRow;

pub use self::{
    copy::copy_all_rows,
    database::{Database, DatabaseLocation, Transaction},
    error::{Error, Result},
    execute::Executor,
    id::*,
    query::Query,
    registry::prepare_registered_statements,
    statement::Statement,
    value::{Millis, ToValue, Value},
};

/// The items that [`sql!`] expands to.
#[doc(hidden)]
pub mod macro_support {
    pub use inventory::submit;

    pub use crate::registry::{RegisteredStatement, find_max_placeholder};
}
