//! An isolated database and object store for one test, with direct access that bypasses the server.

use std::{env, fs, path::PathBuf};

use aws_sdk_s3::{
    Client,
    types::{BucketVersioningStatus, VersioningConfiguration},
};
use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};
use tempfile::TempDir;

const SERVICES_REQUIRED_MESSAGE: &str =
    "this test needs TEST_DATABASE_URL and TEST_BUCKET: run it through scripts/with-services";

/// The persistent state of one installation.
pub struct Stores {
    pub data_directory: TempDir,
    /// The URL of a dedicated PostgreSQL schema. `None` selects SQLite in `data_directory`.
    pub database_url: Option<String>,
    /// An S3 bucket name and a dedicated key prefix. `None` stores objects in `data_directory`.
    pub bucket: Option<(String, String)>,
}

impl Stores {
    /// Creates stores on PostgreSQL and S3 under `scripts/with-services`, and on local disk otherwise.
    pub async fn new() -> Self {
        Self::with_backends(Self::has_services(), Self::has_services()).await
    }

    /// Returns whether the test runs under `scripts/with-services`.
    pub(crate) fn has_services() -> bool {
        env::var_os("TEST_DATABASE_URL").is_some()
    }

    /// Creates stores on PostgreSQL if `use_postgres` and on S3 if `use_s3`, and otherwise on local disk.
    pub async fn with_backends(use_postgres: bool, use_s3: bool) -> Self {
        let name = format!("t{:016x}", rand::random::<u64>());
        let get_server_url = || env::var("TEST_DATABASE_URL").expect(SERVICES_REQUIRED_MESSAGE);
        let stores = Self {
            data_directory: TempDir::new().unwrap(),
            database_url: use_postgres
                .then(|| format!("{}?options=-csearch_path%3D{name}", get_server_url())),
            bucket: use_s3
                .then(|| (env::var("TEST_BUCKET").expect(SERVICES_REQUIRED_MESSAGE), name.clone())),
        };
        if use_postgres {
            stores.execute(&format!("CREATE SCHEMA {name}")).await;
        }
        stores
    }

    /// Returns stores with a new bucket that has versioning enabled.
    pub async fn with_versioned_bucket() -> Self {
        let mut stores = Self::with_backends(false, true).await;
        let (name, prefix) = stores.bucket.as_mut().unwrap();
        name.clone_from(prefix);
        let client = create_s3_client().await;
        client.create_bucket().bucket(&*name).send().await.unwrap();
        let versioning = VersioningConfiguration::builder().status(BucketVersioningStatus::Enabled);
        let request = client.put_bucket_versioning().bucket(&*name);
        request.versioning_configuration(versioning.build()).send().await.unwrap();
        stores
    }

    /// Returns the number of object versions and delete markers in the bucket.
    pub async fn count_object_versions(&self) -> usize {
        let (name, _) = self.bucket.as_ref().unwrap();
        let listing =
            create_s3_client().await.list_object_versions().bucket(name).send().await.unwrap();
        listing.versions().len() + listing.delete_markers().len()
    }

    /// Returns the environment variables that make the binary use these stores.
    pub fn env_vars(&self) -> Vec<(String, String)> {
        let storage = self.bucket.as_ref().map(|(name, prefix)| format!("s3://{name}/{prefix}"));
        let skillshelf_vars = [
            ("SKILLSHELF_DATA_DIR", Some(self.data_directory.path().display().to_string())),
            ("SKILLSHELF_DATABASE_URL", self.database_url.clone()),
            ("SKILLSHELF_STORAGE", storage),
        ];
        let aws_vars =
            env::vars().filter(|(name, _)| self.bucket.is_some() && name.starts_with("AWS_"));
        skillshelf_vars
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value?)))
            .chain(aws_vars)
            .collect()
    }

    /// Returns the path of the SQLite database.
    pub fn sqlite_file(&self) -> PathBuf {
        self.data_directory.path().join("skillshelf.db")
    }

    /// Returns the root of the local object store.
    pub fn contents_directory(&self) -> PathBuf {
        self.data_directory.path().join("contents")
    }

    /// Executes the statements in `sql` on a new connection.
    pub async fn execute(&self, sql: &str) {
        let query = sqlx::raw_sql(AssertSqlSafe(sql));
        if let Some(url) = &self.database_url {
            query.execute(&mut PgConnection::connect(url).await.unwrap()).await.unwrap();
        } else {
            let file = self.sqlite_file().display().to_string();
            query.execute(&mut SqliteConnection::connect(&file).await.unwrap()).await.unwrap();
        }
    }

    /// Returns every PostgreSQL row as XML, or the bytes of SQLite's files as lossy UTF-8.
    pub async fn dump_database(&self) -> String {
        let Some(url) = &self.database_url else {
            let file = self.sqlite_file();
            let bytes = [file.with_extension("db-wal"), file].map(|file| fs::read(file).unwrap());
            return String::from_utf8_lossy(&bytes.concat()).into_owned();
        };
        let rows =
            sqlx::query_scalar("SELECT schema_to_xml(current_schema, false, false, '')::text");
        rows.fetch_one(&mut PgConnection::connect(url).await.unwrap()).await.unwrap()
    }

    /// Returns the key of every stored object. In a local store, the key is the absolute path.
    pub async fn list_object_keys(&self) -> Vec<String> {
        let Some((name, prefix)) = &self.bucket else {
            let entries = walkdir::WalkDir::new(self.contents_directory()).into_iter().flatten();
            let files = entries.filter(|entry| entry.file_type().is_file());
            return files.map(|file| file.path().display().to_string()).collect();
        };
        let pages = create_s3_client()
            .await
            .list_objects_v2()
            .bucket(name)
            .prefix(prefix)
            .into_paginator()
            .send();
        let pages = pages.try_collect().await.unwrap();
        pages
            .iter()
            .flat_map(|page| page.contents())
            .flat_map(|object| object.key.clone())
            .collect()
    }

    /// Returns the content of the object at `key`.
    pub async fn read_object(&self, key: &str) -> Vec<u8> {
        let Some((name, _)) = &self.bucket else { return fs::read(key).unwrap() };
        let object =
            create_s3_client().await.get_object().bucket(name).key(key).send().await.unwrap();
        object.body.collect().await.unwrap().to_vec()
    }

    /// Overwrites the object at `key` with `text`, or deletes it if `text` is `None`.
    pub async fn corrupt_object(&self, key: &str, text: Option<&str>) {
        match (&self.bucket, text) {
            (None, Some(text)) => fs::write(key, text).unwrap(),
            (None, None) => fs::remove_file(key).unwrap(),
            (Some((name, _)), Some(text)) => {
                let request = create_s3_client().await.put_object().bucket(name).key(key);
                request.body(text.as_bytes().to_vec().into()).send().await.unwrap();
            }
            (Some((name, _)), None) => {
                create_s3_client()
                    .await
                    .delete_object()
                    .bucket(name)
                    .key(key)
                    .send()
                    .await
                    .unwrap();
            }
        }
    }
}

/// Creates an S3 client from the `AWS_*` environment variables.
async fn create_s3_client() -> Client {
    let config = aws_sdk_s3::config::Builder::from(&aws_config::load_from_env().await);
    Client::from_conf(config.force_path_style(true).build())
}
