//! The users and invites of the account.

use leptos::prelude::*;
use skillshelf_api_types::{AccountRole, Invite, RoleRequest, User};
use strum::VariantArray;

use super::{
    MembersData,
    password_reset::ResetPasswordDialog,
    removal::RemoveUserDialog,
    role::{RoleSelect, build_role_options},
};
use crate::{
    data::{API, Mutation, Topic},
    model::text::capitalize,
    ui::{
        Alert, Button, DialogButton, Field, Form, KeyedRows, ProblemAlert, RelativeTime, Select,
        Snippet, SubmitButton, Tone,
    },
};

/// An invite or reset link that has just been created. The server returns it only once.
#[derive(Clone)]
pub struct CreatedLink {
    pub instruction: String,
    pub url: String,
}

#[derive(Clone, PartialEq)]
struct UserItem {
    user: User,
    is_current_user: bool,
    /// The roles that the current user can assign and manage.
    manageable_roles: Vec<AccountRole>,
}

/// Returns the roles that a user with `own_role` manages: all for an owner, or else the lower ones.
fn list_manageable_roles(own_role: AccountRole) -> Vec<AccountRole> {
    let is_manageable = |role: &AccountRole| own_role == AccountRole::Owner || *role < own_role;
    AccountRole::VARIANTS.iter().copied().filter(is_manageable).collect()
}

fn list_user_items(data: &MembersData) -> Vec<UserItem> {
    let create_item = |user: &User| UserItem {
        user: user.clone(),
        is_current_user: user.handle == data.current_user.handle,
        manageable_roles: list_manageable_roles(data.current_user.role),
    };
    data.users.iter().map(create_item).collect()
}

#[component]
pub(super) fn AccountSection(data: Memo<MembersData>) -> impl IntoView {
    let created_link = RwSignal::new(None::<CreatedLink>);
    let revocation = Mutation::with_cooldown(&[Topic::Members]);
    let link_alert = move || {
        let CreatedLink { instruction, url } = created_link.get()?;
        Some(view! {
            <Alert tone=Tone::Success>
                <p>{instruction} " It works once, within seven days, and is not shown again."</p>
                <Snippet text=url description="the link" />
            </Alert>
        })
    };
    view! {
        <section class="section">
            <h2>{move || format!("In the account {}", data.read().current_user.account)}</h2>
            <ul class="box rows compact" aria-label="People">
                <KeyedRows
                    each=move || list_user_items(&data.read())
                    key=|item| item.user.handle.to_string()
                    let:item
                >
                    <UserRow item created_link />
                </KeyedRows>
                <KeyedRows
                    each=move || data.read().invites.clone()
                    key=|invite| invite.id.clone()
                    let:invite
                >
                    <InviteRow invite mutation=revocation created_link />
                </KeyedRows>
            </ul>
            <ProblemAlert mutation=revocation />
            <InviteForm data created_link />
            {link_alert}
        </section>
    }
}

#[component]
fn UserRow(item: UserItem, created_link: RwSignal<Option<CreatedLink>>) -> impl IntoView {
    let UserItem { user: User { handle, role }, is_current_user, manageable_roles } = item;
    let is_manageable = manageable_roles.contains(&role);
    let handle = StoredValue::new(handle);
    let reset_button = (is_manageable && !is_current_user).then(|| {
        view! {
            <DialogButton text="Reset password" class="small">
                <ResetPasswordDialog handle=handle.get_value() created_link />
            </DialogButton>
        }
    });
    let role_control = if manageable_roles.len() > 1 {
        view! { <RoleSelect handle=handle.get_value() role roles=manageable_roles /> }.into_any()
    } else {
        view! { <span class="hint">{capitalize(role)}</span> }.into_any()
    };
    let remove_button = (is_manageable || is_current_user).then(|| {
        let text = if is_current_user { "Leave" } else { "Remove" };
        view! {
            <DialogButton text class="small danger">
                <RemoveUserDialog handle=handle.get_value() is_current_user />
            </DialogButton>
        }
    });
    view! {
        <li class="row wrap user-row">
            <strong class="grow">{handle.read_value().to_string()}</strong>
            {reset_button}
            {role_control}
            {remove_button}
        </li>
    }
    .into_any()
}

#[component]
fn InviteRow(
    invite: Invite,
    mutation: Mutation,
    created_link: RwSignal<Option<CreatedLink>>,
) -> impl IntoView {
    let Invite { id, role, created_by, created_at } = invite;
    let revoke_invite = move || {
        let request = API.revoke_invite(&id);
        mutation.dispatch(async move { request.await.map(|()| created_link.set(None)) });
    };
    view! {
        <li class="row wrap user-row">
            <span class="grow hint">
                {format!("An invite for the {role} role, made by {created_by} ")}
                <RelativeTime time=created_at />
            </span>
            <Button class="small" disabled=mutation.is_pending on_click=revoke_invite>
                "Withdraw"
            </Button>
        </li>
    }
}

/// The form that creates an invite. Renders nothing for a user who manages no role.
#[component]
fn InviteForm(
    data: Memo<MembersData>,
    created_link: RwSignal<Option<CreatedLink>>,
) -> impl IntoView {
    let own_role = Memo::new(move |_| data.read().current_user.role);
    let role = RwSignal::new(AccountRole::Member);
    let mutation = Mutation::new(&[Topic::Members]);
    let create_invite = move || {
        let request = API.create_invite(&RoleRequest { role: role.get() });
        mutation.dispatch(async move {
            let instruction = "Send this invite to one person.".to_owned();
            created_link.try_set(Some(CreatedLink { instruction, url: request.await?.url }));
            Ok(())
        });
    };
    move || {
        let options = build_role_options(&list_manageable_roles(own_role.get()));
        (!options.is_empty()).then(|| {
            view! {
                <Form class="inline" mutation on_submit=create_invite>
                    <Field label="Invite as">
                        <Select value=role options />
                    </Field>
                    <SubmitButton mutation>"Create invite link"</SubmitButton>
                </Form>
            }
        })
    }
}
