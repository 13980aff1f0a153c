//! The page that lists recently deleted skills.

use leptos::prelude::*;
use leptos_meta::Title;
use skillshelf_api_types::{DeletedSkill, Role, pages};
use skillshelf_format::Name;

use crate::{
    data::{API, Mutation, Result, Topic, create_problem, use_live_resource},
    routing::{use_navigator, use_workspace},
    session::WithRole,
    ui::{
        Button, ConfirmDialog, DialogButton, KeyedRows, ProblemAlert, ReactiveResourceView,
        RelativeTime,
    },
};

#[component]
pub fn DeletedSkillsPage() -> impl IntoView {
    let workspace = use_workspace();
    let navigator = use_navigator();
    let resource = use_live_resource(
        &[Topic::Skills],
        move || workspace.get(),
        |api, workspace| api.list_deleted_skills(&workspace),
    );
    let mutation = Mutation::with_cooldown(&[Topic::Skills]);
    let on_restore = Callback::new(move |skill: DeletedSkill| {
        let workspace = workspace.get();
        mutation.dispatch(async move {
            restore_skill(&workspace, &skill).await?;
            navigator.push_url(pages::build_skill_path(&workspace, &skill.name));
            Ok(())
        });
    });
    view! {
        <Title text="Recently deleted" />
        <header>
            <h1>"Recently deleted"</h1>
            <p class="hint">
                "A skill can be restored for 30 days, with its history, its grants, and its shares with workspaces in which you are an editor."
            </p>
        </header>
        <ProblemAlert mutation />
        <ReactiveResourceView resource let:list>
            <ul class="box rows">
                <Show when=move || list.read().skills.is_empty()>
                    <li class="hint">"Nothing was deleted in the last 30 days."</li>
                </Show>
                <KeyedRows each=move || list.get().skills key=|skill| skill.id.clone() let:skill>
                    <DeletedSkillRow skill on_restore is_restoring=mutation.is_pending />
                </KeyedRows>
            </ul>
        </ReactiveResourceView>
    }
    .into_any()
}

/// Restores `skill`. Returns an error, for the user to read, if any of its shares was not restored.
async fn restore_skill(workspace: &Name, skill: &DeletedSkill) -> Result<()> {
    let failures = API.restore_deleted_skill(workspace, &skill.id).await?.failures;
    if failures.is_empty() {
        return Ok(());
    }
    let mut message = format!("{} is restored.", skill.name);
    for failure in failures {
        message += &format!(" It is no longer shared with {}. {}", failure.name, failure.reason);
    }
    Err(create_problem(message))
}

#[component]
fn DeletedSkillRow(
    skill: DeletedSkill,
    on_restore: Callback<DeletedSkill>,
    is_restoring: Signal<bool>,
) -> impl IntoView {
    let DeletedSkill { name, description, deleted_at, .. } = skill.clone();
    let skill = StoredValue::new(skill);
    view! {
        <li class="row">
            <div class="grow">
                <strong>{name.to_string()}</strong>
                <span class="hint">" deleted " <RelativeTime time=deleted_at /></span>
                <p class="skill-description">{description}</p>
            </div>
            <Button
                class="small"
                label=format!("Restore {name}")
                disabled=is_restoring
                on_click=move || on_restore.run(skill.get_value())
            >
                "Restore"
            </Button>
            <WithRole role=Role::Manager>
                <DialogButton text="Purge" class="small danger">
                    <PurgeDialog skill=skill.get_value() />
                </DialogButton>
            </WithRole>
        </li>
    }
}

#[component]
fn PurgeDialog(skill: DeletedSkill) -> impl IntoView {
    let workspace = use_workspace().get();
    let DeletedSkill { id, name, .. } = skill;
    view! {
        <ConfirmDialog
            question=format!("Purge {name}?")
            action="Purge"
            mutation=Mutation::new(&[Topic::Skills])
            on_confirm=move || API.purge_deleted_skill(&workspace, &id)
        >
            <p>"This erases the skill and all of its history. It cannot be undone."</p>
        </ConfirmDialog>
    }
}
