//! The business logic, as one service for each feature area.
//!
//! [`Installation::open`] returns the [`Services`], for request handlers, and the [`Operator`], for
//! administrative commands and background tasks. A service method takes a proof of access, such as
//! an [`Access`], that only the [`Authorizer`] can create. The exceptions are methods whose argument
//! is itself a secret, or was returned by a method that took a proof.

// The modules are layered: each one uses only those that are declared before it. The blank
// lines stop rustfmt from sorting them.
mod error;

mod label;

mod stored;

mod events;

mod jobs;

mod quota;

mod usage;

mod auth;

mod memory_budget;

mod sessions;

mod tokens;

mod mcp_servers;

mod workspaces;

mod accounts;

mod catalog;

mod activity;

mod skills;

mod feeds;

mod sharing;

mod review;

mod editing;

mod trash;

mod imports;

mod admin;

mod installation;

pub use skillshelf_db::DatabaseLocation;
pub use skillshelf_embeddings::Source as ModelSource;
pub use skillshelf_storage::{CacheSettings, StorageLocation};

pub use self::{
    accounts::{AccountService, Identity, SignupPolicy},
    activity::ActivityService,
    admin::{IntegrityReport, NewUserCredentials, Operator},
    auth::{
        Access, AccountAccess, AuthContext, Authorizer, Credential, Secret, SkillAccess, permission,
    },
    catalog::{Catalog, CatalogService, SearchService, Skill, SkillPage},
    editing::{EditService, FileContent, NewFile},
    error::{Error, Result},
    feeds::FeedService,
    imports::ImportService,
    installation::{Installation, Services, Settings},
    mcp_servers::McpServerService,
    memory_budget::{MemoryBudget, Reservation},
    review::{NotificationError, OwnProposal, ReviewNotification, ReviewService, WriteResult},
    sessions::{SESSION_LIFETIME, SessionService},
    sharing::SharingService,
    skills::{SaveOutcome, SavedSkill, SkillService, ZipStream},
    tokens::TokenService,
    trash::TrashService,
    workspaces::WorkspaceService,
};
