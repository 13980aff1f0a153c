//! The session cookie, and the cookie that stores the state of an OpenID Connect flow.

use axum_extra::extract::CookieJar;
use cookie::{Cookie, SameSite, time::Duration};
use http::HeaderMap;
use skillshelf_core::{SESSION_LIFETIME, Secret};

use crate::{AppState, oidc::OidcFlow};

const SESSION_COOKIE: &str = "skillshelf_session";
const OIDC_FLOW_COOKIE: &str = "skillshelf_oidc";
const OIDC_FLOW_LIFETIME: Duration = Duration::minutes(15);

pub fn read_session(headers: &HeaderMap) -> Option<Secret> {
    CookieJar::from_headers(headers).get(SESSION_COOKIE).map(|cookie| cookie.value().into())
}

pub fn set_session(session: &Secret, state: &AppState) -> CookieJar {
    let lifetime = Duration::seconds(SESSION_LIFETIME.as_secs());
    create_cookie(SESSION_COOKIE, session.expose().to_owned(), lifetime, state)
}

pub fn clear_session(state: &AppState) -> CookieJar {
    create_cookie(SESSION_COOKIE, String::new(), Duration::ZERO, state)
}

pub fn read_oidc_flow(headers: &HeaderMap) -> Option<OidcFlow> {
    serde_json::from_str(CookieJar::from_headers(headers).get(OIDC_FLOW_COOKIE)?.value()).ok()
}

pub fn set_oidc_flow(flow: &OidcFlow, state: &AppState) -> CookieJar {
    let json = serde_json::to_string(flow).expect("OidcFlow has only string keys");
    create_cookie(OIDC_FLOW_COOKIE, json, OIDC_FLOW_LIFETIME, state)
}

pub fn clear_oidc_flow(state: &AppState) -> CookieJar {
    create_cookie(OIDC_FLOW_COOKIE, String::new(), Duration::ZERO, state)
}

fn create_cookie(
    name: &'static str,
    value: String,
    lifetime: Duration,
    state: &AppState,
) -> CookieJar {
    let cookie = Cookie::build((name, value))
        .path("/")
        .max_age(lifetime)
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(state.settings.public_url.is_https());
    CookieJar::new().add(cookie)
}
