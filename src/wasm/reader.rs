//! A serde `Deserializer` over a caller's JavaScript value.
//!
//! It fetches only the fields that a type declares, in their order, so unknown fields and cycles
//! are never touched. Its errors name a path and quote no value. serde-wasm-bindgen's own reader
//! does neither, and lets a getter's exception unwind through wasm.

use super::js;
use crate::id::{ID_TOO_LONG, MAX_ID_UNITS};
use crate::text::{MAX_TEXT_UNITS, TEXT_TOO_LONG, units};
use crate::{Error, ErrorCode};
use js_sys::JsString;
use serde::de::value::{U16Deserializer, U32Deserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};
use std::cell::Cell;
use std::fmt;
use wasm_bindgen::prelude::*;

/// Starts the serde name of a struct that refuses unknown keys: `#[serde(rename(deserialize = "closed …"))]`.
const CLOSED: &str = "closed ";
const MAX_LIST_ITEMS: u32 = 100_000;
/// One list can name the same long string many times, so the total is bounded too.
const MAX_UNITS_PER_CALL: usize = 100_000_000;
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// An [`Error`], boxed to keep every `Result` of the derived code small.
#[derive(Debug)]
pub struct ReadError(pub(super) Box<Error>);

type Read<T> = Result<T, ReadError>;

impl ReadError {
    /// [`run`] sets the code.
    #[inline(never)]
    pub(super) fn new(problem: &str) -> Self {
        Error::new(ErrorCode::InvalidEvent, "", problem).into()
    }

    #[inline(never)]
    fn missing() -> Self {
        Self::new("is missing")
    }

    fn limit(problem: &str) -> Self {
        Error::limit("", problem).into()
    }

    #[inline(never)]
    pub(super) fn within(self, parent: &str) -> Self {
        self.0.within(parent).into()
    }
}

