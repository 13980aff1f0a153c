//! A skill's Files page, which shows one file or directory.

mod breadcrumbs;
mod header;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_location;
use serde::{Deserialize, Serialize};
use skillshelf_api_types::{
    Breadcrumbs, ErrorCode, FileLocation, MAX_RENDERED_BYTES, Problem, RenderQuery, RenderedFile,
    SkillDetail,
    pages::{self, SkillTab},
};
use skillshelf_client::urls;
use skillshelf_format::{Count, FilePath, Name};
use web_sys::js_sys::decode_uri_component;

pub use self::header::{DeleteConsequences, Provenance, SkillPageHeader};
use self::{breadcrumbs::BreadcrumbNav, header::SkillHeader};
use crate::{
    data::{ApiClient, Result, Topic, use_live_resource},
    routing::{use_query_param, use_workspace},
    ui::{FileList, Icon, Notices, RenderedView, ResourceView},
};

#[derive(Clone, PartialEq)]
struct FilePageKey {
    workspace: Name,
    /// It is `None` if the URL is not that of a file.
    location: Option<FileLocation>,
    /// The serialized [`Breadcrumbs`].
    via: String,
    /// Whether to show the plain text that an agent loads.
    is_plain: bool,
}

/// The data of the page. It is one resource, so that the header and the file change together.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct FilePage {
    detail: SkillDetail,
    path: FilePath,
    via: String,
    rendered: RenderedFile,
}

#[component]
pub fn SkillReader() -> impl IntoView {
    let workspace = use_workspace();
    let url_path = use_location().pathname;
    let via_param = use_query_param("via");
    let view_param = use_query_param("view");
    let get_key = move || FilePageKey {
        workspace: workspace.get(),
        // The router decodes its route parameters twice, so the URL is parsed here.
        location: pages::parse_file_page_path(&url_path.read()),
        via: via_param.get(),
        is_plain: view_param.get() == "agent",
    };
    let resource = use_live_resource(&[Topic::Skills], get_key, fetch_file_page);
    view! {
        <div class="page reader">
            <ResourceView resource let:page>
                <FilePageView page />
            </ResourceView>
        </div>
    }
    .into_any()
}

async fn fetch_file_page(api: ApiClient, key: FilePageKey) -> Result<FilePage> {
    let FilePageKey { workspace, location, via, is_plain } = key;
    let FileLocation { skill: name, path } =
        location.ok_or_else(|| Problem::new(ErrorCode::NotFound, "A skill has no such page."))?;
    let query =
        RenderQuery { via: Some(via.clone()), plain: is_plain, limit: Some(MAX_RENDERED_BYTES) };
    let (detail, rendered) = futures::try_join!(
        api.get_skill(&workspace, &name),
        api.render_file(&workspace, &name, &path, &query),
    )?;
    Ok(FilePage { detail, path, via, rendered })
}

#[component]
fn FilePageView(page: FilePage) -> impl IntoView {
    let FilePage { detail: SkillDetail { skill, files, warnings }, path, via, rendered } = page;
    let location = FileLocation { skill: skill.name.clone(), path };
    let breadcrumbs = Breadcrumbs::parse(&via).truncate_at(&location);
    let link_breadcrumbs = breadcrumbs.clone().with_location(location.clone());
    let title = if location.path.is_skill_md() {
        skill.name.to_string()
    } else {
        format!("{} · {}", location.path, skill.name)
    };
    let is_file = !matches!(rendered, RenderedFile::Directory { .. });
    let is_text = !matches!(rendered, RenderedFile::Image | RenderedFile::Binary);
    let is_plain = matches!(rendered, RenderedFile::Plain { .. });
    let header_path = if is_file { location.path.clone() } else { FilePath::skill_md() };
    let file_actions = is_file.then(|| {
        view! { <FileActions location=location.clone() breadcrumbs=breadcrumbs.clone() is_text is_plain /> }
    });
    use_scroll_to_fragment();
    view! {
        <Title text=title />
        <BreadcrumbNav location=location.clone() breadcrumbs />
        <SkillHeader skill tab=SkillTab::Files path=header_path />
        <Notices notices=warnings repair_prefix="Repaired when it was saved. " />
        <details class="box">
            <summary class="box-header">
                {format!("All files ({})", Count(files.len() as u64))}
            </summary>
            <FileList files current=location.clone() breadcrumbs=Breadcrumbs::default() />
        </details>
        <article class="box">
            <div class="box-header">
                <code class="path grow">{location.path.to_string()}</code>
                {file_actions}
            </div>
            <RenderedView rendered location breadcrumbs=link_breadcrumbs />
        </article>
    }
}

#[component]
fn FileActions(
    location: FileLocation,
    breadcrumbs: Breadcrumbs,
    is_text: bool,
    is_plain: bool,
) -> impl IntoView {
    let workspace = use_workspace().get();
    let rendered_url = pages::build_file_path(&workspace, &location, &breadcrumbs);
    let separator = if rendered_url.contains('?') { '&' } else { '?' };
    let plain_url = format!("{rendered_url}{separator}view=agent");
    let rel = location.get_link_rel();
    let view_links = is_text.then(|| {
        view! {
            <nav class="segmented" aria-label="View">
                <a
                    href=rendered_url
                    rel=rel
                    data-noscroll
                    aria-current=(!is_plain).then_some("page")
                >
                    "Rendered"
                </a>
                <a href=plain_url rel=rel data-noscroll aria-current=is_plain.then_some("page")>
                    "As the agent sees it"
                </a>
            </nav>
        }
    });
    view! {
        {view_links}
        <a
            class="button small plain"
            href=urls::file_url(&workspace, &location.skill, &location.path)
            download
            aria-label="Download this file"
            title="Download this file"
        >
            {Icon::Download.to_view()}
        </a>
    }
}

/// Scrolls to the element that the URL's fragment names, once the current view is mounted. The
/// router tries to do so before the file has been fetched.
fn use_scroll_to_fragment() {
    let fragment = use_location().hash;
    Effect::new(move || {
        if let Ok(id) = decode_uri_component(fragment.get_untracked().trim_start_matches('#'))
            && let Some(element) = document().get_element_by_id(&String::from(id))
        {
            element.scroll_into_view();
        }
    });
}
