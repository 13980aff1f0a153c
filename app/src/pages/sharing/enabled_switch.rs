//! The switch that enables or disables a skill.

use leptos::prelude::*;
use skillshelf_api_types::{SetEnabledRequest, Skill};

use crate::{
    data::{API, Mutation, Topic},
    routing::use_workspace,
    ui::{ProblemAlert, Switch},
};

#[component]
pub fn EnabledSwitch(
    #[prop(into)] skill: Signal<Skill>,
    /// Whether the switch applies to every workspace, and not only to the current one.
    #[prop(optional)]
    is_global: bool,
) -> impl IntoView {
    let workspace = use_workspace();
    let mutation = Mutation::new(&[Topic::Skills]);
    let control = move || {
        let Skill { name, enabled, globally_disabled, .. } = skill.try_get()?;
        let checked = if is_global { !globally_disabled } else { enabled };
        let disabled = globally_disabled && !is_global;
        let label = format!("{name} is on {}", if is_global { "everywhere" } else { "here" });
        let on_toggle = move || {
            let body = SetEnabledRequest { enabled: !checked, everywhere: is_global };
            mutation.dispatch(API.set_skill_enabled(&workspace.get(), &name, &body));
        };
        Some(view! {
            {disabled.then(|| view! { <span class="hint">"Off everywhere"</span> })}
            <Switch checked label disabled on_toggle />
        })
    };
    view! {
        <ProblemAlert mutation />
        {control}
    }
}
