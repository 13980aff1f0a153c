//! Uploads local skill directories to the server.

mod files;
mod pusher;
mod references;
mod repair;
mod selection;
mod target;

pub(crate) use self::{
    files::{describe_skipped_paths, read_draft_files},
    references::list_outside_references,
};
pub use self::{
    pusher::{PushOptions, Pusher},
    selection::{LabeledSkill, deduplicate_skills, find_all_skills},
};
