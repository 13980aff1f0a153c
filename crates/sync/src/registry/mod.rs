//! Finds skills in the skills.sh registry, and installs them from git repositories without a server.

mod client;
mod download;
mod endpoints;
mod repository;
mod upstream;

pub use self::{
    client::{RegistryClient, RegistryEntry},
    download::DownloadedSkill,
    repository::{Repository, download_registry_entry, download_update},
    upstream::Upstream,
};
