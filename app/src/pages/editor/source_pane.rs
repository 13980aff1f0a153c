//! The pane in which the selected file is edited.

use futures::future;
use leptos::{prelude::*, task::spawn_local};
use skillshelf_api_types::{Problem, RenderQuery, RenderedFile};
use skillshelf_format::{Name, normalize_line_endings};

use crate::{
    data::API,
    model::{draft::Draft, draft_file::FileContent},
    routing::use_workspace,
    ui::{Button, ConfirmDialog, Icon, TextArea, TextInput, use_dialogs, use_is_hydrated},
};

/// Fetches the content of SKILL.md and of the selected file of `draft`, if it is not loaded yet.
/// Returns the error of the last request.
pub fn use_content_loading(draft: RwSignal<Draft>) -> RwSignal<Option<Problem>> {
    let workspace = use_workspace();
    let problem = RwSignal::new(None);
    let next_file = Memo::new(move |_| {
        let draft = draft.read();
        Some((draft.name.parse::<Name>().ok()?, draft.find_entry_to_load()?.clone()))
    });
    Effect::new(move || {
        problem.set(None);
        let Some((name, entry)) = next_file.get() else { return };
        let query = RenderQuery { plain: true, ..RenderQuery::default() };
        let request = API.render_file(&workspace.get(), &name, &entry.path, &query);
        spawn_local(async move {
            let content = match request.await {
                Ok(RenderedFile::Plain { text, .. }) => {
                    FileContent::Text { text, is_edited: false }
                }
                Ok(_) => FileContent::Binary,
                Err(error) => {
                    problem.try_set(Some(error));
                    return;
                }
            };
            draft.try_update(|draft| draft.set_loaded_content(&entry, content));
        });
    });
    problem
}

#[component]
pub fn SourcePane(draft: RwSignal<Draft>) -> impl IntoView {
    let is_text = Memo::new(move |_| match draft.read().selected_file().content {
        FileContent::Unloaded => None,
        FileContent::Text { .. } => Some(true),
        FileContent::Binary | FileContent::Upload { .. } => Some(false),
    });
    let value = Signal::derive(move || {
        normalize_line_endings(draft.read().selected_file().as_text().unwrap_or_default())
    });
    let label = Signal::derive(move || format!("Text of {}", draft.read().selected_file().path));
    let on_input = Callback::new(move |text| draft.write().selected_file_mut().set_text(text));
    let content = move || {
        match is_text.get() {
        Some(true) => view! { <TextArea value label on_input /> }.into_any(),
        Some(false) => view! { <p class="box-body hint">"A binary file. It can be renamed, replaced or deleted."</p> }
        .into_any(),
        None => view! { <p class="box-body hint">"Loading…"</p> }.into_any(),
    }
    };
    view! {
        <div class="box editor-pane">
            <div class="box-header">
                <Show
                    when=move || draft.read().selected_index != 0
                    fallback=|| view! { <code class="path">"SKILL.md"</code> }
                >
                    <FileSettings draft />
                </Show>
            </div>
            {content}
        </div>
    }
    .into_any()
}

/// The path, the mode and the delete button of the selected file.
#[component]
fn FileSettings(draft: RwSignal<Draft>) -> impl IntoView {
    let dialogs = use_dialogs();
    let is_hydrated = use_is_hydrated();
    let path = RwSignal::new(draft.read_untracked().selected_file().path.clone());
    Effect::new(move || path.set(draft.read().selected_file().path.clone()));
    let set_executable = move |event| {
        draft.write().selected_file_mut().executable = event_target_checked(&event);
    };
    let delete_file = move || {
        let has_new_content = draft.read().selected_file().has_new_content();
        if has_new_content {
            dialogs.open_dialog(move || view! { <DeleteFileDialog draft /> });
        } else {
            draft.write().remove_selected_file();
        }
    };
    view! {
        <TextInput
            value=path
            on_input=move |path: String| draft.write().selected_file_mut().path = path
            attr:aria-label="File path"
            attr:autocomplete="off"
            attr:readonly=move || !is_hydrated.get()
        />
        <label class="check">
            <input
                type="checkbox"
                prop:checked=move || draft.read().selected_file().executable
                on:change=set_executable
            />
            "Executable"
        </label>
        <Button
            class="small danger"
            icon=Icon::Trash
            label="Delete this file"
            on_click=delete_file
        />
    }
}

#[component]
fn DeleteFileDialog(draft: RwSignal<Draft>) -> impl IntoView {
    let path = draft.read_untracked().selected_file().path.clone();
    let delete_file = move || {
        draft.write().remove_selected_file();
        future::ok(())
    };
    view! {
        <ConfirmDialog question="Delete this file?" action="Delete" on_confirm=delete_file>
            <p>{format!("Your unsaved changes to {path} are lost with it.")}</p>
        </ConfirmDialog>
    }
}
