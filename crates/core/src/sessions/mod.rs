//! Browser sessions, and the passwords and one-time links that create them.

mod one_time_token;
mod password;
mod queries;
mod service;
mod session;
mod throttle;

pub use self::{
    one_time_token::{LINK_LIFETIME, consume_setup_token, create_one_time_token},
    password::PasswordHasher,
    queries::disconnect_identity,
    service::{SessionService, normalize_account_name},
    session::{SESSION_LIFETIME, create_session, reset_credentials, set_password},
};
