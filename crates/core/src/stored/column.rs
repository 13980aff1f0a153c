//! The column types for stored enums and JSON.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned};
use skillshelf_db::{ToValue, Value};
use sqlx::{Database, Decode, Type, error::BoxDynError};

/// A type with a storage representation.
pub trait Stored {
    type Repr: Serialize + DeserializeOwned;

    fn to_repr(&self) -> Self::Repr;

    fn from_repr(repr: Self::Repr) -> Self;
}

/// An enum whose variants are stored by name.
pub trait StoredEnum: Copy {
    fn to_name(self) -> &'static str;

    fn from_name(name: &str) -> Option<Self>;
}

/// A [`StoredEnum`] as a column value or a JSON string.
#[derive(Clone, Copy)]
pub struct Enum<T>(pub T);

/// A [`Stored`] value as JSON in a TEXT column.
pub struct Json<T>(pub T);

impl<T: StoredEnum> Enum<T> {
    fn parse(name: &str) -> Result<Self, String> {
        let create_error = || format!("{name:?} is not a {}", std::any::type_name::<T>());
        T::from_name(name).map(Self).ok_or_else(create_error)
    }
}

impl<T: StoredEnum> fmt::Display for Enum<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.to_name())
    }
}

impl<T: StoredEnum> Serialize for Enum<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.to_name())
    }
}

impl<'de, T: StoredEnum> Deserialize<'de> for Enum<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl<T: StoredEnum> ToValue for Enum<T> {
    const NULL: Value = Value::Text(None);

    fn to_value(&self) -> Value {
        self.0.to_name().to_value()
    }
}

impl<'r, DB: Database, T: StoredEnum> Decode<'r, DB> for Enum<T>
where
    &'r str: Decode<'r, DB>,
{
    fn decode(value: DB::ValueRef<'r>) -> Result<Self, BoxDynError> {
        Ok(Self::parse(<&str>::decode(value)?)?)
    }
}

impl<DB: Database, T> Type<DB> for Enum<T>
where
    str: Type<DB>,
{
    fn type_info() -> DB::TypeInfo {
        str::type_info()
    }
}

impl<T: Stored> ToValue for Json<&T> {
    const NULL: Value = Value::Text(None);

    fn to_value(&self) -> Value {
        let json = serde_json::to_string(&self.0.to_repr());
        Value::Text(Some(json.expect("stored types have string keys")))
    }
}

impl<'r, DB: Database, T: Stored> Decode<'r, DB> for Json<T>
where
    &'r str: Decode<'r, DB>,
{
    fn decode(value: DB::ValueRef<'r>) -> Result<Self, BoxDynError> {
        Ok(Self(T::from_repr(serde_json::from_str(<&str>::decode(value)?)?)))
    }
}

impl<DB: Database, T> Type<DB> for Json<T>
where
    str: Type<DB>,
{
    fn type_info() -> DB::TypeInfo {
        str::type_info()
    }
}

impl<T: Stored> Stored for Option<T> {
    type Repr = Option<T::Repr>;

    fn to_repr(&self) -> Self::Repr {
        self.as_ref().map(T::to_repr)
    }

    fn from_repr(repr: Self::Repr) -> Self {
        repr.map(T::from_repr)
    }
}

impl<T: Stored> Stored for Vec<T> {
    type Repr = Vec<T::Repr>;

    fn to_repr(&self) -> Self::Repr {
        self.iter().map(T::to_repr).collect()
    }

    fn from_repr(repr: Self::Repr) -> Self {
        repr.into_iter().map(T::from_repr).collect()
    }
}
