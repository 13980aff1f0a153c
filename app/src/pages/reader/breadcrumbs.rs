//! The breadcrumb navigation of a skill's pages.

use leptos::prelude::*;
use skillshelf_api_types::{
    Breadcrumbs, FileLocation, Role,
    pages::{self, Tab},
};

use crate::{model::breadcrumbs::build_labeled_steps, routing::use_workspace, session::WithRole};

/// Shows the references that the user followed to `location`, as in "skill › notes.md › lint.sh".
#[component]
pub fn BreadcrumbNav(location: FileLocation, breadcrumbs: Breadcrumbs) -> impl IntoView {
    let workspace = use_workspace().get();
    let mut items = Vec::new();
    let mut previous_steps = Breadcrumbs::default();
    for (label, step) in build_labeled_steps(&breadcrumbs, &location) {
        let url = pages::build_file_path(&workspace, &step, &previous_steps);
        items.push(view! {
            <li>
                <a href=url rel=step.get_link_rel() aria-current=(step == location).then_some("page")>
                    {label}
                </a>
            </li>
        });
        previous_steps = previous_steps.with_location(step);
    }
    let skills_url = pages::build_tab_path(&workspace, Tab::Skills);
    let grantee_link = || view! { <a href=pages::SHARED_WITH_ME>"Shared with me"</a> };
    view! {
        <nav aria-label="Breadcrumb">
            <ol class="breadcrumb">
                <li>
                    <WithRole role=Role::Viewer fallback=grantee_link>
                        <a href=skills_url.clone()>"Skills"</a>
                    </WithRole>
                </li>
                {items}
            </ol>
        </nav>
    }
    .into_any()
}
