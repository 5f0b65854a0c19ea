//! Two pure reducers for AI chat and voice apps.
//!
//! - [`voice`] keeps in a model's context only what the user finished saying and really heard.
//! - [`dm`] lets at most one responder, the AI or a person, answer a direct message.
//!
//! Neither has a clock, randomness or I/O. Events go in, effects come out, and time is an argument.
//!
//! [`audio`] finds the words in synthesized speech, so that a host can tell [`voice`] how much was heard.
//! `listen`, behind the feature of that name, finds the user's speech in a microphone's audio.

#![warn(missing_docs)]

#[macro_use]
mod wire;

pub mod audio;
pub mod call;
mod case;
mod deadline;
pub mod dm;
mod error;
mod id;
#[cfg(feature = "listen")]
pub mod listen;
mod prose;
mod text;
mod utf16;
pub mod voice;
#[cfg(feature = "wasm")]
#[doc(hidden)]
pub mod wasm;
// These two stand outside `wasm`, whose reader and js-sys they do not need.
#[cfg(feature = "wasm-audio")]
#[path = "wasm/audio.rs"]
mod wasm_audio;
#[cfg(feature = "wasm-listen")]
#[path = "wasm/listen.rs"]
mod wasm_listen;

pub use deadline::{Millis, Timeout};
pub use error::{Error, ErrorCode};
pub use id::Id;
pub use utf16::Utf16;

/// The default allocator would add 3 kB to the gzipped wasm.
#[cfg(all(
    target_arch = "wasm32",
    any(feature = "wasm", feature = "wasm-audio", feature = "wasm-listen")
))]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
