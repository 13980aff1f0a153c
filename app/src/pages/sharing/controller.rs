//! Creating and removing shares, for every page that has switches for them.

use leptos::prelude::*;
use skillshelf_api_types::BulkShareRequest;
use skillshelf_format::{Count, Name};

use crate::{
    data::{API, Mutation, Result, Topic, create_problem},
    model::text::format_names,
    routing::{CurrentWorkspace, use_workspace},
    ui::{ConfirmDialog, Dialogs, use_dialogs},
};

/// The maximum number of skills that the dialog names in its sentence. More are listed below it.
const MAX_INLINE_NAME_COUNT: usize = 10;

#[derive(Clone, Copy)]
pub struct ShareController {
    workspace: CurrentWorkspace,
    dialogs: Dialogs,
    /// The mutation that creates shares. The page must show its error.
    pub mutation: Mutation,
}

impl ShareController {
    pub fn new() -> Self {
        Self {
            workspace: use_workspace(),
            dialogs: use_dialogs(),
            mutation: Mutation::new(&[Topic::Sharing]),
        }
    }

    /// Shares `skills` with the workspace `target` if `is_shared` is true. Otherwise it asks for
    /// confirmation, and then removes those shares.
    pub fn set_shared(self, skills: Vec<Name>, target: Name, is_shared: bool) {
        let change = BulkShareRequest { skills, workspace: target, shared: is_shared };
        if is_shared {
            self.mutation.dispatch(send_change(self.workspace.get(), change));
        } else {
            self.mutation.clear_problem();
            self.dialogs.open_dialog(move || view! { <UnshareDialog change=change.clone() /> });
        }
    }
}

/// Sends `change`, and returns an error if it failed for any skill.
async fn send_change(workspace: Name, change: BulkShareRequest) -> Result<()> {
    let failures = API.set_shares(&workspace, &change).await?.failures;
    match &failures[..] {
        [] => Ok(()),
        [failure] => Err(create_problem(&failure.reason)),
        [first, ..] => Err(create_problem(format!(
            "{} could not be shared. The first: {}",
            Count::pluralize(failures.len(), "skill"),
            first.reason
        ))),
    }
}

#[component]
fn UnshareDialog(change: BulkShareRequest) -> impl IntoView {
    let workspace = use_workspace().get();
    let target = &change.workspace;
    let names = format_names(&change.skills);
    let is_long_list = change.skills.len() > MAX_INLINE_NAME_COUNT;
    let skills_text =
        if is_long_list { Count::pluralize(change.skills.len(), "skill") } else { names.clone() };
    let question = format!("Stop sharing with {target}?");
    let consequence = format!(
        "The people and agents of {target} lose {skills_text} at once. You can share again at any time."
    );
    view! {
        <ConfirmDialog
            question
            action="Stop sharing"
            mutation=Mutation::new(&[Topic::Sharing])
            on_confirm=move || send_change(workspace.clone(), change.clone())
        >
            <p>{consequence}</p>
            {is_long_list
                .then(|| {
                    view! {
                        <p class="name-list" tabindex="0">
                            {names}
                        </p>
                    }
                })}
        </ConfirmDialog>
    }
}
