//! Sets up logging and the Prometheus endpoint.

use std::{
    io::{IsTerminal, stderr},
    time::Duration,
};

use anyhow::Result;
use axum::{Router, routing::get};
use clap::{Args, ValueEnum};
use metrics_exporter_prometheus::PrometheusBuilder;
use tokio::net::TcpListener;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{
    Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt,
};

const LATENCY_BUCKET_SECONDS: [f64; 12] =
    [0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0, 30.0];

#[derive(Args)]
pub struct Monitoring {
    /// error, warn, info (writes and refusals too) or debug (every request)
    #[arg(long, env = "SKILLSHELF_LOG", default_value = "info")]
    log: LevelFilter,
    /// How the log is written [default: text on a terminal, otherwise json]
    #[arg(long, env = "SKILLSHELF_LOG_FORMAT")]
    log_format: Option<LogFormat>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl Monitoring {
    pub fn init_logging(&self) {
        let is_terminal = stderr().is_terminal();
        let layer = fmt::layer().with_writer(stderr).with_target(false).with_ansi(is_terminal);
        let layer = match self.log_format.unwrap_or(if is_terminal {
            LogFormat::Text
        } else {
            LogFormat::Json
        }) {
            LogFormat::Text => layer.boxed(),
            LogFormat::Json => layer.json().flatten_event(true).with_span_list(false).boxed(),
        };
        // Libraries log only errors, since their verbose levels include requests with tokens.
        // A target matches by prefix, so "skillshelf" covers every `skillshelf_*` crate.
        let own_targets = ["skillshelf", "server"].map(|target| (target, self.log));
        let filter =
            Targets::new().with_default(self.log.min(LevelFilter::ERROR)).with_targets(own_targets);
        tracing_subscriber::registry().with(layer).with(filter).init();
    }
}

pub fn serve_metrics(listener: TcpListener) -> Result<()> {
    let recorder =
        PrometheusBuilder::new().set_buckets(&LATENCY_BUCKET_SECONDS)?.install_recorder()?;
    let upkeep_handle = recorder.clone();
    // Histogram samples accumulate in memory until `run_upkeep` aggregates them.
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_secs(5)).await;
            upkeep_handle.run_upkeep();
        }
    });
    tracing::info!(metrics = %listener.local_addr()?, "serving /metrics");
    let router = Router::new().route("/metrics", get(async move || recorder.render()));
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok(())
}
