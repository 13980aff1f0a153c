//! Each workspace's current skills in memory, with their search indexes.
//!
//! Authorizing a request also reads the workspace's generation, a counter that each change to its
//! skills increments. A cache with an older generation refetches only the skills that have changed
//! since, so no read is stale and no write rebuilds a cache.

mod cache;
mod embedder;
mod embedding_job;
mod indexer;
mod keyword_index;
mod queries;
mod search;
mod service;
mod skill;
mod snapshot;
mod vector_index;
mod vector_store;

pub use self::{
    cache::WorkspaceCacheLru,
    embedder::Embedder,
    embedding_job::run_embedding_worker,
    indexer::Indexer,
    queries::select_workspace_skill,
    search::{SearchService, SkillPage},
    service::CatalogService,
    skill::{Skill, create_skill_not_found_error},
    snapshot::Catalog,
    vector_store::delete_outdated_vectors,
};
