//! The data flow between pages and the REST API.
//!
//! A page reads through a resource and writes through a [`Mutation`]. A live resource lists the
//! [`Topic`]s that it depends on, and is refetched when a mutation or a poll invalidates one.

mod api;
mod invalidation;
mod mutation;
mod polling;
mod resource;
mod task;

pub use self::{
    api::{API, ApiCall, ApiClient, Result, create_problem},
    invalidation::{Topic, provide_invalidator, use_invalidator},
    mutation::Mutation,
    polling::{use_topic_polling, use_workspace_polling},
    resource::{ApiResource, fetch_once, use_live_resource, use_polled_resource, use_resource},
    task::{spawn_until_cleanup, use_debounced_task},
};
