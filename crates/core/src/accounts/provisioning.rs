//! Steps that both the account service and the operator run. They check no permission.

use skillshelf_api_types::{
    AccountRole, AgentToken, AgentWrites, Author, Channel, ErrorCode, Role,
};
use skillshelf_db::{AccountId, CredentialId, Database, Transaction, UserId};
use skillshelf_format::Name;

use super::queries;
use crate::{
    error::{Error, Result},
    events::{self, Event},
    label::validate_label,
    sessions::normalize_account_name,
    stored::Enum,
    workspaces,
};

pub async fn count_accounts(database: &Database) -> Result<i64> {
    Ok(queries::select_account_count().fetch_one(database).await?)
}

/// Returns the id of the account `name`, ignoring case, or fails.
pub async fn get_account_id(database: &Database, name: &str) -> Result<AccountId> {
    let id = queries::select_account_id(&normalize_account_name(name)).fetch_optional(database);
    id.await?.ok_or_else(|| Error::not_found(format!("There is no account named {name:?}.")))
}

/// Creates the account `name` and returns its id, or fails if the name is taken.
pub async fn insert_account(transaction: &mut Transaction, name: &str) -> Result<AccountId> {
    let id = AccountId::generate();
    let name = validate_label("account's name", name)?;
    let insert = queries::insert_account(id, name, &normalize_account_name(name));
    if insert.execute(&mut *transaction).await? == 0 {
        let detail = format!("An account named {name:?} exists. Choose another name.");
        return Err(Error::new(ErrorCode::NameTaken, detail));
    }
    // A setup link is valid only while no account exists.
    queries::delete_setup_tokens().execute(transaction).await?;
    Ok(id)
}

/// Creates a user with their personal workspace, and returns the user's id.
pub async fn insert_user(
    transaction: &mut Transaction,
    account_id: AccountId,
    handle: &Name,
    role: AccountRole,
) -> Result<UserId> {
    // The workspace is created first, because its slug is what makes the handle unique.
    let workspace_id =
        workspaces::insert_workspace(transaction, account_id, handle, true, AgentWrites::Review)
            .await?;
    let user_id = UserId::generate();
    queries::insert_user(user_id, account_id, handle, role).execute(&mut *transaction).await?;
    workspaces::set_member_role(transaction, workspace_id, user_id, Role::Manager).await?;
    Ok(user_id)
}

/// Creates a user who signed up in a browser, and records that they joined.
pub async fn register_user(
    transaction: &mut Transaction,
    account_id: AccountId,
    handle: Name,
    role: AccountRole,
) -> Result<UserId> {
    let user_id = insert_user(transaction, account_id, &handle, role).await?;
    let actor =
        Author { handle, agent: None, via: Channel::Browser, approved_by: None, proposed_by: None };
    events::insert_account_event(account_id, &actor, &Event::UserJoined { role: Enum(role) })
        .execute(transaction)
        .await?;
    Ok(user_id)
}

/// Revokes the agent tokens that `user_id` created, except those in `kept_ids`, and returns them.
pub async fn revoke_agent_tokens(
    transaction: &mut Transaction,
    user_id: UserId,
    kept_ids: &[String],
) -> Result<Vec<AgentToken>> {
    let mut tokens = queries::select_agent_tokens(user_id).fetch_all(&mut *transaction).await?;
    tokens.retain(|token| !kept_ids.contains(&token.id));
    for token in &tokens {
        let id = CredentialId::parse_or_nil(&token.id);
        queries::delete_credential(id).execute(&mut *transaction).await?;
    }
    Ok(tokens)
}
