use skillshelf_db::{AccountId, FromRow, Query, Statement, Text, WorkspaceId, sql};
use skillshelf_format::Name;

use crate::auth::WorkspaceRef;

#[derive(FromRow)]
pub struct FeedStateRow {
    pub feed_secret: Option<String>,
    pub allows_feeds: bool,
}

#[derive(FromRow)]
struct WorkspaceRow {
    id: WorkspaceId,
    account_id: AccountId,
    slug: Text<Name>,
    personal: bool,
    generation: i64,
}

impl From<WorkspaceRow> for WorkspaceRef {
    fn from(row: WorkspaceRow) -> Self {
        let WorkspaceRow { id, account_id, slug, personal, generation } = row;
        Self { id, account_id, slug: slug.0, is_personal: personal, generation }
    }
}

pub fn select_feed_state(workspace_id: WorkspaceId) -> Query<FeedStateRow> {
    sql!(
        "SELECT w.feed_secret, a.allows_feeds FROM workspaces w JOIN accounts a ON a.id = w.account_id
         WHERE w.id = $1",
        workspace_id
    )
    .into_rows()
}

pub fn select_workspace(feed_secret: &str) -> Query<WorkspaceRef> {
    sql!(
        "SELECT id, account_id, slug, personal, generation FROM workspaces WHERE feed_secret = $1",
        feed_secret
    )
    .into_converted::<WorkspaceRow, _>()
}

/// Sets whether an account allows feeds. Forbidding them also disables every existing feed.
pub fn update_allows_feeds(account_id: AccountId, allows_feeds: bool) -> Statement {
    sql!(
        "UPDATE accounts SET allows_feeds = $2 WHERE id = $1;
         UPDATE workspaces SET feed_secret = NULL WHERE account_id = $1 AND NOT $2",
        account_id,
        allows_feeds
    )
}

pub fn clear_feed_secret(workspace_id: WorkspaceId) -> Statement {
    sql!(
        "UPDATE workspaces SET feed_secret = NULL WHERE id = $1 AND feed_secret IS NOT NULL",
        workspace_id
    )
}
