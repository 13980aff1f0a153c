use skillshelf_api_types::{AccessLevel, CreatedToken, CurrentToken, NewToken, Role, Token};
use skillshelf_db::{CredentialId, Database};

use super::queries;
use crate::{
    auth::{
        Access, AccountAccess, Caller, CredentialKind, NewCredential, Scope,
        begin_with_credential_check,
        permission::{CreateAgentToken, ManageSelf, ReadAccount, ReadMetadata, Save, WriteAccount},
        resolve_role,
    },
    error::{Error, Result},
    events::Event,
};

pub struct TokenService {
    pub(crate) database: Database,
}

impl TokenService {
    /// Describes the credential that `caller` presented.
    pub async fn get_current_token(&self, caller: Caller) -> Result<CurrentToken> {
        let row = queries::select_token_context(&caller).fetch_one(&self.database).await?;
        Ok(CurrentToken {
            id: caller.credential_id.to_string(),
            account: row.account_name,
            workspace: row.workspace_slug.map_or_else(|| caller.handle.clone(), |slug| slug.0),
            agent: caller.has_agent_token(),
            access: caller.scope.to_access_level(),
            manage: caller.scope == Scope::Manage,
            handle: caller.handle,
            name: caller.agent_name,
        })
    }

    pub async fn list_personal_tokens(
        &self,
        access: &AccountAccess<ReadAccount>,
    ) -> Result<Vec<Token>> {
        Ok(queries::select_personal_tokens(access.user_id).fetch_all(&self.database).await?)
    }

    /// Lists all of the workspace's agent tokens for a manager, and otherwise the caller's own.
    pub async fn list_agent_tokens(&self, access: &Access<ReadMetadata>) -> Result<Vec<Token>> {
        let created_by = (access.role != Role::Manager).then_some(access.caller.user_id);
        let query = queries::select_agent_tokens(access.workspace.id, created_by);
        Ok(query.fetch_all(&self.database).await?)
    }

    pub async fn create_personal_token(
        &self,
        access: &AccountAccess<ManageSelf>,
        request: &NewToken,
    ) -> Result<CreatedToken> {
        let scope = Scope::new(request.access, request.manage.unwrap_or(true));
        self.create_token(access, NewCredential::personal(access.user_id, &request.name, scope))
            .await
    }

    pub async fn create_agent_token(
        &self,
        access: &Access<CreateAgentToken>,
        request: &NewToken,
    ) -> Result<CreatedToken> {
        if request.access == AccessLevel::Write {
            access.require::<Save>()?;
        }
        let credential = NewCredential {
            kind: CredentialKind::Agent,
            user_id: access.caller.user_id,
            name: &request.name,
            scope: Scope::new(request.access, false),
            workspace_id: Some(access.workspace.id),
            expires_at: None,
        };
        self.create_token(&access.caller, credential).await
    }

    /// Revokes the token `id`. Its creator may do so, and for an agent token also a manager of its
    /// workspace.
    pub async fn revoke_token(&self, access: &AccountAccess<WriteAccount>, id: &str) -> Result<()> {
        let id = CredentialId::parse_or_nil(id);
        let token = queries::select_token_owner(access, id).fetch_optional(&self.database).await?;
        let may_revoke = token.is_some_and(|token| {
            let role = token.is_personal_workspace.and_then(|is_personal| {
                resolve_role(is_personal, access.account_role, token.caller_role.map(|role| role.0))
            });
            let is_manager = role == Some(Role::Manager) && access.scope == Scope::Manage;
            token.user_id == access.user_id || is_manager
        });
        if !may_revoke {
            return Err(Error::not_found("There is no such token, or it is not yours to revoke."));
        }

        let mut transaction = self.database.begin_with_account_lock(access.account_id).await?;
        let Some(token) = queries::delete_token(id).fetch_optional(&mut transaction).await? else {
            return Ok(());
        };
        if let Some(workspace_id) = token.workspace_id {
            let event = Event::AgentTokenRevoked { name: token.name };
            access.record_event(&mut transaction, workspace_id, &event).await?;
        } else {
            let event = Event::PersonalTokenRevoked { name: token.name };
            access.record_account_event(&mut transaction, &event).await?;
        }
        Ok(transaction.commit().await?)
    }

    async fn create_token(
        &self,
        caller: &Caller,
        credential: NewCredential<'_>,
    ) -> Result<CreatedToken> {
        let name = credential.name.trim().to_owned();
        let workspace_id = credential.workspace_id;
        let mut transaction = begin_with_credential_check(&self.database, caller).await?;
        let (id, secret) = credential.insert(&mut transaction).await?;
        if let Some(workspace_id) = workspace_id {
            let event = Event::AgentTokenCreated { name };
            caller.record_event(&mut transaction, workspace_id, &event).await?;
        } else {
            let event = Event::PersonalTokenCreated { name };
            caller.record_account_event(&mut transaction, &event).await?;
        }
        transaction.commit().await?;
        Ok(CreatedToken { id: id.to_string(), token: secret.expose().to_owned() })
    }
}
