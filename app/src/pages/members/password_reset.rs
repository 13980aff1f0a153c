//! The dialog that resets a user's password, and revokes their agent tokens.

use leptos::prelude::*;
use skillshelf_api_types::{AgentToken, AgentTokens, ResetOptions};
use skillshelf_format::Name;

use super::account::CreatedLink;
use crate::{
    data::{API, Mutation, Topic, fetch_once},
    ui::ConfirmDialog,
};

/// Resets the password of the user `handle`, and stores the reset link in `created_link`.
#[component]
pub fn ResetPasswordDialog(
    handle: Name,
    created_link: RwSignal<Option<CreatedLink>>,
) -> impl IntoView {
    let question = format!("Reset {handle}’s password?");
    let tokens = fetch_once(API.list_user_agent_tokens(&handle));
    let kept_token_ids = RwSignal::new(Vec::new());
    // A reset also revokes the user's invites.
    let mutation = Mutation::new(&[Topic::Members]);
    let reset_password = move || {
        let request = API.reset_password(&handle, &ResetOptions { keep: kept_token_ids.get() });
        let instruction = format!("Send this to {handle}, to choose a new password.");
        async move {
            created_link.try_set(Some(CreatedLink { instruction, url: request.await?.url }));
            Ok(())
        }
    };
    view! {
        <ConfirmDialog question action="Reset password" mutation on_confirm=reset_password>
            <p>
                "Their password, personal tokens and invites stop working, their browsers are signed out, and you get a link to send them."
            </p>
            <TokenChecklist tokens kept_token_ids />
        </ConfirmDialog>
    }
}

/// Shows a checked box for each of `tokens`. Unchecking one adds its id to `kept_token_ids`.
#[component]
fn TokenChecklist(
    tokens: RwSignal<Option<AgentTokens>>,
    kept_token_ids: RwSignal<Vec<String>>,
) -> impl IntoView {
    let render_row = move |AgentToken { id, name, workspace }| {
        let handle_change = move |event| {
            let mut kept_token_ids = kept_token_ids.write();
            kept_token_ids.retain(|other| *other != id);
            if !event_target_checked(&event) {
                kept_token_ids.push(id.clone());
            }
        };
        view! {
            <label class="check">
                <input type="checkbox" checked on:change=handle_change />
                <span>{format!("{name}, in {workspace}")}</span>
            </label>
        }
    };
    move || match tokens.get() {
        None => view! { <p>"The agent tokens that they made are revoked too."</p> }.into_any(),
        Some(AgentTokens { tokens, .. }) if tokens.is_empty() => ().into_any(),
        Some(AgentTokens { tokens, .. }) => view! {
            <div class="stack tight">
                <p>"Also revoke these agent tokens, which they made:"</p>
                {tokens.into_iter().map(render_row).collect_view()}
            </div>
        }
        .into_any(),
    }
}
