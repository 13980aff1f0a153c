//! The option to replace the feed URLs that a user could read before losing a role.

use leptos::prelude::*;
use skillshelf_format::Name;

use crate::{
    data::{API, Result, fetch_once},
    model::text::format_names,
    routing::use_workspace,
    ui::Checkbox,
};

#[derive(Clone, Copy, PartialEq)]
pub enum FeedScope {
    /// The feed of the current workspace.
    Workspace,
    /// Every feed in the account.
    Account,
}

/// Offers to replace the feed URLs in `scope` that the user `handle` can read. Renders nothing if
/// there are none.
#[component]
pub fn FeedRotation(handle: Name, scope: FeedScope, checked: RwSignal<bool>) -> impl IntoView {
    let workspaces = fetch_once(list_feed_workspaces(use_workspace().get(), handle.clone(), scope));
    move || {
        let workspaces = workspaces.get().filter(|workspaces| !workspaces.is_empty())?;
        let label = format!(
            "Replace the feed URL of {}, which {handle} may know. Installers then need the new one.",
            format_names(&workspaces)
        );
        Some(view! { <Checkbox checked>{label}</Checkbox> })
    }
}

/// Returns the workspaces in `scope` that have a feed which the user `handle` can read.
async fn list_feed_workspaces(
    workspace: Name,
    handle: Name,
    scope: FeedScope,
) -> Result<Vec<Name>> {
    match scope {
        FeedScope::Workspace => {
            let has_feed = API.get_feed(&workspace).await?.url.is_some();
            Ok(if has_feed { vec![workspace] } else { Vec::new() })
        }
        FeedScope::Account => Ok(API.list_user_agent_tokens(&handle).await?.feeds),
    }
}