impl From<Error> for ReadError {
    #[inline(never)]
    fn from(error: Error) -> Self {
        Self(Box::new(error))
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for ReadError {}

impl de::Error for ReadError {
    fn custom<T: fmt::Display>(problem: T) -> Self {
        Self::new(&problem.to_string())
    }

    #[inline(always)]
    fn invalid_type(_: de::Unexpected, _: &dyn de::Expected) -> Self {
        Self::new("has the wrong type")
    }

    #[inline(always)]
    fn invalid_value(_: de::Unexpected, _: &dyn de::Expected) -> Self {
        Self::new("is out of range")
    }

    /// A struct is read as a sequence, in which an absent field ends it early.
    #[inline(always)]
    fn invalid_length(_: usize, _: &dyn de::Expected) -> Self {
        Self::missing()
    }
}

fn caught<T>(result: Result<T, JsValue>) -> Read<T> {
    result.map_err(|_| ReadError::new("threw when it was read"))
}

/// Reads the argument `name`. What is malformed in it gets `code`.
pub(super) fn run<T>(
    code: ErrorCode,
    name: &str,
    value: &JsValue,
    read: impl FnOnce(Reader) -> Read<T>,
) -> Read<T> {
    read(Reader { value, budget: &Cell::new(MAX_UNITS_PER_CALL) })
        .map_err(|error| blame(error, code, name))
}

pub(super) fn parse<T: DeserializeOwned>(code: ErrorCode, name: &str, value: &JsValue) -> Read<T> {
    run(code, name, value, |reader| T::deserialize(reader))
}

fn blame(mut error: ReadError, code: ErrorCode, argument: &str) -> ReadError {
    if error.0.code != ErrorCode::LimitExceeded {
        error.0.code = code;
    }
    if error.0.field.is_empty() { error.within(argument) } else { error }
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub value: &'a JsValue,
    budget: &'a Cell<usize>,
}

impl<'a> Reader<'a> {
    pub fn at<'b>(self, value: &'b JsValue) -> Reader<'b>
    where
        'a: 'b,
    {
        Reader { value, budget: self.budget }
    }

    pub fn read<T: DeserializeOwned>(self, name: &str) -> Read<T> {
        T::deserialize(self).map_err(|error| error.within(name))
    }

    /// Reads an optional field of an object.
    pub fn field<T: DeserializeOwned>(self, name: &'static str) -> Read<Option<T>> {
        let value = self.get(name)?;
        if value.is_undefined() { Ok(None) } else { self.at(&value).read(name).map(Some) }
    }

    pub fn get(self, name: &'static str) -> Read<JsValue> {
        caught(js::get(self.value, js::key(name))).map_err(|error| error.within(name))
    }

    pub fn item(self, index: u32) -> Read<JsValue> {
        caught(js::get(self.value, &index.into()))
    }

    /// An own property, so that a key such as `constructor` finds nothing inherited.
    #[cfg(feature = "wasm-voice")]
    pub fn entry(self, key: &str) -> Read<JsValue> {
        let key = JsValue::from_str(key);
        let descriptor = caught(js::own_property(self.value, &key))?;
        if descriptor.is_undefined() { Ok(descriptor) } else { caught(js::get(self.value, &key)) }
    }

    pub fn keys(self) -> Read<JsValue> {
        caught(js::keys(self.value))
    }

    pub fn require_object(self) -> Read<()> {
        let is_object = self.value.is_object() && !caught(js::is_array(self.value))?;
        if is_object { Ok(()) } else { Err(ReadError::new("must be an object")) }
    }

    /// The length of a list.
    pub fn length(self) -> Read<u32> {
        if !caught(js::is_array(self.value))? {
            return Err(ReadError::new("must be an array"));
        }
        match self.at(&self.get("length")?).integer()? {
            length if length <= MAX_LIST_ITEMS.into() => Ok(length as u32),
            _ => Err(ReadError::limit("holds more than 100,000 items")),
        }
    }

    fn integer(self) -> Read<u64> {
        let number = self
            .value
            .as_f64()
            .filter(|&n| (0.0..=MAX_SAFE_INTEGER).contains(&n) && n == n as u64 as f64);
        number
            .map(|n| n as u64)
            .ok_or_else(|| ReadError::new("must be a whole number, zero or more"))
    }

    /// Checks the length before it copies anything.
    fn string(self, max_units: usize) -> Read<String> {
        let string =
            self.value.dyn_ref::<JsString>().ok_or_else(|| ReadError::new("must be a string"))?;
        let units = string.length() as usize;
        if units > max_units {
            return Err(ReadError::limit(if max_units == MAX_ID_UNITS {
                ID_TOO_LONG
            } else {
                TEXT_TOO_LONG
            }));
        }
        // Every string also takes some room of its own.
        let left = self.budget.get().checked_sub(units + 16);
        self.budget.set(
            left.ok_or_else(|| ReadError::limit("passes 100 million units of text in one call"))?,
        );
        Ok(self.value.as_string().unwrap_or_default())
    }

    /// Whether `copy` has a U+FFFD where the string has a lone surrogate.
    fn lost_a_surrogate(self, copy: &str) -> bool {
        !copy.is_ascii()
            && copy
                .encode_utf16()
                .zip(0..)
                .any(|(unit, at)| unit == 0xfffd && self.unit(at) != unit)
    }

    fn unit(self, at: u32) -> u16 {
        self.value.unchecked_ref::<JsString>().char_code_at(at) as u16
    }

    fn index_in(self, names: &[&str]) -> Read<Option<usize>> {
        let name = self.string(MAX_TEXT_UNITS)?;
        Ok(names.iter().position(|known| *known == name))
    }

    #[inline(never)]
    fn require_struct(self, name: &str, names: &[&str]) -> Read<()> {
        self.require_object()?;
        if name.starts_with(CLOSED) {
            self.refuse_unknown_keys(names)?;
        }
        Ok(())
    }

    /// A misspelt option would otherwise pass in silence.
    fn refuse_unknown_keys(self, names: &[&str]) -> Read<()> {
        let keys = self.keys()?;
        for index in 0..self.at(&keys).length()? {
            let key = self.at(&keys).item(index)?;
            if self.at(&key).index_in(names)?.is_none()
                && !caught(js::get(self.value, &key))?.is_undefined()
            {
                return Err(
                    ReadError::new("is not an option").within(&self.at(&key).string(MAX_ID_UNITS)?)
                );
            }
        }
        Ok(())
    }

    fn variant_index(self, variants: &[&str]) -> Read<u32> {
        let index = self.index_in(variants)?;
        index
            .map(|index| index as u32)
            .ok_or_else(|| ReadError::new("is not one of the known values"))
    }
}

impl<'de> de::Deserializer<'de> for Reader<'_> {
    type Error = ReadError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if let Some(flag) = self.value.as_bool() {
            visitor.visit_bool(flag)
        } else if let Some(number) = self.value.as_f64() {
            visitor.visit_f64(number)
        } else if self.value.is_string() {
            visitor.visit_str(&self.string(MAX_TEXT_UNITS)?)
        } else if self.value.is_null() {
            visitor.visit_unit()
        } else {
            Err(ReadError::new("has the wrong type"))
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_bool(
            self.value.as_bool().ok_or_else(|| ReadError::new("must be true or false"))?,
        )
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_u64(self.integer()?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_u64(self.integer()?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_f64(self.value.as_f64().ok_or_else(|| ReadError::new("must be a number"))?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_string(self.string(MAX_TEXT_UNITS)?)
    }

    /// Only `undefined` is absent. A `null` epoch or agent must not skip its check.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_some(self)
    }

    /// The newtypes are the strings in which a lone surrogate matters: streamed text, and ids.
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Read<V::Value> {
        let text = self.string(if name == "Id" { MAX_ID_UNITS } else { MAX_TEXT_UNITS })?;
        if self.lost_a_surrogate(&text) {
            visitor.visit_seq(Units { string: self, offsets: 0..units(&text) as u32 })
        } else {
            visitor.visit_str(&text)
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_seq(Items { list: self, indexes: 0..self.length()? })
    }

    #[inline(never)]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        self.require_struct(name, names)?;
        let mut cursor = Cursor { object: self, names, next: 0, error: None };
        let mut read = visitor.visit_seq(Fields(&mut cursor));
        if let Some(error) = cursor.take_error(read.is_err()) {
            read = Err(error);
        }
        read
    }

    /// An enum is the name of its variant.
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        visitor.visit_enum(U32Deserializer::new(self.variant_index(variants)?))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 f32 char str bytes byte_buf unit unit_struct tuple tuple_struct map
        identifier ignored_any
    }
}

/// Walks the fields of one object, and keeps the first error.
struct Cursor<'a> {
    object: Reader<'a>,
    names: &'static [&'static str],
    next: usize,
    error: Option<ReadError>,
}

