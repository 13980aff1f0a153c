//! The pages that create and edit a skill.

mod conflict;
mod file_tabs;
mod preview;
mod save_status;
mod saving;
mod source_pane;
mod storage;

use futures::future;
use leptos::prelude::*;
use leptos_meta::Title;
use skillshelf_api_types::{
    SkillDetail,
    pages::{self, Tab},
};
use skillshelf_format::{FilePath, Name};

use self::{
    conflict::find_skill_by_revision,
    file_tabs::FileTabs,
    preview::{Diagnostics, PreviewPane, use_preview},
    save_status::SaveStatusAlert,
    saving::DraftSaver,
    source_pane::{SourcePane, use_content_loading},
    storage::{DraftStorage, use_draft_persistence},
};
use crate::{
    data::{ApiResource, spawn_until_cleanup, use_resource},
    model::draft::Draft,
    routing::{scope_to_name_param, use_navigator, use_query_param, use_workspace},
    ui::{
        Alert, Button, ConfirmDialog, Field, ProblemAlert, ResourceView, TextInput, Tone,
        use_dialogs,
    },
};

#[component]
pub fn NewSkill() -> impl IntoView {
    view! {
        <div class="page wide">
            <Editor initial_draft=Draft::from_template() />
        </div>
    }
}

#[component]
pub fn EditSkill() -> impl IntoView {
    let workspace = use_workspace();
    let file_param = use_query_param("file");
    scope_to_name_param("name", move |name| {
        let requested_path = file_param.get_untracked();
        let storage = DraftStorage::new(&workspace.get(), name.as_str());
        let resource = use_resource(
            move || (workspace.get(), name.clone()),
            |api, (workspace, name)| api.get_skill(&workspace, &name),
        );
        use_rename_redirect(storage, resource);
        view! {
            <div class="page wide">
                <ResourceView resource let:detail>
                    <Editor initial_draft=Draft::from_skill(&detail, &requested_path) />
                </ResourceView>
            </div>
        }
        .into_any()
    })
}

/// If the skill in `resource` is not found because it was renamed, and `storage` has a draft of it,
/// moves the draft to the new name and redirects there.
fn use_rename_redirect(storage: DraftStorage, resource: ApiResource<SkillDetail>) {
    let workspace = use_workspace();
    let navigator = use_navigator();
    Effect::new(move || {
        if !matches!(&*resource.read(), Some(Err(problem)) if problem.status == 404) {
            return;
        }
        let Some(draft) = storage.read_draft() else { return };
        let Some((base_hash, _)) = draft.base else { return };
        let old_storage = storage.clone();
        let workspace = workspace.get();
        spawn_until_cleanup(async move {
            let Ok(Some(renamed)) = find_skill_by_revision(&workspace, base_hash).await else {
                return;
            };
            let new_name = renamed.skill.name;
            let new_storage = DraftStorage::new(&workspace, new_name.as_str());
            if new_storage.read_draft().is_none() {
                new_storage.write_draft(&draft);
                old_storage.remove_draft();
                navigator.replace_url(pages::build_edit_path(
                    &workspace,
                    &new_name,
                    &FilePath::skill_md(),
                ));
            }
        });
    });
}

#[component]
fn Editor(initial_draft: Draft) -> impl IntoView {
    let workspace = use_workspace().get();
    let existing_name = initial_draft.name.parse::<Name>().ok();
    let (title, return_url) = match &existing_name {
        Some(name) => (format!("Edit {name}"), pages::build_skill_path(&workspace, name)),
        None => ("New skill".to_owned(), pages::build_tab_path(&workspace, Tab::Skills)),
    };
    let saver = DraftSaver::new(initial_draft.clone());
    let DraftSaver { draft, mutation, .. } = saver;
    let is_restored = use_draft_persistence(saver.storage.get_value(), draft);
    let preview = use_preview(draft);
    let load_problem = use_content_loading(draft);
    let load_alert = move || {
        let problem = load_problem.get()?;
        Some(view! { <Alert tone=Tone::Danger>{problem.detail}</Alert> })
    };
    let on_discard = Callback::new(move |()| {
        draft.set(initial_draft.clone());
        is_restored.set(false);
    });
    view! {
        <Title text=title.clone() />
        <header class="row wrap">
            <h1 class="grow">{title}</h1>
            <div class="row">
                <CancelButton return_url saver />
                <Button class="primary" on_click=move || saver.save_draft()>
                    "Save"
                </Button>
            </div>
        </header>
        <ProblemAlert mutation />
        {load_alert}
        <SaveStatusAlert saver />
        <Show when=move || is_restored.get()>
            <RestoredDraftAlert draft on_discard />
        </Show>
        {existing_name.is_none().then(|| view! { <NameField draft /> })}
        <FileTabs draft mutation />
        <div class="editor-panes">
            <SourcePane draft />
            <PreviewPane draft preview />
        </div>
        <div class="stack editor-diagnostics">
            <Diagnostics draft preview />
        </div>
    }
    .into_any()
}

#[component]
fn RestoredDraftAlert(draft: RwSignal<Draft>, on_discard: Callback<()>) -> impl IntoView {
    let omission_notice = move || {
        let paths = draft.read().omitted_paths.join(", ");
        let text = format!(
            "Your changes to {paths} were too large to keep through the reload. Upload them again."
        );
        (!paths.is_empty()).then(|| {
            view! {
                <p>
                    <strong>{text}</strong>
                </p>
            }
        })
    };
    view! {
        <Alert tone=Tone::Info>
            <p>"These are your unsaved changes from earlier."</p>
            {omission_notice}
            <Button class="small" on_click=on_discard>
                "Discard them"
            </Button>
        </Alert>
    }
}

/// Discards the draft and navigates to `return_url`. It asks first if the draft has changes.
#[component]
fn CancelButton(return_url: String, saver: DraftSaver) -> impl IntoView {
    let dialogs = use_dialogs();
    let navigator = use_navigator();
    let return_url = StoredValue::new(return_url);
    let leave_editor = move || {
        saver.storage.read_value().remove_draft();
        navigator.push_url(return_url.get_value());
    };
    let discard_changes = move || {
        leave_editor();
        future::ok(())
    };
    let discard_dialog = move || {
        view! {
            <ConfirmDialog
                question="Discard your changes?"
                action="Discard"
                on_confirm=discard_changes
            >
                <p>"They have not been saved, and cannot be brought back."</p>
            </ConfirmDialog>
        }
    };
    let handle_click = move || {
        if saver.draft.with(Draft::has_changes) {
            dialogs.open_dialog(discard_dialog);
        } else {
            leave_editor();
        }
    };
    view! { <Button on_click=handle_click>"Cancel"</Button> }
}

#[component]
fn NameField(draft: RwSignal<Draft>) -> impl IntoView {
    let name = RwSignal::new(String::new());
    let draft_name = Memo::new(move |_| draft.read().name.clone());
    Effect::new(move || name.set(draft_name.get()));
    view! {
        <Field
            label="Name"
            hint="Lowercase letters, digits and hyphens. Agents choose a skill by its name and description, so say there when to use it."
        >
            <TextInput
                value=name
                on_input=move |name: String| draft.write().set_name(&name)
                attr:placeholder="release-checklist"
                attr:autocomplete="off"
                attr:autofocus
            />
        </Field>
    }
}
