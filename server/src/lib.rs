//! The HTTP server: the REST API, the MCP endpoint, feeds and the web app's pages.

mod body;
mod connections;
mod cookies;
mod extract;
mod feed;
mod mcp;
mod middleware;
mod oidc;
mod problem;
mod public_url;
mod render;
mod rest;
mod web;
mod webhook;

use std::{num::NonZeroU32, ops::Deref, sync::Arc, time::Duration};

use axum::{
    Router,
    extract::State,
    middleware::{from_fn, from_fn_with_state},
    routing::get,
};
use skillshelf_core::Services;
use tower::util::MapRequestLayer;
use tower_http::{
    catch_panic::CatchPanicLayer,
    request_id::{PropagateRequestIdLayer, SetRequestIdLayer},
};

pub use crate::{
    connections::serve, oidc::OidcSettings, public_url::PublicUrl, webhook::ReviewWebhook,
};
use crate::{
    middleware::{
        rate_limit::TokenRateLimiter, request_id, response_limit, security, telemetry, timeout,
    },
    problem::Result,
};

#[derive(Clone)]
pub struct Settings {
    pub public_url: PublicUrl,
    pub oidc: Option<OidcSettings>,
    /// The maximum number of requests per second for each token.
    pub rate_limit: Option<NonZeroU32>,
    /// The time limit for reading a request, including its body, and handling it.
    pub request_timeout: Duration,
}

impl Settings {
    /// Returns how long a client may take to send request headers, or to accept more of a response.
    pub fn idle_timeout(&self) -> Duration {
        self.request_timeout.min(connections::MAX_IDLE_TIMEOUT)
    }
}

#[derive(Clone)]
struct AppState(Arc<AppStateInner>);

struct AppStateInner {
    services: Arc<Services>,
    settings: Settings,
    rate_limiter: Option<TokenRateLimiter>,
}

impl Deref for AppState {
    type Target = AppStateInner;

    fn deref(&self) -> &AppStateInner {
        &self.0
    }
}

/// Returns the router for all routes.
pub fn create_router(services: Arc<Services>, settings: Settings) -> Router {
    let rate_limiter = settings.rate_limit.map(TokenRateLimiter::new);
    let state = AppState(Arc::new(AppStateInner { services, settings, rate_limiter }));

    // Pages call `rest` in process, without the response limit. They have a limit of their own.
    let rest = rest::router().with_state(state.clone());
    let rest_limit = from_fn_with_state(state.clone(), response_limit::limit_rest_responses);
    let feed_limit = from_fn_with_state(state.clone(), response_limit::limit_feed_responses);
    let checked_routes = Router::new()
        .merge(mcp::router(&state))
        .merge(feed::router().route_layer(feed_limit))
        .merge(web::router(rest.clone()))
        .with_state(state.clone())
        .merge(rest.route_layer(rest_limit))
        .layer((
            security::create_header_layers(),
            from_fn_with_state(state.clone(), security::check_request),
            from_fn_with_state(state.settings.request_timeout, timeout::enforce_timeout),
        ));

    Router::new()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(check_readiness))
        .with_state(state)
        .merge(checked_routes)
        .layer((
            MapRequestLayer::new(request_id::remove_invalid_request_id),
            SetRequestIdLayer::x_request_id(request_id::RandomRequestId),
            PropagateRequestIdLayer::x_request_id(),
            from_fn(telemetry::trace_request),
            CatchPanicLayer::new(),
        ))
}

/// Handles the readiness probe. It does not check object storage: during a storage outage a replica
/// still serves its cache, and every other replica is equally affected.
async fn check_readiness(State(state): State<AppState>) -> Result<&'static str> {
    state.services.accounts.count_accounts().await?;
    Ok("ok\n")
}
