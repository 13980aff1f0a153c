//! The account's list of MCP servers, which admins edit and the `findMcp` tool searches.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use skillshelf_api_types::{AccountRole, McpDefinition, McpServer};
use skillshelf_format::Name;

use super::mcp_server_form::{McpFormState, McpServerForm};
use crate::{
    data::{API, ApiClient, Mutation, Result, Topic, use_live_resource},
    routing::use_workspace,
    ui::{Button, ConfirmDialog, DialogButton, KeyedRows, ReactiveResourceView},
};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct ServerList {
    servers: Vec<McpServer>,
    can_edit: bool,
}

#[component]
pub fn McpServersSection() -> impl IntoView {
    let workspace = use_workspace();
    let resource =
        use_live_resource(&[Topic::McpServers], move || workspace.get(), fetch_server_list);
    view! { <ReactiveResourceView resource is_optional=true children=render_section /> }
}

async fn fetch_server_list(api: ApiClient, workspace: Name) -> Result<ServerList> {
    let can_edit = api.get_current_user().await?.role >= AccountRole::Admin;
    Ok(ServerList { servers: api.list_mcp_servers(&workspace).await?.servers, can_edit })
}

fn render_section(list: Memo<ServerList>) -> impl IntoView {
    let form = McpFormState::default();
    let can_edit = move || list.read().can_edit;
    let has_servers = move || !list.read().servers.is_empty();
    let list_rows = move || {
        let ServerList { servers, can_edit } = list.get();
        servers.into_iter().map(|server| (server, can_edit)).collect()
    };
    let render_row = move |(server, can_edit)| view! { <ServerRow server can_edit form /> };
    let open_empty_form = move || form.open_form("", McpDefinition::default());
    let add_button = move || {
        view! {
            <div>
                <Button on_click=open_empty_form>"Add an MCP server"</Button>
            </div>
        }
    };
    view! {
        <Show when=move || can_edit() || has_servers()>
            <section class="section">
                <h2>"MCP servers"</h2>
                <p class="hint">
                    "An agent that runs " <code>"skillshelf mcp --discover"</code>
                    " can suggest these, and add one when its user agrees. Admins keep the list, for the whole account."
                </p>
                <Show when=has_servers>
                    <ul class="box rows" aria-label="MCP servers">
                        <KeyedRows
                            each=list_rows
                            key=|(server, _): &(McpServer, bool)| server.name.to_string()
                            children=render_row
                        />
                    </ul>
                </Show>
                <Show when=can_edit>
                    <Show when=move || form.is_open.get() fallback=add_button>
                        <McpServerForm state=form />
                    </Show>
                </Show>
            </section>
        </Show>
    }
}

#[component]
fn ServerRow(server: McpServer, can_edit: bool, form: McpFormState) -> impl IntoView {
    let actions = can_edit.then(|| view! { <ServerActions server=server.clone() form /> });
    let McpServer { name, definition } = server;
    let requirements = definition.describe_credentials();
    let is_unavailable = definition.unavailable_reason.is_some();
    view! {
        <li class="row wrap">
            <div class="grow">
                <strong>{name.to_string()}</strong>
                " "
                {is_unavailable.then(|| view! { <span class="badge danger">"Unavailable"</span> })}
                <p>{definition.unavailable_reason.unwrap_or(definition.description)}</p>
                <p class="hint">
                    <code>{definition.url_or_command}</code>
                </p>
                <p class="hint">{requirements}</p>
            </div>
            <div class="row">{actions}</div>
        </li>
    }
    .into_any()
}

#[component]
fn ServerActions(server: McpServer, form: McpFormState) -> impl IntoView {
    let name = server.name.clone();
    let label = format!("Edit {name}");
    let edit_server = move || form.open_form(server.name.as_str(), server.definition.clone());
    view! {
        <Button class="small" label on_click=edit_server>
            "Edit"
        </Button>
        <DialogButton text="Remove" class="small danger">
            <RemoveServerDialog name=name.clone() />
        </DialogButton>
    }
}

#[component]
fn RemoveServerDialog(name: Name) -> impl IntoView {
    let question = format!("Take {name} off the list?");
    view! {
        <ConfirmDialog
            question
            action="Remove"
            mutation=Mutation::new(&[Topic::McpServers])
            on_confirm=move || API.delete_mcp_server(&name)
        >
            <p>"Agents stop suggesting it. It stays wherever it has been added."</p>
        </ConfirmDialog>
    }
}
