//! The request that compares a source with its repository.

use leptos::prelude::*;
use skillshelf_api_types::{UpdateCheck, Updates, Upstream};

use crate::{
    data::{API, Mutation},
    model::update_choices::format_counts,
    pages::imports::context::use_github_token,
    routing::use_workspace,
};

#[derive(Clone, Copy)]
pub struct UpdateChecker {
    /// The last result. Only `check` replaces it, so a refetch never changes what the user applies.
    pub result: RwSignal<Option<Updates>>,
    pub mutation: Mutation,
    pub check: Callback<()>,
}

/// Checks `upstream` for updates as soon as the current view is mounted.
pub fn use_update_checker(upstream: Upstream) -> UpdateChecker {
    let workspace = use_workspace();
    let token = use_github_token();
    let result = RwSignal::new(None);
    let mutation = Mutation::new(&[]);
    let check = Callback::new(move |()| {
        let body = UpdateCheck { upstream: upstream.clone(), token: Some(token.get_untracked()) };
        let request = API.check_for_updates(&workspace.get(), &body);
        result.set(None);
        mutation.dispatch(async move {
            result.try_set(Some(request.await?));
            Ok(())
        });
    });
    Effect::new(move || untrack(|| check.run(())));
    UpdateChecker { result, mutation, check }
}

impl UpdateChecker {
    pub fn format_status(self) -> String {
        match self.result.try_with(|result| result.as_ref().map(format_counts)).flatten() {
            Some(counts) => counts,
            None if self.mutation.get_problem().is_some() => "The check failed".to_owned(),
            None => "Checking…".to_owned(),
        }
    }
}
