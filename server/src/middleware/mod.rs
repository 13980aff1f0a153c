//! Middleware: the checks, limits and telemetry that apply to many routes.

pub mod rate_limit;
pub mod request_id;
pub mod response_limit;
pub mod security;
pub mod telemetry;
pub mod timeout;
