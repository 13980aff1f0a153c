//! The connection to a server: its credentials, the HTTP transport and the multi-step queries.

mod credentials;
mod mcp;
mod options;
mod revision;
mod server;
mod session;
mod transport;
mod versions;

pub use self::{
    credentials::{Credentials, SavedLogin},
    mcp::call_tool,
    options::{ConnectionOptions, normalize_origin},
    revision::Revision,
    server::Server,
    session::{GrantCache, NameResolution, Session},
    transport::HttpTransport,
    versions::VersionCache,
};
