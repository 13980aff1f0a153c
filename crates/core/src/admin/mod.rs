//! Administrative operations on a whole installation.

mod accounts;
mod backup;
mod integrity;
mod maintenance;
mod operator;
mod queries;
mod storage_registration;

pub use self::{accounts::NewUserCredentials, integrity::IntegrityReport, operator::Operator};
