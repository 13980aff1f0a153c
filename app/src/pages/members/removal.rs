//! The dialog that removes a user from the account, and revokes or reassigns their agent tokens.

use leptos::prelude::*;
use skillshelf_api_types::{AgentToken, UserRemovalOptions, pages};
use skillshelf_format::Name;

use super::feed_rotation::{FeedRotation, FeedScope};
use crate::{
    data::{API, Mutation, Topic, fetch_once},
    routing::load_document,
    ui::ConfirmDialog,
};

#[component]
pub fn RemoveUserDialog(handle: Name, is_current_user: bool) -> impl IntoView {
    let reassigned_token_ids = RwSignal::new(Vec::new());
    let should_rotate_feeds = RwSignal::new(true);
    let (action, question) = if is_current_user {
        ("Leave", "Leave the account?".to_owned())
    } else {
        ("Remove", format!("Remove {handle} from the account?"))
    };
    let consequence = format!(
        "Sign-ins and personal tokens of {handle} end at once. Their personal workspace becomes a team workspace, which the account’s admins can see."
    );
    // `CurrentUser` is invalidated because an admin gains the removed user's workspace. A user who
    // leaves is signed out, so any refetch would fail.
    let mutation =
        Mutation::new(if is_current_user { &[] } else { &[Topic::Members, Topic::CurrentUser] });
    let handle = StoredValue::new(handle);
    let remove_user = move || {
        let options = UserRemovalOptions {
            reassign: reassigned_token_ids.get(),
            keep_feeds: !should_rotate_feeds.get(),
        };
        let request = API.remove_user(&handle.read_value(), &options).discard_body();
        async move {
            request.await?;
            if is_current_user {
                load_document(pages::SIGN_IN);
            }
            Ok(())
        }
    };
    view! {
        <ConfirmDialog question action mutation on_confirm=remove_user>
            <p>{consequence}</p>
            <TokenChecklist handle=handle.get_value() is_current_user reassigned_token_ids />
            <FeedRotation
                handle=handle.get_value()
                scope=FeedScope::Account
                checked=should_rotate_feeds
            />
        </ConfirmDialog>
    }
}

/// Lists the agent tokens of the user `handle`. Checking one adds its id to `reassigned_token_ids`.
#[component]
fn TokenChecklist(
    handle: Name,
    is_current_user: bool,
    reassigned_token_ids: RwSignal<Vec<String>>,
) -> impl IntoView {
    let response = fetch_once(API.list_user_agent_tokens(&handle));
    let render_row = move |AgentToken { id, name, workspace }| {
        let handle_change = move |event| {
            let mut reassigned_token_ids = reassigned_token_ids.write();
            reassigned_token_ids.retain(|other| *other != id);
            if event_target_checked(&event) {
                reassigned_token_ids.push(id.clone());
            }
        };
        view! {
            <label class="row">
                <input type="checkbox" hidden=is_current_user on:change=handle_change />
                {format!("{name}, in {workspace}")}
            </label>
        }
    };
    let introduction = if is_current_user {
        "These agent tokens are revoked:"
    } else {
        "These agent tokens are revoked, except those that you tick, which become yours:"
    };
    move || {
        let tokens = response.get()?.tokens;
        (!tokens.is_empty()).then(|| {
            view! {
                <div class="stack tight">
                    <p>{introduction}</p>
                    {tokens.into_iter().map(render_row).collect_view()}
                </div>
            }
        })
    }
}
