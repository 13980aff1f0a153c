//! The links that the pages of imports and sources have in common.

use leptos::prelude::*;
use skillshelf_api_types::pages::{self, Tab};
use skillshelf_format::Name;

use crate::{
    model::{
        import_report::SourcePath,
        source_links::{SourceLinks, format_directory, format_location},
        text::abbreviate_commit,
    },
    routing::use_workspace,
    ui::Icon,
};

/// Shows "Imports", then the `parent` page as its label and URL, and then `current`.
#[component]
pub fn ImportsBreadcrumb(
    #[prop(optional)] parent: Option<(&'static str, String)>,
    #[prop(into)] current: String,
) -> impl IntoView {
    let imports_url = pages::build_tab_path(&use_workspace().get(), Tab::Imports);
    let render_link = |(label, url): (&'static str, String)| {
        view! {
            <li>
                <a href=url>{label}</a>
            </li>
        }
    };
    view! {
        <nav aria-label="Breadcrumb">
            <ol class="breadcrumb">
                {render_link(("Imports", imports_url))} {parent.map(render_link)}
                <li class="current" aria-current="page">
                    {current}
                </li>
            </ol>
        </nav>
    }
    .into_any()
}

#[component]
pub fn CommitLink(links: SourceLinks) -> impl IntoView {
    view! {
        <a href=links.build_commit_url() rel="external noreferrer" title=links.commit.clone()>
            {Icon::Commit.to_view()}
            <code>{abbreviate_commit(&links.commit)}</code>
        </a>
    }
    .into_any()
}

#[component]
pub fn SkillLink(name: Name) -> impl IntoView {
    let url = pages::build_skill_path(&use_workspace().get(), &name);
    view! {
        <a class="skill-name" href=url>
            {name.to_string()}
        </a>
    }
    .into_any()
}

/// Shows `path`, as a link to the repository if there are `links`.
pub fn render_source_path(path: &SourcePath, links: Option<&SourceLinks>) -> AnyView {
    let (label, url) = match path {
        SourcePath::Directory(directory) => {
            (format_directory(directory), links.map(|links| links.build_directory_url(directory)))
        }
        SourcePath::File(location) => {
            (format_location(location), links.map(|links| links.build_file_url(location)))
        }
    };
    match url {
        Some(url) => view! {
            <a class="source-path" href=url rel="external noreferrer">
                {label}
            </a>
        }
        .into_any(),
        None => view! { <span class="source-path">{label}</span> }.into_any(),
    }
}
