//! The instructions that connect each agent harness to the workspace.

use leptos::prelude::*;
use serde_json::json;
use skillshelf_api_types::{Harness, SERVER_NAME};
use strum::VariantArray;

use crate::{
    routing::{use_query_builder, use_query_param, use_workspace},
    ui::Snippet,
};

struct SetupStep {
    instruction: String,
    /// The command or the configuration to copy.
    snippet: String,
}

/// Shows how to connect to `mcp_url`, for the harness in the `harness` query parameter. The
/// snippets contain `token`, or a placeholder until one has been created.
#[component]
pub fn HarnessInstructions(mcp_url: String, token: RwSignal<Option<String>>) -> impl IntoView {
    let workspace = use_workspace();
    let query_builder = use_query_builder();
    let harness_param = use_query_param("harness");
    let get_harness = move || harness_param.read().parse().unwrap_or(Harness::ClaudeCode);
    let render_tab = move |&harness: &Harness| {
        view! {
            <a
                href=move || query_builder.build_url(&[("harness", harness.slug())])
                data-noscroll
                aria-current=move || (get_harness() == harness).then_some("page")
            >
                {harness.title()}
            </a>
        }
    };
    let render_step = |(step, number): (SetupStep, usize)| {
        view! {
            <p>{step.instruction}</p>
            <Snippet text=step.snippet description=format!("step {number}") />
        }
    };
    let steps = move || {
        let token = token.get().unwrap_or_else(|| "YOUR_TOKEN".to_owned());
        let steps = list_steps(get_harness(), &mcp_url, &token);
        steps.into_iter().zip(1..).map(render_step).collect_view()
    };
    let cli_command = move || {
        format!("skillshelf setup {} --workspace {}", get_harness().slug(), workspace.get())
    };
    view! {
        <nav class="tabs" aria-label="Harness">
            {Harness::VARIANTS.iter().map(render_tab).collect_view()}
        </nav>
        <div class="stack steps">
            {steps}
            <p class="hint">"Or let the command line do both steps: " <code>{cli_command}</code></p>
        </div>
    }
}

fn list_steps(harness: Harness, url: &str, token: &str) -> Vec<SetupStep> {
    let section = harness.get_servers_key();
    let snippet = match harness {
        Harness::ClaudeCode => return list_claude_code_steps(url, token),
        Harness::Codex => {
            let headers = format!("http_headers = {{ Authorization = \"Bearer {token}\" }}");
            format!("[{section}.{SERVER_NAME}]\nurl = \"{url}\"\n{headers}")
        }
        _ => format!(
            "{:#}",
            json!({ section: { SERVER_NAME: harness.build_workspace_entry(url, token) } })
        ),
    };
    vec![SetupStep {
        instruction: format!("Add this to ~/{}.", harness.get_config_path()),
        snippet,
    }]
}

fn list_claude_code_steps(url: &str, token: &str) -> Vec<SetupStep> {
    let add_server = SetupStep {
        instruction: "Run this in a terminal.".to_owned(),
        snippet: format!(
            "claude mcp add --scope user --transport http {SERVER_NAME} {url} \\\n  --header \"Authorization: Bearer {token}\""
        ),
    };
    let allow_tools = SetupStep {
        instruction:
            "To approve all four tools with one rule, add this to ~/.claude/settings.json."
                .to_owned(),
        snippet: format!("{{\n  \"permissions\": {{ \"allow\": [\"mcp__{SERVER_NAME}__*\"] }}\n}}"),
    };
    vec![add_server, allow_tools]
}
