//! The list of a skill's revisions, with the buttons that restore and purge them.

use leptos::prelude::*;
use skillshelf_api_types::{RestoreRequest, Revision, Role};
use skillshelf_format::{Digest, Name};

use super::{History, comparison::build_comparison_url};
use crate::{
    data::{API, Mutation, Topic},
    routing::{use_query_builder, use_workspace},
    session::WithRole,
    ui::{Button, ConfirmDialog, DialogButton, KeyedRows, ProblemAlert, RelativeTime},
};

#[derive(Clone, PartialEq)]
struct RevisionItem {
    skill_name: Name,
    revision: Revision,
    /// The number of the next older revision in the list.
    previous_number: Option<i64>,
    is_current: bool,
    is_read_only: bool,
}

fn list_items(history: &History) -> Vec<RevisionItem> {
    let create_item = |(index, revision): (usize, &Revision)| RevisionItem {
        skill_name: history.skill.name.clone(),
        revision: revision.clone(),
        previous_number: history.revisions.get(index + 1).map(|previous| previous.number),
        is_current: index == 0,
        is_read_only: history.skill.read_only,
    };
    history.revisions.iter().enumerate().map(create_item).collect()
}

#[component]
pub(super) fn RevisionList(history: Memo<History>) -> impl IntoView {
    let workspace = use_workspace();
    let mutation = Mutation::with_cooldown(&[Topic::Skills]);
    let on_restore = Callback::new(move |hash: Digest| {
        let skill = history.read_untracked().skill.clone();
        let body = RestoreRequest { hash, base_hash: skill.hash.to_string() };
        mutation
            .dispatch(API.restore_revision(&workspace.get(), &skill.name, &body).discard_body());
    });
    view! {
        <ProblemAlert mutation />
        <ul class="box rows compact revisions" aria-label="Revisions" tabindex="0">
            <KeyedRows
                each=move || list_items(&history.read())
                key=|item| item.revision.number.to_string()
                let:item
            >
                <RevisionRow item on_restore is_restoring=mutation.is_pending />
            </KeyedRows>
        </ul>
    }
}

#[component]
fn RevisionRow(
    item: RevisionItem,
    on_restore: Callback<Digest>,
    is_restoring: Signal<bool>,
) -> impl IntoView {
    let RevisionItem { skill_name, revision, previous_number, is_current, is_read_only } = item;
    let Revision { number, hash, author, created_at } = revision;
    let skill_name = StoredValue::new(skill_name);
    let changes_link = previous_number.map(|previous_number| {
        let url = build_comparison_url(use_query_builder(), previous_number, number);
        view! {
            <a class="button small" href=url data-noscroll>
                "Changes"
            </a>
        }
    });
    let actions = (!is_current && !is_read_only).then(|| {
        view! {
            <Button
                class="small"
                label=format!("Restore revision {number}")
                disabled=is_restoring
                on_click=move || on_restore.run(hash)
            >
                "Restore"
            </Button>
            <WithRole role=Role::Manager>
                <DialogButton text="Purge" class="small danger">
                    <PurgeDialog skill_name=skill_name.get_value() number />
                </DialogButton>
            </WithRole>
        }
    });
    view! {
        <li class="row wrap">
            <div class="grow">
                <strong>{format!("Revision {number} ")}</strong>
                <code class="hint">{hash.to_short_hex()}</code>
                <p class="hint">
                    <RelativeTime time=created_at />
                    {format!(" by {author}")}
                </p>
            </div>
            <div class="row">
                {is_current.then(|| view! { <span class="badge success">"Current"</span> })}
                {changes_link} {actions}
            </div>
        </li>
    }
    .into_any()
}

#[component]
fn PurgeDialog(skill_name: Name, number: i64) -> impl IntoView {
    let workspace = use_workspace().get();
    view! {
        <ConfirmDialog
            question=format!("Purge revision {number}?")
            action="Purge"
            mutation=Mutation::new(&[Topic::Skills])
            on_confirm=move || API.purge_revision(&workspace, &skill_name, number)
        >
            <p>
                "This erases the revision, and each of its files that no other revision has. It cannot be undone."
            </p>
            <p>
                "If it leaked a secret, purge every revision that has it, and replace the secret too."
            </p>
        </ConfirmDialog>
    }
}
