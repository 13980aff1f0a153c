//! A page's search box, which keeps its value in the query parameter `q`.

use leptos::prelude::*;

use super::{Icon, TextInput};
use crate::routing::{use_navigator, use_query_builder};

const SEARCH_INPUT_ID: &str = "page-search";

#[component]
pub fn SearchBox(
    search_param: Memo<String>,
    label: &'static str,
    placeholder: &'static str,
) -> impl IntoView {
    let navigator = use_navigator();
    let query_builder = use_query_builder();
    let value = RwSignal::new(search_param.get_untracked());
    // Links and the Back button also change the URL. The input is not updated while it has focus,
    // because the URL lags behind what the user types.
    Effect::watch(
        move || search_param.get(),
        move |text, _, _| {
            let has_focus =
                document().active_element().is_some_and(|element| element.id() == SEARCH_INPUT_ID);
            if !has_focus {
                value.set(text.clone());
            }
        },
        false,
    );
    let on_input = move |text: String| {
        navigator.replace_url(untrack(|| query_builder.build_url(&[("q", &text), ("page", "")])));
    };
    view! {
        <form class="search grow" role="search" on:submit=|event| event.prevent_default()>
            {Icon::Search.to_view()}
            <TextInput
                value
                on_input
                attr:id=SEARCH_INPUT_ID
                attr:r#type="search"
                attr:name="q"
                attr:autocomplete="off"
                attr:aria-label=label
                attr:placeholder=placeholder
                attr:aria-keyshortcuts="/"
            />
            <kbd aria-hidden="true">"/"</kbd>
        </form>
    }
    .into_any()
}
