//! The caller's device in a call: it joins a [voice session](crate::voice) to a [DM](crate::dm) that runs elsewhere.
//!
//! The DM owns authority, consent and the transcript, and the session owns the floor and what was heard. A
//! [`Device`] decides what passes between them: when the user's words become a message, which text the session
//! speaks, when to report, and for how long the AI may be audible.
//!
//! The host tells the device what happens, and after each such call performs what [`Device::poll`] gives, until that
//! is nothing. The session must run without `speakable`, so that an offset means the same on both sides.

mod device;
mod effect;
mod input;
mod lease;
mod playlist;
mod view;
mod words;

pub use device::Device;
pub use effect::CallEffect;
pub use input::{ArrivedMessage, ChatCall, ChatReply, ChatView, Now};
pub use view::{CallAction, CallOutline, CallStatusCode, Notice};
