//! The form that starts an import from a URL or an upload.

use std::collections::VecDeque;

use leptos::{ev, html, prelude::*};
use skillshelf_api_types::{FileFilter, NewImport, UploadOptions, UpstreamQuery, pages};
use skillshelf_format::Name;

use super::{
    context::{DeferredImport, GitHubTokenField, use_deferred_import, use_github_token},
    panel::IMPORT_IDS_PARAM,
    upload::Upload,
};
use crate::{
    data::{API, Mutation, Topic, create_problem},
    file_input::{open_file_picker, take_selected_files},
    routing::{use_navigator, use_query_builder, use_workspace},
    ui::{Button, Checkbox, Field, Form, Select, SubmitButton, TextInput},
    window_events::use_window_listener,
};

#[derive(Clone, Copy, Default)]
struct ImportOptions {
    file_filter: RwSignal<Option<FileFilter>>,
    /// Whether an upload waits for the user to select its skills.
    choose_in_upload: RwSignal<bool>,
    allow_credentials: RwSignal<bool>,
}

#[component]
pub fn ImportForm() -> impl IntoView {
    let workspace = use_workspace();
    let navigator = use_navigator();
    let query_builder = use_query_builder();
    let token = use_github_token();
    let url = RwSignal::new(String::new());
    let options = ImportOptions::default();
    let deferred_import = use_deferred_import();
    let mutation = Mutation::new(&[Topic::Imports]);
    let show_imports = move |ids: &[String]| {
        let url = untrack(|| query_builder.build_url(&[(IMPORT_IDS_PARAM, &ids.join(","))]));
        navigator.replace_url(url);
    };
    let import_url = move |choose: bool| {
        let workspace = workspace.get();
        let request = NewImport {
            url: url.get(),
            choose,
            keep: options.file_filter.get(),
            token: Some(token.get()),
            ..NewImport::default()
        };
        mutation.dispatch(async move {
            if !choose && let Some(source_url) = find_source_url(&workspace, &request.url).await {
                deferred_import
                    .try_set(Some(DeferredImport { source_url: source_url.clone(), request }));
                navigator.push_url(source_url);
                return Ok(());
            }
            API.import_url(&workspace, &request).await.map(|started| show_imports(&[started.id]))
        });
    };
    // A drop during an upload is queued, and the running task sends it next. Only the items
    // are thread-local, because the server also creates the queue.
    let queued_uploads = StoredValue::new(VecDeque::<StoredValue<Upload, LocalStorage>>::new());
    let on_upload = Callback::new(move |upload: Upload| {
        queued_uploads.write_value().push_back(StoredValue::new_local(upload));
        let workspace = workspace.get();
        let mut query = UploadOptions {
            keep: options.file_filter.get_untracked(),
            choose: Some(options.choose_in_upload.get_untracked()),
            allow_credentials: Some(options.allow_credentials.get_untracked()),
            ..UploadOptions::default()
        };
        mutation.dispatch(async move {
            let mut ids = Vec::new();
            let mut errors = Vec::new();
            while let Some(upload) =
                queued_uploads.try_update_value(|queue| queue.pop_front()?.into_inner()).flatten()
            {
                let archives = upload.into_archives().await.unwrap_or_else(|problem| {
                    errors.push(problem.detail);
                    Vec::new()
                });
                let has_several_archives = archives.len() > 1;
                for archive in archives {
                    query.name = archive.name;
                    match API.import_archive(&workspace, archive.body, &query).await {
                        Ok(started) => {
                            ids.push(started.id);
                            show_imports(&ids);
                        }
                        Err(problem) => errors.push(match &query.name {
                            Some(name) if has_several_archives => {
                                format!("{name}: {}", problem.detail)
                            }
                            _ => problem.detail,
                        }),
                    }
                }
            }
            if errors.is_empty() { Ok(()) } else { Err(create_problem(errors.join(" "))) }
        });
    });
    view! {
        <Form class="box import-box" mutation on_submit=move || import_url(false)>
            <label for="import-link">"Import from GitHub"</label>
            <div class="row wrap">
                <TextInput
                    value=url
                    attr:id="import-link"
                    attr:placeholder="https://github.com/owner/repo"
                    attr:required
                />
                <SubmitButton mutation>"Import"</SubmitButton>
                <Button on_click=move || import_url(true)>"Choose skills"</Button>
            </div>
            <DropZone on_upload is_sending=mutation.is_pending />
            <OptionFields options />
        </Form>
    }
}

