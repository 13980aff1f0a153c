use std::sync::Arc;

use bytes::Bytes;
use moka::sync::Cache;
use skillshelf_api_types::{AccountRole, ErrorCode};
use skillshelf_concurrency::run_blocking;
use skillshelf_db::Database;
use skillshelf_format::{Digest, NoticeCode, sanitize_line};
use skillshelf_import::Export;

use super::queries;
use crate::{
    auth::{
        Access, AccountAccess, Secret,
        permission::{Manage, ManageAccount, ReadAdmin},
    },
    catalog::{CatalogService, Skill},
    error::{Error, Result},
    events::Event,
    memory_budget::MemoryBudget,
    skills::SkillService,
    workspaces::assign_feed_secret,
};

const DIGEST_CACHE_CAPACITY: u64 = 200_000;

pub struct FeedService {
    database: Database,
    catalog: Arc<CatalogService>,
    skills: Arc<SkillService>,
    memory_budget: Arc<MemoryBudget>,
    /// The digest of each revision's archive by revision hash. Computing one requires building the zip.
    archive_digests: Cache<Digest, Digest>,
}

impl FeedService {
    pub(crate) fn new(
        database: Database,
        catalog: Arc<CatalogService>,
        skills: Arc<SkillService>,
        memory_budget: Arc<MemoryBudget>,
    ) -> Self {
        let archive_digests = Cache::new(DIGEST_CACHE_CAPACITY);
        Self { database, catalog, skills, memory_budget, archive_digests }
    }

    /// Sets whether managers may enable feeds. Forbidding that also disables every feed.
    pub async fn set_feeds_allowed(
        &self,
        access: &AccountAccess<ManageAccount>,
        is_allowed: bool,
    ) -> Result<()> {
        let mut transaction = self.database.begin_with_account_lock(access.account_id).await?;
        queries::update_allows_feeds(access.account_id, is_allowed)
            .execute(&mut transaction)
            .await?;
        let event = if is_allowed { Event::FeedsAllowed } else { Event::FeedsForbidden };
        access.record_account_event(&mut transaction, &event).await?;
        Ok(transaction.commit().await?)
    }

    /// Returns the secret in the feed's URL, or `None` if the feed is disabled.
    pub async fn get_feed_secret(&self, access: &Access<ReadAdmin>) -> Result<Option<Secret>> {
        let state =
            queries::select_feed_state(access.workspace.id).fetch_one(&self.database).await?;
        Ok(state.feed_secret.as_deref().map(Secret::from))
    }

    /// Enables the feed and returns its secret. An enabled feed keeps its secret. An account owner
    /// can enable a feed even if `allows_feeds` is false.
    pub async fn enable_feed(&self, access: &Access<Manage>) -> Result<Secret> {
        let workspace = &access.workspace;
        let mut transaction = self.database.begin_with_account_lock(workspace.account_id).await?;
        let state = queries::select_feed_state(workspace.id).fetch_one(&mut transaction).await?;
        if let Some(secret) = state.feed_secret {
            return Ok(Secret::from(secret.as_str()));
        }
        if !state.allows_feeds && access.caller.account_role != AccountRole::Owner {
            let detail =
                "This account does not allow feeds. Ask an owner to allow them, in any Setup tab.";
            return Err(Error::new(ErrorCode::FeedsNotAllowed, detail));
        }
        let secret = assign_feed_secret(&mut transaction, workspace.id).await?;
        access.record_event(&mut transaction, &Event::FeedEnabled).await?;
        transaction.commit().await?;
        Ok(secret)
    }

    pub async fn disable_feed(&self, access: &Access<Manage>) -> Result<()> {
        let workspace = &access.workspace;
        let mut transaction = self.database.begin_with_account_lock(workspace.account_id).await?;
        if queries::clear_feed_secret(workspace.id).execute(&mut transaction).await? == 1 {
            access.record_event(&mut transaction, &Event::FeedDisabled).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Lists the skills of the feed that has `secret`. No other credential is required.
    pub async fn list_feed_skills(&self, secret: &Secret) -> Result<Vec<Arc<Skill>>> {
        let workspace = queries::select_workspace(&sanitize_line(secret.expose()))
            .fetch_optional(&self.database)
            .await?
            .ok_or_else(|| Error::not_found("There is no such feed."))?;
        let is_published = |skill: &&Arc<Skill>| {
            skill.owner_id == workspace.id
                && skill.is_enabled()
                && skill.notices.iter().all(|notice| notice.code != NoticeCode::LongDescription)
        };
        let catalog = self.catalog.load_catalog(&workspace).await?;
        Ok(catalog.skills().filter(is_published).cloned().collect())
    }

    /// Returns a zip of `skill` with SKILL.md at its root. A revision always gives the same bytes.
    pub async fn build_archive(&self, skill: &Arc<Skill>) -> Result<Bytes> {
        let byte_count = 3 * skill.manifest.get_total_size();
        let reservation = self.memory_budget.reserve_feed_bytes(skill.owner_id, byte_count).await;
        let contents = self.skills.read_files(skill, skill.manifest.files()).await?;
        let skill = Arc::clone(skill);
        let build_zip = move || Export::zip_skill(skill.manifest.files().iter().zip(contents));
        Ok(reservation.attach_to(run_blocking(build_zip).await?))
    }

    /// Returns the SHA-256 of the zip that [`Self::build_archive`] returns for `skill`.
    pub async fn get_archive_digest(&self, skill: &Arc<Skill>) -> Result<Digest> {
        if let Some(digest) = self.archive_digests.get(&skill.hash()) {
            return Ok(digest);
        }
        let archive = self.build_archive(skill).await?;
        let digest = run_blocking(move || Digest::sha256(&archive)).await;
        self.archive_digests.insert(skill.hash(), digest);
        Ok(digest)
    }
}
