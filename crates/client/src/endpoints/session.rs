//! Server setup, signing in and the current user.

use skillshelf_api_types::{
    CurrentUser, OneTimeLink, PasswordChange, PasswordReset, ServerInfo, SetupRequest,
    SignInRequest, SingleSignOn,
};

use crate::{Call, Client, Transport, urls::api_url};

impl<T: Transport> Client<T> {
    /// Returns the server's version, public URL and limits.
    pub fn get_server_info(&self) -> Call<T, ServerInfo> {
        self.get(api_url(&["server"]))
    }

    /// Creates the first account from `request`, and starts a session.
    pub fn set_up_server(&self, request: &SetupRequest) -> Call<T, ()> {
        self.post(api_url(&["setup"]), request)
    }

    /// Starts a session with the password in `request`.
    pub fn sign_in(&self, request: &SignInRequest) -> Call<T, ()> {
        self.post(api_url(&["session"]), request)
    }

    /// Ends the current session.
    pub fn sign_out(&self) -> Call<T, ()> {
        self.delete(api_url(&["session"]))
    }

    /// Starts an OIDC flow for `purpose`, and returns the provider URL to redirect to.
    pub fn start_single_sign_on(&self, purpose: &SingleSignOn) -> Call<T, OneTimeLink> {
        self.post(api_url(&["oidc"]), purpose)
    }

    /// Disconnects the current user from their OIDC identity.
    pub fn disconnect_identity(&self) -> Call<T, ()> {
        self.delete(api_url(&["oidc"]))
    }

    /// Returns the current user and their workspaces.
    pub fn get_current_user(&self) -> Call<T, CurrentUser> {
        self.get(api_url(&["me"]))
    }

    /// Sets the current user's password from `change`, and ends their other sessions.
    pub fn change_password(&self, change: &PasswordChange) -> Call<T, ()> {
        self.put(api_url(&["me", "password"]), change)
    }

    /// Sets a password with the one-time code in `reset`, and starts a session.
    pub fn finish_password_reset(&self, reset: &PasswordReset) -> Call<T, ()> {
        self.post(api_url(&["reset"]), reset)
    }
}
