//! Integration tests that use the real router and database, over HTTP on loopback.

#![allow(clippy::unwrap_used)]

mod accounts;
mod activity;
mod attribution;
mod feeds;
mod grants;
mod history;
mod import_export;
mod import_github;
mod import_github_faults;
mod import_links;
mod import_plan;
mod import_references;
mod import_replacement;
mod import_retry;
mod import_updates;
mod import_uploads;
mod jobs;
mod limits;
mod mcp;
mod openapi;
mod pages;
mod permissions;
mod rendering;
mod response_limit;
mod review;
mod safe_defaults;
mod search;
mod security;
mod shares;
mod skills;
mod statements;
mod storage;
mod support;
mod users;
