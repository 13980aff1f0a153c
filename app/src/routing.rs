//! Reading and changing the page's URL.

use leptos::{context::Provider, prelude::*};
use leptos_router::{
    NavigateOptions,
    hooks::{use_location, use_navigate, use_params_map},
};
use skillshelf_format::Name;

use crate::{pages::NotFound, ui::DialogHost};

/// The slug of the workspace in the URL.
#[derive(Clone, Copy)]
pub struct CurrentWorkspace(StoredValue<Name>);

impl CurrentWorkspace {
    pub fn get(self) -> Name {
        self.0.get_value()
    }
}

/// Returns the workspace of the enclosing [`scope_to_workspace`] route.
pub fn use_workspace() -> CurrentWorkspace {
    expect_context()
}

/// Returns the workspace segment of the URL, if it has one, for components outside the routes.
pub fn use_workspace_segment() -> Memo<Option<String>> {
    let path = use_location().pathname;
    Memo::new(move |_| Some(path.read().strip_prefix("/w/")?.split('/').next()?.to_owned()))
}

/// Returns a route view that recreates `page` whenever the workspace changes, and provides it with
/// a [`CurrentWorkspace`] and a [`DialogHost`].
pub fn scope_to_workspace<V: IntoView + 'static>(
    page: impl Fn() -> V + Copy + Send + Sync + 'static,
) -> impl Fn() -> AnyView + Clone + Send {
    move || {
        scope_to_name_param("workspace", move |workspace| {
            provide_workspace(workspace, Box::new(move || page().into_any()))
        })
    }
}

fn provide_workspace(workspace: Name, children: Children) -> AnyView {
    view! {
        <Provider value=CurrentWorkspace(StoredValue::new(workspace))>
            <DialogHost children />
        </Provider>
    }
    .into_any()
}

/// Renders `page` with the route parameter `key` parsed as a name, and recreates it whenever that
/// changes. An invalid name renders [`NotFound`].
pub fn scope_to_name_param(
    key: &'static str,
    page: impl Fn(Name) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let param = use_route_param(key);
    let view = move || match param.get().parse() {
        Ok(name) => untrack(|| page(name)),
        Err(_) => NotFound().into_any(),
    };
    view.into_any()
}

/// Returns the route parameter `key`, or an empty string if it is absent.
pub fn use_route_param(key: &'static str) -> Memo<String> {
    let params = use_params_map();
    Memo::new(move |_| params.read().get(key).unwrap_or_default())
}

/// Returns the query parameter `key`, or an empty string if it is absent.
pub fn use_query_param(key: &'static str) -> Memo<String> {
    // The router's own query map decodes each value twice.
    let query = use_location().search;
    Memo::new(move |_| {
        let query = query.read();
        let param = form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == key);
        param.map(|(_, value)| value.into_owned()).unwrap_or_default()
    })
}

/// Builds URLs that differ from the current one in some query parameters.
#[derive(Clone, Copy)]
pub struct QueryBuilder {
    path: Memo<String>,
    query: Memo<String>,
}

pub fn use_query_builder() -> QueryBuilder {
    let location = use_location();
    QueryBuilder { path: location.pathname, query: location.search }
}

impl QueryBuilder {
    /// Returns the current URL with each of `params` set. An empty value removes its parameter.
    pub fn build_url(self, params: &[(&str, &str)]) -> String {
        let current_query = self.query.get();
        let unchanged_params = form_urlencoded::parse(current_query.as_bytes())
            .filter(|(name, _)| params.iter().all(|(key, _)| name != key));
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(unchanged_params)
            .extend_pairs(params.iter().filter(|(_, value)| !value.is_empty()))
            .finish();
        let path = self.path.get();
        if query.is_empty() { path } else { format!("{path}?{query}") }
    }
}

/// Navigates without reloading the app. It does nothing once the view that created it is removed.
#[derive(Clone, Copy)]
pub struct Navigator(Callback<(String, NavigateOptions)>);

pub fn use_navigator() -> Navigator {
    let navigate = use_navigate();
    Navigator(Callback::new(move |(url, options): (String, _)| navigate(&url, options)))
}

impl Navigator {
    /// Navigates to `url`, and adds a history entry.
    pub fn push_url(self, url: String) {
        self.0.try_run((url, NavigateOptions::default()));
    }

    /// Replaces the current history entry with `url`, and keeps the scroll position.
    pub fn replace_url(self, url: String) {
        let options = NavigateOptions { replace: true, scroll: false, ..Default::default() };
        self.0.try_run((url, options));
    }
}

/// Loads `url` as a new document, which discards the app's state. A change of user requires this.
pub fn load_document(url: &str) {
    window().location().assign(url).ok();
}
