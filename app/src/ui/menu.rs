//! A drop-down menu.

use leptos::{html, prelude::*};

use super::Icon;

/// A button that shows `text`, and opens `children` in a popover with the accessible name `label`.
/// The browser handles focus, Escape and clicks outside the popover.
#[component]
pub fn Menu(
    id: &'static str,
    label: &'static str,
    #[prop(into)] text: Signal<String>,
    children: Children,
) -> impl IntoView {
    let menu_ref = NodeRef::<html::Nav>::new();
    let close_menu = move |_| {
        if let Some(menu) = menu_ref.get() {
            menu.hide_popover().ok();
        }
    };
    view! {
        <button
            type="button"
            class="button plain menu-button"
            popovertarget=id
            data-initial=move || text.read().chars().next().map(String::from)
            aria-label=move || format!("{label}: {}", text.get())
        >
            <span class="truncate">{text}</span>
            {Icon::Chevron.to_view()}
        </button>
        <nav
            node_ref=menu_ref
            id=id
            class="menu"
            popover="auto"
            aria-label=label
            on:click=close_menu
        >
            {children()}
        </nav>
    }
    .into_any()
}
