//! Tells live resources that their data may be out of date.

use leptos::prelude::*;
use strum::{EnumCount, VariantArray};

/// A kind of server data, which resources depend on and mutations change.
#[derive(Clone, Copy, PartialEq, EnumCount, VariantArray)]
pub enum Topic {
    /// The audit log and the usage statistics.
    Activity,
    CurrentUser,
    /// A workspace's feed, and whether the account allows feeds.
    Feed,
    Imports,
    McpServers,
    /// A workspace's members, and the account's users and invites.
    Members,
    Proposals,
    /// Shares and grants.
    Sharing,
    /// Skills, their revisions and deleted skills.
    Skills,
    Tokens,
    /// A workspace's settings.
    Workspace,
}

impl Topic {
    /// Returns whether a new workspace version invalidates this topic.
    fn is_polled(self) -> bool {
        !matches!(self, Self::CurrentUser | Self::Tokens)
    }
}

/// One trigger for each [`Topic`].
#[derive(Clone, Copy)]
pub struct Invalidator(StoredValue<[Trigger; Topic::COUNT]>);

impl Invalidator {
    /// Refetches each live resource that depends on one of `topics`.
    pub fn invalidate(self, topics: &[Topic]) {
        let Some(triggers) = self.0.try_get_value() else { return };
        for topic in topics {
            triggers[*topic as usize].notify();
        }
    }

    /// Invalidates every polled topic, because a workspace version does not say what has changed.
    pub(super) fn invalidate_polled_topics(self) {
        for topic in Topic::VARIANTS.iter().filter(|topic| topic.is_polled()) {
            self.invalidate(&[*topic]);
        }
    }

    /// Subscribes the current effect to `topics`.
    pub(super) fn track(self, topics: &[Topic]) {
        for topic in topics {
            self.0.read_value()[*topic as usize].track();
        }
    }
}

pub fn provide_invalidator() {
    provide_context(Invalidator(StoredValue::new(std::array::from_fn(|_| Trigger::new()))));
}

pub fn use_invalidator() -> Invalidator {
    expect_context()
}
