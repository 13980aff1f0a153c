//! Reads a workspace's audit log and usage counts.

mod queries;
mod service;

pub use self::service::ActivityService;
