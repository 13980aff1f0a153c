//! Users' roles in a workspace.

use skillshelf_api_types::{FeedOptions, Member, Role};

use super::{
    feed_rotation::VisibleFeeds,
    queries::{self, MemberRow},
    record,
    service::WorkspaceService,
};
use crate::{
    auth::{
        Access,
        permission::{Manage, ReadMetadata},
        resolve_role,
    },
    error::Result,
    events::Event,
    stored::Enum,
};

impl WorkspaceService {
    /// Lists every user who has a role in the workspace, by handle.
    pub async fn list_members(&self, access: &Access<ReadMetadata>) -> Result<Vec<Member>> {
        let workspace = &access.workspace;
        let rows = queries::select_members(workspace.account_id, workspace.id)
            .fetch_all(&self.database)
            .await?;
        let to_member = |row: MemberRow| {
            let resolve = |role| resolve_role(workspace.is_personal, row.account_role.0, role);
            Some(Member {
                role: resolve(row.member_role.map(|role| role.0))?,
                by_account: resolve(None).is_some(),
                handle: row.handle.0,
            })
        };
        let mut members: Vec<_> = rows.into_iter().filter_map(to_member).collect();
        members.sort_by(|left, right| left.handle.cmp(&right.handle));
        Ok(members)
    }

    /// Gives the user `handle` the `role` in the workspace, or removes them if it is `None`.
    pub async fn set_member_role(
        &self,
        access: &Access<Manage>,
        handle: &str,
        role: Option<Role>,
        options: FeedOptions,
    ) -> Result<()> {
        record::check_is_team(access, "is private")?;
        let workspace = &access.workspace;
        let mut transaction = self.database.begin_with_account_lock(workspace.account_id).await?;
        let user = record::get_user(&mut transaction, workspace.account_id, handle).await?;
        let visible_feeds = VisibleFeeds::read(&mut transaction, user.id).await?;

        let event = if let Some(role) = role {
            record::set_member_role(&mut transaction, workspace.id, user.id, role).await?;
            Event::MemberRoleChanged { handle: user.handle, role: Enum(role) }
        } else {
            queries::delete_member(workspace.id, user.id).execute(&mut transaction).await?;
            Event::MemberRemoved { handle: user.handle }
        };
        access.record_event(&mut transaction, &event).await?;
        if !options.keep_feeds {
            visible_feeds.rotate_revoked(&mut transaction, &access.caller).await?;
        }
        Ok(transaction.commit().await?)
    }
}
