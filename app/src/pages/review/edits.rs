//! A reviewer's edits to the files of a proposal.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use skillshelf_api_types::TextFile;
use skillshelf_format::{Digest, FilePath, normalize_line_endings, restore_line_endings};

use crate::{
    session_storage,
    ui::{Alert, Button, TextArea, Tone},
    window_events::use_unload_confirmation,
};

#[derive(Clone, Default, Serialize, Deserialize)]
struct EditedFiles {
    /// The proposal's hash when the first edit was made.
    base_hash: Option<Digest>,
    files: Vec<TextFile>,
}

/// The edits to one proposal. They persist across a reload and a refetch of the proposal.
#[derive(Clone, Copy)]
pub struct ProposalEdits {
    state: RwSignal<EditedFiles>,
    /// The proposal's current hash.
    proposal_hash: Digest,
    pub is_editing: RwSignal<bool>,
}

/// Returns the edits to the proposal `proposal_id`, restored from session storage if there are any.
pub fn use_proposal_edits(proposal_id: &str, proposal_hash: Digest) -> ProposalEdits {
    let edits = ProposalEdits {
        state: RwSignal::default(),
        proposal_hash,
        is_editing: RwSignal::new(false),
    };
    let key = format!("review:{proposal_id}");
    Effect::new(move |previous_run: Option<()>| {
        if previous_run.is_none()
            && let Some(stored) = session_storage::read_item(&key)
        {
            edits.state.set(stored);
            edits.is_editing.set(true);
        }
        if edits.is_empty() {
            session_storage::remove_item(&key);
        } else {
            session_storage::write_item(&key, &*edits.state.read());
        }
    });
    use_unload_confirmation(move || !edits.is_empty());
    edits
}

impl ProposalEdits {
    pub fn is_empty(self) -> bool {
        self.state.read().files.is_empty()
    }

    pub fn get_files(self) -> Vec<TextFile> {
        self.state.read().files.clone()
    }

    /// Returns whether the proposal has changed since the first edit.
    fn is_outdated(self) -> bool {
        self.state.read().base_hash.is_some_and(|hash| hash != self.proposal_hash)
    }

    fn get_text(self, path: &FilePath) -> Option<String> {
        Some(self.state.read().files.iter().find(|file| file.path == *path)?.text.clone())
    }

    fn set_text(self, path: &FilePath, text: String) {
        let mut state = self.state.write();
        state.base_hash.get_or_insert(self.proposal_hash);
        state.files.retain(|file| file.path != *path);
        state.files.push(TextFile { path: path.clone(), text });
    }

    fn discard_edits(self) {
        self.state.set(EditedFiles::default());
        self.is_editing.set(false);
    }
}

/// Shows an editor for each of `proposed_files`, and for any other file that has an edit.
#[component]
pub fn FileEditors(edits: ProposalEdits, proposed_files: Vec<TextFile>) -> impl IntoView {
    let mut files = proposed_files;
    for edited_file in untrack(|| edits.get_files()) {
        if files.iter().all(|file| file.path != edited_file.path) {
            files.push(edited_file);
        }
    }
    view! {
        <Show when=move || edits.is_outdated()>
            <Alert tone=Tone::Warning>
                <p>
                    "You made these edits to an earlier version of the proposal. Each file that you edited replaces the one above."
                </p>
                <Button class="small" on_click=move || edits.discard_edits()>
                    "Discard my edits"
                </Button>
            </Alert>
        </Show>
        {files.into_iter().map(|file| view! { <FileEditor edits file /> }).collect_view()}
    }
    .into_any()
}

#[component]
fn FileEditor(edits: ProposalEdits, file: TextFile) -> impl IntoView {
    let path = file.path.clone();
    let heading = path.to_string();
    let label = format!("Text of {path}");
    let text = Memo::new(move |_| edits.get_text(&file.path).unwrap_or_else(|| file.text.clone()));
    let value = Signal::derive(move || normalize_line_endings(&text.read()));
    let on_input = Callback::new(move |new_text: String| {
        let new_text = restore_line_endings(&text.read_untracked(), new_text);
        edits.set_text(&path, new_text);
    });
    view! {
        <div class="box editor-pane">
            <div class="box-header">
                <code class="path">{heading}</code>
            </div>
            <TextArea value label on_input />
        </div>
    }
}
