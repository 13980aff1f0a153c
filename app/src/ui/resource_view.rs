//! The loading, loaded, empty and error states of a resource.

use leptos::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use skillshelf_api_types::{Problem, pages};

use super::{Button, Icon};
use crate::{
    data::{ApiResource, Result},
    ssr::set_page_status,
};

type ContentFn = Box<dyn Fn() -> Option<AnyView> + Send + Sync>;

/// Calls `children` with the data of `resource`, and again whenever that changes. During a refetch
/// the previous view stays.
///
/// For a live resource whose view has rows or form state, use [`ReactiveResourceView`].
#[component]
pub fn ResourceView<T, V, F>(resource: ApiResource<T>, children: F) -> impl IntoView
where
    T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static,
    V: IntoView + 'static,
    F: Fn(T) -> V + Send + Sync + 'static,
{
    let on_retry = Callback::new(move |()| resource.refetch());
    let content = move || {
        resource.get().map(|result| match result {
            Ok(data) => untrack(|| children(data)).into_any(),
            Err(problem) => view! { <ErrorState problem on_retry /> }.into_any(),
        })
    };
    create_transition(true, Box::new(move || Box::new(content)))
}

/// Calls `children` once `resource` has loaded, with a memo of its data. The view, and the state
/// that it creates, persist until the resource fails.
#[component]
pub fn ReactiveResourceView<T, V, F>(
    resource: ApiResource<T>,
    /// Whether to render nothing in place of the skeleton and the error state.
    #[prop(optional)]
    is_optional: bool,
    children: F,
) -> impl IntoView
where
    T: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static,
    V: IntoView + 'static,
    F: Fn(Memo<T>) -> V + Send + Sync + 'static,
{
    let on_retry = Callback::new(move |()| resource.refetch());
    let create_content = move || -> ContentFn {
        // A memo that reads a resource suspends the transition in which it was created.
        let status = Memo::new(move |_| get_status(resource));
        Box::new(move || match status.get()? {
            Ok(()) => untrack(|| Some(children(create_data_memo(resource)?).into_any())),
            Err(_) if is_optional => None,
            Err(problem) => Some(view! { <ErrorState problem on_retry /> }.into_any()),
        })
    };
    create_transition(!is_optional, Box::new(create_content))
}

/// Returns the result of `resource` without its data, or `None` until it has loaded.
fn get_status<T: Send + Sync + 'static>(resource: ApiResource<T>) -> Option<Result<()>> {
    resource.with(|result| Some(result.as_ref()?.as_ref().map(drop).map_err(Problem::clone)))
}

/// Returns a memo of the last data that `resource` had, or `None` if it has none now.
fn create_data_memo<T>(resource: ApiResource<T>) -> Option<Memo<T>>
where
    T: Clone + PartialEq + Send + Sync + 'static,
{
    let initial_data = resource.get_untracked()?.ok()?;
    Some(Memo::new(move |previous_data| {
        let data = resource.get().and_then(Result::ok);
        data.unwrap_or_else(|| previous_data.unwrap_or(&initial_data).clone())
    }))
}

/// This is not generic, so that `Transition` is monomorphized only once, which keeps the
/// WebAssembly module small.
fn create_transition(
    has_skeleton: bool,
    create_content: Box<dyn FnOnce() -> ContentFn + Send>,
) -> AnyView {
    let fallback = move || has_skeleton.then(Skeleton);
    view! { <Transition fallback>{create_content()}</Transition> }.into_any()
}

/// A placeholder for content that is loading.
#[component]
pub fn Skeleton() -> impl IntoView {
    view! {
        <div class="skeleton" role="status" aria-label="Loading">
            <i></i>
            <i></i>
            <i></i>
        </div>
    }
}

/// Explains `problem`, and offers a next step that depends on its status.
#[component]
fn ErrorState(problem: Problem, on_retry: Callback<()>) -> impl IntoView {
    set_page_status(problem.status);
    let title = match problem.status {
        401 => "Your sign-in has ended",
        403 => "Not allowed",
        404 => "Not found",
        _ => "This did not load",
    };
    let next_step = match problem.status {
        401 => view! {
            <a class="button primary" href=pages::SIGN_IN>
                "Sign in"
            </a>
        }
        .into_any(),
        403 | 404 => view! {
            <a class="button" href="/" rel="external">
                "Go to your skills"
            </a>
        }
        .into_any(),
        _ => view! { <Button on_click=on_retry>"Try again"</Button> }.into_any(),
    };
    view! {
        <EmptyState icon=Icon::Alert title>
            <p>{problem.detail}</p>
            {next_step}
        </EmptyState>
    }
}

#[component]
pub fn EmptyState(icon: Icon, #[prop(into)] title: String, children: Children) -> impl IntoView {
    view! { <div class="empty">{icon.to_view()} <h2>{title}</h2> {children()}</div> }.into_any()
}
