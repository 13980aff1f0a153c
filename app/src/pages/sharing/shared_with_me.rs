//! The page that lists the skills on which the current user has a grant.

use leptos::prelude::*;
use leptos_meta::Title;
use skillshelf_api_types::{Skill, Skills, pages};

use crate::{
    data::use_resource,
    ui::{EmptyState, Icon, ResourceView},
};

#[component]
pub fn SharedWithMe() -> impl IntoView {
    let resource = use_resource(|| (), |api, ()| api.list_granted_skills());
    view! {
        <Title text="Shared with me" />
        <div class="page">
            <header>
                <h1>"Shared with me"</h1>
                <p class="hint">
                    "An agent with your personal token loads these as skill://workspace:name."
                </p>
            </header>
            <ResourceView resource children=render_list />
        </div>
    }
    .into_any()
}

fn render_list(Skills { skills, .. }: Skills) -> impl IntoView {
    let empty_row = skills.is_empty().then(|| {
        view! {
            <li>
                <EmptyState icon=Icon::Users title="Nothing yet">
                    <p>"When someone grants you one of their skills, it appears here."</p>
                </EmptyState>
            </li>
        }
    });
    view! { <ul class="box rows">{empty_row} {skills.into_iter().map(render_row).collect_view()}</ul> }
}

fn render_row(skill: Skill) -> impl IntoView {
    view! {
        <li class="row">
            <div class="grow">
                <a class="skill-name" href=pages::build_skill_path(&skill.owner, &skill.name)>
                    {format!("{}:{}", skill.owner, skill.name)}
                </a>
                <p class="skill-description">{skill.description}</p>
            </div>
            <span class="badge">{if skill.read_only { "Read" } else { "Write" }}</span>
        </li>
    }
}
