//! The members of the workspace.

use leptos::prelude::*;
use skillshelf_api_types::{FeedOptions, Member, Role};
use skillshelf_format::Name;
use strum::VariantArray;

use super::{
    MembersData,
    feed_rotation::{FeedRotation, FeedScope},
    role::{AssignableRole, RoleSelect, build_role_options},
};
use crate::{
    data::{API, Mutation, Topic},
    model::text::capitalize,
    routing::use_workspace,
    ui::{ConfirmDialog, DialogButton, Field, Form, KeyedRows, Select, SubmitButton, TargetSelect},
};

#[derive(Clone, PartialEq)]
struct MemberItem {
    member: Member,
    /// Whether the current user can change or remove this membership.
    is_editable: bool,
}

fn list_member_items(data: &MembersData) -> Vec<MemberItem> {
    let create_item = |member: &Member| MemberItem {
        member: member.clone(),
        is_editable: data.can_manage_workspace() && !member.by_account,
    };
    data.members.iter().map(create_item).collect()
}

/// Returns the handles of the account's users who are not members of the workspace.
fn list_non_members(data: &MembersData) -> Vec<Name> {
    let handles = data.users.iter().map(|user| &user.handle);
    let is_member = |handle: &Name| data.members.iter().any(|member| member.handle == *handle);
    handles.filter(|handle| !is_member(handle)).cloned().collect()
}

#[component]
pub(super) fn WorkspaceSection(data: Memo<MembersData>) -> impl IntoView {
    let description = move || {
        if data.read().workspace.personal {
            "This is your personal workspace, and it is private."
        } else {
            "Viewers read. Editors also write, import and share. Managers also review, and change this page."
        }
    };
    view! {
        <section class="section">
            <h2>"In this workspace"</h2>
            <p class="hint">{description}</p>
            <ul class="box rows compact" aria-label="Members">
                <KeyedRows
                    each=move || list_member_items(&data.read())
                    key=|item| item.member.handle.to_string()
                    let:item
                >
                    <MemberRow item />
                </KeyedRows>
            </ul>
            <AddMemberForm data />
        </section>
    }
}

#[component]
fn MemberRow(item: MemberItem) -> impl IntoView {
    let Member { handle, role, by_account } = item.member;
    let name = handle.to_string();
    let controls = if item.is_editable {
        view! {
            <RoleSelect handle=handle.clone() role roles=Role::VARIANTS.to_vec() />
            <DialogButton text="Remove" class="small danger">
                <RemoveMemberDialog handle=handle.clone() role />
            </DialogButton>
        }
        .into_any()
    } else {
        let suffix = by_account.then_some(", through the account");
        view! { <span class="hint">{capitalize(role)} {suffix}</span> }.into_any()
    };
    view! {
        <li class="row wrap user-row">
            <strong class="grow">{name}</strong>
            {controls}
        </li>
    }
}

#[component]
fn RemoveMemberDialog(handle: Name, role: Role) -> impl IntoView {
    let workspace = use_workspace().get();
    let should_rotate_feed = RwSignal::new(true);
    let question = format!("Remove {handle} from this workspace?");
    let feed_rotation = (role >= Role::MIN_FEED_ROLE).then(|| {
        view! {
            <FeedRotation
                handle=handle.clone()
                scope=FeedScope::Workspace
                checked=should_rotate_feed
            />
        }
    });
    let mutation = Mutation::new(&[Topic::Members]);
    let remove_member = move || {
        let options = FeedOptions { keep_feeds: !should_rotate_feed.get() };
        API.remove_member(&workspace, &handle, &options)
    };
    view! {
        <ConfirmDialog question action="Remove" mutation on_confirm=remove_member>
            <p>
                "They lose access at once, and the agent tokens that they made here stop working until they are added again."
            </p>
            {feed_rotation}
        </ConfirmDialog>
    }
}

/// The form that adds a member. Renders nothing unless the current user can add someone.
#[component]
fn AddMemberForm(data: Memo<MembersData>) -> impl IntoView {
    let workspace = use_workspace();
    let candidates = Memo::new(move |_| list_non_members(&data.read()));
    let selected_handle = RwSignal::new(None::<Name>);
    let role = RwSignal::new(Role::Editor);
    let mutation = Mutation::new(&[Topic::Members]);
    let add_member = move || {
        let Some(handle) = selected_handle.get() else { return };
        let request = role.get().assign_to(&handle, &workspace.get(), &FeedOptions::default());
        mutation.dispatch(async move { request.await.map(|()| selected_handle.set(None)) });
    };
    let disabled = Signal::derive(move || selected_handle.read().is_none());
    let is_visible = move || data.read().can_manage_workspace() && !candidates.read().is_empty();
    view! {
        <Show when=is_visible>
            <Form class="inline" mutation on_submit=add_member>
                <Field label="Person">
                    <TargetSelect value=selected_handle names=candidates />
                </Field>
                <Field label="Role">
                    <Select value=role options=build_role_options(Role::VARIANTS) />
                </Field>
                <SubmitButton mutation disabled>
                    "Add"
                </SubmitButton>
            </Form>
        </Show>
    }
}
