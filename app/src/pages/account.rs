//! The page for the current user's password, single sign-on identity and personal tokens.

use leptos::prelude::*;
use leptos_meta::Title;
use skillshelf_api_types::{CurrentUser, PasswordChange, SingleSignOn};

use super::{
    single_sign_on::{SignInFailure, SingleSignOnButton},
    tokens::{TokenForm, TokenList},
};
use crate::{
    data::{API, Mutation, Topic, use_live_resource, use_resource},
    session::use_session,
    ui::{
        Alert, Button, DialogHost, Field, Form, NewPasswordField, ProblemAlert,
        ReactiveResourceView, SubmitButton, TextInput, Tone,
    },
};

#[component]
pub fn AccountPage() -> impl IntoView {
    let session = use_session();
    let tokens = use_live_resource(&[Topic::Tokens], || (), |api, ()| api.list_personal_tokens());
    let server_info = use_resource(|| (), |api, ()| api.get_server_info());
    let identity_section = move || {
        let has_identity = session.get()?.ok()?.has_identity;
        let is_available = server_info.get()?.ok()?.single_sign_on;
        is_available.then(|| view! { <IdentitySection has_identity /> })
    };
    view! {
        <Title text="Password and tokens" />
        <div class="page narrow">
            <h1>"Password and tokens"</h1>
            <section class="section">
                <h2>"Password"</h2>
                <ReactiveResourceView resource=session let:user>
                    <PasswordForm user />
                </ReactiveResourceView>
            </section>
            <Transition>{identity_section}</Transition>
            <section class="section">
                <h2>"Personal tokens"</h2>
                <p class="hint">
                    "A personal token acts as you in every workspace, for scripts and the command line. For an agent, create a token in a workspace’s Setup tab."
                </p>
                <TokenForm name_placeholder="Laptop" />
                <DialogHost>
                    <TokenList resource=tokens />
                </DialogHost>
            </section>
        </div>
    }
    .into_any()
}

#[component]
fn IdentitySection(has_identity: bool) -> impl IntoView {
    let mutation = Mutation::new(&[Topic::CurrentUser]);
    let controls = if has_identity {
        view! {
            <p class="hint">"It is connected. Without it, you will need a password to sign in."</p>
            <div>
                <Button on_click=move || {
                    mutation.dispatch(API.disconnect_identity())
                }>"Disconnect"</Button>
            </div>
        }
        .into_any()
    } else {
        view! {
            <p class="hint">"Connect it to sign in through your organisation’s provider."</p>
            <div>
                <SingleSignOnButton purpose=SingleSignOn::Connect>
                    "Connect single sign-on"
                </SingleSignOnButton>
            </div>
        }
        .into_any()
    };
    view! {
        <section class="section">
            <h2>"Single sign-on"</h2>
            <SignInFailure />
            {controls}
            <ProblemAlert mutation />
        </section>
    }
    .into_any()
}

#[component]
fn PasswordForm(user: Memo<CurrentUser>) -> impl IntoView {
    let current_password = RwSignal::new(String::new());
    let new_password = RwSignal::new(String::new());
    let is_saved = RwSignal::new(false);
    let mutation = Mutation::new(&[Topic::CurrentUser]);
    let has_password = move || user.read().has_password;
    let save_password = move || {
        let request = API.change_password(&PasswordChange {
            current: has_password().then(|| current_password.get()),
            new: new_password.get(),
        });
        is_saved.set(false);
        mutation.dispatch(async move {
            request.await?;
            current_password.try_set(String::new());
            new_password.try_set(String::new());
            is_saved.try_set(true);
            Ok(())
        });
    };
    view! {
        <Form mutation on_submit=save_password>
            <Show when=has_password>
                <Field label="Current password">
                    <TextInput
                        value=current_password
                        attr:r#type="password"
                        attr:autocomplete="current-password"
                        attr:required
                    />
                </Field>
            </Show>
            <NewPasswordField label="New password" value=new_password />
            <SubmitButton mutation>"Save password"</SubmitButton>
        </Form>
        <Show when=move || is_saved.get()>
            <Alert tone=Tone::Success>
                "Your password is saved, and your other browsers are signed out."
            </Alert>
        </Show>
    }
}
