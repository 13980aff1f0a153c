//! The Sharing tab: the workspace's outgoing and incoming shares.

use leptos::prelude::*;
use leptos_meta::Title;
use skillshelf_api_types::{
    Role, SharingGrid, Skill,
    pages::{self, Tab},
};
use skillshelf_format::{Count, Name};

use super::{
    controller::ShareController, enabled_switch::EnabledSwitch, grid::Grid, grid_state::GridState,
    ownership::RemoveShareDialog,
};
use crate::{
    data::{ApiClient, Result, Topic, use_live_resource},
    routing::use_workspace,
    ui::{DialogButton, EmptyState, Icon, KeyedRows, ProblemAlert, ReactiveResourceView},
};

/// The maximum number of incoming shares that are listed.
const MAX_INCOMING_COUNT: usize = 100;

#[component]
pub fn SharingTab() -> impl IntoView {
    let workspace = use_workspace();
    let resource = use_live_resource(
        &[Topic::Sharing, Topic::Skills],
        move || workspace.get(),
        fetch_role_and_grid,
    );
    view! {
        <Title text=format!("Sharing in {}", workspace.get()) />
        <header>
            <h1>"Sharing"</h1>
            <p class="hint">
                "A shared skill is the same skill, live. The other workspace can use it, and cannot change it."
            </p>
        </header>
        <ReactiveResourceView resource children=render_sections />
    }
    .into_any()
}

async fn fetch_role_and_grid(api: ApiClient, slug: Name) -> Result<(Role, SharingGrid)> {
    let (workspace, grid) =
        futures::try_join!(api.get_workspace(&slug), api.get_sharing_grid(&slug))?;
    Ok((workspace.role, grid))
}

fn render_sections(data: Memo<(Role, SharingGrid)>) -> impl IntoView {
    let can_share = Memo::new(move |_| data.with(|(role, _)| *role >= Role::Editor));
    let grid = Memo::new(move |_| data.with(|(_, grid)| grid.clone()));
    let state = GridState::new(grid, can_share);
    let controller = ShareController::new();
    let has_cells =
        move || grid.with(|grid| !grid.workspaces.is_empty() && !grid.skills.is_empty());
    view! {
        <ProblemAlert mutation=controller.mutation />
        <Show when=has_cells fallback=EmptyGrid>
            <Grid state controller />
        </Show>
        <IncomingShares grid can_share />
    }
}

#[component]
fn EmptyGrid() -> impl IntoView {
    view! {
        <div class="box">
            <EmptyState icon=Icon::Users title="Nothing to share yet">
                <p>
                    "Sharing needs a skill of this workspace’s own, and "
                    <a href=pages::NEW_WORKSPACE>"another workspace"</a> " to lend it to."
                </p>
            </EmptyState>
        </div>
    }
}

#[component]
fn IncomingShares(grid: Memo<SharingGrid>, can_share: Memo<bool>) -> impl IntoView {
    let workspace = use_workspace();
    let list_rows = move || {
        let can_share = can_share.get();
        let skills = &grid.read().borrowed;
        skills.iter().take(MAX_INCOMING_COUNT).map(|skill| (skill.clone(), can_share)).collect()
    };
    let omission_notice = move || {
        let omitted_count = grid.read().borrowed.len().saturating_sub(MAX_INCOMING_COUNT);
        (omitted_count > 0).then(|| {
            view! {
                <p class="hint">
                    {format!("And {} more, which are in ", Count(omitted_count as u64))}
                    <a href=pages::build_tab_path(&workspace.get(), Tab::Skills)>"the list of skills"</a> "."
                </p>
            }
        })
    };
    view! {
        <section class="section">
            <h2>"Borrowed"</h2>
            <ul class="box rows compact" aria-label="Borrowed skills">
                <Show when=move || grid.read().borrowed.is_empty()>
                    <li class="hint">"No other workspace lends this one a skill."</li>
                </Show>
                <KeyedRows
                    each=list_rows
                    key=|(skill, _)| skill.name.to_string()
                    children=render_incoming_row
                />
            </ul>
            {omission_notice}
        </section>
    }
}

fn render_incoming_row((skill, can_share): (Skill, bool)) -> impl IntoView {
    let controls = can_share.then(|| {
        let skill = Signal::stored(skill.clone());
        view! {
            <EnabledSwitch skill />
            <DialogButton text="Give back" class="small danger">
                <RemoveShareDialog skill=skill.get() />
            </DialogButton>
        }
    });
    view! {
        <li class="row wrap">
            <div class="grow">
                <a class="skill-name" href=pages::build_skill_path(&use_workspace().get(), &skill.name)>
                    {skill.name.to_string()}
                </a>
                <span class="hint">{format!(" from {}", skill.owner)}</span>
            </div>
            {controls}
        </li>
    }
}
