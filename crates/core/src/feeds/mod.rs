//! Feeds: secret URLs at which anyone can read a workspace's own skills without a token.

mod queries;
mod service;

pub use self::service::FeedService;
