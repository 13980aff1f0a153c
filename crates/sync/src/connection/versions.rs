//! Fetches the current hashes of many skills, with one conditional request for each workspace.

use std::collections::HashMap;

use anyhow::Result;
use skillshelf_api_types::Version;
use skillshelf_client::Conditional;
use skillshelf_format::Name;

use super::server::Server;
use crate::{error::ignore_not_found, skill_ref::SkillRef};

/// The last list of versions that was fetched for each workspace.
#[derive(Default)]
pub struct VersionCache(HashMap<Name, CachedVersions>);

#[derive(Default)]
struct CachedVersions {
    etag: Option<String>,
    /// These are sorted by name.
    versions: Vec<Version>,
}

impl VersionCache {
    /// Returns the current version of every skill in `workspace`, sorted by name.
    pub async fn list_versions(&mut self, server: &Server, workspace: &Name) -> Result<&[Version]> {
        let cached = self.0.entry(workspace.clone()).or_default();
        let response = server.api.list_versions(workspace, cached.etag.as_deref()).await?;
        if let Conditional::Modified { value, etag } = response {
            *cached = CachedVersions { etag, versions: value.skills };
        }
        Ok(&cached.versions)
    }

    /// Returns the current version of each of `skill_refs`, in the same order. A skill that is
    /// deleted, or that the token cannot read, has `None`.
    pub async fn get_versions(
        &mut self,
        server: &Server,
        skill_refs: &[SkillRef],
    ) -> Result<Vec<Option<Version>>> {
        let mut is_listable_by_workspace = HashMap::new();
        let mut versions = Vec::new();
        for skill_ref in skill_refs {
            let workspace = &skill_ref.workspace;
            if !is_listable_by_workspace.contains_key(workspace) {
                let listing = ignore_not_found(self.list_versions(server, workspace).await)?;
                is_listable_by_workspace.insert(workspace, listing.is_some());
            }
            versions.push(if is_listable_by_workspace[workspace] {
                let listed = &self.0[workspace].versions;
                let index = listed.binary_search_by(|version| version.name.cmp(&skill_ref.name));
                index.ok().map(|index| listed[index].clone())
            } else {
                // A grant gives access to one skill, but not to the listing of its workspace.
                let detail = server.get_optional_skill(skill_ref).await?;
                detail.map(|detail| Version::from(&detail.skill))
            });
        }
        Ok(versions)
    }
}
