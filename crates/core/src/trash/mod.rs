//! Deleted skills, which can be restored until they expire, and permanent erasure.

mod queries;
mod service;

pub use self::service::TrashService;
