//! The header that a skill's Files, History and Sharing pages have in common.

use leptos::prelude::*;
use leptos_meta::Title;
use skillshelf_api_types::{
    BaseHash, Breadcrumbs, FileLocation, Role, Skill, SkillAccessList,
    pages::{self, SkillTab, Tab},
};
use skillshelf_client::urls;
use skillshelf_format::{FilePath, Name, SkillUri};

use super::breadcrumbs::BreadcrumbNav;
use crate::{
    data::{API, fetch_once},
    model::text::{abbreviate_commit, capitalize, format_names},
    routing::{use_navigator, use_workspace},
    session::WithRole,
    ui::{ConfirmDialog, DialogButton, Icon, RelativeTime, Snippet},
};

/// The title, breadcrumbs and header of the page `tab`, which is about `skill` as a whole.
#[component]
pub fn SkillPageHeader(skill: Memo<Skill>, tab: SkillTab) -> impl IntoView {
    move || {
        let skill = skill.get();
        let location = FileLocation::skill_md(skill.name.clone());
        view! {
            <Title text=format!("{} · {}", capitalize(tab), skill.name) />
            <BreadcrumbNav location breadcrumbs=Breadcrumbs::default() />
            <SkillHeader skill tab path=FilePath::skill_md() />
        }
    }
}

/// Shows the metadata, actions and tabs of `skill`. The Edit link and the URI refer to `path`.
#[component]
pub fn SkillHeader(skill: Skill, tab: SkillTab, path: FilePath) -> impl IntoView {
    let workspace = use_workspace();
    let stored_skill = StoredValue::new(skill.clone());
    let render_tab_link = move |link_tab: SkillTab| {
        let url = pages::build_skill_tab_path(
            &workspace.get(),
            &stored_skill.read_value().name,
            link_tab,
        );
        view! {
            <a href=url aria-current=(link_tab == tab).then_some("page")>
                {capitalize(link_tab)}
            </a>
        }
    };
    let uri = SkillUri::for_file(&skill.name, &path).to_string();
    let export_url = urls::skill_export_url(&workspace.get(), &skill.name);
    let write_actions = (!skill.read_only).then(|| {
        view! {
            <a class="button" href=pages::build_edit_path(&workspace.get(), &skill.name, &path)>
                {Icon::Pencil.to_view()}
                "Edit"
            </a>
            <WithRole role=Role::Editor>
                <DialogButton text="Delete" class="danger" icon=Icon::Trash>
                    <DeleteDialog skill=stored_skill.get_value() />
                </DialogButton>
            </WithRole>
        }
    });
    view! {
        <header class="skill-header">
            <div class="row wrap">
                <h1 class="grow">{skill.name.to_string()}</h1>
                <div class="row">
                    <a class="button" href=export_url download>
                        {Icon::Download.to_view()}
                        "Export"
                    </a>
                    {write_actions}
                </div>
            </div>
            <p class="lead">{skill.description.clone()}</p>
            <div class="row wrap">
                <Provenance skill />
                <Snippet text=uri description="the URI for agents" attr:class="snippet inline" />
            </div>
        </header>
        <nav class="tabs" aria-label="Skill">
            {render_tab_link(SkillTab::Files)}
            {render_tab_link(SkillTab::History)}
            <WithRole role=Role::Editor>{render_tab_link(SkillTab::Sharing)}</WithRole>
        </nav>
    }
    .into_any()
}

/// Deletes `skill`. The request fails if the skill has changed since the dialog was opened.
#[component]
fn DeleteDialog(skill: Skill) -> impl IntoView {
    let workspace = use_workspace().get();
    let navigator = use_navigator();
    let question = format!("Delete {}?", skill.name);
    let name = skill.name.clone();
    let delete_skill = move || {
        let base = BaseHash { base_hash: Some(skill.hash.to_string()) };
        let request = API.delete_skill(&workspace, &skill.name, &base).discard_body();
        let skills_url = pages::build_tab_path(&workspace, Tab::Skills);
        async move { request.await.map(|()| navigator.push_url(skills_url)) }
    };
    view! {
        <ConfirmDialog question action="Delete" on_confirm=delete_skill>
            <DeleteConsequences name />
        </ConfirmDialog>
    }
}

/// Says what deleting the skill `name` does, and who else loses it. Use it only in a dialog.
#[component]
pub fn DeleteConsequences(name: Name) -> impl IntoView {
    let access_list = fetch_once(API.get_access_list(&use_workspace().get(), &name));
    let sharing_notice = move || {
        let recipients = list_recipients(access_list.get()?);
        let text =
            format!("It is shared with {}, who will lose it too.", format_names(&recipients));
        (!recipients.is_empty()).then(|| {
            view! {
                <p>
                    <strong>{text}</strong>
                </p>
            }
        })
    };
    view! {
        <p>
            "Agents stop finding it at once. For 30 days you can restore it, from “Recently deleted”."
        </p>
        {sharing_notice}
    }
}

/// Returns the workspaces that have a share in `access_list`, and the users who have a grant.
fn list_recipients(access_list: SkillAccessList) -> Vec<Name> {
    let shares = access_list.workspaces.into_iter().filter(|target| target.shared);
    let handles = access_list.grants.into_iter().map(|grant| grant.handle);
    shares.map(|target| target.slug).chain(handles).collect()
}

/// Shows where `skill` came from, and who changed it last.
#[component]
pub fn Provenance(skill: Skill) -> impl IntoView {
    let workspace = use_workspace().get();
    let is_from_other_workspace = skill.owner != workspace;
    let owner_badge = is_from_other_workspace
        .then(|| view! { <span class="badge">{format!("From {}", skill.owner)}</span> });
    let source_link = skill.source.map(|source| {
        let is_edited = source.hash != skill.hash;
        let source_page_link = (!is_from_other_workspace).then(|| {
            let url = pages::build_source_path(&workspace, &(&source).into());
            view! {
                <a href=url title="The source’s skills and updates">
                    "Updates"
                </a>
            }
        });
        view! {
            <a
                href=source.url
                rel="external noreferrer"
                title="The commit that it was imported from"
            >
                {Icon::Commit.to_view()}
                <span class="truncate">{source.repository}</span>
                <code>{abbreviate_commit(&source.commit)}</code>
            </a>
            {source_page_link}
            {is_edited.then(|| view! { <span>"Edited here"</span> })}
        }
    });
    view! {
        <p class="provenance">
            <span class=format!("badge {}", skill.origin)>{capitalize(skill.origin)}</span>
            {owner_badge}
            {(!skill.enabled).then(|| view! { <span class="badge danger">"Switched off"</span> })}
            {source_link}
            <span>
                "Changed " <RelativeTime time=skill.updated_at />
                {format!(" by {}", skill.updated_by)}
            </span>
        </p>
    }
    .into_any()
}
