//! Resources that read from the API.

use std::time::Duration;

use leptos::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    API, ApiClient, Result, Topic, api::use_api_client, task::spawn_until_cleanup,
    use_debounced_task, use_invalidator,
};

pub type ApiResource<T> = Resource<Result<T>>;

/// Returns a resource that calls `fetch` with the result of `get_key`, whenever that changes.
pub fn use_resource<K, T, F>(
    get_key: impl Fn() -> K + Send + Sync + 'static,
    fetch: impl Fn(ApiClient, K) -> F + Send + Sync + 'static,
) -> ApiResource<T>
where
    K: PartialEq + Clone + Send + Sync + 'static,
    T: Serialize + DeserializeOwned + Send + Sync + 'static,
    F: Future<Output = Result<T>> + Send + 'static,
{
    let client = use_api_client();
    Resource::new(get_key, move |key| fetch(client.clone(), key))
}

/// Returns a [`use_resource`] that is also refetched whenever one of `topics` is invalidated.
///
/// Such a refetch notifies subscribers only if the data differs. After a network or server error
/// it keeps the previous data.
pub fn use_live_resource<K, T, F>(
    topics: &'static [Topic],
    get_key: impl Fn() -> K + Clone + Send + Sync + 'static,
    fetch: impl Fn(ApiClient, K) -> F + Clone + Send + Sync + 'static,
) -> ApiResource<T>
where
    K: PartialEq + Clone + Send + Sync + 'static,
    T: PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static,
    F: Future<Output = Result<T>> + Send + 'static,
{
    let resource = use_resource(get_key.clone(), fetch.clone());
    let invalidator = use_invalidator();
    Effect::new(move |previous_key: Option<K>| {
        invalidator.track(topics);
        let key = get_key();
        // The resource itself fetches the first key and each new one.
        if previous_key.as_ref() == Some(&key) {
            let request = fetch(API, key.clone());
            spawn_until_cleanup(async move { update_if_changed(resource, request.await) });
        }
        key
    });
    resource
}

/// Returns a [`use_live_resource`] that is also refetched `interval` after each response, for as
/// long as `is_in_progress` returns true for its data.
pub fn use_polled_resource<K, T, F>(
    topics: &'static [Topic],
    interval: Duration,
    is_in_progress: fn(&T) -> bool,
    get_key: impl Fn() -> K + Clone + Send + Sync + 'static,
    fetch: impl Fn(ApiClient, K) -> F + Clone + Send + Sync + 'static,
) -> ApiResource<T>
where
    K: PartialEq + Clone + Send + Sync + 'static,
    T: PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static,
    F: Future<Output = Result<T>> + Send + 'static,
{
    let resource = use_live_resource(topics, get_key.clone(), fetch.clone());
    // An unchanged response does not notify the resource's subscribers.
    let next_poll = ArcTrigger::new();
    use_debounced_task(interval, move || {
        next_poll.track();
        let should_poll = match resource.read().as_ref()? {
            Ok(data) => is_in_progress(data),
            // The server may be restarting.
            Err(problem) => problem.status >= 500,
        };
        let key = get_key();
        let fetch = fetch.clone();
        let next_poll = next_poll.clone();
        should_poll.then_some(async move {
            update_if_changed(resource, fetch(API, key).await);
            next_poll.notify();
        })
    });
    resource
}

fn update_if_changed<T: PartialEq + Send + Sync>(resource: ApiResource<T>, response: Result<T>) {
    if response.as_ref().is_err_and(|problem| problem.status >= 500) {
        return;
    }
    resource.maybe_update(|current| {
        let has_changed = current.as_ref() != Some(&response);
        *current = Some(response);
        has_changed
    });
}

/// Returns a signal that is set to the response of `request`, and stays `None` if that fails.
///
/// It works only in the browser, so use it in dialogs, which the server never renders.
pub fn fetch_once<T: Send + Sync + 'static>(
    request: impl Future<Output = Result<T>> + 'static,
) -> RwSignal<Option<T>> {
    let response = RwSignal::new(None);
    spawn_until_cleanup(async move { response.set(request.await.ok()) });
    response
}
