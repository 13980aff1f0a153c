//! The state of a report that persists while a retry replaces its rows.

use std::collections::HashMap;

use leptos::prelude::*;
use skillshelf_api_types::Import;

use crate::{
    data::{Mutation, Result, Topic},
    model::{import_report::Category, source_links::SourceLinks},
    pages::imports::progress::is_running,
    routing::{Navigator, use_navigator, use_query_param},
};

#[derive(Clone, Copy)]
pub struct ReportState {
    pub import: Memo<Import>,
    pub links: Memo<Option<SourceLinks>>,
    /// The category filter from the URL's query. `None` shows all categories.
    pub category: Memo<Option<Category>>,
    /// Whether the user may retry, and the source can be read again.
    pub can_retry: Memo<bool>,
    /// Whether an action must wait, because an import runs one retry at a time.
    pub is_busy: Signal<bool>,
    pub mutation: Mutation,
    pub navigator: Navigator,
    /// The key of the row that started the last task of `mutation`.
    pub active_key: RwSignal<String>,
    /// Whether each group or collapsed item that the user has toggled is open, by key.
    pub open_states: RwSignal<HashMap<String, bool>>,
    /// The number of rows that "Show more" has added to each list, by key.
    pub extra_row_counts: RwSignal<HashMap<String, usize>>,
}

impl ReportState {
    pub const CATEGORY_PARAM: &str = "show";

    pub fn new(import: Memo<Import>, can_edit: bool) -> Self {
        let category_param = use_query_param(Self::CATEGORY_PARAM);
        let mutation = Mutation::with_cooldown(&[Topic::Imports]);
        Self {
            import,
            links: Memo::new(move |_| import.try_with(SourceLinks::from_import).flatten()),
            category: Memo::new(move |_| category_param.read().parse().ok()),
            can_retry: Memo::new(move |_| {
                can_edit && import.try_with(|import| import.can_retry) == Some(true)
            }),
            is_busy: Signal::derive(move || {
                mutation.is_pending.get() || import.try_with(is_running) != Some(false)
            }),
            mutation,
            navigator: use_navigator(),
            active_key: RwSignal::default(),
            open_states: RwSignal::default(),
            extra_row_counts: RwSignal::default(),
        }
    }

    /// Runs `task`, whose error is shown at the row with `key`.
    pub fn dispatch_action(self, key: &str, task: impl Future<Output = Result<()>> + 'static) {
        self.active_key.set(key.to_owned());
        self.mutation.dispatch(task);
    }
}
