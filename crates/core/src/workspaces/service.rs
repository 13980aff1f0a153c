use skillshelf_api_types::{AgentWrites, NewWorkspace, Role, Workspace, WorkspaceChange};
use skillshelf_db::{Database, Executor};
use skillshelf_format::Name;

use super::{
    queries,
    record::{self, WorkspaceRecord},
};
use crate::{
    auth::{
        Access, AccountAccess, Caller, create_workspace_not_found_error,
        permission::{Manage, ManageSelf, ReadAccount, ReadMetadata, WriteAccount},
    },
    error::Result,
    events::Event,
    stored::Enum,
};

pub struct WorkspaceService {
    pub(crate) database: Database,
}

impl WorkspaceService {
    /// Lists the workspaces in which the caller has a role: their personal one first, and then by slug.
    pub async fn list_workspaces(
        &self,
        access: &AccountAccess<ReadAccount>,
    ) -> Result<Vec<Workspace>> {
        record::list_visible_workspaces(&self.database, access).await
    }

    pub async fn get_workspace(&self, access: &Access<ReadMetadata>) -> Result<Workspace> {
        get_visible_workspace(&self.database, &access.caller, access.slug()).await
    }

    /// Creates a team workspace that the caller manages.
    pub async fn create_workspace(
        &self,
        access: &AccountAccess<WriteAccount>,
        request: &NewWorkspace,
    ) -> Result<Workspace> {
        let slug: Name = request.slug.trim().parse()?;
        let agent_writes = request.agent_writes.unwrap_or(AgentWrites::Review);
        if agent_writes == AgentWrites::Direct {
            access.require::<ManageSelf>()?;
        }
        let account_id = access.account_id;
        let mut transaction = self.database.begin_with_account_lock(account_id).await?;
        let id = record::insert_workspace(&mut transaction, account_id, &slug, false, agent_writes)
            .await?;
        record::set_member_role(&mut transaction, id, access.user_id, Role::Manager).await?;
        let event = Event::WorkspaceCreated { agent_writes: Enum(agent_writes) };
        access.record_event(&mut transaction, id, &event).await?;
        transaction.commit().await?;
        Ok(Workspace { slug, personal: false, role: Role::Manager, agent_writes })
    }

    /// Applies the fields that are set in `change`, and returns the updated workspace.
    pub async fn update_workspace(
        &self,
        access: &Access<Manage>,
        change: &WorkspaceChange,
    ) -> Result<Workspace> {
        let workspace = &access.workspace;
        let slug: Name =
            change.slug.as_deref().map_or(workspace.slug.as_str(), str::trim).parse()?;
        let mut transaction = self.database.begin_with_account_lock(workspace.account_id).await?;
        if let Some(agent_writes) = change.agent_writes {
            queries::update_agent_writes(workspace.id, agent_writes)
                .execute(&mut transaction)
                .await?;
            let event = Event::AgentWritesChanged { agent_writes: Enum(agent_writes) };
            access.record_event(&mut transaction, &event).await?;
        }
        if slug != workspace.slug {
            record::check_is_team(access, "is named after its person")?;
            record::check_slug_is_available(&mut transaction, workspace.account_id, &slug).await?;
            queries::update_slug(workspace.id, &slug).execute(&mut transaction).await?;
            let event = Event::WorkspaceRenamed {
                old_slug: workspace.slug.clone(),
                new_slug: slug.clone(),
            };
            access.record_event(&mut transaction, &event).await?;
        }
        let updated = get_visible_workspace(&mut transaction, &access.caller, &slug).await;
        transaction.commit().await?;
        updated
    }
}

async fn get_visible_workspace(
    executor: impl Into<Executor<'_>>,
    caller: &Caller,
    slug: &Name,
) -> Result<Workspace> {
    let workspace = record::find_workspace(executor, caller, slug).await?;
    workspace.and_then(WorkspaceRecord::into_visible).ok_or_else(create_workspace_not_found_error)
}
