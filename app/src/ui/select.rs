//! Select controls. Their state is a value and never an index, because a refetch can reorder the
//! options.

use leptos::prelude::*;
use skillshelf_format::Name;
use web_sys::HtmlSelectElement;

use super::use_is_hydrated;

/// A `select` that is bound to `value`, with `options` as pairs of a value and its label.
///
/// `on_change` can undo a change by setting `value`. Attributes are set on the element.
#[component]
pub fn Select<T>(
    value: RwSignal<T>,
    options: Vec<(T, String)>,
    #[prop(optional, into)] on_change: Option<Callback<(T,)>>,
) -> impl IntoView
where
    T: Clone + PartialEq + Send + Sync + 'static,
{
    let is_hydrated = use_is_hydrated();
    let option_values: Vec<T> = options.iter().map(|(option, _)| option.clone()).collect();
    let handle_change = move |event| {
        let select: HtmlSelectElement = event_target(&event);
        let Some(selected) = option_values.get(select.selected_index() as usize) else { return };
        value.set(selected.clone());
        if let Some(on_change) = on_change {
            on_change.run((selected.clone(),));
        }
        let index = value.try_with(|value| option_values.iter().position(|option| option == value));
        select.set_selected_index(index.flatten().unwrap_or_default() as i32);
    };
    let render_option = |(option, label): (T, String)| {
        let is_selected = Signal::derive(move || value.with(|value| *value == option));
        create_option_view(label, is_selected)
    };
    view! {
        <select
            class="input"
            autocomplete="off"
            disabled=move || !is_hydrated.get()
            on:change=handle_change
        >
            {options.into_iter().map(render_option).collect_view()}
        </select>
    }
}

fn create_option_view(label: String, is_selected: Signal<bool>) -> impl IntoView {
    // A nested render effect can run once more after its owner has disposed of `is_selected`.
    let is_selected = move || is_selected.try_get().unwrap_or(false);
    view! {
        <option selected=is_selected prop:selected=is_selected>
            {label}
        </option>
    }
}

/// Selects the target of an action from `names`. `value` is `None`, shown as "Choose…", until the
/// user selects a name, and again if that name is removed from `names`.
#[component]
pub fn TargetSelect(
    value: RwSignal<Option<Name>>,
    names: Memo<Vec<Name>>,
    /// The accessible name, for a select that is not in a [`super::Field`].
    #[prop(optional)]
    label: Option<&'static str>,
) -> impl IntoView {
    move || {
        let names = names.try_get()?;
        if value.try_get_untracked()?.is_some_and(|name| !names.contains(&name)) {
            value.set(None);
        }
        let mut options = vec![(None, "Choose…".to_owned())];
        options.extend(names.into_iter().map(|name| (Some(name.clone()), name.to_string())));
        Some(view! { <Select value options attr:aria-label=label /> })
    }
}
