//! Text inputs, checkboxes and switches.

use leptos::{ev::MouseEvent, html, prelude::*};

use super::{button::is_first_click, use_is_hydrated};

/// Shows the control in `children` with `label` above it and `hint` below it.
#[component]
pub fn Field(
    label: &'static str,
    #[prop(optional)] hint: Option<&'static str>,
    children: Children,
) -> impl IntoView {
    view! {
        <div class="field">
            <label>
                <span>{label}</span>
                {children()}
            </label>
            {hint.map(|hint| view! { <p class="hint">{hint}</p> })}
        </div>
    }
    .into_any()
}

/// An `input` that is bound to `value`. Attributes such as `attr:type` are set on the element.
#[component]
pub fn TextInput(
    value: RwSignal<String>,
    #[prop(optional, into)] on_input: Option<Callback<(String,)>>,
) -> impl IntoView {
    let input_ref = NodeRef::<html::Input>::new();
    let handle_input = move |text: String| {
        value.set(text.clone());
        if let Some(on_input) = on_input {
            on_input.run((text,));
        }
    };
    Effect::new(move |was_mounted: Option<bool>| {
        let text = value.get();
        let Some(input) = input_ref.get() else { return false };
        let was_edited_before_hydration =
            was_mounted != Some(true) && input.value() != input.default_value();
        if was_edited_before_hydration {
            handle_input(input.value());
        } else if input.value() != text {
            input.set_value(&text);
        }
        true
    });
    view! {
        <input
            node_ref=input_ref
            class="input"
            value=value.get_untracked()
            spellcheck="false"
            autocapitalize="none"
            on:input=move |event| handle_input(event_target_value(&event))
        />
    }
}

/// A `textarea` for source text. `value` must have LF line endings, because browsers normalize to
/// them.
#[component]
pub fn TextArea(
    #[prop(into)] value: Signal<String>,
    #[prop(into)] label: Signal<String>,
    on_input: Callback<String>,
) -> impl IntoView {
    let textarea_ref = NodeRef::<html::Textarea>::new();
    let is_hydrated = use_is_hydrated();
    Effect::new(move || {
        let text = value.get();
        if let Some(textarea) = textarea_ref.get().filter(|textarea| textarea.value() != text) {
            textarea.set_value(&text);
        }
    });
    view! {
        <textarea
            node_ref=textarea_ref
            class="source"
            aria-label=label
            spellcheck="false"
            autocapitalize="none"
            readonly=move || !is_hydrated.get()
            on:input=move |event| on_input.run(event_target_value(&event))
        ></textarea>
    }
    .into_any()
}

/// A toggle for a value that the server stores. A click calls `on_toggle` and does not change
/// `checked`, so the switch moves only after the server has accepted the change.
#[component]
pub fn Switch(
    checked: bool,
    label: String,
    #[prop(optional)] disabled: bool,
    #[prop(into)] on_toggle: Callback<()>,
) -> impl IntoView {
    let is_hydrated = use_is_hydrated();
    let handle_click = move |event: MouseEvent| {
        if is_first_click(&event) {
            on_toggle.run(());
        }
    };
    view! {
        <button
            type="button"
            class="switch"
            role="switch"
            aria-checked=checked.to_string()
            aria-label=label
            disabled=move || disabled || !is_hydrated.get()
            on:click=handle_click
        ></button>
    }
}

#[component]
pub fn Checkbox(checked: RwSignal<bool>, children: Children) -> impl IntoView {
    view! {
        <label class="check">
            <input
                type="checkbox"
                prop:checked=checked
                on:change=move |event| checked.set(event_target_checked(&event))
            />
            <span>{children()}</span>
        </label>
    }
    .into_any()
}

#[component]
pub fn NewPasswordField(label: &'static str, value: RwSignal<String>) -> impl IntoView {
    view! {
        <Field label hint="At least 8 characters.">
            <TextInput
                value
                attr:r#type="password"
                attr:autocomplete="new-password"
                attr:minlength="8"
                attr:required
            />
        </Field>
    }
}
