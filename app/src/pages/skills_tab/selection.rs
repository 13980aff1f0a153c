//! The skills that the user has selected for a bulk action.

use leptos::prelude::*;
use skillshelf_api_types::{Skill, SkillVersionRef};
use skillshelf_format::Name;

use crate::ui::use_is_hydrated;

/// The selection persists across pages and searches.
#[derive(Clone, Copy, Default)]
pub struct Selection {
    /// Each selected skill, at the version that it had when it was selected.
    pub skills: RwSignal<Vec<SkillVersionRef>>,
    /// The message about the last bulk action. It is cleared when a checkbox changes.
    pub success_message: RwSignal<Option<String>>,
}

impl Selection {
    pub fn list_names(self) -> Vec<Name> {
        self.skills.read().iter().map(|skill| skill.name.clone()).collect()
    }

    fn contains_all(self, skills: &[SkillVersionRef]) -> bool {
        let selected = self.skills.read();
        skills.iter().all(|skill| contains_name(&selected, &skill.name))
    }

    fn set_selected(self, skills: &[SkillVersionRef], is_selected: bool) {
        let mut selected = self.skills.write();
        selected.retain(|skill| !contains_name(skills, &skill.name));
        if is_selected {
            selected.extend_from_slice(skills);
        }
        self.success_message.set(None);
    }
}

fn contains_name(skills: &[SkillVersionRef], name: &Name) -> bool {
    skills.iter().any(|skill| skill.name == *name)
}

/// A checkbox that selects all writable skills in `skills`. Renders nothing if all are read-only.
#[component]
pub fn SelectionCheckbox(
    selection: Selection,
    skills: Vec<Skill>,
    #[prop(into)] label: String,
) -> impl IntoView {
    let is_hydrated = use_is_hydrated();
    let versions: Vec<_> = skills
        .into_iter()
        .filter(|skill| !skill.read_only)
        .map(|skill| SkillVersionRef { name: skill.name, hash: skill.hash })
        .collect();
    (!versions.is_empty()).then(|| {
        let is_checked = {
            let versions = versions.clone();
            move || selection.contains_all(&versions)
        };
        view! {
            <input
                type="checkbox"
                aria-label=label
                disabled=move || !is_hydrated.get()
                prop:checked=is_checked
                on:change=move |event| {
                    selection.set_selected(&versions, event_target_checked(&event))
                }
            />
        }
    })
}
