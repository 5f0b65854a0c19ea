//! Pieces of the JSON form that both reducers share.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::fmt;

/// Declares a reducer's `Event`, tagged by `type`, from one list of variants.
///
/// serde reads a tagged enum by buffering the whole object, which is slow, large in wasm, and
/// touches fields that must be ignored. So the binding reads `EventByType`, the same variants with
/// no tag, and supplies the tag itself.
macro_rules! events {
    (
        binding = $binding:literal;
        $($(#[$meta:meta])* $tag:literal => $variant:ident $({ $($fields:tt)* })?,)*
    ) => {
        /// Something that happened. Later releases may add events.
        #[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = $binding, derive(tsify::Tsify), tsify(namespace, missing_as_null))]
        #[serde(tag = "type", rename_all_fields = "camelCase")]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum Event {
            $($(#[$meta])* #[serde(rename = $tag)] $variant $({ $($fields)* })?,)*
        }

        impl Event {
            /// The event's `type` in JSON.
            pub fn type_name(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $tag,)*
                }
            }
        }

        #[cfg(feature = $binding)]
        #[derive(serde::Deserialize)]
        #[serde(remote = "Event", rename_all_fields = "camelCase")]
        pub(crate) enum EventByType {
            $(#[serde(rename = $tag)] $variant $({ $($fields)* })?,)*
        }
    };
}

/// Reads an optional field that is there. `null` must not pass for absent, which would skip a check.
pub(crate) fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

pub(crate) fn is_false(flag: &bool) -> bool {
    !flag
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(crate) fn is_zero(count: &u32) -> bool {
    *count == 0
}

/// The version of a reducer's stored form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify), tsify(type = "1 | 2"))]
pub enum Format {
    /// It leaves out some options that have the default of its day.
    V1 = 1,
    /// It writes every option, so that a default can change.
    V2 = 2,
}

impl Serialize for Format {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(*self as u32)
    }
}

impl<'de> Deserialize<'de> for Format {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            0 => Err(de::Error::custom("must be 1 or 2")),
            1 => Ok(Self::V1),
            2 => Ok(Self::V2),
            _ => Err(de::Error::custom("is newer than this release reads; upgrade floorkeeper")),
        }
    }
}

/// A value for a field that takes more than one JSON type, such as `number | false`.
pub(crate) enum Scalar {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyScalar)
    }
}

struct AnyScalar;

impl de::Visitor<'_> for AnyScalar {
    type Value = Scalar;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("null, a boolean, a number or a string")
    }

    fn visit_unit<E>(self) -> Result<Scalar, E> {
        Ok(Scalar::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Scalar, E> {
        Ok(Scalar::Bool(flag))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Scalar, E> {
        Ok(Scalar::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Scalar, E> {
        Ok(Scalar::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Scalar, E> {
        Ok(Scalar::Text(text.into()))
    }
}
