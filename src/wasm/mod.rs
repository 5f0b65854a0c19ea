//! The bindings of the npm package. They convert values and errors, and decide nothing.
//!
//! No JavaScript exception may unwind through wasm frames, which would leak what they hold. So every
//! read of a caller's value is caught, and every failure is returned as a value.

#[cfg(feature = "wasm-voice")]
pub mod call;
pub mod debug;
#[cfg(feature = "wasm-dm")]
pub mod dm;
mod js;
mod mask;
mod reader;
#[cfg(feature = "wasm-voice")]
mod redaction;
#[cfg(feature = "wasm-voice")]
pub mod voice;

use crate::{Error, ErrorCode, Millis};
use reader::{ReadError, Tagged};
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

/// On failure the package makes a `FloorkeeperError` of the thrown `{code, field, problem}`.
type Thrown<T> = Result<T, ReadError>;

impl From<ReadError> for JsValue {
    fn from(error: ReadError) -> Self {
        write::<Error>(&error.0)
    }
}

/// `None` becomes `null`.
fn write<T: serde::Serialize + ?Sized>(value: &T) -> JsValue {
    const WRITER: Serializer = Serializer::new().serialize_missing_as_null(true);
    // Only an integer above 2^53 or a map's key could fail, and no type of the bindings has either.
    value.serialize(&WRITER).unwrap_or(JsValue::UNDEFINED)
}

/// An event and its time, which is `now` unless it has its own.
fn read_event<Event>(
    event: &JsValue,
    now: &JsValue,
    by_type: fn(&mut Tagged) -> Thrown<Event>,
) -> Thrown<(Event, Option<Millis>)> {
    reader::run(ErrorCode::InvalidEvent, "event", event, |reader| {
        let parsed = reader::event(reader, by_type)?;
        let at = match reader.field("at")? {
            None if !now.is_undefined() => Some(reader.at(now).read("at")?),
            at => at,
        };
        Ok((parsed, at))
    })
}

fn read_options<Options: serde::de::DeserializeOwned + Default>(
    options: &JsValue,
) -> Thrown<Options> {
    if options.is_undefined() {
        return Ok(Options::default());
    }
    reader::parse(ErrorCode::InvalidOptions, "options", options)
}
