//! The top bar and the workspace tabs, which surround the pages of a signed-in user.

use leptos::{ev, prelude::*};
use leptos_router::{components::Outlet, hooks::use_location};
use skillshelf_api_types::{
    CurrentUser, Workspace,
    pages::{self, Tab},
};
use strum::VariantArray;
use wasm_bindgen::JsCast;

use crate::{
    data::{API, Mutation, Result, Topic, use_live_resource, use_workspace_polling},
    model::text::capitalize,
    pages::{ImportIndicator, provide_import_context},
    routing::{load_document, use_workspace, use_workspace_segment},
    session::provide_session,
    ui::{Button, Icon, Menu},
    window_events::use_window_listener,
};

/// Matches an element that should receive a typed `/`, or a dialog that is open.
const TEXT_ENTRY_SELECTOR: &str =
    ":is(input:not([type=checkbox]), textarea, select):focus, dialog[open]";

#[component]
pub fn Layout() -> impl IntoView {
    let session = provide_session();
    let get_user = move || session.get().and_then(Result::ok);
    let workspace_segment = use_workspace_segment();
    // A user with only a grant may not read the workspace's version, so that is not polled.
    use_workspace_polling(move || {
        let segment = workspace_segment.get()?;
        let mut slugs = get_user()?.workspaces.into_iter().map(|workspace| workspace.slug);
        slugs.find(|slug| slug.as_str() == segment)
    });
    provide_import_context();
    use_window_listener(ev::keydown, focus_search_on_slash);

    let menus = move || {
        let user = get_user()?;
        Some(view! {
            <WorkspaceMenu user=user.clone() />
            <AccountMenu user />
        })
    };
    let password_banner = move || {
        let user = get_user()?;
        (!user.has_password && !user.has_identity).then(PasswordBanner)
    };
    view! {
        <a class="skip-link" href="#content">
            "Skip to content"
        </a>
        <header class="top-bar">
            <a class="brand" href="/" rel="external" aria-label="Skillshelf">
                {Icon::Logo.to_view()}
                <span>"Skillshelf"</span>
            </a>
            <Transition>{menus}</Transition>
        </header>
        <Transition>{password_banner}</Transition>
        <main id="content">
            <Outlet />
        </main>
    }
    .into_any()
}

/// Focuses the page's search box if `event` is a `/` that is not being typed into a control.
fn focus_search_on_slash(event: ev::KeyboardEvent) {
    let find_element = |selector| document().query_selector(selector).ok().flatten();
    if event.key() == "/"
        && !(event.ctrl_key() || event.meta_key())
        && find_element(TEXT_ENTRY_SELECTOR).is_none()
        && let Some(search_box) = find_element("input[type=search]")
    {
        event.prevent_default();
        search_box.unchecked_into::<web_sys::HtmlElement>().focus().ok();
    }
}

#[component]
fn PasswordBanner() -> impl IntoView {
    view! {
        <aside class="banner">
            "You came in by a one-time link. " <a href=pages::ACCOUNT>"Set a password"</a>
            " so that you can sign in again."
        </aside>
    }
}

#[component]
fn WorkspaceMenu(user: CurrentUser) -> impl IntoView {
    let current_slug = use_workspace_segment();
    let render_item = move |workspace: Workspace| {
        let slug = workspace.slug.to_string();
        let aria_current = move || (current_slug.read().as_ref() == Some(&slug)).then_some("true");
        let icon = if workspace.personal { Icon::Lock } else { Icon::Users };
        view! {
            <a href=pages::build_tab_path(&workspace.slug, Tab::Skills) aria-current=aria_current>
                {icon.to_view()}
                <span class="truncate">{workspace.slug.to_string()}</span>
                {workspace.personal.then(|| view! { <span class="hint">"Personal"</span> })}
            </a>
        }
    };
    let text =
        Signal::derive(move || current_slug.get().unwrap_or_else(|| "Workspaces".to_owned()));
    view! {
        <span class="top-bar-slash" aria-hidden="true">
            "/"
        </span>
        <Menu id="workspace-menu" label="Switch workspace" text>
            <p class="menu-heading truncate">{user.account}</p>
            {user.workspaces.into_iter().map(render_item).collect_view()}
            <hr />
            <a href=pages::SHARED_WITH_ME>{Icon::File.to_view()} "Shared with me"</a>
            <a href=pages::NEW_WORKSPACE>{Icon::Plus.to_view()} "New workspace"</a>
        </Menu>
    }
    .into_any()
}

#[component]
fn AccountMenu(user: CurrentUser) -> impl IntoView {
    let mutation = Mutation::new(&[]);
    view! {
        <span class="spacer"></span>
        <Menu id="account-menu" label="Account menu" text=user.handle.to_string()>
            <a href=pages::ACCOUNT>{Icon::Key.to_view()} "Password and tokens"</a>
            <hr />
            <Button class="plain" icon=Icon::Exit on_click=move || mutation.dispatch(sign_out())>
                "Sign out"
            </Button>
        </Menu>
    }
    .into_any()
}

async fn sign_out() -> Result<()> {
    // The status 401 means that the session has already ended.
    if let Err(problem) = API.sign_out().await
        && problem.status != 401
    {
        return Err(problem);
    }
    load_document(pages::SIGN_IN);
    Ok(())
}

#[component]
pub fn WorkspaceTabs() -> impl IntoView {
    let workspace = use_workspace();
    let version = use_live_resource(
        &[Topic::Proposals, Topic::Members],
        move || workspace.get(),
        |api, workspace| api.get_workspace_version(&workspace),
    );
    // The proposal count is absent for a user who may not review, which hides the tab.
    let review_tab = move || {
        let count = version.get()?.ok()?.open_proposal_count?;
        Some(view! { <TabLink tab=Tab::Review count /> })
    };
    let tabs = Tab::VARIANTS.iter().map(|&tab| match tab {
        Tab::Review => view! { <Transition>{review_tab}</Transition> }.into_any(),
        _ => view! { <TabLink tab /> }.into_any(),
    });
    view! {
        <nav class="tabs workspace-tabs" aria-label="Workspace">
            {tabs.collect_view()}
            <ImportIndicator />
        </nav>
        <div class="page">
            <Outlet />
        </div>
    }
    .into_any()
}

#[component]
fn TabLink(tab: Tab, #[prop(optional)] count: i64) -> impl IntoView {
    let path = use_location().pathname;
    let aria_current = move || {
        // The path is `/w/{workspace}/settings/{tab}`.
        let current_tab = path.read().split('/').nth(4).and_then(|segment| segment.parse().ok());
        (current_tab.unwrap_or(Tab::Skills) == tab).then_some("page")
    };
    view! {
        <a href=pages::build_tab_path(&use_workspace().get(), tab) aria-current=aria_current>
            {capitalize(tab)}
            {(count > 0).then(|| view! { <span class="counter accent">{count}</span> })}
        </a>
    }
}
