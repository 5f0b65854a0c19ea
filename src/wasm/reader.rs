//! A serde `Deserializer` over a caller's JavaScript value.
//!
//! It fetches only the fields that a type declares, in their order, so unknown fields and cycles
//! are never touched. Its errors name a path and quote no value. serde-wasm-bindgen's own reader
//! does neither, and lets a getter's exception unwind through wasm.

use super::js;
use crate::id::{ID_TOO_LONG, MAX_ID_UNITS};
use crate::text::{MAX_TEXT_UNITS, TEXT_TOO_LONG, decimal, units};
use crate::{Error, ErrorCode};
use js_sys::JsString;
use serde::de::value::{U16Deserializer, U64Deserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};
use std::cell::Cell;
use std::fmt;
use wasm_bindgen::prelude::*;

const MAX_LIST_ITEMS: u32 = 100_000;
/// One list can name the same long string many times, so the total is bounded too.
const MAX_UNITS_PER_CALL: usize = 100_000_000;
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// An [`Error`], boxed to keep every `Result` of the derived code small.
#[derive(Debug)]
pub struct Fault(pub(super) Box<Error>);

type Read<T> = Result<T, Fault>;

impl Fault {
    /// [`run`] sets the code.
    #[inline(never)]
    pub(super) fn new(problem: &str) -> Self {
        Error::new(ErrorCode::InvalidEvent, "", problem).into()
    }

    fn limit(problem: &str) -> Self {
        Error::limit("", problem).into()
    }

    #[inline(never)]
    pub(super) fn within(self, parent: &str) -> Self {
        self.0.within(parent).into()
    }
}

impl From<Error> for Fault {
    #[inline(never)]
    fn from(error: Error) -> Self {
        Self(Box::new(error))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Fault {}

impl de::Error for Fault {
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
        Self::new("is missing")
    }
}

fn caught<T>(result: Result<T, JsValue>) -> Read<T> {
    result.map_err(|_| Fault::new("threw when it was read"))
}

/// Reads the argument `name`. What is malformed in it gets `code`.
pub(super) fn run<T>(
    code: ErrorCode,
    name: &str,
    value: &JsValue,
    read: impl FnOnce(Reader) -> Read<T>,
) -> Read<T> {
    read(Reader { value, budget: &Cell::new(MAX_UNITS_PER_CALL) })
        .map_err(|fault| blame(fault, code, name))
}

pub(super) fn parse<T: DeserializeOwned>(code: ErrorCode, name: &str, value: &JsValue) -> Read<T> {
    run(code, name, value, |reader| T::deserialize(reader))
}

fn blame(mut fault: Fault, code: ErrorCode, argument: &str) -> Fault {
    if fault.0.code != ErrorCode::LimitExceeded {
        fault.0.code = code;
    }
    if fault.0.field.is_empty() { fault.within(argument) } else { fault }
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
        T::deserialize(self).map_err(|fault| fault.within(name))
    }

    /// Reads an optional field of an object.
    pub fn field<T: DeserializeOwned>(self, name: &'static str) -> Read<Option<T>> {
        let value = self.get(name)?;
        if value.is_undefined() { Ok(None) } else { self.at(&value).read(name).map(Some) }
    }

    pub fn get(self, name: &'static str) -> Read<JsValue> {
        caught(js::get(self.value, js::key(name))).map_err(|fault| fault.within(name))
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
        if is_object { Ok(()) } else { Err(Fault::new("must be an object")) }
    }

    /// The length of a list.
    pub fn length(self) -> Read<u32> {
        if !caught(js::is_array(self.value))? {
            return Err(Fault::new("must be an array"));
        }
        match self.at(&self.get("length")?).integer()? {
            length if length <= MAX_LIST_ITEMS.into() => Ok(length as u32),
            _ => Err(Fault::limit("holds more than 100,000 items")),
        }
    }

    fn integer(self) -> Read<u64> {
        let number = self
            .value
            .as_f64()
            .filter(|&n| (0.0..=MAX_SAFE_INTEGER).contains(&n) && n == n as u64 as f64);
        number.map(|n| n as u64).ok_or_else(|| Fault::new("must be a whole number, zero or more"))
    }

