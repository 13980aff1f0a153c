//! The Setup tab, which connects agents to the workspace.

mod agent_writes;
mod feed;
mod harness;
mod mcp_server_form;
mod mcp_servers;

use leptos::prelude::*;
use leptos_meta::Title;

pub use self::agent_writes::AgentWritesField;
use self::{
    agent_writes::AgentWritesSetting, feed::FeedSection, harness::HarnessInstructions,
    mcp_servers::McpServersSection,
};
use super::tokens::{TokenForm, TokenList};
use crate::{
    data::{Mutation, Topic, use_live_resource, use_resource},
    routing::use_workspace,
    ui::{ProblemAlert, ResourceView},
};

#[component]
pub fn SetupTab() -> impl IntoView {
    let workspace = use_workspace();
    let server_info = use_resource(|| (), |api, ()| api.get_server_info());
    let tokens = use_live_resource(
        &[Topic::Tokens],
        move || workspace.get(),
        |api, workspace| api.list_agent_tokens(&workspace),
    );
    let settings = use_live_resource(
        &[Topic::Workspace],
        move || workspace.get(),
        |api, workspace| api.get_workspace(&workspace),
    );
    let settings_mutation = Mutation::new(&[Topic::Workspace]);
    let token = RwSignal::new(None);
    view! {
        <Title text=format!("Setup of {}", workspace.get()) />
        <header>
            <h1>"Connect an agent"</h1>
            <p class="hint">
                "Agents search and load this workspace’s skills over MCP, so they always get the current version."
            </p>
        </header>
        <section class="section">
            <h2>"1. Create a token"</h2>
            <TokenForm
                workspace=workspace.get()
                name_placeholder="Claude Code on my laptop"
                secret=token
            />
        </section>
        <section class="section">
            <h2>"2. Add the server to your agent"</h2>
            <ResourceView resource=server_info let:server>
                <HarnessInstructions
                    mcp_url=format!("{}/mcp/{}", server.public_url, workspace.get())
                    token
                />
            </ResourceView>
        </section>
        <section class="section">
            <h2>"Review"</h2>
            <ResourceView resource=settings let:workspace>
                <AgentWritesSetting workspace mutation=settings_mutation />
            </ResourceView>
            <ProblemAlert mutation=settings_mutation />
        </section>
        <section class="section">
            <h2>"Agent tokens"</h2>
            <TokenList resource=tokens />
        </section>
        <FeedSection />
        <McpServersSection />
    }
    .into_any()
}
