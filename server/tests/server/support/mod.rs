//! Starts test servers, and creates their users and clients.

mod archives;
mod client;
mod imports;
mod mcp;

use std::{future::pending, sync::Arc, time::Duration};

use axum::Router;
use server::{PublicUrl, ReviewWebhook};
use skillshelf_api_types::FileFilter;
use skillshelf_core::{
    CacheSettings, DatabaseLocation, Installation, ModelSource, NewUserCredentials, Operator,
    Settings, StorageLocation,
};
use skillshelf_format::Limits;
use skillshelf_import::GitHubSettings;
use skillshelf_testkit::{MockGitHub, Stores};
use tokio::{net::TcpListener, task::AbortHandle};

pub use self::{archives::*, client::*, imports::*};
pub use skillshelf_testkit::make_skill_md;

/// A server on a loopback port, with its own stores and mock GitHub.
pub struct App {
    pub url: String,
    pub operator: Operator,
    pub github: MockGitHub,
    pub stores: Arc<Stores>,
    pub router: Router,
    options: Options,
    is_replica: bool,
    tasks: Vec<AbortHandle>,
}

impl Drop for App {
    fn drop(&mut self) {
        if !self.is_replica {
            self.tasks.iter().for_each(AbortHandle::abort);
        }
    }
}

#[derive(Clone)]
pub struct Options {
    pub limits: Limits,
    pub default_file_filter: FileFilter,
    pub github_token: Option<&'static str>,
    pub github_timeout: Duration,
    pub webhook: Option<url::Url>,
    pub model: Option<ModelSource>,
    pub memory_bytes: u64,
    pub max_account_bytes: u64,
    pub request_timeout: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            limits: Limits::STANDARD,
            default_file_filter: FileFilter::All,
            github_token: None,
            webhook: None,
            model: None,
            memory_bytes: 1 << 30,
            max_account_bytes: 10 << 30,
            request_timeout: Duration::from_secs(300),
            github_timeout: Duration::from_secs(60),
        }
    }
}

/// Starts a server with the account Acme, and returns it with a client for the owner, `ana`.
pub async fn start_app() -> (App, Client) {
    start_app_with(Options::default()).await
}

pub async fn start_app_with(options: Options) -> (App, Client) {
    let app = App::start_empty(options).await;
    let ana = app.create_owner("Acme", "ana").await;
    (app, ana)
}

pub fn get_database_location(stores: &Stores) -> DatabaseLocation {
    match &stores.database_url {
        Some(url) => DatabaseLocation::Postgres(url.as_str().into()),
        None => DatabaseLocation::Sqlite(stores.sqlite_file()),
    }
}

impl App {
    pub async fn start_empty(options: Options) -> Self {
        Self::serve(Stores::new().await.into(), MockGitHub::start().await, options).await
    }

    /// Starts another server on the same stores, with empty caches. It runs until the test ends.
    pub async fn start_replica(&self) -> Self {
        self.start_replica_with(self.options.clone()).await
    }

    pub async fn start_replica_with(&self, options: Options) -> Self {
        let mut replica = Self::serve(self.stores.clone(), self.github.clone(), options).await;
        replica.is_replica = true;
        replica
    }

    /// Starts another server with the same options and mock GitHub, on `stores`.
    pub async fn start_on(&self, stores: Arc<Stores>) -> Self {
        Self::serve(stores, self.github.clone(), self.options.clone()).await
    }

    async fn serve(stores: Arc<Stores>, github: MockGitHub, options: Options) -> Self {
        let Options { limits, default_file_filter, github_token, github_timeout, .. } = options;
        let settings = GitHubSettings {
            token: github_token.map(Into::into),
            timeout: github_timeout,
            ..github.settings()
        };
        let cache = tempfile::tempdir_in(stores.data_directory.path()).unwrap().keep();
        let installation = Installation::open(Settings {
            database: get_database_location(&stores),
            storage: match stores.bucket.clone() {
                Some((name, prefix)) => StorageLocation::Bucket { name, prefix },
                None => StorageLocation::Directory(stores.contents_directory()),
            },
            cache: Some(CacheSettings { directory: cache, max_bytes: 1 << 30 }),
            limits,
            default_file_filter,
            notifies_reviewers: options.webhook.is_some(),
            model: options.model.clone(),
            memory_bytes: options.memory_bytes,
            max_account_bytes: options.max_account_bytes,
            github: skillshelf_import::GitHub::new(settings).unwrap(),
        });
        let Installation { services, operator } = installation.await.unwrap();

        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = PublicUrl::from_socket_address(listener.local_addr().unwrap());
        let settings = server::Settings {
            public_url: url.clone(),

            oidc: None,
            rate_limit: None,
            request_timeout: options.request_timeout,
        };
        let idle_timeout = settings.idle_timeout();
        let router = server::create_router(services, settings);
        let mut tasks = vec![
            tokio::spawn(server::serve(listener, router.clone(), idle_timeout, pending()))
                .abort_handle(),
            tokio::spawn(operator.clone().run_background_tasks()).abort_handle(),
        ];
        if let Some(webhook_url) = options.webhook.clone() {
            let webhook = ReviewWebhook::new(webhook_url, url.clone()).unwrap();
            tasks.push(tokio::spawn(webhook.run(operator.clone())).abort_handle());
        }
        Self {
            url: url.to_string(),
            operator,
            github,
            stores,
            router,
            options,
            is_replica: false,
            tasks,
        }
    }

    pub async fn create_owner(&self, account: &str, handle: &str) -> Client {
        self.create_client(self.operator.create_account(account, handle).await.unwrap())
    }

    /// Adds the user `handle` to the account Acme with the member role, and returns their client.
    pub async fn create_member(&self, handle: &str) -> Client {
        self.create_client(self.operator.add_member("Acme", handle).await.unwrap())
    }

    pub fn anonymous_client(&self) -> Client {
        Client::new(&self.url, "ana")
    }

    /// Returns the number of stored objects, excluding uploaded archives.
    pub async fn count_objects(&self) -> usize {
        self.stores.list_object_keys().await.iter().filter(|key| !key.contains("/uploads/")).count()
    }

    fn create_client(&self, credentials: NewUserCredentials) -> Client {
        Client::new(&self.url, credentials.workspace.as_str())
            .with_token(credentials.token.expose())
    }
}
