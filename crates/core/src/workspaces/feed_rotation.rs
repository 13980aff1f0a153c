//! Replaces a feed's URL when a user who could read it loses that right.

use std::collections::BTreeMap;

use skillshelf_api_types::Role;
use skillshelf_db::{Transaction, UserId, WorkspaceId};
use skillshelf_format::Name;

use super::queries;
use crate::{
    auth::{Caller, Secret, resolve_role},
    error::Result,
    events::Event,
};

/// The feeds whose URLs one user can read. Read it before changing that user's roles.
pub struct VisibleFeeds {
    user_id: UserId,
    slugs: BTreeMap<WorkspaceId, Name>,
}

impl VisibleFeeds {
    pub async fn read(transaction: &mut Transaction, user_id: UserId) -> Result<Self> {
        let mut slugs = BTreeMap::new();
        for row in queries::select_feed_roles(user_id).fetch_all(transaction).await? {
            let member_role = row.member_role.map(|role| role.0);
            if resolve_role(row.personal, row.account_role.0, member_role) == Some(Role::Manager) {
                slugs.insert(row.workspace_id, row.slug.0);
            }
        }
        Ok(Self { user_id, slugs })
    }

    pub fn into_slugs(self) -> Vec<Name> {
        self.slugs.into_values().collect()
    }

    /// Gives a new URL to each feed that the user can no longer read, and returns their slugs.
    pub async fn rotate_revoked(
        mut self,
        transaction: &mut Transaction,
        caller: &Caller,
    ) -> Result<Vec<Name>> {
        let still_visible = Self::read(transaction, self.user_id).await?;
        self.slugs.retain(|workspace_id, _| !still_visible.slugs.contains_key(workspace_id));
        for &workspace_id in self.slugs.keys() {
            assign_feed_secret(transaction, workspace_id).await?;
            caller.record_event(transaction, workspace_id, &Event::FeedUrlRotated).await?;
        }
        Ok(self.into_slugs())
    }
}

/// Generates the secret in the feed URL of `workspace_id`, stores it, and returns it.
pub async fn assign_feed_secret(
    transaction: &mut Transaction,
    workspace_id: WorkspaceId,
) -> Result<Secret> {
    let secret = Secret::generate("ssf");
    queries::update_feed_secret(workspace_id, secret.expose()).execute(transaction).await?;
    Ok(secret)
}
