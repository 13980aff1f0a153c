//! A skill's Sharing page.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use skillshelf_api_types::{Grant, Role, ShareTarget, Skill, pages::SkillTab};
use skillshelf_format::Name;

use super::{
    controller::ShareController,
    enabled_switch::EnabledSwitch,
    grants::GrantsSection,
    ownership::{RemoveShareDialog, RenameForm, TransferForm},
};
use crate::{
    data::{ApiClient, Result, Topic, use_live_resource},
    pages::reader::SkillPageHeader,
    routing::{scope_to_name_param, use_workspace},
    session::WithRole,
    ui::{DialogButton, KeyedRows, ProblemAlert, ReactiveResourceView, Switch},
};

/// The data of the page. The lists are empty if another workspace owns the skill.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct SharingData {
    skill: Skill,
    share_targets: Vec<ShareTarget>,
    grants: Vec<Grant>,
    /// The users who can be given a grant.
    grant_candidates: Vec<Name>,
}

#[component]
pub fn SkillSharing() -> impl IntoView {
    let workspace = use_workspace();
    scope_to_name_param("name", move |name| {
        let resource = use_live_resource(
            &[Topic::Sharing, Topic::Skills],
            move || (workspace.get(), name.clone()),
            fetch_sharing_data,
        );
        view! {
            <div class="page reader">
                <ReactiveResourceView resource children=render_page />
            </div>
        }
        .into_any()
    })
}

async fn fetch_sharing_data(
    api: ApiClient,
    (workspace, name): (Name, Name),
) -> Result<SharingData> {
    let mut data = SharingData {
        skill: api.get_skill(&workspace, &name).await?.skill,
        share_targets: Vec::new(),
        grants: Vec::new(),
        grant_candidates: Vec::new(),
    };
    if data.skill.owner == workspace {
        let access_list = api.get_access_list(&workspace, &name).await?;
        data.share_targets = access_list.workspaces;
        data.grants = access_list.grants;
        let handles = api.list_users().await?.users.into_iter().map(|user| user.handle);
        // The owner of a personal workspace needs no grant.
        data.grant_candidates = handles.filter(|handle| *handle != workspace).collect();
    }
    Ok(data)
}

fn render_page(data: Memo<SharingData>) -> impl IntoView {
    let workspace = use_workspace();
    let skill = Memo::new(move |_| data.read().skill.clone());
    // These are created outside the `Show`, so that they outlive a change of owner.
    let grants = Signal::derive(move || data.read().grants.clone());
    let candidates = Memo::new(move |_| data.read().grant_candidates.clone());
    let transfer_targets = Memo::new(move |_| {
        let targets = &data.read().share_targets;
        let available_targets = targets.iter().filter(|target| target.unavailable_reason.is_none());
        available_targets.map(|target| target.slug.clone()).collect()
    });
    view! {
        <SkillPageHeader skill tab=SkillTab::Sharing />
        <Show
            when=move || skill.read().owner == workspace.get()
            fallback=move || view! { <IncomingShareControls skill /> }
        >
            <SharesSection data />
            <GrantsSection name=skill.read_untracked().name.clone() grants candidates />
            <AvailabilitySection skill />
            <OwnershipSection skill transfer_targets />
        </Show>
    }
}

#[component]
fn SharesSection(data: Memo<SharingData>) -> impl IntoView {
    let controller = ShareController::new();
    let render_row = move |ShareTarget { slug, shared, unavailable_reason }| {
        let slug_text = slug.to_string();
        let label = format!("Share with {slug}");
        let disabled = unavailable_reason.is_some();
        let on_toggle = move || {
            let name = data.read_untracked().skill.name.clone();
            controller.set_shared(vec![name], slug.clone(), !shared);
        };
        view! {
            <li class="row">
                <strong class="grow">{slug_text}</strong>
                <span class="hint">{unavailable_reason}</span>
                <Switch checked=shared label disabled on_toggle />
            </li>
        }
    };
    view! {
        <section class="section">
            <h2>"Workspaces"</h2>
            <ul class="box rows compact" aria-label="Workspaces">
                <Show when=move || data.read().share_targets.is_empty()>
                    <li class="hint">"The account has no other workspace yet."</li>
                </Show>
                <KeyedRows
                    each=move || data.read().share_targets.clone()
                    key=|target| target.slug.to_string()
                    children=render_row
                />
            </ul>
            <ProblemAlert mutation=controller.mutation />
        </section>
    }
}

#[component]
fn AvailabilitySection(skill: Memo<Skill>) -> impl IntoView {
    view! {
        <section class="section">
            <h2>"Availability"</h2>
            <ul class="box rows compact">
                <li class="row">
                    <span class="grow">"Agents in this workspace can use it"</span>
                    <EnabledSwitch skill />
                </li>
                <li class="row">
                    <span class="grow">"Agents anywhere can use it"</span>
                    <EnabledSwitch skill is_global=true />
                </li>
            </ul>
        </section>
    }
}

#[component]
fn OwnershipSection(skill: Memo<Skill>, transfer_targets: Memo<Vec<Name>>) -> impl IntoView {
    view! {
        <section class="section">
            <h2>"Name and owner"</h2>
            <p class="hint">
                "Its history, shares and grants follow it. References in other skills are not rewritten."
            </p>
            <RenameForm skill />
            <WithRole role=Role::Manager>
                <TransferForm skill targets=transfer_targets />
            </WithRole>
        </section>
    }
}

/// The controls for a `skill` that another workspace owns.
#[component]
fn IncomingShareControls(skill: Memo<Skill>) -> impl IntoView {
    let owner_text = move || {
        let owner = &skill.read().owner;
        format!("It belongs to {owner}, and only there can it be changed or shared.")
    };
    view! {
        <ul class="box rows">
            <li class="row">
                <span class="grow">"Agents in this workspace can use it"</span>
                <EnabledSwitch skill />
            </li>
            <li class="row">
                <span class="grow">{owner_text}</span>
                <DialogButton text="Give back" class="small danger">
                    <RemoveShareDialog skill=skill.get() />
                </DialogButton>
            </li>
        </ul>
    }
}
