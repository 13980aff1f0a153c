//! The Activity tab: how agents use the workspace, and the audit log.

mod audit_log;
mod usage;

use leptos::prelude::*;
use leptos_meta::Title;
use skillshelf_api_types::EventQuery;

use self::{audit_log::AuditLog, usage::UsageSections};
use crate::{
    data::{Topic, use_live_resource, use_topic_polling},
    routing::{use_query_param, use_workspace},
    ui::ReactiveResourceView,
};

#[component]
pub fn ActivityTab() -> impl IntoView {
    let workspace = use_workspace();
    let before_event_id = use_query_param("before");
    // A load or a search by an agent does not change the workspace's version.
    use_topic_polling(&[Topic::Activity]);
    let usage = use_live_resource(
        &[Topic::Activity],
        move || workspace.get(),
        |api, workspace| api.get_usage(&workspace),
    );
    let events = use_live_resource(
        &[Topic::Activity],
        move || (workspace.get(), before_event_id.get()),
        |api, (workspace, before)| {
            api.list_events(&workspace, &EventQuery { before: Some(before) })
        },
    );
    view! {
        <Title text=format!("Activity in {}", workspace.get()) />
        <h1>"Activity"</h1>
        <ReactiveResourceView resource=usage let:usage>
            <UsageSections usage />
        </ReactiveResourceView>
        <ReactiveResourceView resource=events let:page>
            <AuditLog page />
        </ReactiveResourceView>
    }
    .into_any()
}

/// A list with the heading `title`. It shows `empty_text` while `is_empty` is true.
#[component]
fn ListBox(
    title: &'static str,
    empty_text: &'static str,
    #[prop(into)] is_empty: Signal<bool>,
    children: Children,
) -> impl IntoView {
    view! {
        <section class="box" aria-label=title>
            <div class="box-header">
                <strong>{title}</strong>
            </div>
            <ul class="rows compact">
                <Show when=move || is_empty.get()>
                    <li class="hint">{empty_text}</li>
                </Show>
                {children()}
            </ul>
        </section>
    }
    .into_any()
}
