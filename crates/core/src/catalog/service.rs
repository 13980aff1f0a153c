use std::sync::Arc;

use skillshelf_api_types::{Version, Versions};
use skillshelf_db::Database;

use super::{
    cache::{CacheComponent, WorkspaceCache, WorkspaceCacheLru},
    queries,
    skill::{Skill, create_skill_not_found_error},
    snapshot::Catalog,
};
use crate::{
    auth::{Access, AuthContext, SkillAccess, WorkspaceRef},
    error::Result,
    usage::UsageCounter,
};

/// Reads a workspace's current skills. Every permission allows that, so the methods are generic
/// over the permission `P`.
pub struct CatalogService {
    pub(crate) database: Database,
    pub(crate) caches: WorkspaceCacheLru,
    pub(crate) usage: Arc<UsageCounter>,
}

impl CatalogService {
    /// Returns all of the workspace's skills, including disabled ones.
    pub async fn get_catalog<P>(&self, access: &Access<P>) -> Result<Arc<Catalog>> {
        self.load_catalog(&access.workspace).await
    }

    pub async fn get_skill<P>(&self, access: &SkillAccess<P>) -> Result<Arc<Skill>> {
        let catalog = self.load_catalog(&access.workspace).await?;
        let skill = catalog.get(access.name().as_str());
        access.check_grant_covers(skill.map(|skill| skill.id))?;
        let skill = skill.filter(|skill| skill.is_visible_to(access));
        skill.cloned().ok_or_else(|| create_skill_not_found_error(access, access.name()))
    }

    /// Returns the skills that this skill's references may link to. A grantee gets none.
    pub async fn get_sibling_skills<P>(&self, access: &SkillAccess<P>) -> Result<Arc<Catalog>> {
        match access.to_workspace() {
            Some(access) => self.get_catalog(access).await,
            None => Ok(Arc::default()),
        }
    }

    /// Lists the current hash of each skill that the caller can load.
    pub async fn list_versions<P>(&self, access: &Access<P>) -> Result<Versions> {
        let catalog = self.get_catalog(access).await?;
        let skills = catalog.skills().filter(|skill| skill.is_visible_to(access));
        Ok(Versions { skills: skills.map(|skill| Version::from(&skill.metadata)).collect() })
    }

    /// Counts one load of `skill` by an agent in the workspace of `context`.
    pub fn record_load(&self, context: &AuthContext, skill: &Skill) {
        self.usage.record_load(context.workspace.id, skill.id);
    }

    pub(crate) async fn load_catalog(&self, workspace: &WorkspaceRef) -> Result<Arc<Catalog>> {
        self.refresh_catalog(&self.caches.get_or_insert(workspace.id), workspace).await
    }

    /// Updates the catalog in `cache` to at least the generation of `workspace`, and returns it.
    pub(super) async fn refresh_catalog(
        &self,
        cache: &WorkspaceCache,
        workspace: &WorkspaceRef,
    ) -> Result<Arc<Catalog>> {
        let cached = Arc::clone(&*cache.catalog.read().await);
        if cached.generation >= workspace.generation {
            return Ok(cached);
        }
        // Otherwise `Arc::make_mut` would copy the catalog.
        drop(cached);

        let mut cached = cache.catalog.write().await;
        if cached.generation < workspace.generation {
            // A write that commits between these two queries has a later generation than the one
            // that is recorded below, so the next request fetches it again.
            let changed_names = queries::select_changed_names(workspace.id, cached.generation)
                .fetch_all(&self.database)
                .await?;
            let changed_skills = queries::select_changed_skills(workspace.id, cached.generation)
                .fetch_all(&self.database)
                .await?;
            let catalog = Arc::make_mut(&mut cached);
            changed_names.iter().for_each(|name| catalog.remove(name));
            changed_skills.into_iter().for_each(|skill| catalog.insert(skill));
            catalog.generation = workspace.generation;
            self.caches.update_size(cache, CacheComponent::Catalog, catalog.byte_count);
        }
        Ok(Arc::clone(&cached))
    }
}
