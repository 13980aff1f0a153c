//! Changing a user's role, in a workspace or in the account.

use std::fmt::Display;

use leptos::prelude::*;
use skillshelf_api_types::{AccountRole, FeedOptions, Membership, Role, RoleRequest};
use skillshelf_format::Name;

use super::feed_rotation::{FeedRotation, FeedScope};
use crate::{
    data::{API, ApiCall, Mutation, Topic},
    model::text::capitalize,
    routing::use_workspace,
    ui::{ConfirmDialog, Select, use_dialogs},
};

/// What differs between a workspace [`Role`] and an [`AccountRole`].
pub trait AssignableRole: Copy + Ord + Display + Send + Sync + 'static {
    const SCOPE: FeedScope;
    /// The lowest role that can read a feed's URL.
    const MIN_FEED_ROLE: Self;

    /// Returns the request that gives this role to the user `handle`.
    fn assign_to(self, handle: &Name, workspace: &Name, options: &FeedOptions) -> ApiCall<()>;
}

impl AssignableRole for Role {
    const SCOPE: FeedScope = FeedScope::Workspace;
    const MIN_FEED_ROLE: Self = Self::Manager;

    fn assign_to(self, handle: &Name, workspace: &Name, options: &FeedOptions) -> ApiCall<()> {
        API.set_member(workspace, handle, &Membership { role: self }, options)
    }
}

impl AssignableRole for AccountRole {
    const SCOPE: FeedScope = FeedScope::Account;
    const MIN_FEED_ROLE: Self = Self::Admin;

    fn assign_to(self, handle: &Name, _: &Name, options: &FeedOptions) -> ApiCall<()> {
        API.set_account_role(handle, &RoleRequest { role: self }, options)
    }
}

/// Returns `roles` as the options of a [`Select`].
pub fn build_role_options<R: AssignableRole>(roles: &[R]) -> Vec<(R, String)> {
    roles.iter().map(|role| (*role, capitalize(role))).collect()
}

/// Shows the stored `role` of the user `handle`. Selecting another of `roles` asks for
/// confirmation, because a single arrow key changes a select.
#[component]
pub fn RoleSelect<R: AssignableRole>(handle: Name, role: R, roles: Vec<R>) -> impl IntoView {
    let dialogs = use_dialogs();
    let value = RwSignal::new(role);
    let label = match R::SCOPE {
        FeedScope::Workspace => format!("Role of {handle} here"),
        FeedScope::Account => format!("Account role of {handle}"),
    };
    let on_change = move |new_role: R| {
        value.set(role);
        let handle = handle.clone();
        dialogs.open_dialog(move || {
            view! { <ChangeRoleDialog handle=handle.clone() old_role=role new_role /> }
        });
    };
    view! { <Select value options=build_role_options(&roles) on_change attr:aria-label=label /> }
        .into_any()
}

#[component]
fn ChangeRoleDialog<R: AssignableRole>(handle: Name, old_role: R, new_role: R) -> impl IntoView {
    let workspace = use_workspace().get();
    let should_rotate_feeds = RwSignal::new(true);
    let scope_name = match R::SCOPE {
        FeedScope::Workspace => workspace.as_str(),
        FeedScope::Account => "the account",
    };
    let question = format!("Change the role of {handle}?");
    let consequence = format!(
        "The role of {handle} in {scope_name} changes from {old_role} to {new_role} at once."
    );
    let loses_feed_access = old_role >= R::MIN_FEED_ROLE && new_role < R::MIN_FEED_ROLE;
    let feed_rotation = loses_feed_access.then(|| {
        view! { <FeedRotation handle=handle.clone() scope=R::SCOPE checked=should_rotate_feeds /> }
    });
    let mutation = Mutation::new(&[Topic::Members]);
    let change_role = move || {
        let options = FeedOptions { keep_feeds: !should_rotate_feeds.get() };
        new_role.assign_to(&handle, &workspace, &options)
    };
    view! {
        <ConfirmDialog question action="Change role" mutation on_confirm=change_role>
            <p>{consequence}</p>
            {feed_rotation}
        </ConfirmDialog>
    }
}
