//! The Review tab, which lists the open proposals.

mod decision;
mod edits;
mod proposal;

use leptos::prelude::*;
use leptos_meta::Title;
use skillshelf_api_types::{Proposal, Proposals, pages};
use skillshelf_format::Count;

pub use self::proposal::ProposalPage;
use crate::{
    data::{Topic, use_live_resource},
    model::text::capitalize,
    routing::use_workspace,
    ui::{EmptyState, Icon, KeyedRows, ReactiveResourceView, RelativeTime},
};

#[component]
pub fn ReviewTab() -> impl IntoView {
    let workspace = use_workspace();
    let resource = use_live_resource(
        &[Topic::Proposals],
        move || workspace.get(),
        |api, workspace| api.list_proposals(&workspace),
    );
    view! {
        <Title text=format!("Review in {}", workspace.get()) />
        <h1>"Review"</h1>
        <ReactiveResourceView resource let:list>
            <ProposalList list />
        </ReactiveResourceView>
    }
    .into_any()
}

#[component]
fn ProposalList(list: Memo<Proposals>) -> impl IntoView {
    view! {
        <ul class="box rows" aria-label="Proposals">
            <Show when=move || list.read().proposals.is_empty()>
                <li>
                    <EmptyState icon=Icon::Check title="Nothing waits for review">
                        <p>
                            "What agents write or delete stays here, unseen by other agents, until a manager approves it."
                        </p>
                    </EmptyState>
                </li>
            </Show>
            <KeyedRows
                each=move || list.get().proposals
                key=|proposal| proposal.id.clone()
                let:proposal
            >
                <ProposalRow proposal />
            </KeyedRows>
        </ul>
    }
}

#[component]
fn ProposalRow(proposal: Proposal) -> impl IntoView {
    let finding_count = proposal.findings.len();
    let findings_badge = (finding_count > 0).then(|| {
        view! { <span class="badge danger">{Count::pluralize(finding_count, "finding")}</span> }
    });
    view! {
        <li class="row">
            <div class="grow">
                <a class="skill-name" href=pages::build_proposal_path(&use_workspace().get(), &proposal.id)>
                    {format!("{} {}", capitalize(proposal.kind), proposal.name)}
                </a>
                <p class="skill-description">{proposal.description}</p>
                <p class="provenance">
                    <span>
                        {format!("Proposed by {} ", proposal.author)}
                        <RelativeTime time=proposal.updated_at />
                    </span>
                </p>
            </div>
            {findings_badge}
        </li>
    }
}
