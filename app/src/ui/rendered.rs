//! A file or a directory of a skill, as the server rendered it.

use leptos::prelude::*;
use skillshelf_api_types::{
    Breadcrumbs, Document, Field, FileLocation, MAX_RENDERED_BYTES, RenderedFile, pages,
};
use skillshelf_client::urls;
use skillshelf_format::{Count, FileEntry, Size};

use super::{EmptyState, Icon};
use crate::routing::use_workspace;

/// Shows `rendered`, which is the content at `location`. `breadcrumbs` must end with `location`.
#[component]
pub fn RenderedView(
    rendered: RenderedFile,
    location: FileLocation,
    breadcrumbs: Breadcrumbs,
) -> impl IntoView {
    let download_url = urls::file_url(&use_workspace().get(), &location.skill, &location.path);
    let is_truncated = matches!(
        rendered,
        RenderedFile::Markdown(Document { truncated: true, .. })
            | RenderedFile::Code { truncated: true, .. }
            | RenderedFile::Plain { truncated: true, .. }
    );
    let truncation_notice = is_truncated.then(|| {
        let limit = Size(MAX_RENDERED_BYTES as u64);
        view! {
            <p class="file-notice hint">
                {format!("This is only the first {limit} of the file. ")}
                <a href=download_url.clone() download>
                    "Download all of it"
                </a>
            </p>
        }
    });
    let content = match rendered {
        RenderedFile::Markdown(document) => {
            view! { <Markdown document is_skill_md=location.path.is_skill_md() /> }.into_any()
        }
        RenderedFile::Code { html, .. } => {
            view! { <div class="code-file" inner_html=html></div> }.into_any()
        }
        RenderedFile::Plain { text, tokens, .. } => {
            view! { <PlainText text token_count=tokens as usize /> }.into_any()
        }
        RenderedFile::Image => view! {
            <div class="image-file">
                <img src=download_url alt=location.path.to_string() />
            </div>
        }
        .into_any(),
        RenderedFile::Binary => view! { <BinaryFile download_url /> }.into_any(),
        RenderedFile::Directory { files } => {
            view! { <FileList files current=location breadcrumbs /> }.into_any()
        }
    };
    (truncation_notice, content)
}

#[component]
fn Markdown(document: Document, is_skill_md: bool) -> impl IntoView {
    let is_in_page_header =
        |field: &Field| is_skill_md && matches!(field.key.as_str(), "name" | "description");
    let render_field = |field: Field| {
        view! {
            <dt>{field.key}</dt>
            <dd>{field.value}</dd>
        }
    };
    let fields = document.fields.into_iter().filter(|field| !is_in_page_header(field));
    let fields: Vec<_> = fields.map(render_field).collect();
    let permissions = document.permissions.map(|notice| {
        view! { <p class="file-notice hint row">{Icon::Info.to_view()} {notice}</p> }
    });
    view! {
        {(!fields.is_empty()).then(|| view! { <dl class="frontmatter">{fields}</dl> })}
        {permissions}
        <div class="markdown" inner_html=document.html></div>
    }
}

#[component]
fn PlainText(text: String, token_count: usize) -> impl IntoView {
    let cost = Count::pluralize(token_count, "token");
    view! {
        <p class="file-notice hint">
            {format!("The exact text that an agent loads. It costs about {cost}.")}
        </p>
        // A browser drops a line break directly after `<pre>`, but not after `<code>`.
        <pre class="plain-file">
            <code>{text}</code>
        </pre>
    }
}

#[component]
fn BinaryFile(download_url: String) -> impl IntoView {
    view! {
        <EmptyState icon=Icon::File title="A binary file">
            <p>"It cannot be shown here. An agent is told its size and how to download it."</p>
            <a class="button" href=download_url download>
                {Icon::Download.to_view()}
                "Download"
            </a>
        </EmptyState>
    }
}

/// Links to each of `files`, which belong to the same skill as the `current` location.
#[component]
pub fn FileList(
    files: Vec<FileEntry>,
    current: FileLocation,
    breadcrumbs: Breadcrumbs,
) -> impl IntoView {
    let workspace = use_workspace().get();
    let render_row = |file: FileEntry| {
        let location = FileLocation { skill: current.skill.clone(), path: file.path };
        view! {
            <li>
                {Icon::File.to_view()}
                <a
                    class="path"
                    rel=location.get_link_rel()
                    href=pages::build_file_path(&workspace, &location, &breadcrumbs)
                    aria-current=(location == current).then_some("page")
                >
                    {location.path.to_string()}
                </a> {file.executable.then(|| view! { <span class="badge">"Executable"</span> })}
                <span class="hint size">{Size(file.size).to_string()}</span>
            </li>
        }
    };
    view! { <ul class="file-list">{files.into_iter().map(render_row).collect_view()}</ul> }
        .into_any()
}
