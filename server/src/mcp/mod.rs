//! MCP over Streamable HTTP: stateless, with JSON responses, with or without the `initialize` handshake.
//!
//! Each request is authorized before rmcp sees it, and carries a [`Call`] in its extensions.

mod handler;
mod load;
mod skills_extension;
mod tools;
mod write;

use std::sync::Arc;

use axum::{
    Router,
    body::Body,
    extract::{FromRequestParts, Request, State},
    response::{IntoResponse, Response},
    routing::any,
};
use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use serde::Deserialize;
use skillshelf_api_types::Channel;
use skillshelf_concurrency::run_blocking;
use skillshelf_core::{
    Access, Credential, Reservation, SkillAccess,
    permission::{Load, Permission},
};
use skillshelf_format::SkillUri;
use skillshelf_mcp::PageSize;
use tokio::runtime::Handle;

use self::handler::Handler;
use crate::{
    AppState,
    body::{BodyReader, MAX_JSON_BYTES, check_value_count, estimate_json_size},
    extract::{self, PathParams, Query},
    middleware::response_limit::attach_reservations,
    problem::Result,
};

/// The limit on the JSON values in a request. rmcp allocates about 300 bytes for each value.
const MAX_JSON_VALUES: u64 = 5000;
/// A larger request is parsed on a blocking thread.
const MAX_INLINE_BODY_BYTES: usize = 64 << 10;

type Service = StreamableHttpService<Handler, NeverSessionManager>;

pub fn router(state: &AppState) -> Router<AppState> {
    let limits = &state.services.limits;
    let max_body_bytes = estimate_json_size(limits.file_bytes.max(limits.skill_md_bytes));
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        // The security middleware checks Host and Origin, and `serve_request` checks the body size.
        .disable_allowed_hosts()
        .with_max_request_body_bytes(usize::MAX);
    let service = Arc::new(Service::new(|| Ok(Handler), Arc::default(), config));
    let endpoint = async move |State(state): State<AppState>, request: Request| {
        serve_request(&service, state, request, max_body_bytes).await
    };
    Router::new().route("/mcp/{workspace}", any(endpoint))
}

/// The query parameters of the endpoint.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EndpointQuery {
    #[serde(default)]
    page_bytes: PageSize,
}

/// Authorizes `request`, reads at most `max_body_bytes` of its body, and passes it to `service`.
async fn serve_request(
    service: &Arc<Service>,
    state: AppState,
    request: Request,
    max_body_bytes: u64,
) -> Result<Response> {
    let (mut parts, body) = request.into_parts();
    let credential =
        Credential { secret: extract::read_bearer_token(&parts.headers)?, channel: Channel::Mcp };
    let params = PathParams::from_request_parts(&mut parts, &state).await?;
    let access = state.services.authorizer.authorize(&credential, &params.workspace).await?;
    let Query(EndpointQuery { page_bytes }) = Query::from_request_parts(&mut parts, &state).await?;
    let max_body_bytes = if access.can_save() { max_body_bytes } else { MAX_JSON_BYTES };
    let mut reader = BodyReader::new(&parts.headers, body, max_body_bytes);
    // rmcp copies the strings of a request while it finds the request's type.
    let request_reservation = state
        .services
        .memory_budget
        .reserve_bytes(&access, 2 * reader.estimate_memory().await?)
        .await;
    let body = reader.read_all().await?;

    let call = Arc::new(Call {
        state,
        credential,
        access,
        page_size: page_bytes,
        reservation: Mutex::new(request_reservation),
        response_permit: Mutex::default(),
    });
    parts.extensions.insert(Arc::clone(&call));
    let request = Request::from_parts(parts, Body::from(body.clone()));
    let response = if body.len() <= MAX_INLINE_BODY_BYTES {
        check_value_count(&body, MAX_JSON_VALUES)?;
        service.handle(request).await
    } else {
        let service = Arc::clone(service);
        let runtime = Handle::current();
        let handle_request = move || {
            check_value_count(&body, MAX_JSON_VALUES)?;
            drop(body);
            Result::<_>::Ok(runtime.block_on(service.handle(request)))
        };
        run_blocking(handle_request).await?
    };

    let reservations = [&call.reservation, &call.response_permit]
        .map(|reservation| std::mem::take(&mut *reservation.lock()));
    if reservations.iter().all(Reservation::is_empty) {
        return Ok(response.into_response());
    }
    attach_reservations(response.into_response(), reservations).await
}

/// One authorized request to a workspace's endpoint.
struct Call {
    state: AppState,
    credential: Credential,
    access: Access<Load>,
    page_size: PageSize,
    /// The reserved memory, which is held until the response has been sent.
    reservation: Mutex<Reservation>,
    /// The permit for a response that lists skills or files. It is also held until the response
    /// has been sent.
    response_permit: Mutex<Reservation>,
}

impl Call {
    /// Replaces the request's reservation with one for a response that has `content_bytes` of a file.
    async fn reserve_for_response(&self, content_bytes: u64) {
        drop(std::mem::take(&mut *self.reservation.lock()));
        let reservation =
            self.state.services.memory_budget.reserve_bytes(&self.access, 6 * content_bytes).await;
        *self.reservation.lock() = reservation;
    }

    /// Waits until the credential may have one more list response in flight.
    async fn acquire_response_permit(&self) {
        let permit = self.state.services.memory_budget.reserve_response(&self.credential).await;
        *self.response_permit.lock() = permit;
    }

    /// Returns proof that the caller has the permission `P` on the skill that `uri` names.
    async fn authorize_uri<P: Permission>(
        &self,
        uri: &SkillUri,
    ) -> skillshelf_core::Result<SkillAccess<P>> {
        match uri.workspace.as_ref().filter(|owner| *owner != self.access.slug()) {
            Some(owner) => {
                self.state
                    .services
                    .authorizer
                    .authorize_skill(&self.credential, owner.as_str(), uri.name.as_str())
                    .await
            }
            None => Ok(self.access.require::<P>()?.to_skill(uri.name.clone())),
        }
    }
}
