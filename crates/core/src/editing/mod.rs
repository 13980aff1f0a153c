//! The operations that change a skill's files. The web app and the CLI save all of a skill's files
//! in one request, and agents change one file at a time.

mod base;
mod files;
mod service;

pub use self::service::{EditService, FileContent, NewFile};
