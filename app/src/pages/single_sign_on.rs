//! The button that starts an OpenID Connect flow, and the messages for a failed sign-in.

use leptos::prelude::*;
use skillshelf_api_types::SingleSignOn;

use crate::{
    data::{API, Mutation},
    routing::{load_document, use_query_param},
    ui::{Alert, Button, ProblemAlert, Tone},
};

/// Redirects to the identity provider, for `purpose`.
#[component]
pub fn SingleSignOnButton(
    #[prop(into)] purpose: Signal<SingleSignOn>,
    children: Children,
) -> impl IntoView {
    let mutation = Mutation::new(&[]);
    let start_flow = move || {
        let request = API.start_single_sign_on(&purpose.get());
        mutation.dispatch(async move { request.await.map(|link| load_document(&link.url)) });
    };
    view! {
        <Button on_click=start_flow>{children()}</Button>
        <ProblemAlert mutation />
    }
    .into_any()
}

/// Explains the error code that the server has put in the `failed` query parameter.
#[component]
pub fn SignInFailure() -> impl IntoView {
    let code = use_query_param("failed");
    view! {
        <Show when=move || !code.read().is_empty()>
            <Alert tone=Tone::Warning>{move || describe_failure(&code.read())}</Alert>
        </Show>
    }
    .into_any()
}

fn describe_failure(code: &str) -> &'static str {
    match code {
        "link_expired" => "That link has been used or has expired. Sign in, or ask for a new link.",
        "session_expired" => "Your sign-in has expired. Sign in again to go on.",
        "trip_expired" => "That sign-in took too long, or began in another browser. Try again.",
        "turned_away" => "The sign-in provider did not sign you in.",
        "unknown_identity" => {
            "Nobody here has that identity. Open an invite, or sign in with your password and connect it under “Password and tokens”."
        }
        "identity_taken" => "That identity is already connected to someone else here.",
        _ => "Single sign-on failed. Try again, or tell whoever runs this server.",
    }
}
