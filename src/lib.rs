//! Two pure reducers for AI chat and voice apps.
//!
//! - [`voice`] keeps in a model's context only what the user finished saying and really heard.
//! - [`dm`] lets at most one responder, the AI or a person, answer a direct message.
//!
//! Neither has a clock, randomness or I/O. Events go in, effects come out, and time is an argument.

#![warn(missing_docs)]

#[macro_use]
mod wire;

mod case;
mod deadline;
pub mod dm;
mod error;
mod id;
mod text;
mod utf16;
pub mod voice;
#[cfg(feature = "wasm")]
#[doc(hidden)]
pub mod wasm;

pub use deadline::{Millis, Timeout};
pub use error::{Error, ErrorCode};
pub use id::Id;
pub use utf16::Utf16;
