//! Renders the app's pages on the server. They fetch their data from the REST API, as in the browser.

use std::{sync::Arc, thread::available_parallelism};

use app::SsrContext;
use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{Request, State},
    response::{IntoResponse, Redirect, Response},
};
use futures::{FutureExt, future::BoxFuture};
use http::{HeaderValue, StatusCode, header, request::Parts};
use leptos::{nonce::use_nonce, prelude::*};
use leptos_axum::ResponseOptions;
use skillshelf_api_types::{
    ErrorCode,
    pages::{self, Tab},
    rest::append_query,
};
use skillshelf_core::Reservation;
use tokio::runtime::Handle;
use tokio_util::task::LocalPoolHandle;
use tower::ServiceExt;

use super::assets;
use crate::{AppState, cookies, extract, problem::Result};

const MAX_RENDER_THREADS: usize = 4;

#[derive(Clone)]
pub struct PageRenderer {
    rest: Router,
    options: LeptosOptions,
    /// A page's tasks must all run on one thread. Leptos panics if two read a signal at once.
    thread_pool: LocalPoolHandle,
}

impl PageRenderer {
    pub fn new(rest: Router) -> Self {
        // This fails only if another router in this process has already set the executor.
        any_spawner::Executor::init_tokio().ok();
        Self {
            rest,
            options: LeptosOptions::builder()
                .output_name("app")
                .site_pkg_dir(assets::URL_PREFIX)
                .build(),
            thread_pool: LocalPoolHandle::new(
                available_parallelism().map_or(1, usize::from).min(MAX_RENDER_THREADS),
            ),
        }
    }

    /// Renders the page for `request`, or redirects to another page.
    pub async fn serve_page(
        &self,
        State(state): State<AppState>,
        request: Request,
    ) -> Result<Response> {
        let (parts, body) = request.into_parts();
        let reservation = match select_page_action(&state, &parts).await? {
            PageAction::Redirect(url) => return Ok(Redirect::to(&url).into_response()),
            PageAction::Render(reservation) => reservation,
        };
        let Self { rest, options, .. } = self.clone();
        let runtime = Handle::current();
        let render = leptos_axum::render_app_async_with_context(
            move || provide_page_context(rest.clone(), runtime.clone()),
            move || app::shell(options.clone()),
        );
        let render_to_buffer = async move || {
            let (parts, body) = render(Request::from_parts(parts, body)).await.into_parts();
            to_bytes(body, usize::MAX)
                .await
                .map(|page| Response::from_parts(parts, reservation.attach_to(page).into()))
        };
        let page = self.thread_pool.spawn_pinned(render_to_buffer).await.ok().and_then(Result::ok);
        Ok(page.unwrap_or_else(|| StatusCode::INTERNAL_SERVER_ERROR.into_response()))
    }
}

enum PageAction {
    Render(Reservation),
    Redirect(String),
}

/// Decides whether to render or redirect `request`. An anonymous user is redirected to the sign-in
/// page, and a request for `/` to the user's first workspace.
async fn select_page_action(
    state: &AppState,
    request: &Parts,
) -> skillshelf_core::Result<PageAction> {
    let path = request.uri.path();
    if !pages::needs_sign_in(path) {
        return Ok(PageAction::Render(Reservation::default()));
    }
    let access = async {
        state
            .services
            .authorizer
            .authorize_account(&extract::read_credential(&request.headers)?)
            .await
    }
    .await;
    match access {
        Ok(access) if path == "/" => {
            let workspaces = state.services.workspaces.list_workspaces(&access).await?;
            let url = workspaces
                .first()
                .map(|workspace| pages::build_tab_path(&workspace.slug, Tab::Skills));
            Ok(url.map_or(PageAction::Render(Reservation::default()), PageAction::Redirect))
        }
        Ok(access) => {
            Ok(PageAction::Render(state.services.memory_budget.reserve_page(&access).await))
        }
        Err(error) if error.code() == ErrorCode::Unauthenticated => {
            let next =
                request.uri.path_and_query().map(|next| next.as_str()).filter(|next| *next != "/");
            let error_code = cookies::read_session(&request.headers).map(|_| "session_expired");
            Ok(PageAction::Redirect(append_query(
                pages::SIGN_IN,
                &[("next", next), ("failed", error_code)],
            )))
        }
        Err(error) => Err(error),
    }
}

/// Sets the Content-Security-Policy of the page being rendered, and provides its [`SsrContext`].
fn provide_page_context(rest: Router, runtime: Handle) {
    let response = expect_context::<ResponseOptions>();
    let request = expect_context::<Parts>();
    let nonce = use_nonce().map(|nonce| nonce.to_string()).unwrap_or_default();
    // Style attributes are allowed for the alignment of table cells. No user text reaches one.
    let policy = format!(
        "default-src 'none'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; style-src 'self'; \
         style-src-attr 'unsafe-inline'; img-src 'self'; connect-src 'self'; base-uri 'none'; \
         form-action 'self'; frame-ancestors 'none'"
    );
    response.insert_header(
        header::CONTENT_SECURITY_POLICY,
        HeaderValue::try_from(policy).expect("a nonce is ASCII"),
    );
    provide_context::<Arc<dyn SsrContext>>(Arc::new(InProcessContext {
        rest,
        runtime,
        request,
        response,
    }));
}

/// Sends a page's API requests directly to the REST router.
struct InProcessContext {
    rest: Router,
    /// The server's main runtime, which owns the database connections.
    runtime: Handle,
    request: Parts,
    response: ResponseOptions,
}

impl SsrContext for InProcessContext {
    fn get(&self, url: &str) -> BoxFuture<'static, Option<(StatusCode, Vec<u8>)>> {
        let request = Request::get(url).body(Body::empty());
        let rest = self.rest.clone();
        let headers = self.request.headers.clone();
        let send_request = async move {
            let mut request = request.ok()?;
            *request.headers_mut() = headers;
            let (parts, body) = rest.oneshot(request).await.ok()?.into_parts();
            Some((parts.status, to_bytes(body, usize::MAX).await.ok()?.into()))
        };
        self.runtime.spawn(send_request).map(|result| result.ok()?).boxed()
    }

    fn set_status(&self, status: StatusCode) {
        self.response.set_status(status);
    }

    fn preload_module(&self, module_name: &str) {
        if let Some(links) = assets::create_preload_header(module_name) {
            self.response.insert_header(header::LINK, links);
        }
    }
}
