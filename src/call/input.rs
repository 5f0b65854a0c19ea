//! What a device reads of the conversation, and of the time.

use crate::dm::{Author, Mode, SpokenTurn};
use crate::{Id, Millis, Utf16};
use serde::Deserialize;

/// The time on both of the device's clocks. One may be set back, and the other may stand still during sleep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Now {
    pub monotonic: Millis,
    pub wall: Millis,
}

/// The parts of the user's view of the conversation that a call follows.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ChatView {
    /// Who may reply.
    #[cfg_attr(feature = "wasm-voice", tsify(type = "string"))]
    pub mode: Mode,
    /// The status, in the app's words.
    pub status_text: String,
    /// The oldest tool call that waits for the user.
    #[serde(default)]
    pub confirming: Option<Id>,
    /// The call in progress, which may be another device's.
    #[serde(default)]
    pub call: Option<ChatCall>,
}

/// The conversation's [`CallView`](crate::dm::CallView), with the text of its replies.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct ChatCall {
    pub call_id: Id,
    #[serde(default)]
    pub started_at: Option<Millis>,
    pub speak_ms: u32,
    pub replies: Vec<ChatReply>,
    #[serde(default)]
    #[cfg_attr(feature = "wasm-voice", tsify(type = "{ messageId: string; revision: number }"))]
    pub open_turn: Option<SpokenTurn>,
}

/// A [`SpokenReply`](crate::dm::SpokenReply), with as much of its text as has reached the device.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct ChatReply {
    pub message_id: String,
    pub text: Utf16,
    pub released: u32,
    #[serde(default)]
    pub whole: bool,
    #[serde(default)]
    pub stopped: bool,
}

/// A message that is new to the device.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct ArrivedMessage {
    #[cfg_attr(feature = "wasm-voice", tsify(type = "string"))]
    pub author: Author,
    pub text: String,
    /// When it was stored, by the conversation's clock.
    pub at: Millis,
    /// It is for agents only.
    #[serde(default)]
    pub note: bool,
}

impl ChatView {
    /// Whether the AI is at work on a reply, and is not waiting for the user.
    pub(super) fn is_ai_at_work(&self) -> bool {
        matches!(self.mode, Mode::AiGenerating | Mode::Moderating) && self.confirming.is_none()
    }
}
