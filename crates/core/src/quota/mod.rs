//! The limit on the bytes that one account stores.

mod queries;
mod service;

pub use self::service::Quota;
