//! The web app. Pages are rendered on the server and then hydrated. On both sides they get their
//! data from the public REST API, through `skillshelf-client`.
//!
//! Hydration matches resources to their serialized values by the order in which resources and
//! transitions are created. On the server, the content of a transition is created only when its
//! data arrives. A page must therefore create its resources in its own body, never inside a
//! `ResourceView`, and a layout must not nest one transition in another.

#![recursion_limit = "256"]

mod data;
mod file_input;
mod layout;
mod lazy;
pub mod model;
mod pages;
mod routing;
mod session;
mod session_storage;
mod ssr;
mod ui;
mod window_events;

use leptos::prelude::*;
use leptos_meta::{MetaTags, Title, provide_meta_context};
use leptos_router::{
    components::{ParentRoute, Redirect, Route, Router, Routes},
    path,
};

pub use crate::ssr::SsrContext;
use crate::{
    data::provide_invalidator,
    layout::{Layout, WorkspaceTabs},
    lazy::{LazyPage, create_lazy_view},
    pages::{NotFound, SkillReader, SkillsTab},
    routing::scope_to_workspace,
};

/// Returns the whole HTML document, for the server to render.
pub fn shell(options: LeptosOptions) -> impl IntoView {
    let assets_url = format!("/{}", options.site_pkg_dir);
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <link rel="icon" href=format!("{assets_url}/favicon.svg") type="image/svg+xml" />
                <link rel="stylesheet" href=format!("{assets_url}/app.css") />
                <link rel="modulepreload" href=format!("{assets_url}/loader.js") />
                <HydrationScripts options />
                <MetaTags />
            </head>
            <body>
                <App />
            </body>
        </html>
    }
}

#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub async fn hydrate() {
    console_error_panic_hook::set_once();
    if lazy::load_rendered_page().await {
        leptos::mount::hydrate_body(App);
    }
}

#[component]
fn App() -> impl IntoView {
    provide_meta_context();
    ui::provide_is_hydrated();
    provide_invalidator();
    // leptos_meta writes a title into the document unescaped, and a title may contain a file path.
    let format_title = |page: String| format!("{} · Skillshelf", page.replace('<', "‹"));
    let create_workspace_view = |page| scope_to_workspace(create_lazy_view(page));
    view! {
        <Title formatter=format_title />
        <Router>
            <Routes fallback=NotFound>
                <Route path=path!("/first-run") view=create_lazy_view(LazyPage::FirstRun) />
                <Route path=path!("/join") view=create_lazy_view(LazyPage::Join) />
                <Route path=path!("/reset") view=create_lazy_view(LazyPage::ResetPassword) />
                <Route path=path!("/sign-in") view=create_lazy_view(LazyPage::SignIn) />
                <Route path=path!("/sign-in/:code") view=create_lazy_view(LazyPage::SignInLink) />
                <ParentRoute path=path!("") view=Layout>
                    <Route path=path!("/shared") view=create_lazy_view(LazyPage::SharedWithMe) />
                    <Route path=path!("/account") view=create_lazy_view(LazyPage::AccountPage) />
                    <Route path=path!("/login") view=create_lazy_view(LazyPage::DeviceApproval) />
                    <Route
                        path=path!("/workspaces/new")
                        view=create_lazy_view(LazyPage::NewWorkspace)
                    />
                    <Route
                        path=path!("/w/:workspace")
                        view=|| view! { <Redirect path="settings/skills" /> }
                    />
                    <ParentRoute
                        path=path!("/w/:workspace/settings")
                        view=scope_to_workspace(WorkspaceTabs)
                    >
                        <Route path=path!("") view=scope_to_workspace(SkillsTab) />
                        <Route path=path!("/skills") view=scope_to_workspace(SkillsTab) />
                        <Route
                            path=path!("/imports")
                            view=create_workspace_view(LazyPage::ImportsTab)
                        />
                        <Route
                            path=path!("/imports/updates")
                            view=create_workspace_view(LazyPage::SourcesPage)
                        />
                        <Route
                            path=path!("/imports/sources/:owner/:repository")
                            view=create_workspace_view(LazyPage::SourcePage)
                        />
                        <Route
                            path=path!("/imports/:id")
                            view=create_workspace_view(LazyPage::ImportReport)
                        />
                        <Route
                            path=path!("/skills/deleted")
                            view=create_workspace_view(LazyPage::DeletedSkillsPage)
                        />
                        <Route
                            path=path!("/sharing")
                            view=create_workspace_view(LazyPage::SharingTab)
                        />
                        <Route
                            path=path!("/review")
                            view=create_workspace_view(LazyPage::ReviewTab)
                        />
                        <Route
                            path=path!("/review/:id")
                            view=create_workspace_view(LazyPage::ProposalPage)
                        />
                        <Route
                            path=path!("/setup")
                            view=create_workspace_view(LazyPage::SetupTab)
                        />
                        <Route
                            path=path!("/activity")
                            view=create_workspace_view(LazyPage::ActivityTab)
                        />
                        <Route
                            path=path!("/members")
                            view=create_workspace_view(LazyPage::MembersTab)
                        />
                    </ParentRoute>
                    <Route
                        path=path!("/w/:workspace/skills/:name/history")
                        view=create_workspace_view(LazyPage::SkillHistory)
                    />
                    <Route
                        path=path!("/w/:workspace/skills/:name/sharing")
                        view=create_workspace_view(LazyPage::SkillSharing)
                    />
                    <Route
                        path=path!("/w/:workspace/new")
                        view=create_workspace_view(LazyPage::NewSkill)
                    />
                    <Route
                        path=path!("/w/:workspace/skills/:name/edit")
                        view=create_workspace_view(LazyPage::EditSkill)
                    />
                    <Route
                        path=path!("/w/:workspace/skills/:name/*rest")
                        view=scope_to_workspace(SkillReader)
                    />
                </ParentRoute>
            </Routes>
        </Router>
    }
}
