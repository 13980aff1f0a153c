//! File system operations on skill directories. Nothing here uses a server or a lock file.

pub mod backup;
mod blocking;
mod cache;
pub mod file;
pub mod git;
mod git_filter;
mod merge;
mod paths;
mod skill_directory;
mod skill_md;
mod staging;
mod tree;
mod walker;

pub use self::{
    blocking::run_blocking,
    cache::CacheFile,
    git_filter::GitFilter,
    merge::MergePlan,
    paths::{
        canonicalize_lenient, display_path, get_file_name, get_state_directory, shell_quote_path,
        to_slash_path,
    },
    skill_directory::{LocalFile, SkillDirectory, SkipReason, SkippedPath},
    skill_md::{find_skill_md, is_skill_md, list_skill_directories},
    staging::StagingDirectory,
    tree::TreeSnapshot,
    walker::{WalkEntry, Walker},
};
