//! Sign-in through an OpenID Connect provider: the code flow, with PKCE.
//!
//! The state of a flow is stored in a cookie, so any replica can handle the callback.

use std::{error::Error, time::Duration};

use openidconnect::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndUserEmail, EndUserUsername,
    EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce,
    OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
    core::{CoreAuthenticationFlow, CoreClient, CoreProviderMetadata, CoreUserInfoClaims},
};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use skillshelf_api_types::{ErrorCode, SingleSignOn, pages};
use skillshelf_core::{Identity, Result};
use url::Url;

use crate::PublicUrl;

const PROVIDER_TIMEOUT: Duration = Duration::from_secs(10);

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

#[derive(Clone)]
pub struct OidcSettings {
    /// The issuer URL, exactly as the provider publishes it. A trailing slash is significant.
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<SecretString>,
    /// The account to which a new user is added as a member at the first sign-in.
    pub account: Option<String>,
}

/// The state of one authorization code flow, from the redirect to the callback.
#[derive(Serialize, Deserialize)]
pub struct OidcFlow {
    pub purpose: SingleSignOn,
    state: CsrfToken,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

impl OidcFlow {
    /// Returns whether the callback's `state` parameter equals this flow's CSRF token.
    pub fn matches_state(&self, state: &str) -> bool {
        self.state.secret() == state
    }
}

impl OidcSettings {
    /// Returns the provider's authorization URL, and the flow state to store until the callback.
    pub(crate) async fn start_flow(
        &self,
        public_url: &PublicUrl,
        purpose: SingleSignOn,
    ) -> Result<(Url, OidcFlow)> {
        let client = self.discover_client(public_url).await?;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let flow_type = CoreAuthenticationFlow::AuthorizationCode;
        let (url, state, nonce) = client
            .authorize_url(flow_type, CsrfToken::new_random, Nonce::new_random)
            .add_scopes(["profile", "email"].map(|scope| Scope::new(scope.to_owned())))
            .set_pkce_challenge(challenge)
            .url();
        Ok((url, OidcFlow { purpose, state, nonce, verifier }))
    }

    /// Exchanges the authorization `code` of `flow` for an ID token, and returns its verified identity.
    pub(crate) async fn finish_flow(
        &self,
        public_url: &PublicUrl,
        flow: OidcFlow,
        code: String,
    ) -> Result<Identity> {
        let client = self.discover_client(public_url).await?;
        let exchange =
            client.exchange_code(AuthorizationCode::new(code)).map_err(to_provider_error)?;
        let tokens = exchange
            .set_pkce_verifier(flow.verifier)
            .request_async(&send_request)
            .await
            .map_err(to_provider_error)?;
        let token = tokens
            .id_token()
            .ok_or_else(|| to_provider_error(std::io::Error::other("no ID token")))?;
        let claims =
            token.claims(&client.id_token_verifier(), &flow.nonce).map_err(to_provider_error)?;
        let nickname = match select_nickname(claims.preferred_username(), claims.email()) {
            Some(nickname) => Some(nickname),
            // The ID token may omit profile claims. A failed UserInfo request is ignored, because
            // only the default handle depends on them.
            None => {
                async {
                    let request = client
                        .user_info(tokens.access_token().clone(), Some(claims.subject().clone()));
                    let profile: CoreUserInfoClaims =
                        request.ok()?.request_async(&send_request).await.ok()?;
                    select_nickname(profile.preferred_username(), profile.email())
                }
                .await
            }
        };
        Ok(Identity {
            issuer: claims.issuer().to_string(),
            subject: claims.subject().to_string(),
            nickname: nickname.unwrap_or_default(),
        })
    }

    /// Fetches the provider's metadata and returns a client for it. Nothing is cached, so rotated keys
    /// work immediately and a provider outage does not prevent the server from starting.
    async fn discover_client(&self, public_url: &PublicUrl) -> Result<Client> {
        let issuer = IssuerUrl::new(self.issuer.clone()).map_err(to_provider_error)?;
        let provider = CoreProviderMetadata::discover_async(issuer, &send_request)
            .await
            .map_err(to_provider_error)?;
        let secret = self.client_secret.as_ref().map(|secret| secret.expose_secret().to_owned());
        let client_id = ClientId::new(self.client_id.clone());
        let redirect_url = RedirectUrl::new(format!("{public_url}{}", pages::OIDC_CALLBACK))
            .map_err(to_provider_error)?;
        Ok(CoreClient::from_provider_metadata(provider, client_id, secret.map(ClientSecret::new))
            .set_redirect_uri(redirect_url))
    }
}

fn select_nickname(name: Option<&EndUserUsername>, email: Option<&EndUserEmail>) -> Option<String> {
    name.map(|name| name.to_string()).or(email.map(|email| email.to_string()))
}

async fn send_request(request: HttpRequest) -> reqwest::Result<HttpResponse> {
    let http = reqwest::Client::builder()
        .timeout(PROVIDER_TIMEOUT)
        .redirect(reqwest::redirect::Policy::none());
    let provider_response = http.build()?.execute(request.try_into()?).await?;
    let mut response = HttpResponse::default();
    *response.status_mut() = provider_response.status();
    *response.headers_mut() = provider_response.headers().clone();
    *response.body_mut() = provider_response.bytes().await?.into();
    Ok(response)
}

/// Logs `error`, and returns a client error that omits its details.
fn to_provider_error(error: impl Error + Send + Sync + 'static) -> skillshelf_core::Error {
    tracing::warn!("single sign-on failed: {:#}", anyhow::Error::new(error));
    let detail = "The sign-in provider did not answer as it should. Try again, or tell whoever runs this server.";
    skillshelf_core::Error::new(ErrorCode::ProviderFailed, detail)
}
