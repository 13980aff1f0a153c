//! The storage format of values in TEXT columns.
//!
//! Rows never use a wire type's serde implementation, so the REST API can change without a
//! migration. Changing a name in this module does need one.

mod column;
mod enums;
mod mapping;
mod structs;

pub use self::column::{Enum, Json, Stored, StoredEnum};
pub(crate) use self::mapping::{store_enums, store_structs, store_unchanged};
