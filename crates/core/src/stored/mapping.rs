//! Macros that implement [`Stored`](super::Stored). Each lists every variant or field, so adding
//! one to a wire type is a compile error until its storage format has been chosen.

/// Stores types by their own serde implementation. Use it for types that are not wire types.
macro_rules! store_unchanged {
    ($($type:ty),+) => {$(
        impl $crate::stored::Stored for $type {
            type Repr = Self;

            fn to_repr(&self) -> Self {
                Clone::clone(self)
            }

            fn from_repr(repr: Self) -> Self {
                repr
            }
        }
    )+};
}
pub(crate) use store_unchanged;

/// Stores enums by the given variant names: `Role { Viewer = "viewer", … }`.
macro_rules! store_enums {
    ($($type:ident { $($variant:ident = $name:literal),+ $(,)? })+) => {$(
        impl $crate::stored::StoredEnum for $type {
            fn to_name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }

        impl $crate::stored::Stored for $type {
            type Repr = $crate::stored::Enum<Self>;

            fn to_repr(&self) -> Self::Repr {
                $crate::stored::Enum(*self)
            }

            fn from_repr(repr: Self::Repr) -> Self {
                repr.0
            }
        }
    )+};
}
pub(crate) use store_enums;

/// Stores structs through mirror structs, which it defines: `Author as StoredAuthor { … }`.
/// A field is stored in camel case unless it has a `serde(rename)` attribute.
macro_rules! store_structs {
    ($($type:ident as $repr:ident {
        $($(#[$attribute:meta])* $field:ident: $field_type:ty,)+
    })+) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $repr {
            $($(#[$attribute])* $field: <$field_type as $crate::stored::Stored>::Repr,)+
        }

        impl $crate::stored::Stored for $type {
            type Repr = $repr;

            fn to_repr(&self) -> $repr {
                $repr { $($field: $crate::stored::Stored::to_repr(&self.$field),)+ }
            }

            fn from_repr(repr: $repr) -> Self {
                Self { $($field: $crate::stored::Stored::from_repr(repr.$field),)+ }
            }
        }
    )+};
}
pub(crate) use store_structs;
