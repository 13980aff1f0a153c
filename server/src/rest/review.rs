//! Routes that list, approve and reject proposals.

use std::sync::Arc;

use axum::{Json, extract::Request, response::Response};
use http::StatusCode;
use skillshelf_api_types::{Approval, ProposalDetail, Proposals, Rejection};
use skillshelf_core::{
    Access, Services,
    permission::{Manage, ReadAdmin},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{files::create_patch_response, respond_no_content};
use crate::{
    AppState,
    body::{JsonBody, read_skill_json},
    extract::PathParams,
    problem::Result,
};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(list_proposals))
        .routes(routes!(get_proposal))
        .routes(routes!(get_proposal_patch))
        .routes(routes!(approve_proposal))
        .routes(routes!(reject_proposal))
}

/// List the proposals that wait for review
#[utoipa::path(get, path = "/workspaces/{workspace}/proposals", responses((status = 200, body = Proposals)))]
async fn list_proposals(
    services: Arc<Services>,
    access: Access<ReadAdmin>,
) -> Result<Json<Proposals>> {
    Ok(Json(Proposals { proposals: services.review.list_proposals(&access).await? }))
}

/// Get a proposal, with its diff
#[utoipa::path(get, path = "/workspaces/{workspace}/proposals/{id}", responses((status = 200, body = ProposalDetail)))]
async fn get_proposal(
    services: Arc<Services>,
    access: Access<ReadAdmin>,
    params: PathParams,
) -> Result<Json<ProposalDetail>> {
    Ok(Json(services.review.get_proposal(&access, &params.id).await?))
}

/// Get all of an open proposal's changes, as a unified diff
#[utoipa::path(get, path = "/workspaces/{workspace}/proposals/{id}/patch", responses((status = 200, content_type = "text/plain")))]
async fn get_proposal_patch(
    services: Arc<Services>,
    access: Access<ReadAdmin>,
    params: PathParams,
) -> Result<Response> {
    Ok(create_patch_response(services.review.get_proposal_patch(&access, &params.id).await?))
}

/// Approve a proposal
///
/// The response is 409 if the proposal's hash differs from `hash` in the request body, or if the skill has changed since its base revision.
#[utoipa::path(post, path = "/workspaces/{workspace}/proposals/{id}/approve", operation_id = "approve", request_body = Approval, responses((status = 204)))]
async fn approve_proposal(
    services: Arc<Services>,
    access: Access<Manage>,
    params: PathParams,
    request: Request,
) -> Result<StatusCode> {
    let (approval, _reservation) = read_skill_json(&services, &access, request).await?;
    respond_no_content(services.review.approve_proposal(&access, &params.id, approval).await)
}

/// Reject a proposal
#[utoipa::path(post, path = "/workspaces/{workspace}/proposals/{id}/reject", operation_id = "reject", request_body = Option<Rejection>, responses((status = 204)))]
async fn reject_proposal(
    services: Arc<Services>,
    access: Access<Manage>,
    params: PathParams,
    JsonBody(rejection): JsonBody<Option<Rejection>>,
) -> Result<StatusCode> {
    respond_no_content(
        services.review.reject_proposal(&access, &params.id, &rejection.unwrap_or_default()).await,
    )
}
