//! Credentials, the access policy, and the `Access` types that prove a passed permission check.

mod authorizer;
mod caller;
mod context;
mod credential;
pub mod permission;
mod proof;
mod queries;
mod secret;

pub use self::{
    authorizer::Authorizer,
    caller::{Caller, CredentialKind, Scope},
    context::{AuthContext, WorkspaceRef, create_workspace_not_found_error, resolve_role},
    credential::{Credential, NewCredential, begin_with_credential_check},
    proof::{Access, AccountAccess, SkillAccess},
    secret::Secret,
};
