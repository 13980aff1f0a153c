//! Personal and agent tokens.

use skillshelf_api_types::{CreatedToken, CurrentToken, NewToken, Tokens};
use skillshelf_format::Name;

use crate::{
    Call, Client, Transport,
    urls::{api_url, workspace_url},
};

impl<T: Transport> Client<T> {
    /// Lists the current user's personal tokens.
    pub fn list_personal_tokens(&self) -> Call<T, Tokens> {
        self.get(api_url(&["tokens"]))
    }

    /// Creates a token that acts as the current user.
    pub fn create_personal_token(&self, request: &NewToken) -> Call<T, CreatedToken> {
        self.post(api_url(&["tokens"]), request)
    }

    /// Lists the agent tokens of `workspace`: all for a manager, otherwise the caller's own.
    pub fn list_agent_tokens(&self, workspace: &Name) -> Call<T, Tokens> {
        self.get(workspace_url(workspace, &["tokens"]))
    }

    /// Creates an agent token that is valid only in `workspace`.
    pub fn create_agent_token(
        &self,
        workspace: &Name,
        request: &NewToken,
    ) -> Call<T, CreatedToken> {
        self.post(workspace_url(workspace, &["tokens"]), request)
    }

    /// Revokes the token `token_id`.
    pub fn revoke_token(&self, token_id: &str) -> Call<T, ()> {
        self.delete(api_url(&["tokens", token_id]))
    }

    /// Describes the token that the transport sends.
    pub fn get_current_token(&self) -> Call<T, CurrentToken> {
        self.get(api_url(&["token"]))
    }
}