    /// Checks the length before it copies anything.
    fn string(self, max_units: usize) -> Read<String> {
        let string =
            self.value.dyn_ref::<JsString>().ok_or_else(|| Fault::new("must be a string"))?;
        let units = string.length() as usize;
        if units > max_units {
            return Err(Fault::limit(if max_units == MAX_ID_UNITS {
                ID_TOO_LONG
            } else {
                TEXT_TOO_LONG
            }));
        }
        // Every string also takes some room of its own.
        let left = self.budget.get().checked_sub(units + 16);
        self.budget
            .set(left.ok_or_else(|| Fault::limit("passes 100 million units of text in one call"))?);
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

    fn fields(self, name: &str, names: &'static [&'static str]) -> Read<Fields<'a>> {
        self.require_object()?;
        if name.ends_with("Options") || name.ends_with("Rules") {
            self.refuse_unknown_keys(names)?;
        }
        Ok(Fields { object: self, names, next: 0 })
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
                    Fault::new("is not an option").within(&self.at(&key).string(MAX_ID_UNITS)?)
                );
            }
        }
        Ok(())
    }

    /// An event names its variant in `type`. Any other enum is a string.
    fn variant(self, name: &str, variants: &[&str]) -> Read<Variant<'a>> {
        let known = |tag: Reader| {
            tag.index_in(variants)?.ok_or_else(|| Fault::new("is not one of the known values"))
        };
        let index = if name.starts_with("Event") {
            self.require_object()?;
            known(self.at(&self.get("type")?)).map_err(|fault| fault.within("type"))?
        } else {
            known(self)?
        };
        Ok(Variant { object: self, index })
    }
}

impl<'de> de::Deserializer<'de> for Reader<'_> {
    type Error = Fault;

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
            Err(Fault::new("has the wrong type"))
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_bool(self.value.as_bool().ok_or_else(|| Fault::new("must be true or false"))?)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_u64(self.integer()?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_u64(self.integer()?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_f64(self.value.as_f64().ok_or_else(|| Fault::new("must be a number"))?)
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

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        let mut fields = self.fields(name, names)?;
        visitor.visit_seq(&mut fields).map_err(|fault| fields.locate(fault))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        visitor.visit_enum(self.variant(name, variants)?)
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 f32 char str bytes byte_buf unit unit_struct tuple tuple_struct map
        identifier ignored_any
    }
}

struct Fields<'a> {
    object: Reader<'a>,
    names: &'static [&'static str],
    next: usize,
}

impl Fields<'_> {
    #[inline(never)]
    fn next(&mut self) -> Read<JsValue> {
        self.next += 1;
        caught(js::get(self.object.value, js::key(self.names[self.next - 1])))
    }

    #[inline(never)]
    fn locate(&self, fault: Fault) -> Fault {
        fault.within(self.names[self.next - 1])
    }
}

impl<'de> de::SeqAccess<'de> for Fields<'_> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        let value = self.next()?;
        if value.is_undefined() {
            Ok(None)
        } else {
            seed.deserialize(self.object.at(&value)).map(Some)
        }
    }
}

struct Items<'a> {
    list: Reader<'a>,
    indexes: std::ops::Range<u32>,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        let Some(index) = self.indexes.next() else { return Ok(None) };
        let item = self.list.item(index).and_then(|item| seed.deserialize(self.list.at(&item)));
        item.map(Some).map_err(|fault| fault.within(&decimal(index)))
    }
}

struct Units<'a> {
    string: Reader<'a>,
    offsets: std::ops::Range<u32>,
}

impl<'de> de::SeqAccess<'de> for Units<'_> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        self.offsets
            .next()
            .map(|at| seed.deserialize(U16Deserializer::new(self.string.unit(at))))
            .transpose()
    }
}

struct Variant<'a> {
    object: Reader<'a>,
    index: usize,
}

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<(S::Value, Self)> {
        Ok((seed.deserialize(U64Deserializer::<Fault>::new(self.index as u64))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = Fault;

    fn unit_variant(self) -> Read<()> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<S::Value> {
        seed.deserialize(self.object)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<V::Value> {
        de::Deserializer::deserialize_seq(self.object, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        names: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        let mut fields = Fields { object: self.object, names, next: 0 };
        visitor.visit_seq(&mut fields).map_err(|fault| fields.locate(fault))
    }
}
