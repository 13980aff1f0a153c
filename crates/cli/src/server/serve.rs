//! `skillshelf serve`

use std::{net::SocketAddr, num::NonZeroU32, time::Duration};

use anyhow::{Context, Result};
use clap::Args;
use server::{OidcSettings, ReviewWebhook};
use skillshelf_api_types as api;
use skillshelf_core::Installation;
use tokio::{net::TcpListener, signal, task::JoinSet};
use url::Url;

use super::{
    monitoring::Monitoring,
    settings::{Settings, parse_duration, parse_http_url, parse_socket_address},
};

/// How long requests and imports may take to finish after a shutdown signal.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    settings: Settings,
    /// A Slack-style webhook that announces new proposals
    #[arg(long, env = "SKILLSHELF_REVIEW_WEBHOOK_URL", hide_env_values = true, value_parser = parse_http_url)]
    review_webhook_url: Option<Url>,
    /// Requests a second for each token, on each replica; 0 is no limit
    #[arg(long, env = "SKILLSHELF_RATE_LIMIT", default_value_t = 10_000)]
    rate_limit: u32,
    /// How long a request may take, with its upload
    #[arg(long, env = "SKILLSHELF_REQUEST_TIMEOUT", default_value = "5m", value_parser = parse_positive_duration)]
    request_timeout: Duration,
    /// An address of its own for Prometheus's /metrics [default: none]
    #[arg(long, env = "SKILLSHELF_METRICS_LISTEN", value_parser = parse_socket_address)]
    metrics_listen: Option<SocketAddr>,
    #[command(flatten)]
    monitoring: Monitoring,
    #[command(flatten)]
    oidc: Oidc,
}

#[derive(Args)]
#[command(next_help_heading = "Single sign-on")]
struct Oidc {
    /// The OpenID Connect provider's issuer URL
    #[arg(long, env = "SKILLSHELF_OIDC_ISSUER", requires = "oidc_client_id", value_parser = parse_issuer)]
    oidc_issuer: Option<String>,
    /// This server's client id at the provider
    #[arg(long, env = "SKILLSHELF_OIDC_CLIENT_ID", requires = "oidc_issuer")]
    oidc_client_id: Option<String>,
    /// Its client secret, unless it is a public client
    #[arg(long, env = "SKILLSHELF_OIDC_CLIENT_SECRET", hide_env_values = true)]
    oidc_client_secret: Option<String>,
    /// An account that anyone whom the provider signs in joins [default: they need an invite]
    #[arg(long, env = "SKILLSHELF_OIDC_ACCOUNT", requires = "oidc_issuer")]
    oidc_account: Option<String>,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        self.monitoring.init_logging();
        self.settings.check_model_is_supported()?;
        let listener = bind_listener(self.settings.listen).await?;
        if let Some(address) = self.metrics_listen {
            super::monitoring::serve_metrics(bind_listener(address).await?)?;
        }
        let Installation { services, operator } =
            self.settings.open_installation(self.review_webhook_url.is_some()).await?;
        operator.register_storage().await?;
        let public_url = self.settings.resolve_public_url(listener.local_addr()?);

        let shutdown_signal = listen_for_shutdown_signal()?;
        let deadline_signal = listen_for_shutdown_signal()?;
        tracing::info!(address = %listener.local_addr()?, "Skillshelf is running at {public_url}");
        if let Some(code) = operator.create_setup_code().await? {
            // The link is a secret, so it goes to stdout and never into the log.
            tracing::info!("Open this one-time link to create the first account:");
            println!("{public_url}{}", api::pages::build_first_run_path(code.expose()));
        }

        // The server must start on a full disk, where this write fails.
        if let Err(error) = operator.schedule_maintenance().await {
            tracing::warn!("could not schedule maintenance: {error}");
        }
        let mut background_tasks = JoinSet::new();
        background_tasks.spawn(operator.clone().run_background_tasks());
        if let Some(url) = self.review_webhook_url {
            background_tasks
                .spawn(ReviewWebhook::new(url, public_url.clone())?.run(operator.clone()));
        }

        let settings = server::Settings {
            public_url,
            oidc: self.oidc.into_settings(),
            rate_limit: NonZeroU32::new(self.rate_limit),
            request_timeout: self.request_timeout,
        };
        let idle_timeout = settings.idle_timeout();
        let router = server::create_router(services, settings);
        let serve_until_shutdown = async {
            server::serve(listener, router, idle_timeout, shutdown_signal).await;
            background_tasks.shutdown().await;
            let result = operator.shut_down().await;
            operator.close().await;
            result
        };
        let shutdown_deadline = async {
            deadline_signal.await;
            tokio::time::sleep(SHUTDOWN_TIMEOUT).await;
        };
        tokio::select! {
            result = serve_until_shutdown => result?,
            () = shutdown_deadline => {
                tracing::warn!("stopping with work unfinished after {SHUTDOWN_TIMEOUT:?}");
            }
        }
        Ok(())
    }
}

impl Oidc {
    fn into_settings(self) -> Option<OidcSettings> {
        Some(OidcSettings {
            issuer: self.oidc_issuer?,
            client_id: self.oidc_client_id?,
            client_secret: self
                .oidc_client_secret
                .filter(|secret| !secret.is_empty())
                .map(Into::into),
            account: self.oidc_account.filter(|name| !name.is_empty()),
        })
    }
}

async fn bind_listener(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("could not listen on {address}"))
}

/// Installs the signal handlers now, and returns a future that completes on SIGTERM or SIGINT.
#[cfg(unix)]
fn listen_for_shutdown_signal() -> Result<impl Future<Output = ()>> {
    use signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => (),
            _ = interrupt.recv() => (),
        }
    })
}

#[cfg(windows)]
fn listen_for_shutdown_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

/// Validates `text` as a URL, and returns it unchanged, since issuers are compared byte for byte.
fn parse_issuer(text: &str) -> Result<String> {
    parse_http_url(text).map(|_| text.to_owned())
}

fn parse_positive_duration(text: &str) -> Result<Duration> {
    Some(parse_duration(text)?)
        .filter(|time| !time.is_zero())
        .context("expected a duration greater than 0s")
}
