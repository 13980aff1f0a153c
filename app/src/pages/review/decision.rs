//! The buttons that approve and reject a proposal.

use leptos::prelude::*;
use skillshelf_api_types::{
    Approval, ErrorCode, Rejection,
    pages::{self, Tab},
};
use skillshelf_format::Digest;

use super::edits::ProposalEdits;
use crate::{
    data::{API, ApiCall, Mutation, Topic},
    routing::{use_navigator, use_workspace},
    ui::{Button, ConfirmDialog, DialogButton, Field, ProblemAlert, TextInput},
};

/// Shows the buttons that approve or reject the version `hash` of `proposal_id`. If the proposal has
/// changed since, the request fails, and a button appears that calls `on_reload`.
#[component]
pub fn DecisionBar(
    proposal_id: String,
    hash: Digest,
    edits: ProposalEdits,
    can_edit: bool,
    is_stale: bool,
    on_reload: Callback<()>,
) -> impl IntoView {
    let workspace = use_workspace();
    let navigator = use_navigator();
    let proposal_id = StoredValue::new(proposal_id);
    let reason = RwSignal::new(String::new());
    let approval = Mutation::new(&[Topic::Proposals]);
    let rejection = Mutation::new(&[Topic::Proposals]);
    let send_and_open_review_tab = move |request: ApiCall<()>| {
        let review_url = pages::build_tab_path(&workspace.get(), Tab::Review);
        async move { request.await.map(|()| navigator.push_url(review_url)) }
    };
    let approve_proposal = move |allow_credentials| {
        let body = Approval { hash: hash.to_string(), edits: edits.get_files(), allow_credentials };
        let request = API.approve_proposal(&workspace.get(), &proposal_id.read_value(), &body);
        approval.dispatch(send_and_open_review_tab(request));
    };
    let reject_proposal = move || {
        let body = Rejection { hash: Some(hash.to_string()), reason: Some(reason.get()) };
        send_and_open_review_tab(API.reject_proposal(
            &workspace.get(),
            &proposal_id.read_value(),
            &body,
        ))
    };
    let has_conflict = move || {
        let mut problems = [approval, rejection].into_iter().filter_map(Mutation::get_problem);
        problems.any(|problem| problem.status == 409)
    };
    let has_credential = move || {
        approval.get_problem().is_some_and(|problem| problem.code == ErrorCode::ContainsCredential)
    };
    view! {
        <div class="stack tight decision">
            <ProblemAlert mutation=approval />
            <div class="row wrap end">
                <Show when=has_conflict>
                    <Button on_click=on_reload>"Read it again"</Button>
                </Show>
                <Show when=has_credential>
                    <Button on_click=move || approve_proposal(true)>"Approve with it"</Button>
                </Show>
                <DialogButton text="Reject" class="danger">
                    <ConfirmDialog
                        question="Reject this proposal?"
                        action="Reject"
                        mutation=rejection
                        on_confirm=reject_proposal
                    >
                        <Field label="Reason" hint="The agent can read this.">
                            <TextInput value=reason />
                        </Field>
                    </ConfirmDialog>
                </DialogButton>
                <Show when=move || can_edit && !edits.is_editing.get()>
                    <Button on_click=move || edits.is_editing.set(true)>"Edit first"</Button>
                </Show>
                <Button class="primary" disabled=is_stale on_click=move || approve_proposal(false)>
                    {move || if edits.is_empty() { "Approve" } else { "Approve with edits" }}
                </Button>
            </div>
        </div>
    }
}
