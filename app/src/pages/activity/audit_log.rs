//! One page of the audit log.

use leptos::prelude::*;
use skillshelf_api_types::{Event, Events};

use super::ListBox;
use crate::{
    model::text::capitalize,
    routing::use_query_builder,
    ui::{KeyedRows, RelativeTime},
};

#[component]
pub fn AuditLog(page: Memo<Events>) -> impl IntoView {
    let query_builder = use_query_builder();
    let pager = move || {
        let page = page.read();
        let last_event = page.events.last().filter(|_| page.has_more)?;
        let url = query_builder.build_url(&[("before", &last_event.id)]);
        Some(view! {
            <nav class="pager" aria-label="Pages">
                <a class="button small" href=url data-noscroll>
                    "Older"
                </a>
            </nav>
        })
    };
    let is_empty = Signal::derive(move || page.read().events.is_empty());
    view! {
        <ListBox title="Audit log" empty_text="Nothing has happened yet." is_empty>
            <KeyedRows each=move || page.get().events key=|event| event.id.clone() let:event>
                <EventRow event />
            </KeyedRows>
        </ListBox>
        {pager}
    }
}

#[component]
fn EventRow(event: Event) -> impl IntoView {
    // These two clauses follow the action, so they are taken out before the actor is formatted.
    let mut actor = event.actor;
    let approval_clause = actor.approved_by.take().map(|handle| format!(", approved by {handle}"));
    let proposal_clause =
        actor.proposed_by.take().map(|author| format!(" by editing a proposal from {author}"));
    let actor_name = if actor.is_agent() { capitalize(&actor) } else { actor.to_string() };
    view! {
        <li class="row">
            <span class="grow">
                <strong>{actor_name}</strong>
                " "
                {event.action}
                {approval_clause}
                {proposal_clause}
            </span>
            <span class="hint">
                <RelativeTime time=event.at />
            </span>
        </li>
    }
}
