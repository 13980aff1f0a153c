//! Conversions between Rust types and the three column types.

use jiff::Timestamp;
use skillshelf_format::{Digest, Name};

/// A statement argument. NULL is typed, because PostgreSQL requires the type of every parameter.
#[derive(Clone)]
pub enum Value {
    Text(Option<String>),
    Integer(Option<i64>),
    Boolean(Option<bool>),
}

/// A type that can be a statement argument.
pub trait ToValue {
    /// The NULL of this type's column type.
    const NULL: Value;

    fn to_value(&self) -> Value;
}

macro_rules! impl_to_value {
    ($variant:ident, $convert:expr, $($type:ty),+) => {$(
        impl ToValue for $type {
            const NULL: Value = Value::$variant(None);

            fn to_value(&self) -> Value {
                Value::$variant(Some($convert(self)))
            }
        }
    )+};
}

impl_to_value!(Boolean, bool::clone, bool);
impl_to_value!(Integer, i64::clone, i64);
impl_to_value!(Integer, |time: &Timestamp| time.as_millisecond(), Timestamp);
impl_to_value!(Text, ToString::to_string, str, String, Digest, Name);

impl<T: ToValue + ?Sized> ToValue for &T {
    const NULL: Value = T::NULL;

    fn to_value(&self) -> Value {
        T::to_value(self)
    }
}

impl<T: ToValue> ToValue for Option<T> {
    const NULL: Value = T::NULL;

    fn to_value(&self) -> Value {
        self.as_ref().map_or(T::NULL, T::to_value)
    }
}

/// A timestamp column, in milliseconds since the Unix epoch.
#[derive(Clone, Copy, sqlx_macros::Type)]
#[sqlx(transparent)]
pub struct Millis(i64);

impl From<Millis> for Timestamp {
    fn from(time: Millis) -> Self {
        Self::from_millisecond(time.0).unwrap_or_default()
    }
}
