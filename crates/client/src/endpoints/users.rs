//! The account's users, invites and settings.

use skillshelf_api_types::{
    AccountChange, AgentTokens, FeedOptions, JoinRequest, OneTimeLink, ResetLink, ResetOptions,
    RoleRequest, UserRemovalOptions, Users,
};
use skillshelf_format::Name;

use crate::{
    Call, Client, Transport,
    urls::{api_url, append_query},
};

impl<T: Transport> Client<T> {
    /// Lists the account's users and open invites.
    pub fn list_users(&self) -> Call<T, Users> {
        self.get(api_url(&["people"]))
    }

    /// Sets the account role of the user `handle`.
    pub fn set_account_role(
        &self,
        handle: &Name,
        request: &RoleRequest,
        options: &FeedOptions,
    ) -> Call<T, ()> {
        self.put(append_query(&api_url(&["people", handle.as_str()]), options), request)
    }

    /// Removes the user `handle` from the account, and returns the revoked tokens and feeds.
    pub fn remove_user(&self, handle: &Name, options: &UserRemovalOptions) -> Call<T, AgentTokens> {
        self.delete(append_query(&api_url(&["people", handle.as_str()]), options))
    }

    /// Lists the agent tokens that the user `handle` created.
    pub fn list_user_agent_tokens(&self, handle: &Name) -> Call<T, AgentTokens> {
        self.get(api_url(&["people", handle.as_str(), "tokens"]))
    }

    /// Clears the password of the user `handle`, and returns a link that sets a new one.
    pub fn reset_password(&self, handle: &Name, options: &ResetOptions) -> Call<T, ResetLink> {
        self.post(append_query(&api_url(&["people", handle.as_str(), "reset"]), options), &())
    }

    /// Returns a link with which one user can join the account with the role in `request`.
    pub fn create_invite(&self, request: &RoleRequest) -> Call<T, OneTimeLink> {
        self.post(api_url(&["invites"]), request)
    }

    /// Revokes the invite `invite_id`.
    pub fn revoke_invite(&self, invite_id: &str) -> Call<T, ()> {
        self.delete(api_url(&["invites", invite_id]))
    }

    /// Creates a user with the invite code in `request`, and starts a session.
    pub fn join_account(&self, request: &JoinRequest) -> Call<T, ()> {
        self.post(api_url(&["join"]), request)
    }

    /// Applies `change` to the account's settings.
    pub fn update_account(&self, change: &AccountChange) -> Call<T, ()> {
        self.patch(api_url(&["account"]), change)
    }
}
