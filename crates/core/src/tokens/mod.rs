//! Personal and agent tokens, and the device authorization flow that issues one to a terminal.

mod device_authorization;
mod queries;
mod service;

pub use self::service::TokenService;
