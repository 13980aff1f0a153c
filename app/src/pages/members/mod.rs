//! The Members tab: the members of the workspace, the users of the account, and workspace settings.

mod account;
mod feed_rotation;
mod password_reset;
mod removal;
mod role;
mod settings;
mod workspace;

use leptos::prelude::*;
use leptos_meta::Title;
use serde::{Deserialize, Serialize};
use skillshelf_api_types::{CurrentUser, Invite, Member, Role, User, Users, Workspace};
use skillshelf_format::Name;

use self::{account::AccountSection, settings::SettingsSection, workspace::WorkspaceSection};
use crate::{
    data::{ApiClient, Result, Topic, use_live_resource},
    routing::use_workspace,
    ui::ReactiveResourceView,
};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct MembersData {
    workspace: Workspace,
    members: Vec<Member>,
    users: Vec<User>,
    invites: Vec<Invite>,
    current_user: CurrentUser,
}

impl MembersData {
    /// Returns whether the current user can change the workspace's members and settings.
    fn can_manage_workspace(&self) -> bool {
        self.workspace.role == Role::Manager && !self.workspace.personal
    }
}

#[component]
pub fn MembersTab() -> impl IntoView {
    let workspace = use_workspace();
    let resource =
        use_live_resource(&[Topic::Members], move || workspace.get(), fetch_members_data);
    view! {
        <Title text=format!("Members of {}", workspace.get()) />
        <h1>"Members"</h1>
        <ReactiveResourceView resource let:data>
            <WorkspaceSection data />
            <AccountSection data />
            <Show when=move || data.read().can_manage_workspace()>
                <SettingsSection />
            </Show>
        </ReactiveResourceView>
    }
    .into_any()
}

async fn fetch_members_data(api: ApiClient, slug: Name) -> Result<MembersData> {
    let (workspace, members, Users { users, invites }, current_user) = futures::try_join!(
        api.get_workspace(&slug),
        api.list_members(&slug),
        api.list_users(),
        api.get_current_user(),
    )?;
    Ok(MembersData { workspace, members: members.members, users, invites, current_user })
}
