//! Typed row ids.

use std::{
    fmt,
    str::FromStr,
    sync::atomic::{AtomicI64, Ordering::Relaxed},
};

use jiff::Timestamp;
use sqlx::{Database, Decode, Type, error::BoxDynError};
use uuid::Uuid;

use crate::value::{ToValue, Value};

const RANDOM_BITS: u32 = 72;

/// Returns a 56-bit timestamp in microseconds followed by random bits. Ids from one process
/// increase strictly.
///
/// This is not UUIDv7, whose values would sort before the ids that are already stored.
fn generate_uuid() -> Uuid {
    static LAST_TIMESTAMP: AtomicI64 = AtomicI64::new(0);
    LAST_TIMESTAMP.fetch_max(Timestamp::now().as_microsecond(), Relaxed);
    let timestamp = LAST_TIMESTAMP.fetch_add(1, Relaxed) as u128;
    Uuid::from_u128(timestamp << RANDOM_BITS | rand::random::<u128>() >> (128 - RANDOM_BITS))
}

macro_rules! define_ids {
    ($($name:ident),+) => {$(
        /// A row id, stored as 32 hexadecimal digits. Newer ids sort later.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(Uuid);

        impl $name {
            pub fn generate() -> Self {
                Self(generate_uuid())
            }

            /// Parses `text` from a request. Malformed text gives the nil id, which matches no row.
            pub fn parse_or_nil(text: &str) -> Self {
                text.parse().unwrap_or(Self(Uuid::nil()))
            }
        }

        impl FromStr for $name {
            type Err = uuid::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Uuid::try_parse(text).map(Self)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.simple().fmt(formatter)
            }
        }

        impl ToValue for $name {
            const NULL: Value = Value::Text(None);

            fn to_value(&self) -> Value {
                Value::Text(Some(self.to_string()))
            }
        }

        impl<DB: Database> Type<DB> for $name where str: Type<DB> {
            fn type_info() -> DB::TypeInfo {
                str::type_info()
            }
        }

        impl<'r, DB: Database> Decode<'r, DB> for $name where &'r str: Decode<'r, DB> {
            fn decode(value: DB::ValueRef<'r>) -> Result<Self, BoxDynError> {
                Ok(<&str>::decode(value)?.parse()?)
            }
        }
    )+};
}

define_ids!(
    AccountId,
    BackupId,
    CredentialId,
    EventId,
    ImportId,
    InviteId,
    JobId,
    ProposalId,
    SkillId,
    UploadId,
    UserId,
    WorkspaceId
);
