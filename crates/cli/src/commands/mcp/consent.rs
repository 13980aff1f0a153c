//! Obtains the user's consent to an install through MCP elicitation, which the model cannot answer.

use std::collections::{BTreeMap, HashMap};

use parking_lot::Mutex;
use rmcp::{
    RoleServer,
    model::{
        CallToolResponse, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
        InputRequest, InputRequiredResult, InputResponses,
    },
    service::RequestContext,
};
use serde_json::json;
use skillshelf_format::Digest;
use skillshelf_sync::disk::run_blocking;

use super::{catalog_cache::CatalogCache, tool_error::format_tool_error};

/// The key of the elicitation among a call's input requests and responses.
const INPUT_KEY: &str = "install";
pub const NO_ELICITATION_MESSAGE: &str = "Nothing was installed, because that needs the user's yes and you cannot ask for it from here. Report this match, so that the main agent can ask.";
const DECLINED_MESSAGE: &str = "The user did not agree, so nothing was installed. Carry on without it, and do not get it in another way.";
const UNKNOWN_OFFER_MESSAGE: &str = "That question is no longer open. Call the tool afresh.";

pub type CallContext = RequestContext<RoleServer>;

/// The result of a tool, before any consent is requested.
pub enum ToolOutcome {
    Text(String),
    Offer(InstallOffer),
}

/// An install that runs only if the user consents.
pub struct InstallOffer {
    pub question: String,
    /// Performs exactly the install that `question` describes, and returns the tool's text.
    pub install: Box<dyn FnOnce() -> anyhow::Result<String> + Send>,
}

/// The offers that await a response, by the request state that the client sends back.
#[derive(Default)]
pub struct PendingOffers(Mutex<HashMap<String, InstallOffer>>);

/// Returns whether the client of `context` can show a form to the user.
pub fn supports_elicitation(context: &CallContext) -> bool {
    context
        .client_capabilities()
        .and_then(|capabilities| capabilities.elicitation)
        .is_some_and(|elicitation| elicitation.supports_form())
}

impl PendingOffers {
    /// Asks the user about `offer`. Depending on the protocol version, it either waits for the
    /// response, or returns an input request that [`Self::resume_offer`] completes.
    pub async fn request_consent(
        &self,
        offer: InstallOffer,
        context: &CallContext,
        cache: &CatalogCache,
    ) -> CallToolResponse {
        let form = create_confirmation_form(&offer.question);
        if context.protocol_version().is_none_or(|version| version.has_initialize()) {
            return match context.peer.create_elicitation(form).await {
                Ok(response) => apply_consent(offer, Some(response), cache).await,
                Err(_) => {
                    let text = format!("{}\n{NO_ELICITATION_MESSAGE}", offer.question);
                    skillshelf_mcp::to_call_result(Ok(text)).into()
                }
            };
        }
        // In later protocol versions the server sends no requests. The client repeats the call.
        let state =
            Digest::sha256(format!("{:?} {}", context.id, offer.question).as_bytes()).to_string();
        self.0.lock().insert(state.clone(), offer);
        let request = InputRequest::Elicitation(ElicitRequest::new(form));
        let requests = BTreeMap::from([(INPUT_KEY.to_owned(), request)]);
        InputRequiredResult::new(Some(requests), Some(state)).into()
    }

    /// Completes the offer with the request `state`, according to the user's `responses`.
    pub async fn resume_offer(
        &self,
        state: &str,
        responses: Option<InputResponses>,
        cache: &CatalogCache,
    ) -> CallToolResponse {
        let Some(offer) = self.0.lock().remove(state) else {
            return skillshelf_mcp::to_call_result(Err(UNKNOWN_OFFER_MESSAGE.to_owned())).into();
        };
        let response = responses
            .and_then(|mut responses| serde_json::from_value(responses.remove(INPUT_KEY)?).ok());
        apply_consent(offer, response, cache).await
    }
}

fn create_confirmation_form(question: &str) -> ElicitRequestParams {
    let schema = json!({
        "type": "object",
        "properties": { "confirm": { "type": "boolean", "title": "Install it" } },
        "required": ["confirm"],
    });
    ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: question.to_owned(),
        requested_schema: serde_json::from_value(schema).expect("the schema is a valid constant"),
    }
}

/// Runs the install of `offer` if `response` confirms it.
async fn apply_consent(
    offer: InstallOffer,
    response: Option<ElicitResult>,
    cache: &CatalogCache,
) -> CallToolResponse {
    let is_confirmed = response.is_some_and(|response| {
        response.action == ElicitationAction::Accept
            && response.content.is_some_and(|content| content["confirm"] == true)
    });
    let result = if is_confirmed {
        run_blocking(offer.install).await.map_err(format_tool_error)
    } else {
        Ok(DECLINED_MESSAGE.to_owned())
    };
    cache.invalidate();
    skillshelf_mcp::to_call_result(result).into()
}
