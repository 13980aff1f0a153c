//! The editor's row of files, with the buttons that add and upload files.

use futures::future;
use leptos::{html, prelude::*};
use web_sys::File;

use crate::{
    data::{Mutation, Result},
    file_input::{open_file_picker, read_file, take_selected_files},
    model::draft::Draft,
    ui::{Button, ConfirmDialog, Dialogs, Icon, use_dialogs, use_is_hydrated},
};

#[derive(Clone)]
struct UploadedFile {
    path: String,
    bytes: Vec<u8>,
}

/// Shows a tab for each file of `draft`. Uploads are read through `mutation`, so that a save cannot
/// start during an upload.
#[component]
pub fn FileTabs(draft: RwSignal<Draft>, mutation: Mutation) -> impl IntoView {
    let dialogs = use_dialogs();
    let input_ref = NodeRef::<html::Input>::new();
    let file_count = Memo::new(move |_| draft.read().files.len());
    let handle_upload = move |event| {
        mutation.dispatch(add_uploads(draft, dialogs, take_selected_files(&event)));
    };
    view! {
        <div class="row wrap">
            <div class="file-tabs grow" role="group" aria-label="Files">
                // A path changes with each keystroke and need not be unique, so it cannot be a key.
                <For each=move || 0..file_count.get() key=|index| *index let:index>
                    <FileTab draft index />
                </For>
            </div>
            <div class="row">
                <Button
                    class="small"
                    icon=Icon::Plus
                    on_click=move || draft.write().add_empty_file()
                >
                    "Add file"
                </Button>
                <Button
                    class="small"
                    icon=Icon::Upload
                    on_click=move || open_file_picker(input_ref)
                >
                    "Upload"
                </Button>
            </div>
            <input node_ref=input_ref type="file" multiple hidden on:change=handle_upload />
        </div>
    }
    .into_any()
}

#[component]
fn FileTab(draft: RwSignal<Draft>, index: usize) -> impl IntoView {
    let is_hydrated = use_is_hydrated();
    let path = move || draft.read().files.get(index).map(|file| file.path.clone());
    let is_modified = move || draft.read().files.get(index).is_some_and(|file| file.is_modified());
    view! {
        <button
            type="button"
            disabled=move || !is_hydrated.get()
            aria-current=move || (draft.read().selected_index == index).then_some("true")
            class:modified=is_modified
            on:click=move |_| draft.write().selected_index = index
        >
            {path}
        </button>
    }
}

/// Adds `files` to `draft`, and asks for confirmation before any replaces an existing file.
async fn add_uploads(draft: RwSignal<Draft>, dialogs: Dialogs, files: Vec<File>) -> Result<()> {
    let mut replacements = Vec::new();
    for file in files {
        let upload = UploadedFile { path: file.name(), bytes: read_file(&file).await? };
        if draft.try_with_untracked(|draft| draft.has_file(&upload.path)) == Some(true) {
            replacements.push(upload);
        } else {
            draft.try_update(|draft| draft.add_file(&upload.path, &upload.bytes));
        }
    }
    if !replacements.is_empty() {
        dialogs.open_dialog(move || view! { <ReplaceDialog draft uploads=replacements.clone() /> });
    }
    Ok(())
}

#[component]
fn ReplaceDialog(draft: RwSignal<Draft>, uploads: Vec<UploadedFile>) -> impl IntoView {
    let paths: Vec<&str> = uploads.iter().map(|upload| upload.path.as_str()).collect();
    let consequence = format!(
        "The skill already has {}. The upload replaces its content, including what you typed.",
        paths.join(", ")
    );
    let replace_files = move || {
        for upload in &uploads {
            draft.write().add_file(&upload.path, &upload.bytes);
        }
        future::ok(())
    };
    view! {
        <ConfirmDialog
            question="Replace with the upload?"
            action="Replace"
            on_confirm=replace_files
        >
            <p>{consequence}</p>
        </ConfirmDialog>
    }
}
