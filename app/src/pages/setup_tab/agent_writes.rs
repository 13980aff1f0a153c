//! The setting that decides whether an agent's writes need review.

use leptos::prelude::*;
use skillshelf_api_types::{AgentWrites, Role, Workspace, WorkspaceChange};

use crate::{
    data::{API, Mutation},
    ui::use_is_hydrated,
};

/// Saves each change to the setting of `workspace` through `mutation`, and reverts it on failure.
#[component]
pub fn AgentWritesSetting(workspace: Workspace, mutation: Mutation) -> impl IntoView {
    let Workspace { slug, role, agent_writes: stored_value, .. } = workspace;
    let value = RwSignal::new(stored_value);
    let save_setting = move |new_value: AgentWrites| {
        let change = WorkspaceChange { slug: None, agent_writes: Some(new_value) };
        let request = API.update_workspace(&slug, &change);
        mutation.dispatch(async move {
            let result = request.await;
            value.try_set(result.as_ref().map_or(stored_value, |saved| saved.agent_writes));
            result.map(drop)
        });
    };
    let is_read_only = role != Role::Manager;
    view! { <AgentWritesField value on_change=save_setting is_read_only /> }
}

/// A group of radio buttons that is bound to `value`.
#[component]
pub fn AgentWritesField(
    value: RwSignal<AgentWrites>,
    #[prop(optional, into)] on_change: Option<Callback<(AgentWrites,)>>,
    #[prop(optional)] is_read_only: bool,
) -> impl IntoView {
    let is_hydrated = use_is_hydrated();
    let render_option =
        move |option: AgentWrites, title: &'static str, description: &'static str| {
            let is_checked = move || value.try_get() == Some(option);
            let handle_change = move |_| {
                value.set(option);
                if let Some(on_change) = on_change {
                    on_change.run((option,));
                }
            };
            view! {
                <label>
                    <input
                        type="radio"
                        name="agent-writes"
                        checked=is_checked
                        prop:checked=is_checked
                        on:change=handle_change
                    />
                    <span>
                        <strong>{title}</strong>
                        <span class="hint">{description}</span>
                    </span>
                </label>
            }
        };
    view! {
        <fieldset class="options" disabled=move || is_read_only || !is_hydrated.get()>
            <legend>"When an agent saves or deletes a skill"</legend>
            {render_option(
                AgentWrites::Review,
                "It waits for review",
                "No other agent sees the change until a manager approves it.",
            )}
            {render_option(
                AgentWrites::Direct,
                "It is live at once",
                "It still waits if the scan flags it, or if a workspace that reviews borrows the skill.",
            )}
        </fieldset>
    }
}
