//! The links between the pages of a list. The page number is in the URL's query.

use leptos::prelude::*;

use crate::routing::use_query_builder;

#[component]
pub fn Pager(page_number: usize, page_count: usize) -> impl IntoView {
    let query_builder = use_query_builder();
    let render_link = move |text: &'static str, target_number: usize| {
        let is_enabled = target_number != page_number && (1..=page_count).contains(&target_number);
        let url = move || {
            is_enabled.then(|| query_builder.build_url(&[("page", &target_number.to_string())]))
        };
        view! {
            <a
                class="button small"
                href=url
                role="link"
                aria-disabled=(!is_enabled).then_some("true")
            >
                {text}
            </a>
        }
    };
    view! {
        <nav class="pager" aria-label="Pages">
            {render_link("Previous", (page_number - 1).min(page_count))}
            <span class="hint">{format!("Page {page_number} of {page_count}")}</span>
            {render_link("Next", page_number + 1)}
        </nav>
    }
}
