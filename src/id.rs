use crate::error::require;
use crate::text::exceeds;
use crate::{Error, ErrorCode};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::{fmt, ops::Deref, sync::Arc};

pub(crate) const MAX_ID_UNITS: usize = 256;
pub(crate) const ID_TOO_LONG: &str = "is longer than 256 UTF-16 units";
pub(crate) const ID_EMPTY: &str = "must not be empty";

/// Any non-empty, well-formed string of up to 256 UTF-16 units.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Id(#[cfg_attr(feature = "wasm", tsify(type = "string"))] Arc<str>);

impl Id {
    /// Checks the length of `id`.
    pub fn new(id: &str) -> Result<Self, Error> {
        let code = if id.is_empty() { ErrorCode::InvalidEvent } else { ErrorCode::LimitExceeded };
        Self::checked(id).map_err(|problem| Error::new(code, "id", problem))
    }

    /// An id that the crate makes up. `prefix` must be short.
    pub(crate) fn numbered(prefix: &str, number: u32) -> Self {
        Self(format!("{prefix}{number}").into())
    }

    fn checked(id: &str) -> Result<Self, &'static str> {
        require(!id.is_empty(), ID_EMPTY)?;
        require(!exceeds(id, MAX_ID_UNITS), ID_TOO_LONG)?;
        Ok(Self(id.into()))
    }
}

impl Deref for Id {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct("Id", IdVisitor(Self::checked))
    }
}

/// Reads an id with the given check. The JavaScript reader offers an ill-formed string as a list of
/// units, which is refused, because two of them could become one Rust string.
pub(crate) struct IdVisitor<T>(pub fn(&str) -> Result<T, &'static str>);

impl<'de, T> de::Visitor<'de> for IdVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an id")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<T, D::Error> {
        inner.deserialize_str(self)
    }

    fn visit_str<E: de::Error>(self, id: &str) -> Result<T, E> {
        self.0(id).map_err(E::custom)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, _: A) -> Result<T, A::Error> {
        Err(de::Error::custom("holds a lone surrogate"))
    }
}
