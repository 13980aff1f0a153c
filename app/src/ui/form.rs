//! Forms that are submitted through a [`Mutation`].

use leptos::{
    ev::{MouseEvent, SubmitEvent},
    prelude::*,
};

use super::{ProblemAlert, button::is_first_click, use_is_hydrated};
use crate::data::Mutation;

/// A form that calls `on_submit` without reloading the page, and shows the error of `mutation`.
#[component]
pub fn Form(
    mutation: Mutation,
    #[prop(into)] on_submit: Callback<()>,
    #[prop(optional)] class: &'static str,
    children: Children,
) -> impl IntoView {
    let handle_submit = move |event: SubmitEvent| {
        event.prevent_default();
        on_submit.run(());
    };
    view! {
        <form class=format!("form {class}") method="post" on:submit=handle_submit>
            {children()}
            <ProblemAlert mutation />
        </form>
    }
    .into_any()
}

/// The submit button of a [`Form`]. It is marked as busy while `mutation` is pending.
#[component]
pub fn SubmitButton(
    mutation: Mutation,
    #[prop(optional, into)] disabled: Signal<bool>,
    children: Children,
) -> impl IntoView {
    let is_hydrated = use_is_hydrated();
    // Ignore the second click of a double click. `mutation` may no longer be pending by then, so
    // the form would be submitted twice.
    let handle_click = |event: MouseEvent| {
        if !is_first_click(&event) {
            event.prevent_default();
        }
    };
    view! {
        <button
            type="submit"
            class="button primary"
            disabled=move || !is_hydrated.get() || disabled.try_get().unwrap_or(true)
            aria-busy=move || mutation.is_pending.try_get().unwrap_or(false).to_string()
            on:click=handle_click
        >
            {children()}
        </button>
    }
    .into_any()
}
