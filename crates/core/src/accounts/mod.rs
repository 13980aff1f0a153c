//! Accounts and their users: setup, invites, single sign-on, roles and removal.

mod identities;
mod invites;
mod provisioning;
mod queries;
mod service;
mod users;

pub use self::{
    identities::{Identity, SignupPolicy},
    provisioning::{
        count_accounts, get_account_id, insert_account, insert_user, revoke_agent_tokens,
    },
    queries::delete_setup_tokens,
    service::AccountService,
};
