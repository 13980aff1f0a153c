//! One page of skills, with its header and its pager.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use skillshelf_api_types::{SemanticStatus, Skill, Skills, pages};
use skillshelf_format::Count;

use super::selection::{Selection, SelectionCheckbox};
use crate::{
    pages::reader::Provenance,
    routing::{use_query_builder, use_query_param, use_workspace},
    ui::{Alert, KeyedRows, Pager, Tone},
};

pub const PAGE_SIZE: usize = 25;

/// One page of results, with the request parameters that affect how it is rendered.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SkillPage {
    pub results: Skills,
    /// The one-based number of the page.
    pub page_number: usize,
    pub is_search: bool,
    pub has_origin_filter: bool,
}

#[component]
pub fn SkillList(page: Memo<SkillPage>, selection: Selection) -> impl IntoView {
    let semantic_alert = move || {
        let warning = page.read().results.semantic.and_then(SemanticStatus::format_warning)?;
        Some(view! { <Alert tone=Tone::Info>{warning}</Alert> })
    };
    let select_all_checkbox = move || {
        let skills = page.read().results.skills.clone();
        view! { <SelectionCheckbox selection skills label="Select all on this page" /> }
    };
    let search_order = || view! { <span class="hint">"Best match first"</span> };
    let pager = move || {
        let page_number = page.read().page_number;
        let page_count = page.read().results.total.div_ceil(PAGE_SIZE);
        (page_count > 1 || page_number > 1).then(|| view! { <Pager page_number page_count /> })
    };
    view! {
        {semantic_alert}
        <div class="box">
            <div class="box-header skills-header">
                {select_all_checkbox}
                <strong role="status">
                    {move || Count::pluralize(page.read().results.total, "skill")}
                </strong> <span class="spacer"></span>
                <Show when=move || !page.read().is_search fallback=search_order>
                    <SortLinks />
                </Show>
            </div>
            <ul class="rows" aria-label="Skills">
                <KeyedRows
                    each=move || page.read().results.skills.clone()
                    key=|skill| skill.name.to_string()
                    let:skill
                >
                    <SkillRow skill selection />
                </KeyedRows>
            </ul>
        </div>
        {pager}
    }
}

#[component]
fn SortLinks() -> impl IntoView {
    let sort_param = use_query_param("sort");
    let query_builder = use_query_builder();
    let render_link = move |text: &'static str, sort: &'static str| {
        view! {
            <a
                href=move || query_builder.build_url(&[("sort", sort), ("page", "")])
                data-noscroll
                aria-current=move || (*sort_param.read() == sort).then_some("page")
            >
                {text}
            </a>
        }
    };
    view! {
        <nav class="segmented" aria-label="Order">
            {render_link("By name", "")}
            {render_link("Last changed", "updated")}
        </nav>
    }
}

#[component]
fn SkillRow(skill: Skill, selection: Selection) -> impl IntoView {
    view! {
        <li class="skill-row">
            <SelectionCheckbox
                selection
                skills=vec![skill.clone()]
                label=format!("Select {}", skill.name)
            />
            <a class="skill-name" href=pages::build_skill_path(&use_workspace().get(), &skill.name)>
                {skill.name.to_string()}
            </a>
            <p class="skill-description">{skill.description.clone()}</p>
            <Provenance skill />
        </li>
    }
    .into_any()
}
