//! The standard button.

use leptos::{ev::MouseEvent, prelude::*};

use super::{Icon, use_is_hydrated};

/// Returns false for the second click of a double click, which may hit a control that has just
/// moved under the pointer.
pub fn is_first_click(event: &MouseEvent) -> bool {
    event.detail() <= 1
}

#[component]
pub fn Button(
    #[prop(into)] on_click: Callback<()>,
    /// Any of `primary`, `danger`, `plain`, `link` and `small`.
    #[prop(optional)]
    class: &'static str,
    #[prop(optional)] icon: Option<Icon>,
    #[prop(optional, into)] disabled: Signal<bool>,
    /// The accessible name and tooltip, for a button whose text does not describe its action.
    #[prop(optional, into)]
    label: Option<String>,
    /// Whether the second click of a double click also runs `on_click`.
    #[prop(optional)]
    repeatable: bool,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let is_hydrated = use_is_hydrated();
    // A nested render effect can run once more after its owner has disposed of `disabled`.
    let is_disabled = move || !is_hydrated.get() || disabled.try_get().unwrap_or(true);
    let handle_click = move |event: MouseEvent| {
        if repeatable || is_first_click(&event) {
            on_click.run(());
        }
    };
    view! {
        <button
            type="button"
            class=format!("button {class}")
            disabled=is_disabled
            aria-label=label.clone()
            title=label
            on:click=handle_click
        >
            {icon.map(Icon::to_view)}
            {children.map(|children| children())}
        </button>
    }
    .into_any()
}
