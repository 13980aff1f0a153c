//! The page on which a user approves or denies a `skillshelf login`.

use leptos::prelude::*;
use leptos_meta::Title;
use skillshelf_api_types::DeviceAuthorization;

use crate::{
    data::{API, Mutation, use_resource},
    routing::use_query_param,
    ui::{Alert, Button, ProblemAlert, ResourceView, Tone},
};

#[component]
pub fn DeviceApproval() -> impl IntoView {
    let user_code = use_query_param("code");
    let resource = use_resource(
        move || user_code.get(),
        |api, user_code| api.get_device_authorization(&user_code),
    );
    view! {
        <Title text="Sign a terminal in" />
        <div class="page narrow">
            <ResourceView resource let:authorization>
                <AuthorizationRequest authorization user_code=user_code.get() />
            </ResourceView>
        </div>
    }
    .into_any()
}

#[component]
fn AuthorizationRequest(authorization: DeviceAuthorization, user_code: String) -> impl IntoView {
    let permissions = if authorization.manage {
        " will be able to do all that you can, and so will any agent in that shell: skip review, approve proposals, change review rules and make tokens."
    } else {
        " will be able to read and write skills as you. Whatever would reach other people’s agents is reviewed like an agent’s write. It cannot approve proposals, change settings or make personal tokens."
    };
    view! {
        <div class="stack">
            <h1>"Sign a terminal in"</h1>
            <p>
                "Approve only if you have just run " <code>"skillshelf login"</code>
                " yourself, and it shows this code."
            </p>
            <p class="login-code">{user_code.clone()}</p>
            <p>
                <strong>{authorization.name}</strong>
                {permissions}
            </p>
            <DecisionButtons user_code />
        </div>
    }
}

/// Shows the Approve and Deny buttons, and then the outcome in their place.
#[component]
fn DecisionButtons(user_code: String) -> impl IntoView {
    let user_code = StoredValue::new(user_code);
    let mutation = Mutation::new(&[]);
    let decision = RwSignal::new(None);
    let send_decision = move |is_approved: bool| {
        let request = if is_approved {
            API.approve_device_authorization(&user_code.read_value())
        } else {
            API.deny_device_authorization(&user_code.read_value())
        };
        mutation.dispatch(async move { request.await.map(|()| decision.set(Some(is_approved))) });
    };
    let content = move || {
        match decision.get() {
        Some(true) => view! { <Alert tone=Tone::Success>"The terminal is signed in. You can close this page."</Alert> }
        .into_any(),
        Some(false) => {
            view! { <Alert tone=Tone::Info>"The terminal was turned away."</Alert> }.into_any()
        }
        None => view! {
            <div class="row">
                <Button class="primary" on_click=move || send_decision(true)>
                    "Approve"
                </Button>
                <Button on_click=move || send_decision(false)>"Deny"</Button>
            </div>
        }
        .into_any(),
    }
    };
    view! {
        {content}
        <ProblemAlert mutation />
    }
}
