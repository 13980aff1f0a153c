//! The empty state of a workspace that has no skills.

use leptos::prelude::*;
use skillshelf_api_types::{Example, Examples, Role, pages};

use crate::{
    data::{API, ApiResource, Mutation},
    routing::{use_navigator, use_workspace},
    session::WithRole,
    ui::{Button, EmptyState, Icon, ProblemAlert, ResourceView},
};

#[component]
pub fn EmptyWorkspace(examples: ApiResource<Examples>) -> impl IntoView {
    let workspace = use_workspace();
    let render_examples = |list: Examples| {
        let rows = list.examples.into_iter().map(|example| view! { <ExampleRow example /> });
        view! {
            <ul class="rows examples" aria-label="Examples">
                {rows.collect_view()}
            </ul>
        }
    };
    view! {
        <div class="box">
            <EmptyState icon=Icon::Logo title="No skills yet">
                <p>"A skill is a playbook that agents find and follow when a task calls for it."</p>
                <WithRole role=Role::Editor>
                    <p>
                        "Import some above, "
                        <a href=pages::build_new_skill_path(&workspace.get())>"write one"</a>
                        ", or start from an example."
                    </p>
                </WithRole>
            </EmptyState>
            <WithRole role=Role::Editor>
                <ResourceView resource=examples children=render_examples />
            </WithRole>
        </div>
    }
}

#[component]
fn ExampleRow(example: Example) -> impl IntoView {
    let Example { name, description } = example;
    let workspace = use_workspace();
    let navigator = use_navigator();
    let mutation = Mutation::new(&[]);
    let title = name.to_string();
    let label = format!("Add {name}");
    let add_example = move || {
        let request = API.add_example(&workspace.get(), &name).discard_body();
        let skill_url = pages::build_skill_path(&workspace.get(), &name);
        mutation.dispatch(async move { request.await.map(|()| navigator.push_url(skill_url)) });
    };
    view! {
        <li class="row">
            <div class="grow">
                <strong>{title}</strong>
                <p class="skill-description">{description}</p>
                <ProblemAlert mutation />
            </div>
            <Button class="small" icon=Icon::Plus label on_click=add_example>
                "Add"
            </Button>
        </li>
    }
}
