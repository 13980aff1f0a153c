//! The page that creates a workspace.

use leptos::prelude::*;
use leptos_meta::Title;
use skillshelf_api_types::{
    self as api, AgentWrites,
    pages::{self, Tab},
};

use super::setup_tab::AgentWritesField;
use crate::{
    data::{API, Mutation},
    routing::use_navigator,
    session::use_session,
    ui::{Field, Form, SubmitButton, TextInput},
};

#[component]
pub fn NewWorkspace() -> impl IntoView {
    let session = use_session();
    let navigator = use_navigator();
    let slug = RwSignal::new(String::new());
    let agent_writes = RwSignal::new(AgentWrites::Review);
    let mutation = Mutation::new(&[]);
    let create_workspace = move || {
        let body = api::NewWorkspace { slug: slug.get(), agent_writes: Some(agent_writes.get()) };
        mutation.dispatch(async move {
            let workspace = API.create_workspace(&body).await?;
            // Unlike an invalidation, this makes the next page wait for the user's new role.
            session.refetch();
            navigator.push_url(pages::build_tab_path(&workspace.slug, Tab::Skills));
            Ok(())
        });
    };
    view! {
        <Title text="New workspace" />
        <div class="page narrow">
            <header>
                <h1>"New workspace"</h1>
                <p class="hint">
                    "A workspace is a set of skills and the agents connected to it. You will manage this one."
                </p>
            </header>
            <Form mutation on_submit=create_workspace>
                <Field label="Name" hint="Lowercase letters, digits and hyphens.">
                    <TextInput
                        value=slug
                        attr:placeholder="platform-team"
                        attr:required
                        attr:autofocus
                    />
                </Field>
                <AgentWritesField value=agent_writes />
                <SubmitButton mutation>"Create workspace"</SubmitButton>
            </Form>
        </div>
    }
    .into_any()
}
