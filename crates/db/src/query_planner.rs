use std::{ffi::c_int, ptr};

use libsqlite3_sys::{SQLITE_DBCONFIG_ENABLE_QPSG, sqlite3_db_config};
use sqlx::SqliteConnection;

/// Makes the query plans of `connection` independent of the bound values. Otherwise SQLite compiles
/// most cached statements again on every execution. No PRAGMA sets this option.
#[allow(unsafe_code)]
pub async fn enable_stable_plans(connection: &mut SqliteConnection) -> sqlx::Result<()> {
    const ENABLED: c_int = 1;
    let mut handle = connection.lock_handle().await?;
    let database = handle.as_raw_handle().as_ptr();
    // SAFETY: `handle` gives exclusive access to an open connection, and this option takes an `int`
    // and a nullable `int*`.
    unsafe {
        sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_QPSG, ENABLED, ptr::null_mut::<c_int>());
    }
    Ok(())
}
