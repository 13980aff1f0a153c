//! The page of one source: what has changed in its repository, and its skills.

use leptos::prelude::*;
use leptos_meta::Title;
use skillshelf_api_types::{
    FileFilter, Role, Upstream, UpstreamDetail, UpstreamSkill, Upstreams, pages,
};
use skillshelf_format::Count;

use super::{changes::SourceChanges, format_source_name, use_upstreams};
use crate::{
    data::{API, Mutation, Topic},
    model::{import_report::SourcePath, source_links::SourceLinks},
    pages::imports::{
        context::use_deferred_import,
        links::{CommitLink, ImportsBreadcrumb, SkillLink, render_source_path},
    },
    routing::{use_navigator, use_query_param, use_route_param, use_workspace},
    session::WithRole,
    ui::{Alert, Button, EmptyState, Icon, KeyedRows, ProblemAlert, ReactiveResourceView, Tone},
};

#[component]
pub fn SourcePage() -> impl IntoView {
    let upstream = use_upstream_param();
    let page = move || {
        let upstream = upstream.get();
        untrack(|| view! { <SourceView upstream /> })
    };
    page.into_any()
}

/// Returns the source in the URL, which [`pages::build_source_path`] built.
fn use_upstream_param() -> Memo<Upstream> {
    let owner = use_route_param("owner");
    let repository = use_route_param("repository");
    let reference = use_query_param("ref");
    let base = use_query_param("base");
    let keep = use_query_param("keep");
    Memo::new(move |_| Upstream {
        repository: format!("{}/{}", owner.get(), repository.get()),
        reference: Some(reference.get()).filter(|reference| !reference.is_empty()),
        base: base.get(),
        keep: keep.read().parse().unwrap_or(FileFilter::All),
    })
}

#[component]
fn SourceView(upstream: Upstream) -> impl IntoView {
    let resource = use_upstreams();
    let name = format_source_name(&upstream);
    let sources_url = pages::build_updates_path(&use_workspace().get());
    view! {
        <Title text=name.clone() />
        <ImportsBreadcrumb parent=("Sources", sources_url) current=name />
        <ReactiveResourceView resource let:list>
            <SourceContent list upstream=upstream.clone() />
        </ReactiveResourceView>
    }
    .into_any()
}

#[component]
fn SourceContent(list: Memo<Upstreams>, upstream: Upstream) -> impl IntoView {
    let name = format_source_name(&upstream);
    let detail = Memo::new(move |_| {
        list.try_with(|list| {
            list.details.iter().find(|detail| detail.upstream == upstream).cloned()
        })?
    });
    let exists = Memo::new(move |_| detail.read().is_some());
    let provenance = move || {
        let UpstreamDetail { upstream, repository_url, commit, .. } = detail.try_get()??;
        let links = SourceLinks { repository_url: repository_url.clone(), commit };
        Some(view! {
            <a href=repository_url rel="external noreferrer">
                "Open the repository"
            </a>
            <span>{upstream.reference.unwrap_or_else(|| "Default branch".to_owned())}</span>
            <CommitLink links />
        })
    };
    let content = move || {
        exists.try_get()?;
        let Some(initial) = detail.get_untracked() else {
            return Some(NoSkills().into_any());
        };
        let view = untrack(|| {
            view! {
                <DeferredImportNotice upstream=initial.upstream.clone() />
                <WithRole role=Role::Editor>
                    <SourceChanges detail=initial.clone() />
                </WithRole>
                <SourceSkills detail />
            }
        });
        Some(view.into_any())
    };
    view! {
        <header>
            <h1>{name}</h1>
            <p class="provenance">{provenance}</p>
        </header>
        {content}
    }
    .into_any()
}

#[component]
fn NoSkills() -> impl IntoView {
    view! {
        <div class="box">
            <EmptyState icon=Icon::Commit title="No skills from this source">
                <p>"No skill in this workspace gets updates from this repository and branch."</p>
            </EmptyState>
        </div>
    }
}

/// Explains why the import form led to the page of `upstream`, and offers to send its request.
#[component]
fn DeferredImportNotice(upstream: Upstream) -> impl IntoView {
    let workspace = use_workspace();
    let navigator = use_navigator();
    let deferred_import = use_deferred_import();
    let mutation = Mutation::new(&[Topic::Imports]);
    let source_url = pages::build_source_path(&workspace.get(), &upstream);
    let deferred =
        deferred_import.get_untracked().filter(|deferred| deferred.source_url == source_url);
    let request = deferred?.request;
    // A later visit to this page does not show the notice.
    Effect::new(move || deferred_import.set(None));
    let text = format!(
        "Skills from {} are already here, so nothing was imported. Its changes are below.",
        request.url.trim()
    );
    let import_anyway = move || {
        let workspace = workspace.get();
        let request = API.import_url(&workspace, &request);
        mutation.dispatch(async move {
            navigator.push_url(pages::build_import_path(&workspace, &request.await?.id));
            Ok(())
        });
    };
    Some(view! {
        <Alert tone=Tone::Info>
            <div class="row wrap">
                <p class="grow">{text}</p>
                <Button class="small" on_click=import_anyway>
                    "Import anyway"
                </Button>
            </div>
        </Alert>
        <ProblemAlert mutation />
    })
}

#[component]
fn SourceSkills(detail: Memo<Option<UpstreamDetail>>) -> impl IntoView {
    let list_skills =
        move || detail.try_get().flatten().map(|detail| detail.skills).unwrap_or_default();
    let repository_url =
        detail.get_untracked().map(|detail| detail.repository_url).unwrap_or_default();
    let render_skill = move |skill: UpstreamSkill| {
        let links = SourceLinks { repository_url: repository_url.clone(), commit: skill.commit };
        let source_link = render_source_path(&SourcePath::Directory(skill.path), Some(&links));
        view! {
            <li class="row wrap">
                <div class="grow entry-text">
                    <SkillLink name=skill.name />
                    {source_link}
                    {skill.edited.then(|| view! { <span class="badge">"Edited here"</span> })}
                </div>
                <span class="provenance">
                    <CommitLink links />
                </span>
            </li>
        }
    };
    view! {
        <section class="box" aria-label="Skills from this source">
            <div class="box-header">
                <strong>{move || Count::pluralize(list_skills().len(), "skill")}</strong>
            </div>
            <ul class="rows entries">
                <KeyedRows
                    each=list_skills
                    key=|skill| skill.name.to_string()
                    children=render_skill
                />
            </ul>
        </section>
    }
    .into_any()
}
