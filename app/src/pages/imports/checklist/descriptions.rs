//! Fetches the descriptions that the listing lacks, for the rows that are scrolled into view.

use std::{collections::HashMap, iter, time::Duration};

use leptos::{html, prelude::*};
use skillshelf_api_types::DescriptionRequest;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use super::ChecklistState;
use crate::{
    data::{API, use_debounced_task},
    pages::imports::context::use_github_token,
    routing::use_workspace,
    ui::Button,
};

const DEBOUNCE_DELAY: Duration = Duration::from_millis(120);

#[derive(Clone, Copy)]
pub(super) struct DescriptionLoader {
    /// The fetched descriptions by directory. One that the server could not read is empty.
    descriptions: RwSignal<HashMap<String, String>>,
    /// The message of the last request if it failed. No request is sent until it is cleared.
    error: RwSignal<Option<String>>,
    scroll_trigger: Trigger,
}

impl DescriptionLoader {
    /// Watches the rows of `list_ref` that have a `data-undescribed-path` attribute.
    pub fn new(state: ChecklistState, list_ref: NodeRef<html::Ul>) -> Self {
        let workspace = use_workspace();
        let token = use_github_token();
        let loader = Self {
            descriptions: RwSignal::default(),
            error: RwSignal::default(),
            scroll_trigger: Trigger::new(),
        };
        use_debounced_task(DEBOUNCE_DELAY, move || {
            loader.scroll_trigger.track();
            loader.descriptions.track();
            state.filter.track();
            let list = list_ref.get()?;
            loader.error.read().is_none().then_some(async move {
                let mut paths = list_visible_paths(&list);
                paths.retain(|path| !loader.descriptions.read_untracked().contains_key(path));
                paths.truncate(DescriptionRequest::MAX_SKILLS);
                if paths.is_empty() {
                    return;
                }
                let import_id = state.import.read_value().metadata.id.clone();
                let body = DescriptionRequest { skills: paths, token: Some(token.get_untracked()) };
                match API.get_candidate_descriptions(&workspace.get(), &import_id, &body).await {
                    Ok(response) => loader.descriptions.update(|descriptions| {
                        descriptions
                            .extend(body.skills.into_iter().map(|path| (path, String::new())));
                        descriptions.extend(response.descriptions);
                    }),
                    Err(problem) => loader.error.set(Some(problem.detail)),
                }
            })
        });
        loader
    }

    pub fn request_visible_rows(self) {
        self.scroll_trigger.notify();
    }

    /// Requests again each description whose download failed or needed a token.
    pub fn retry_missing(self) {
        self.descriptions.write().retain(|_, description| !description.is_empty());
        self.error.set(None);
    }

    pub fn get_description(self, directory: &str) -> Option<String> {
        self.descriptions.try_with(|descriptions| descriptions.get(directory).cloned())?
    }
}

/// Returns the `data-undescribed-path` of each row in the scrolled viewport of `list`.
fn list_visible_paths(list: &HtmlElement) -> Vec<String> {
    let top = list.scroll_top();
    let bottom = top + list.client_height();
    let rows = iter::successors(list.first_element_child(), Element::next_element_sibling);
    rows.map(JsCast::unchecked_into::<HtmlElement>)
        .skip_while(|row| row.offset_top() + row.offset_height() < top)
        .take_while(|row| row.offset_top() <= bottom)
        .filter_map(|row| row.get_attribute("data-undescribed-path"))
        .collect()
}

/// Shows the error of the last request for descriptions, if it failed.
#[component]
pub(super) fn DescriptionStatus(descriptions: DescriptionLoader) -> impl IntoView {
    move || {
        let error = descriptions.error.try_get()??;
        Some(view! {
            <p class="box-footer hint" role="alert">
                {format!("The descriptions did not load. {error} ")}
                <Button class="link" on_click=move || descriptions.retry_missing()>
                    "Try again"
                </Button>
            </p>
        })
    }
}