impl Cursor<'_> {
    #[inline(never)]
    fn next(&mut self) -> Option<JsValue> {
        let name = self.names.get(self.next).filter(|_| self.error.is_none())?;
        self.next += 1;
        let value = caught(js::get(self.object.value, js::key(name)));
        value.map_err(|error| self.fail(error)).ok().filter(|value| !value.is_undefined())
    }

    #[inline(never)]
    fn read<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Option<S::Value> {
        let value = self.next()?;
        seed.deserialize(self.object.at(&value)).map_err(|error| self.fail(error)).ok()
    }

    #[inline(never)]
    fn fail(&mut self, error: ReadError) {
        if self.error.is_none() {
            self.error = Some(error.within(self.names[self.next - 1]));
        }
    }

    #[inline(never)]
    fn take_error(&mut self, stopped_early: bool) -> Option<ReadError> {
        if stopped_early {
            self.fail(ReadError::missing());
        }
        self.error.take()
    }
}

/// A struct's fields, as a sequence that never fails: after an error, every field is absent.
///
/// The derived code then needs no exit with clean-up for each field, which costs kilobytes of wasm.
struct Fields<'a, 'b>(&'b mut Cursor<'a>);

impl<'de> de::SeqAccess<'de> for Fields<'_, '_> {
    type Error = ReadError;

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        Ok(self.0.read(seed))
    }

    #[inline(always)]
    fn next_element<T: de::Deserialize<'de>>(&mut self) -> Read<Option<T>> {
        Ok(self.0.read(std::marker::PhantomData))
    }
}

struct Items<'a> {
    list: Reader<'a>,
    indexes: std::ops::Range<u32>,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = ReadError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        let Some(index) = self.indexes.next() else { return Ok(None) };
        let item = self.list.item(index).and_then(|item| seed.deserialize(self.list.at(&item)));
        item.map(Some).map_err(|error| error.within(&index.to_string()))
    }
}

struct Units<'a> {
    string: Reader<'a>,
    offsets: std::ops::Range<u32>,
}

impl<'de> de::SeqAccess<'de> for Units<'_> {
    type Error = ReadError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        self.offsets
            .next()
            .map(|at| seed.deserialize(U16Deserializer::new(self.string.unit(at))))
            .transpose()
    }
}

/// Reads an event: an enum whose variant is named in `type`, beside its fields.
pub(super) fn event<T>(reader: Reader, by_type: fn(&mut Tagged) -> Read<T>) -> Read<T> {
    reader.require_object()?;
    let mut tagged = Tagged(Cursor { object: reader, names: &["type"], next: 0, error: None });
    let read = by_type(&mut tagged).map_err(|error| tagged.0.fail(error));
    match tagged.0.error {
        None => read.map_err(|()| ReadError::missing()),
        Some(error) => Err(error),
    }
}

pub(super) struct Tagged<'a>(Cursor<'a>);

impl<'de> de::Deserializer<'de> for &mut Tagged<'_> {
    type Error = ReadError;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Read<V::Value> {
        Err(ReadError::new("has the wrong type"))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        let tag = self.0.next().unwrap_or(JsValue::UNDEFINED);
        let index = self.0.object.at(&tag).variant_index(variants)?;
        visitor.visit_enum(Variant { cursor: &mut self.0, index })
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

struct Variant<'a, 'b> {
    cursor: &'b mut Cursor<'a>,
    index: u32,
}

impl<'de> de::EnumAccess<'de> for Variant<'_, '_> {
    type Error = ReadError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<(S::Value, Self)> {
        Ok((seed.deserialize(U32Deserializer::<ReadError>::new(self.index))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, '_> {
    type Error = ReadError;

    fn unit_variant(self) -> Read<()> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<S::Value> {
        seed.deserialize(self.cursor.object)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<V::Value> {
        de::Deserializer::deserialize_seq(self.cursor.object, visitor)
    }

    #[inline(always)]
    fn struct_variant<V: Visitor<'de>>(
        self,
        names: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        (self.cursor.names, self.cursor.next) = (names, 0);
        visitor.visit_seq(Fields(self.cursor))
    }
}
