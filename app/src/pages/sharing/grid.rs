//! The table of skills by workspaces. It renders one page of rows at a time.

use leptos::prelude::*;
use skillshelf_api_types::{GridColumn, pages};
use skillshelf_format::{Count, Name};

use super::{
    controller::ShareController,
    grid_state::{GridItem, GridState},
};
use crate::{
    model::{sharing_grid::ShareCell, text::format_names},
    routing::use_workspace,
    ui::{Button, KeyedRows, Switch, TargetSelect, TextInput, use_is_hydrated},
};

#[component]
pub fn Grid(state: GridState, controller: ShareController) -> impl IntoView {
    let list_rows = move || {
        let can_share = state.can_share.get();
        state.list_page_items().into_iter().map(|item| (item, can_share)).collect()
    };
    let render_row =
        move |(item, can_share)| view! { <SkillRow item can_share state controller /> };
    view! {
        <div class="box">
            <div class="box-header grid-tools">
                <TextInput
                    value=state.filter
                    on_input=move |_: String| state.requested_page_index.set(0)
                    attr:r#type="search"
                    attr:aria-label="Filter skills"
                    attr:placeholder="Filter skills"
                />
                <span class="spacer"></span>
                <Show when=move || state.can_share.get()>
                    <BulkActions state controller />
                </Show>
            </div>
            <div class="grid-scroll" tabindex="0" role="region" aria-label="Shares">
                <table class="grid">
                    <thead>
                        <HeaderRow state />
                    </thead>
                    <tbody>
                        <KeyedRows
                            each=list_rows
                            key=|(item, _): &(GridItem, bool)| item.name.to_string()
                            children=render_row
                        />
                    </tbody>
                </table>
            </div>
        </div>
        <Pager state />
    }
    .into_any()
}

#[component]
fn HeaderRow(state: GridState) -> impl IntoView {
    let is_hydrated = use_is_hydrated();
    let render_column = |column: GridColumn| {
        view! {
            <th scope="col" title=column.slug.to_string()>
                <span class="truncate">{column.slug.to_string()}</span>
            </th>
        }
    };
    view! {
        <tr>
            <th scope="col">
                <label class="check">
                    <input
                        type="checkbox"
                        prop:checked=move || state.is_all_selected()
                        disabled=move || !state.can_share.get() || !is_hydrated.get()
                        on:change=move |event| state.set_all_selected(event_target_checked(&event))
                    />
                    {move || format!("All {}", Count(state.matching_rows.read().len() as u64))}
                </label>
            </th>
            <KeyedRows
                each=move || state.grid.read().workspaces.clone()
                key=|column| column.slug.to_string()
                children=render_column
            />
            <td class="filler"></td>
        </tr>
    }
}

#[component]
fn SkillRow(
    item: GridItem,
    can_share: bool,
    state: GridState,
    controller: ShareController,
) -> impl IntoView {
    let GridItem { name, cells } = item;
    let is_hydrated = use_is_hydrated();
    let render_cell = |ShareCell { workspace, is_shared, disabled_reason }| {
        let label = format!("Share {name} with {workspace}");
        let disabled = !can_share || disabled_reason.is_some();
        let names = vec![name.clone()];
        let on_toggle = move || controller.set_shared(names.clone(), workspace.clone(), !is_shared);
        view! {
            <td title=disabled_reason>
                <Switch checked=is_shared label disabled on_toggle />
            </td>
        }
    };
    let is_selected = {
        let name = name.clone();
        move || state.selected_names.read().contains(&name)
    };
    let toggle_selection = {
        let name = name.clone();
        move |_| state.toggle_selection(&name)
    };
    view! {
        <tr>
            <th scope="row">
                <div class="row">
                    <input
                        type="checkbox"
                        aria-label=format!("Select {name}")
                        prop:checked=is_selected
                        disabled=move || !can_share || !is_hydrated.get()
                        on:change=toggle_selection
                    />
                    <a class="skill-name truncate" href=pages::build_skill_path(&use_workspace().get(), &name)>
                        {name.to_string()}
                    </a>
                </div>
            </th>
            {cells.into_iter().map(render_cell).collect_view()}
            <td></td>
        </tr>
    }
    .into_any()
}

#[component]
fn BulkActions(state: GridState, controller: ShareController) -> impl IntoView {
    let target = RwSignal::new(None::<Name>);
    let names = Memo::new(move |_| {
        let columns = &state.grid.read().workspaces;
        columns.iter().filter(|column| column.can_share).map(|column| column.slug.clone()).collect()
    });
    let set_shared = move |is_shared| {
        if let Some(target) = target.get() {
            controller.set_shared(state.list_selected_names(), target, is_shared);
        }
    };
    let disabled =
        Signal::derive(move || state.selected_names.read().is_empty() || target.read().is_none());
    view! {
        <span class="hint" title=move || format_names(&state.list_selected_names())>
            {move || state.format_selection_summary()}
        </span>
        <TargetSelect value=target names label="Workspace to share with" />
        <Button class="small" disabled on_click=move || set_shared(true)>
            "Share"
        </Button>
        <Button class="small" disabled on_click=move || set_shared(false)>
            "Unshare"
        </Button>
    }
}

#[component]
fn Pager(state: GridState) -> impl IntoView {
    let is_first_page = Signal::derive(move || state.get_page_index() == 0);
    let is_last_page = Signal::derive(move || state.get_page_index() + 1 == state.count_pages());
    let move_page = move |delta| {
        state.requested_page_index.set(state.get_page_index().saturating_add_signed(delta));
    };
    let position =
        move || format!("Page {} of {}", state.get_page_index() + 1, state.count_pages());
    view! {
        <nav class="pager" aria-label="Pages" hidden=move || state.count_pages() == 1>
            <Button
                class="small"
                disabled=is_first_page
                repeatable=true
                on_click=move || move_page(-1)
            >
                "Previous"
            </Button>
            <span class="hint">{position}</span>
            <Button
                class="small"
                disabled=is_last_page
                repeatable=true
                on_click=move || move_page(1)
            >
                "Next"
            </Button>
        </nav>
    }
}
