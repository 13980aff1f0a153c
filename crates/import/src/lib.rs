//! Imports skills from repositories and archives.
//!
//! Each origin becomes a [`Source`]: a listing whose files can be read. A [`Plan`] then finds the
//! skills, selects their files, and reports every file that it skips. This crate does not access
//! the database, and extracts no file to a path on disk.

mod archive;
mod archive_recovery;
mod content;
mod error;
mod export;
mod export_field;
mod export_listing;
mod github;
mod listing;
mod plan;
mod source;
mod upload;
mod zip_directory;

pub use error::Error;
pub use export::Export;
pub use export_field::ExportedSkill;
pub use github::{Fragment, GitHub, GitHubSettings, Link, PinnedCommit, parse_commit_id};
pub use plan::{
    Candidate, FetchedSkill, MAX_DIRECTORY_FILES, Plan, Sibling, abbreviate_description,
};
pub use source::Source;
pub use upload::{MAX_UPLOAD_BYTES, UPLOAD_PREFIX_BYTES, get_upload_limit};
