//! Skills' files and revisions: reading them, and the protocol through which every write goes.

mod diff;
mod diff_format;
mod export;
mod history;
mod links;
mod queries;
mod service;
mod write;
mod writer;

pub use self::{
    diff::DiffInput,
    export::ZipStream,
    links::{check_name_is_available, get_workspace_skill, soft_delete_workspace_skills},
    queries::insert_workspace_link,
    service::SkillService,
    write::{ImportWrite, SaveOutcome, SavedSkill, Write, WriteSource, create_conflict_error},
    writer::{SkillWriter, check_has_no_new_credentials, find_new_credentials},
};
