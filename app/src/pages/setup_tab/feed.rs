//! The feed, a URL from which other installers can download a workspace's skills.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use skillshelf_api_types::{AccountChange, AccountRole, Role, Workspace};
use skillshelf_format::Name;

use crate::{
    data::{API, ApiClient, Mutation, Result, Topic, use_live_resource},
    routing::use_workspace,
    ui::{Button, ConfirmDialog, DialogButton, ProblemAlert, Snippet},
};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct FeedSettings {
    /// It is `None` while the feed is disabled.
    url: Option<String>,
    is_account_owner: bool,
    account_allows_feeds: bool,
}

/// The feed's settings. Renders nothing unless the user manages the workspace.
#[component]
pub fn FeedSection() -> impl IntoView {
    let workspace = use_workspace();
    let resource = use_live_resource(&[Topic::Feed], move || workspace.get(), fetch_feed_settings);
    let mutation = Mutation::new(&[Topic::Feed]);
    // An error is not shown here, because the tab's other sections report it.
    let section = move || {
        let FeedSettings { url, is_account_owner, account_allows_feeds } =
            resource.get()?.ok()??;
        let can_enable = is_account_owner || account_allows_feeds;
        Some(view! {
            <section class="section">
                <h2>"Feed"</h2>
                <p class="hint">
                    "A feed lets other installers, such as npx skills, take this workspace’s own skills. Anyone who has its address can read them, with no sign-in, and installers may record the address."
                </p>
                <FeedControls url can_enable mutation />
                {is_account_owner
                    .then(|| view! { <AccountPolicy allows_feeds=account_allows_feeds /> })}
                <ProblemAlert mutation />
            </section>
        })
    };
    view! { <Transition>{section}</Transition> }.into_any()
}

/// Returns the feed settings of the workspace `slug`, or `None` if the user does not manage it.
async fn fetch_feed_settings(api: ApiClient, slug: Name) -> Result<Option<FeedSettings>> {
    let user = api.get_current_user().await?;
    let is_managed =
        |workspace: &Workspace| workspace.slug == slug && workspace.role == Role::Manager;
    if !user.workspaces.iter().any(is_managed) {
        return Ok(None);
    }
    Ok(Some(FeedSettings {
        url: api.get_feed(&slug).await?.url,
        is_account_owner: user.role == AccountRole::Owner,
        account_allows_feeds: user.allows_feeds,
    }))
}

#[component]
fn FeedControls(url: Option<String>, can_enable: bool, mutation: Mutation) -> impl IntoView {
    let workspace = use_workspace();
    let enable_feed = move || mutation.dispatch(API.enable_feed(&workspace.get()).discard_body());
    match url {
        Some(url) => view! {
            <Snippet text=format!("npx skills add {url}") description="the feed’s command" />
            <div>
                <DialogButton text="Switch the feed off" class="danger">
                    <DisableFeedDialog />
                </DialogButton>
            </div>
        }
        .into_any(),
        None if can_enable => view! {
            <div>
                <Button on_click=enable_feed>"Switch the feed on"</Button>
            </div>
        }
        .into_any(),
        None => view! { <p>"An owner of the account has to allow feeds first."</p> }.into_any(),
    }
}

#[component]
fn DisableFeedDialog() -> impl IntoView {
    let workspace = use_workspace().get();
    view! {
        <ConfirmDialog
            question="Switch the feed off?"
            action="Switch the feed off"
            mutation=Mutation::new(&[Topic::Feed])
            on_confirm=move || API.disable_feed(&workspace)
        >
            <p>
                "Its address stops working at once, and for good. Copies that were installed from it stay."
            </p>
        </ConfirmDialog>
    }
}

/// Shows whether the account allows feeds, with a button that reverses that.
#[component]
fn AccountPolicy(allows_feeds: bool) -> impl IntoView {
    let (status, action, consequence) = if allows_feeds {
        (
            "Any manager in the account can switch a feed on.",
            "Forbid feeds",
            "Every feed in the account stops working at once.",
        )
    } else {
        (
            "Only the account’s owners can switch a feed on.",
            "Allow feeds",
            "Every member manages some workspace, and can then publish its skills by an address.",
        )
    };
    let toggle_policy = move || API.update_account(&AccountChange { allows_feeds: !allows_feeds });
    view! {
        <div class="row wrap">
            <span class="hint">{status}</span>
            <DialogButton text=action class="small">
                <ConfirmDialog
                    question=format!("{action} in the whole account?")
                    action
                    mutation=Mutation::new(&[Topic::Feed])
                    on_confirm=toggle_policy
                >
                    <p>{consequence}</p>
                </ConfirmDialog>
            </DialogButton>
        </div>
    }
}
