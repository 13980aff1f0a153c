//! The user who is signed in.

use leptos::prelude::*;
use skillshelf_api_types::{CurrentUser, Role};

use crate::{
    data::{ApiResource, Topic, use_live_resource},
    routing::use_workspace,
};

pub type Session = ApiResource<CurrentUser>;

pub fn provide_session() -> Session {
    let session = use_live_resource(&[Topic::CurrentUser], || (), |api, ()| api.get_current_user());
    provide_context(session);
    session
}

pub fn use_session() -> Session {
    expect_context()
}

/// Shows `children` if the user has at least `role` in the current workspace, or else `fallback`.
#[component]
pub fn WithRole(
    role: Role,
    #[prop(optional, into)] fallback: ViewFn,
    children: ChildrenFn,
) -> impl IntoView {
    let session = use_session();
    let slug = use_workspace().get();
    let content = move || {
        let workspaces = session.get()?.ok()?.workspaces;
        let has_role =
            workspaces.iter().any(|workspace| workspace.slug == slug && workspace.role >= role);
        Some(untrack(|| if has_role { children() } else { fallback.run() }))
    };
    view! { <Transition>{content}</Transition> }.into_any()
}

/// Calls `render` with whether the user is at least an editor of the current workspace.
pub fn render_with_edit_permission(
    render: impl Fn(bool) -> AnyView + Clone + Send + Sync + 'static,
) -> AnyView {
    let render_fallback = render.clone();
    view! {
        <WithRole role=Role::Editor fallback=move || render_fallback(false)>
            {render(true)}
        </WithRole>
    }
    .into_any()
}
