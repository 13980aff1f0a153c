//! The form that adds or edits an MCP server.

use leptos::prelude::*;
use skillshelf_api_types::McpDefinition;
use skillshelf_format::Name;

use crate::{
    data::{API, Mutation, Topic, create_problem},
    ui::{Button, Field, Form, SubmitButton, TextInput},
};

/// The values of the form's fields. A row's Edit button fills them in.
#[derive(Clone, Copy, Default)]
pub struct McpFormState {
    pub is_open: RwSignal<bool>,
    name: RwSignal<String>,
    description: RwSignal<String>,
    url_or_command: RwSignal<String>,
    /// The names of environment variables, separated by commas or whitespace.
    credentials: RwSignal<String>,
    unavailable_reason: RwSignal<String>,
}

impl McpFormState {
    /// Shows the form, filled in with `name` and `definition`.
    pub fn open_form(self, name: &str, definition: McpDefinition) {
        self.name.set(name.to_owned());
        self.description.set(definition.description);
        self.url_or_command.set(definition.url_or_command);
        self.credentials.set(definition.credentials.join(", "));
        self.unavailable_reason.set(definition.unavailable_reason.unwrap_or_default());
        self.is_open.set(true);
    }

    fn to_definition(self) -> McpDefinition {
        let credentials = self.credentials.read().replace(',', " ");
        McpDefinition {
            description: self.description.get(),
            url_or_command: self.url_or_command.get(),
            credentials: credentials.split_whitespace().map(str::to_owned).collect(),
            unavailable_reason: Some(self.unavailable_reason.get()),
        }
    }
}

#[component]
pub fn McpServerForm(state: McpFormState) -> impl IntoView {
    let mutation = Mutation::new(&[Topic::McpServers]);
    let save_server = move || {
        let name = state.name.read().trim().parse::<Name>();
        let definition = state.to_definition();
        mutation.dispatch(async move {
            API.set_mcp_server(&name.map_err(create_problem)?, &definition).await?;
            state.is_open.try_set(false);
            Ok(())
        });
    };
    view! {
        <Form mutation on_submit=save_server>
            <Field label="Server name">
                <TextInput value=state.name attr:required />
            </Field>
            <Field label="What it is for">
                <TextInput value=state.description attr:required />
            </Field>
            <Field label="URL or command">
                <TextInput value=state.url_or_command attr:required />
            </Field>
            <Field
                label="Credentials"
                hint="The names of environment variables, such as GITHUB_TOKEN. Never their values."
            >
                <TextInput value=state.credentials />
            </Field>
            <Field label="Why it is unavailable" hint="Leave this empty while it may be used.">
                <TextInput value=state.unavailable_reason />
            </Field>
            <div class="row">
                <SubmitButton mutation>"Save server"</SubmitButton>
                <Button on_click=move || state.is_open.set(false)>"Cancel"</Button>
            </div>
        </Form>
    }
    .into_any()
}
