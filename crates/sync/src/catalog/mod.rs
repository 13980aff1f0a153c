//! One catalog of the skills on this machine and on the server.
//!
//! If several skills have the same name, the one nearest to the working directory shadows the
//! others, and any local skill shadows the server's. The exception is a pulled copy that is
//! unmodified and not pinned. It *tracks* its source: agents get the server's current revision
//! instead, whenever that is available.

mod discovery;
mod entry;
mod installed;
mod loading;
mod remote;
mod resolver;
mod search;
mod summary;

pub use self::{
    discovery::{BrokenSkill, Discovery},
    entry::CatalogEntry,
    installed::InstalledSkill,
    remote::{DEFAULT_TIMEOUT, RemoteCatalog, RemoteSkill},
    resolver::{Catalog, LoadedSource},
    search::SearchMatches,
    summary::InstalledSummary,
};
