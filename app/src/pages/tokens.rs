//! Creating, listing and revoking personal tokens and agent tokens.

use leptos::prelude::*;
use skillshelf_api_types::{AccessLevel, NewToken, Token, Tokens};
use skillshelf_format::Name;

use crate::{
    data::{API, ApiResource, Mutation, Topic},
    ui::{
        Alert, ConfirmDialog, DialogButton, Field, Form, KeyedRows, ReactiveResourceView,
        RelativeTime, Select, Snippet, SubmitButton, TextInput, Tone,
    },
};

/// Creates a token, and stores its value in `secret`.
#[component]
pub fn TokenForm(
    /// The workspace of an agent token. Without it, the form creates a personal token.
    #[prop(optional)]
    workspace: Option<Name>,
    name_placeholder: &'static str,
    #[prop(optional)] secret: RwSignal<Option<String>>,
) -> impl IntoView {
    let name = RwSignal::new(String::new());
    let access = RwSignal::new(AccessLevel::Read);
    let mutation = Mutation::new(&[Topic::Tokens]);
    let create_token = move || {
        let new_token = NewToken { name: name.get(), access: access.get(), manage: None };
        let request = match &workspace {
            Some(workspace) => API.create_agent_token(workspace, &new_token),
            None => API.create_personal_token(&new_token),
        };
        mutation.dispatch(async move {
            secret.try_set(Some(request.await?.token));
            name.try_set(String::new());
            Ok(())
        });
    };
    let access_options = [AccessLevel::Read, AccessLevel::Write]
        .map(|level| (level, describe_access(level).to_owned()));
    let secret_alert = move || {
        let text = secret.get()?;
        Some(view! {
            <Alert tone=Tone::Success>
                <p>"Copy the token now. It is not shown again."</p>
                <Snippet text description="the token" />
            </Alert>
        })
    };
    view! {
        <Form class="inline" mutation on_submit=create_token>
            <Field label="Token name">
                <TextInput value=name attr:placeholder=name_placeholder attr:required />
            </Field>
            <Field label="Access">
                <Select value=access options=access_options.into() />
            </Field>
            <SubmitButton mutation>"Create token"</SubmitButton>
        </Form>
        {secret_alert}
    }
    .into_any()
}

#[component]
pub fn TokenList(resource: ApiResource<Tokens>) -> impl IntoView {
    view! {
        <ReactiveResourceView resource let:list>
            <ul class="box rows" aria-label="Tokens">
                <Show when=move || list.read().tokens.is_empty()>
                    <li class="hint">"No tokens yet."</li>
                </Show>
                <KeyedRows each=move || list.get().tokens key=|token| token.id.clone() let:token>
                    <TokenRow token />
                </KeyedRows>
            </ul>
        </ReactiveResourceView>
    }
}

#[component]
fn TokenRow(token: Token) -> impl IntoView {
    let summary = format!("{} · created by {} ", describe_access(token.access), token.created_by);
    view! {
        <li class="row">
            <div class="grow">
                <strong>{token.name.clone()}</strong>
                <p class="hint">{summary} <RelativeTime time=token.created_at /></p>
            </div>
            <DialogButton text="Revoke" class="small danger" clone:token>
                <RevokeDialog token=token.clone() />
            </DialogButton>
        </li>
    }
}

#[component]
fn RevokeDialog(token: Token) -> impl IntoView {
    let Token { id, name, .. } = token;
    view! {
        <ConfirmDialog
            question=format!("Revoke “{name}”?")
            action="Revoke"
            mutation=Mutation::new(&[Topic::Tokens])
            on_confirm=move || API.revoke_token(&id)
        >
            <p>
                "Whatever uses this token loses its access at once. To let it back in, create a new one."
            </p>
        </ConfirmDialog>
    }
}

fn describe_access(level: AccessLevel) -> &'static str {
    match level {
        AccessLevel::Read => "Read only",
        AccessLevel::Write => "Read and write",
    }
}
