//! The page of one proposal. It is never refetched automatically, so that a reviewer approves the
//! version that they read.

use leptos::prelude::*;
use leptos_meta::Title;
use skillshelf_api_types::{ProposalDetail, ProposalKind, ProposalState};
use skillshelf_client::urls;
use skillshelf_format::{Finding, Name};

use super::{
    decision::DecisionBar,
    edits::{FileEditors, use_proposal_edits},
};
use crate::{
    data::use_resource,
    model::text::{capitalize, format_names},
    routing::{use_route_param, use_workspace},
    ui::{Alert, DiffView, RelativeTime, ResourceView, Tone},
};

#[component]
pub fn ProposalPage() -> impl IntoView {
    let workspace = use_workspace();
    let proposal_id = use_route_param("id");
    let resource = use_resource(
        move || (workspace.get(), proposal_id.get()),
        |api, (workspace, proposal_id)| api.get_proposal(&workspace, &proposal_id),
    );
    let on_reload = Callback::new(move |()| resource.refetch());
    view! {
        <Title text="Proposal" />
        <ResourceView resource let:detail>
            <ProposalView detail on_reload />
        </ResourceView>
    }
    .into_any()
}

#[component]
fn ProposalView(detail: ProposalDetail, on_reload: Callback<()>) -> impl IntoView {
    let proposal = detail.proposal.clone();
    let content = if proposal.state == ProposalState::Open {
        view! { <OpenProposal detail on_reload /> }.into_any()
    } else {
        let reason = proposal.reason.unwrap_or_default();
        let text = format!("This proposal was {}. {reason}", proposal.state);
        view! { <Alert tone=Tone::Info>{text}</Alert> }.into_any()
    };
    view! {
        <header>
            <h1>{format!("{} {}", capitalize(proposal.kind), proposal.name)}</h1>
            <p class="provenance">
                <span>
                    {format!("Proposed by {} ", proposal.author)}
                    <RelativeTime time=proposal.updated_at />
                </span>
                <code>{proposal.hash.to_short_hex()}</code>
            </p>
        </header>
        {content}
    }
}

#[component]
fn OpenProposal(detail: ProposalDetail, on_reload: Callback<()>) -> impl IntoView {
    let ProposalDetail { proposal, stale: is_stale, diff, texts, shared_with } = detail;
    let edits = use_proposal_edits(&proposal.id, proposal.hash);
    let full_diff_url = urls::proposal_patch_url(&use_workspace().get(), &proposal.id);
    let can_edit = !texts.is_empty() && !is_stale;
    let stale_alert = is_stale.then(|| {
        view! {
            <Alert tone=Tone::Warning>
                "The skill has changed since this was proposed, so it can only be rejected."
            </Alert>
        }
    });
    let editors = move || {
        edits.is_editing.get().then(|| view! { <FileEditors edits proposed_files=texts.clone() /> })
    };
    view! {
        {stale_alert}
        {render_findings(&proposal.findings)}
        {render_sharing_alert(proposal.kind, &shared_with)}
        <DiffView diff findings=proposal.findings full_diff_url />
        {editors}
        <DecisionBar proposal_id=proposal.id hash=proposal.hash edits can_edit is_stale on_reload />
    }
}

fn render_findings(findings: &[Finding]) -> AnyView {
    if findings.is_empty() {
        return view! {
            <p class="hint">
                "The scan found nothing. It looks for only a few things, so read the change."
            </p>
        }
        .into_any();
    }
    let paragraphs =
        findings.iter().map(|finding| view! { <p>{format!("{finding}.")}</p> }).collect_view();
    view! { <Alert tone=Tone::Warning>{paragraphs}</Alert> }.into_any()
}

/// Renders the effect of a proposal of `kind` on the workspaces and users in `shared_with`.
fn render_sharing_alert(kind: ProposalKind, shared_with: &[Name]) -> Option<AnyView> {
    let (tone, effect) = match kind {
        ProposalKind::Delete => (Tone::Warning, "lose it too"),
        ProposalKind::Create | ProposalKind::Change => (Tone::Info, "get this change too"),
    };
    let text = format!("It is shared with {}, who will {effect}.", format_names(shared_with));
    (!shared_with.is_empty()).then(|| view! { <Alert tone>{text}</Alert> }.into_any())
}
