//! Stores that a test fills once and then copies, which is faster than migrating and filling new ones.

use std::{fs, sync::Arc};

use tempfile::TempDir;
use url::Url;
use walkdir::WalkDir;

use crate::Stores;

/// Stores that can be copied. The object store is always a local directory. The database is
/// PostgreSQL under `scripts/with-services`, and SQLite otherwise.
pub struct Template {
    pub stores: Arc<Stores>,
    /// The name of the PostgreSQL database. PostgreSQL can clone a database, but not a schema.
    database_name: String,
    /// Stores for `CREATE DATABASE` and `DROP DATABASE` on PostgreSQL, which must be executed from a
    /// database other than the template.
    admin_stores: Stores,
}

impl Template {
    /// Creates an empty template.
    pub async fn new() -> Self {
        let database_name = format!("t{:016x}", rand::random::<u64>());
        let admin_stores = Stores::with_backends(Stores::has_services(), false).await;
        if admin_stores.database_url.is_some() {
            admin_stores.execute(&format!("CREATE DATABASE {database_name}")).await;
        }
        let stores = create_stores(&admin_stores, &database_name).into();
        Self { stores, database_name, admin_stores }
    }

    /// Returns a copy of [`Self::stores`]. It invalidates the previous copy, and closes every
    /// connection to the template.
    pub async fn copy(&self) -> Stores {
        let template = &self.database_name;
        let copy = create_stores(&self.admin_stores, &format!("{template}_copy"));
        if copy.database_url.is_some() {
            for statement in [
                // A server's job workers would otherwise reconnect.
                format!("ALTER DATABASE {template} ALLOW_CONNECTIONS false"),
                format!(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{template}'"
                ),
                format!("DROP DATABASE IF EXISTS {template}_copy WITH (FORCE)"),
                format!("CREATE DATABASE {template}_copy TEMPLATE {template}"),
            ] {
                self.admin_stores.execute(&statement).await;
            }
        }
        // The copy must include SQLite's write-ahead log, which contains the latest commits.
        let source = self.stores.data_directory.path();
        for entry in WalkDir::new(source).min_depth(1).into_iter().map(Result::unwrap) {
            let target =
                copy.data_directory.path().join(entry.path().strip_prefix(source).unwrap());
            if entry.file_type().is_dir() {
                fs::create_dir(target).unwrap();
            } else {
                fs::copy(entry.path(), target).unwrap();
            }
        }
        copy
    }
}

/// Returns stores with a new data directory, and `database_name` on the server of `admin_stores`.
fn create_stores(admin_stores: &Stores, database_name: &str) -> Stores {
    let database_url = admin_stores
        .database_url
        .as_ref()
        .map(|url| Url::parse(url).unwrap().join(database_name).unwrap().into());
    Stores { data_directory: TempDir::new().unwrap(), database_url, bucket: None }
}
