//! Shared test fixtures: git repositories, a mock GitHub, isolated stores and fault injection.

mod docs;
mod fault_proxy;
mod github;
mod race;
mod repository;
mod stores;
mod template;

use std::time::Duration;

pub use docs::assert_generated_page;
pub use fault_proxy::{FaultProxy, LinkState};
pub use github::{Fault, MockBehaviour, MockGitHub};
pub use race::Race;
pub use repository::Repository;
pub use stores::Stores;
pub use template::Template;

/// The timeout of every wait in tests. It is long, so that only a hung test reaches it.
pub const WAIT_TIMEOUT: Duration = Duration::from_secs(120);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Returns a valid SKILL.md with `name` in its frontmatter, followed by `body`.
pub fn make_skill_md(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: About {name}.\n---\n{body}\n")
}

/// Calls `condition` until it returns true. Panics with `description` after [`WAIT_TIMEOUT`].
pub async fn wait_until(description: &str, mut condition: impl AsyncFnMut() -> bool) {
    let polling = async {
        while !condition().await {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    };
    let result = tokio::time::timeout(WAIT_TIMEOUT, polling).await;
    assert!(result.is_ok(), "timed out after {WAIT_TIMEOUT:?} waiting until {description}");
}
