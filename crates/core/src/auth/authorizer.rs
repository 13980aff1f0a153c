//! Checks a credential's permissions, and returns an [`Access`], an [`AccountAccess`] or a
//! [`SkillAccess`].

use std::sync::Arc;

use skillshelf_api_types::{AccessLevel, Channel, Role};
use skillshelf_concurrency::Coalescer;
use skillshelf_db::Database;
use skillshelf_format::{Digest, Name};

use super::{
    caller::{Caller, CredentialKind},
    context::{AuthContext, Grant, WorkspaceRef, create_workspace_not_found_error, resolve_role},
    credential::{Credential, create_unauthenticated_error},
    permission::{AccountPermission, Permission},
    proof::{Access, AccountAccess, SkillAccess},
    queries::{self, PrincipalRow},
};
use crate::{
    error::{Error, Result},
    usage::UsageCounter,
};

/// The hash of a secret, and the slug of the requested workspace.
type PrincipalKey = (Digest, Option<Name>);

/// Authorizes each request with a query that starts after the request arrived. Nothing is cached,
/// so revoking a token or a role affects the next request on every replica.
pub struct Authorizer {
    database: Database,
    usage: Arc<UsageCounter>,
    principal_queries: Coalescer<PrincipalKey, skillshelf_db::Result<Option<PrincipalRow>>>,
}

struct Principal {
    caller: Caller,
    /// `None` if the requested workspace does not exist, or the credential is for another one.
    workspace: Option<WorkspaceRef>,
    role: Option<Role>,
}

impl Authorizer {
    pub(crate) fn new(database: Database, usage: Arc<UsageCounter>) -> Self {
        Self { database, usage, principal_queries: Coalescer::default() }
    }

    /// Returns the caller that `credential` belongs to, without checking any permission.
    pub async fn authenticate(&self, credential: &Credential) -> Result<Caller> {
        Ok(self.load_principal(credential, None).await?.caller)
    }

    /// Checks that `credential` has the permission `P` in its account.
    pub async fn authorize_account<P: AccountPermission>(
        &self,
        credential: &Credential,
    ) -> Result<AccountAccess<P>> {
        AccountAccess::new(self.authenticate(credential).await?)
    }

    /// Checks that `credential` has the permission `P` in the workspace `slug`.
    pub async fn authorize<P: Permission>(
        &self,
        credential: &Credential,
        slug: &str,
    ) -> Result<Access<P>> {
        let Principal { caller, workspace, role } =
            self.load_principal(credential, slug.parse().ok()).await?;
        let (workspace, role) = workspace.zip(role).ok_or_else(create_workspace_not_found_error)?;
        let context =
            AuthContext { caller, workspace, role, grant: None, is_cross_workspace: false };
        Access::new(Arc::new(context))
    }

    /// Checks that `credential` has the permission `P` on the skill `name` in the workspace `slug`,
    /// through a role or a grant.
    pub async fn authorize_skill<P: Permission>(
        &self,
        credential: &Credential,
        slug: &str,
        name: &str,
    ) -> Result<SkillAccess<P>> {
        let name = name.parse::<Name>();
        let context = self.load_skill_context(credential, slug, name.as_ref().ok()).await?;
        let access = Access::<P>::new(Arc::new(context))?;
        match name {
            Ok(name) => Ok(access.to_skill(name)),
            Err(error) if P::MIN_ROLE == Role::Viewer => Err(Error::not_found(error)),
            Err(error) => Err(error.into()),
        }
    }

    /// Returns the caller's context for the skill `name`, with the higher of their role and their grant.
    async fn load_skill_context(
        &self,
        credential: &Credential,
        slug: &str,
        name: Option<&Name>,
    ) -> Result<AuthContext> {
        let Principal { caller, workspace, mut role } =
            self.load_principal(credential, slug.parse().ok()).await?;
        let workspace = workspace.ok_or_else(create_workspace_not_found_error)?;
        let mut grant = None;
        if let Some(name) = name
            && !caller.has_agent_token()
            && role < Some(Role::Editor)
            && let Some(row) = queries::select_grant(caller.user_id, workspace.id, name)
                .fetch_optional(&self.database)
                .await?
        {
            let (granted_role, first_visible_revision) = match row.access.0 {
                AccessLevel::Read => (Role::Viewer, row.first_visible_revision),
                AccessLevel::Write => (Role::Editor, 0),
            };
            if Some(granted_role) > role {
                role = Some(granted_role);
                grant = Some(Grant { skill_id: row.skill_id, first_visible_revision });
            }
        }
        let role = role.ok_or_else(create_workspace_not_found_error)?;
        // MCP authorizes a single skill only if it is outside the endpoint's own workspace.
        let is_cross_workspace = caller.channel == Channel::Mcp;
        Ok(AuthContext { caller, workspace, role, grant, is_cross_workspace })
    }

    async fn load_principal(
        &self,
        credential: &Credential,
        slug: Option<Name>,
    ) -> Result<Principal> {
        let database = self.database.clone();
        let fetch_row = move |(secret_hash, slug): PrincipalKey| {
            let database = database.clone();
            let query = queries::select_principal(secret_hash, slug.as_ref());
            async move { query.fetch_optional(&database).await }
        };
        let key = (credential.secret.hash(), slug.clone());
        let row = self.principal_queries.fetch(key, fetch_row).await?;
        // A token that is sent as a cookie must not be treated as a browser session.
        let is_browser = credential.channel == Channel::Browser;
        let row = row.filter(|row| (row.kind.0 == CredentialKind::Session) == is_browser);
        let row = row.ok_or_else(create_unauthenticated_error)?;

        if row.kind.0 == CredentialKind::Agent {
            self.usage.record_call(row.credential_id);
        }
        let workspace = slug.and_then(|slug| to_workspace_ref(&row, slug));
        let role = workspace.as_ref().and_then(|workspace| {
            let member_role = row.member_role.map(|role| role.0);
            resolve_role(workspace.is_personal, row.account_role.0, member_role)
        });
        let caller = Caller {
            account_id: row.account_id,
            user_id: row.user_id,
            handle: row.handle.0,
            account_role: row.account_role.0,
            credential_id: row.credential_id,
            scope: row.scope.0,
            agent_name: (row.kind.0 == CredentialKind::Agent).then_some(row.credential_name),
            channel: credential.channel,
        };
        Ok(Principal { caller, workspace, role })
    }
}

fn to_workspace_ref(row: &PrincipalRow, slug: Name) -> Option<WorkspaceRef> {
    Some(WorkspaceRef {
        id: row.workspace_id?,
        account_id: row.account_id,
        slug,
        is_personal: row.is_personal?,
        generation: row.generation?,
    })
}
