//! Text with a copy button.

use leptos::{html, prelude::*};
use leptos_use_timeout_fn::use_timeout_fn;

use super::{Button, Icon};

/// How long the button shows a check mark after copying.
const CONFIRMATION_MS: f64 = 2000.0;

/// Shows `text` with a button that copies it, labelled "Copy `description`".
#[component]
pub fn Snippet(#[prop(into)] text: String, #[prop(into)] description: String) -> impl IntoView {
    let code_ref = NodeRef::<html::Code>::new();
    let confirmation = use_timeout_fn(|()| {}, CONFIRMATION_MS);
    let is_copied = confirmation.is_pending;
    let copy_text = move || {
        let Some(code) = code_ref.get_untracked() else { return };
        // The clipboard API needs HTTPS or localhost. Without it, the user copies the selection.
        if window().is_secure_context() {
            let clipboard = window().navigator().clipboard();
            drop(clipboard.write_text(&code.text_content().unwrap_or_default()));
            (confirmation.start)(());
        } else if let Ok(Some(selection)) = window().get_selection() {
            selection.select_all_children(&code).ok();
        }
    };
    let icon = move || if is_copied.get() { Icon::Check } else { Icon::Copy }.to_view();
    view! {
        <div class="snippet">
            <pre tabindex="0">
                <code node_ref=code_ref>{text}</code>
            </pre>
            <Button class="small" label=format!("Copy {description}") on_click=copy_text>
                {icon}
            </Button>
        </div>
    }
    .into_any()
}
