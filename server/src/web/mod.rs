//! The web app: its pages, rendered here and hydrated in the browser, and its assets.

mod assets;
mod pages;
mod sign_in;

use axum::{Router, routing::get};
use skillshelf_api_types::pages::{OIDC_CALLBACK, SIGN_IN};
use tower_http::compression::{CompressionLayer, CompressionLevel};

use crate::AppState;

/// Returns the routes of the web app. Pages call `rest` in process while they render.
pub fn router(rest: Router) -> Router<AppState> {
    let renderer = pages::PageRenderer::new(rest);
    let page_handler = get(async move |state, request| renderer.serve_page(state, request).await);
    Router::new()
        .route(&format!("/{}/{{*file}}", assets::URL_PREFIX), get(assets::serve_asset))
        // Link previews send a GET, so a GET only shows a form and a POST consumes the code.
        .route(
            &format!("{SIGN_IN}/{{code}}"),
            page_handler.clone().post(sign_in::sign_in_with_link),
        )
        .route(OIDC_CALLBACK, get(sign_in::handle_oidc_callback))
        .fallback(page_handler.layer(CompressionLayer::new().quality(CompressionLevel::Fastest)))
}
