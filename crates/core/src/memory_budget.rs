//! Limits the memory that one caller's requests use at a time.
//!
//! A request reserves an estimate of its peak usage before it does large work, and waits while its
//! credential or its account is over budget. It reserves bytes only once, or it could deadlock.

use bytes::Bytes;
use skillshelf_api_types::Channel;
use skillshelf_concurrency::KeyedSemaphore;
use skillshelf_db::{AccountId, CredentialId, WorkspaceId};
use skillshelf_format::Digest;
use tokio::sync::OwnedSemaphorePermit;

use crate::auth::{AuthContext, Caller, Credential};

const BYTES_PER_CREDENTIAL: u32 = 128 << 20;
const BYTES_PER_ACCOUNT: u32 = 512 << 20;
/// The minimum size of a reservation. A smaller one is skipped, so loads and searches never wait.
const MIN_COUNTED_BYTES: u64 = 256 << 10;
/// The limit on concurrent server-side page renders. They have a separate semaphore, because a
/// render makes API requests that reserve bytes.
const PAGES_PER_CREDENTIAL: u32 = 8;
/// The limit on responses whose size is unknown until they are built, such as unpaginated lists.
const RESPONSES_PER_CREDENTIAL: u32 = 16;

pub struct MemoryBudget {
    bytes_by_credential: KeyedSemaphore<CredentialId>,
    bytes_by_account: KeyedSemaphore<AccountId>,
    bytes_by_feed: KeyedSemaphore<WorkspaceId>,
    pages: KeyedSemaphore<CredentialId>,
    /// Keyed by the hash of the credential's secret, like `mcp_responses`.
    rest_responses: KeyedSemaphore<Digest>,
    mcp_responses: KeyedSemaphore<Digest>,
}

impl Default for MemoryBudget {
    fn default() -> Self {
        Self {
            bytes_by_credential: KeyedSemaphore::new(BYTES_PER_CREDENTIAL),
            bytes_by_account: KeyedSemaphore::new(BYTES_PER_ACCOUNT),
            bytes_by_feed: KeyedSemaphore::new(BYTES_PER_CREDENTIAL),
            pages: KeyedSemaphore::new(PAGES_PER_CREDENTIAL),
            rest_responses: KeyedSemaphore::new(RESPONSES_PER_CREDENTIAL),
            mcp_responses: KeyedSemaphore::new(RESPONSES_PER_CREDENTIAL),
        }
    }
}

impl MemoryBudget {
    /// Waits until the caller's budget has `byte_count` bytes free, and reserves them.
    pub async fn reserve_bytes(&self, context: &AuthContext, byte_count: u64) -> Reservation {
        if byte_count < MIN_COUNTED_BYTES {
            return Reservation::default();
        }
        let caller = &context.caller;
        let byte_count = byte_count.min(BYTES_PER_CREDENTIAL.into());
        let credential_permit =
            self.bytes_by_credential.acquire(caller.credential_id, byte_count).await;
        let account_permit = self.bytes_by_account.acquire(caller.account_id, byte_count).await;
        Reservation { permits: vec![credential_permit, account_permit] }
    }

    /// Reserves `byte_count` bytes from the budget that all readers of a workspace's feed share.
    pub(crate) async fn reserve_feed_bytes(
        &self,
        workspace_id: WorkspaceId,
        byte_count: u64,
    ) -> Reservation {
        if byte_count < MIN_COUNTED_BYTES {
            return Reservation::default();
        }
        Reservation { permits: vec![self.bytes_by_feed.acquire(workspace_id, byte_count).await] }
    }

    /// Waits until `credential`, which need not be valid, may have one more response built and sent.
    pub async fn reserve_response(&self, credential: &Credential) -> Reservation {
        // A REST request takes this permit before it reserves bytes, and an MCP request after, so
        // a shared semaphore could deadlock.
        let semaphore = match credential.channel {
            Channel::Mcp => &self.mcp_responses,
            _ => &self.rest_responses,
        };
        Reservation { permits: vec![semaphore.acquire(credential.secret.hash(), 1).await] }
    }

    /// Waits until `caller` may have one more page rendered and sent.
    pub async fn reserve_page(&self, caller: &Caller) -> Reservation {
        Reservation { permits: vec![self.pages.acquire(caller.credential_id, 1).await] }
    }
}

/// A part of a caller's budget. Dropping it releases that part.
#[derive(Default)]
#[must_use]
pub struct Reservation {
    permits: Vec<OwnedSemaphorePermit>,
}

impl Reservation {
    pub fn is_empty(&self) -> bool {
        self.permits.is_empty()
    }

    /// Returns `bytes` in a buffer that holds this reservation until its last clone is dropped.
    pub fn attach_to(self, bytes: impl Into<Bytes>) -> Bytes {
        struct ReservedBytes {
            bytes: Bytes,
            _reservation: Reservation,
        }
        impl AsRef<[u8]> for ReservedBytes {
            fn as_ref(&self) -> &[u8] {
                &self.bytes
            }
        }
        Bytes::from_owner(ReservedBytes { bytes: bytes.into(), _reservation: self })
    }
}
