//! The grants on one skill.

use leptos::prelude::*;
use skillshelf_api_types::{AccessLevel, Grant, NewGrant};
use skillshelf_format::Name;

use crate::{
    data::{API, Mutation, Topic},
    model::text::capitalize,
    routing::use_workspace,
    ui::{ConfirmDialog, DialogButton, Field, Form, KeyedRows, Select, SubmitButton, TargetSelect},
};

/// Lists the `grants` on the skill `name`, with a form that adds one for a user in `candidates`.
#[component]
pub fn GrantsSection(
    name: Name,
    grants: Signal<Vec<Grant>>,
    candidates: Memo<Vec<Name>>,
) -> impl IntoView {
    let qualified_name = format!("{}:{name}", use_workspace().get());
    let name = StoredValue::new(name);
    view! {
        <section class="section">
            <h2>"People"</h2>
            <p class="hint">
                "A grant gives one person this one skill, as " <code>{qualified_name}</code> "."
            </p>
            <Show when=move || !grants.read().is_empty()>
                <ul class="box rows compact" aria-label="Grants">
                    <KeyedRows
                        each=move || grants.get()
                        key=|grant| grant.handle.to_string()
                        let:grant
                    >
                        <GrantRow name=name.get_value() grant />
                    </KeyedRows>
                </ul>
            </Show>
            <GrantForm name=name.get_value() candidates />
        </section>
    }
}

#[component]
fn GrantRow(name: Name, grant: Grant) -> impl IntoView {
    let Grant { handle, access } = grant;
    let handle_text = handle.to_string();
    view! {
        <li class="row">
            <strong class="grow">{handle_text}</strong>
            <span class="badge">{capitalize(access)}</span>
            <DialogButton text="End grant" class="small danger">
                <RemoveGrantDialog name=name.clone() handle=handle.clone() />
            </DialogButton>
        </li>
    }
}

#[component]
fn RemoveGrantDialog(name: Name, handle: Name) -> impl IntoView {
    let workspace = use_workspace().get();
    let question = format!("End {handle}’s grant?");
    view! {
        <ConfirmDialog
            question
            action="End grant"
            mutation=Mutation::new(&[Topic::Sharing])
            on_confirm=move || API.remove_grant(&workspace, &name, &handle)
        >
            <p>"They lose this skill at once, unless they also have it through a workspace."</p>
        </ConfirmDialog>
    }
}

#[component]
fn GrantForm(name: Name, candidates: Memo<Vec<Name>>) -> impl IntoView {
    let workspace = use_workspace();
    let selected_handle = RwSignal::new(None::<Name>);
    let access = RwSignal::new(AccessLevel::Read);
    let mutation = Mutation::new(&[Topic::Sharing]);
    let create_grant = move || {
        let Some(handle) = selected_handle.get() else { return };
        let grant = NewGrant { access: access.get() };
        let request = API.set_grant(&workspace.get(), &name, &handle, &grant);
        mutation.dispatch(async move { request.await.map(|()| selected_handle.set(None)) });
    };
    let options = [AccessLevel::Read, AccessLevel::Write].map(|level| (level, capitalize(level)));
    let disabled = Signal::derive(move || selected_handle.read().is_none());
    view! {
        <Form class="inline" mutation on_submit=create_grant>
            <Field label="Person">
                <TargetSelect value=selected_handle names=candidates />
            </Field>
            <Field label="Access">
                <Select value=access options=options.into() />
            </Field>
            <SubmitButton mutation disabled>
                "Grant"
            </SubmitButton>
        </Form>
    }
}