/// Returns the URL of the page of the source that `workspace` has already imported from `link`.
async fn find_source_url(workspace: &Name, link: &str) -> Option<String> {
    let query = UpstreamQuery { url: Some(link.to_owned()) };
    // If `link` is invalid, the import request reports that.
    let list = API.list_upstreams(workspace, &query).await.ok()?;
    Some(pages::build_source_path(workspace, &list.details.first()?.upstream))
}

#[component]
fn OptionFields(options: ImportOptions) -> impl IntoView {
    let filter_options = vec![
        (None, "The server’s default".to_owned()),
        (Some(FileFilter::All), "The whole folder".to_owned()),
        (Some(FileFilter::Referenced), "Only what the skill refers to".to_owned()),
    ];
    view! {
        <details>
            <summary class="hint">"Options"</summary>
            <div class="stack import-options">
                <Field label="Files to keep">
                    <Select value=options.file_filter options=filter_options />
                </Field>
                <GitHubTokenField />
                <Checkbox checked=options
                    .choose_in_upload>"Choose among an upload’s skills first"</Checkbox>
                <Checkbox checked=options
                    .allow_credentials>"Allow credentials in an upload’s text"</Checkbox>
            </div>
        </details>
    }
}

/// Calls `on_upload` with the files that the user selects, or drops anywhere on the page.
#[component]
fn DropZone(on_upload: Callback<Upload>, is_sending: Signal<bool>) -> impl IntoView {
    let file_input = NodeRef::<html::Input>::new();
    let directory_input = NodeRef::<html::Input>::new();
    let is_drag_over = use_file_drop(on_upload);
    let handle_change = move |event| on_upload.run(Upload::Files(take_selected_files(&event)));
    let prompt = move || {
        if is_sending.get() {
            "Sending… "
        } else {
            "Or drop zips, a folder or a SKILL.md on this page. "
        }
    };
    // The `view!` macro does not know the attribute `webkitdirectory`.
    let directory_picker =
        view! { <input node_ref=directory_input type="file" hidden on:change=handle_change /> }
            .attr("webkitdirectory", "");
    view! {
        <p class="hint drop-zone" class:drag-over=is_drag_over>
            {prompt}
            <Button class="link" on_click=move || open_file_picker(file_input)>
                "Pick a file"
            </Button>
            " · "
            <Button class="link" on_click=move || open_file_picker(directory_input)>
                "Pick a folder"
            </Button>
            <input node_ref=file_input type="file" multiple hidden on:change=handle_change />
            {directory_picker}
        </p>
    }
}

/// Calls `on_drop` when files are dropped on the window. Returns whether files are being dragged
/// over it.
fn use_file_drop(on_drop: Callback<Upload>) -> RwSignal<bool> {
    let is_drag_over = RwSignal::new(false);
    use_window_listener(ev::dragover, move |event| {
        let has_files =
            event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0));
        if has_files {
            event.prevent_default();
        }
        is_drag_over.set(has_files);
    });
    use_window_listener(ev::dragleave, move |_| is_drag_over.set(false));
    use_window_listener(ev::drop, move |event| {
        is_drag_over.set(false);
        if let Some(upload) = Upload::from_drop_event(&event) {
            event.prevent_default();
            on_drop.run(upload);
        }
    });
    is_drag_over
}
