//! The page for a URL that matches no route.

use leptos::prelude::*;
use leptos_meta::Title;

use crate::{
    ssr::set_page_status,
    ui::{EmptyState, Icon},
};

#[component]
pub fn NotFound() -> impl IntoView {
    set_page_status(404);
    view! {
        <Title text="Not found" />
        <div class="page">
            <EmptyState icon=Icon::Search title="There is no such page">
                <p>"The address may be mistyped, or what was here may have moved."</p>
                <a class="button" href="/" rel="external">
                    "Go to your skills"
                </a>
            </EmptyState>
        </div>
    }
    .into_any()
}
