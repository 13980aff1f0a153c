//! The pages that need no session.

use leptos::{nonce::use_nonce, prelude::*};
use leptos_meta::Title;
use skillshelf_api_types::{
    JoinRequest, PasswordReset, ServerInfo, SetupRequest, SignInRequest, SingleSignOn, pages,
};

use super::single_sign_on::{SignInFailure, SingleSignOnButton};
use crate::{
    data::{API, Mutation, use_resource},
    routing::{load_document, use_query_param},
    ui::{Alert, Field, Form, Icon, NewPasswordField, ResourceView, SubmitButton, TextInput, Tone},
};

#[component]
pub fn SignIn() -> impl IntoView {
    let server_info = use_resource(|| (), |api, ()| api.get_server_info());
    let next_url = use_query_param("next");
    let purpose = Signal::derive(move || SingleSignOn::SignIn { next: Some(next_url.get()) });
    let render_methods = move |server: ServerInfo| {
        if server.needs_setup {
            return view! {
                <Alert tone=Tone::Info>
                    "There is no account yet. To create one, open the one-time link that the server printed when it started."
                </Alert>
            }
            .into_any();
        }
        view! {
            <Show when=move || server.single_sign_on>
                <SingleSignOnButton purpose>"Sign in with single sign-on"</SingleSignOnButton>
                <p class="or">"or"</p>
            </Show>
            <SignInForm has_account_field=server.has_multiple_accounts next_url />
        }
        .into_any()
    };
    view! {
        <CardPage title="Sign in">
            <SignInFailure />
            <ResourceView resource=server_info children=render_methods />
        </CardPage>
    }
}

#[component]
fn SignInForm(has_account_field: bool, next_url: Memo<String>) -> impl IntoView {
    let account = RwSignal::new(String::new());
    let handle = RwSignal::new(String::new());
    let password = RwSignal::new(String::new());
    let mutation = Mutation::new(&[]);
    let sign_in = move || {
        let request = API.sign_in(&SignInRequest {
            account: Some(account.get()),
            handle: handle.get(),
            password: password.get(),
        });
        let next_url = next_url.get();
        mutation.dispatch(async move {
            request.await.map(|()| load_document(pages::sanitize_redirect_path(&next_url)))
        });
    };
    view! {
        <Form mutation on_submit=sign_in>
            <Field label="Handle">
                <TextInput value=handle attr:autocomplete="username" attr:required attr:autofocus />
            </Field>
            <Field label="Password">
                <TextInput
                    value=password
                    attr:r#type="password"
                    attr:autocomplete="current-password"
                    attr:required
                />
            </Field>
            <Show when=move || has_account_field>
                <Field
                    label="Account"
                    hint="Needed only if your handle is also used in another account."
                >
                    <TextInput value=account attr:autocomplete="organization" />
                </Field>
            </Show>
            <SubmitButton mutation>"Sign in"</SubmitButton>
        </Form>
    }
}

/// The page of a one-time sign-in link. Only the form's POST consumes the link, so a link preview
/// does not.
#[component]
pub fn SignInLink() -> impl IntoView {
    // A second POST would find the link consumed, and replace the response that has the session.
    // This is a script because the form is usable before the WebAssembly has loaded.
    const SUBMIT_ONCE_SCRIPT: &str = "document.currentScript.parentElement.onsubmit = (event) => { event.target.onsubmit = () => false; };";
    view! {
        <CardPage title="Sign in">
            <form class="form" method="post">
                <p>"This link signs this browser in. It works once."</p>
                <button type="submit" class="button primary" autofocus>
                    "Sign in"
                </button>
                <script nonce=use_nonce() inner_html=SUBMIT_ONCE_SCRIPT></script>
            </form>
        </CardPage>
    }
}

/// The page that creates the server's first account.
#[component]
pub fn FirstRun() -> impl IntoView {
    let code = use_query_param("code");
    let account = RwSignal::new(String::new());
    let handle = RwSignal::new(String::new());
    let password = RwSignal::new(String::new());
    let mutation = Mutation::new(&[]);
    let create_account = move || {
        let request = API.set_up_server(&SetupRequest {
            code: code.get(),
            account: account.get(),
            handle: handle.get(),
            password: password.get(),
        });
        mutation.dispatch(async move { request.await.map(|()| load_document("/")) });
    };
    view! {
        <CardPage title="Create the first account">
            <Form mutation on_submit=create_account>
                <Field label="Account name" hint="Your team or company.">
                    <TextInput
                        value=account
                        attr:autocomplete="organization"
                        attr:required
                        attr:autofocus
                    />
                </Field>
                <NewUserFields handle password />
                <SubmitButton mutation>"Create account"</SubmitButton>
            </Form>
        </CardPage>
    }
}

/// The page of an invite link.
#[component]
pub fn Join() -> impl IntoView {
    let code = use_query_param("code");
    let handle = RwSignal::new(String::new());
    let password = RwSignal::new(String::new());
    let mutation = Mutation::new(&[]);
    let server_info = use_resource(|| (), |api, ()| api.get_server_info());
    let purpose = Signal::derive(move || SingleSignOn::Join { code: code.get() });
    let join_account = move || {
        let body = JoinRequest { code: code.get(), handle: handle.get(), password: password.get() };
        mutation
            .dispatch(async move { API.join_account(&body).await.map(|()| load_document("/")) });
    };
    view! {
        <CardPage title="Join your team">
            <ResourceView resource=server_info let:server>
                <Show when=move || server.single_sign_on>
                    <SingleSignOnButton purpose>"Join with single sign-on"</SingleSignOnButton>
                    <p class="or">"or"</p>
                </Show>
            </ResourceView>
            <Form mutation on_submit=join_account>
                <NewUserFields handle password />
                <SubmitButton mutation>"Join"</SubmitButton>
            </Form>
        </CardPage>
    }
}

/// The page of a password reset link. Only the form consumes the link, so a link preview does not.
#[component]
pub fn ResetPassword() -> impl IntoView {
    let code = use_query_param("code");
    let password = RwSignal::new(String::new());
    let mutation = Mutation::new(&[]);
    let reset_password = move || {
        let request = API
            .finish_password_reset(&PasswordReset { code: code.get(), password: password.get() });
        mutation.dispatch(async move { request.await.map(|()| load_document("/")) });
    };
    view! {
        <CardPage title="Choose a new password">
            <Form mutation on_submit=reset_password>
                <NewPasswordField label="New password" value=password />
                <SubmitButton mutation>"Save and sign in"</SubmitButton>
            </Form>
        </CardPage>
    }
}

#[component]
fn NewUserFields(handle: RwSignal<String>, password: RwSignal<String>) -> impl IntoView {
    view! {
        <Field
            label="Your handle"
            hint="Lowercase letters, digits and hyphens. It also names your personal workspace."
        >
            <TextInput value=handle attr:autocomplete="username" attr:required />
        </Field>
        <NewPasswordField label="Password" value=password />
    }
}

#[component]
fn CardPage(title: &'static str, children: Children) -> impl IntoView {
    view! {
        <Title text=title />
        <main class="card-page">
            <p class="brand">{Icon::Logo.to_view()} "Skillshelf"</p>
            <div class="box card stack">
                <h1>{title}</h1>
                {children()}
            </div>
        </main>
    }
    .into_any()
}
