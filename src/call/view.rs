//! What a call's view adds to that of its voice session.

use super::device::{Device, Sound, Stage};
use crate::voice::{Action, Session};
use serde::Serialize;

/// A status that only a call has. Later releases may add codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CallStatusCode {
    /// The speaking lease ran out in mid-reply. The reply goes on when the server answers again.
    CallPaused,
    /// The conversation ended the call: it was closed, another device or client took over, or this one was silent too long.
    CallEnded,
    /// The conversation did not take the call. `onError` gets the cause.
    CallRefused,
}

/// Such a status with its English text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[allow(missing_docs)]
pub struct Notice {
    pub code: CallStatusCode,
    pub text: &'static str,
}

impl From<CallStatusCode> for Notice {
    fn from(code: CallStatusCode) -> Self {
        let text = match code {
            CallStatusCode::CallPaused => "Waiting for the connection…",
            CallStatusCode::CallEnded => "The call has ended.",
            CallStatusCode::CallRefused => "The call could not start.",
        };
        Self { code, text }
    }
}

/// Something that the caller can do now. Each is the call's method of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum CallAction {
    Start,
    Stop,
    Interrupt,
    Mute,
    Unmute,
}

/// The fields that a call adds to the view of its voice session, or replaces in it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct CallOutline {
    /// Whether a call has been started, and has not ended.
    pub active: bool,
    /// What the caller can do now.
    pub actions: Vec<CallAction>,
    /// Present if it replaces the session's status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Notice>,
}

impl Device {
    /// What a call adds to the view of `session`.
    pub fn outline(&self, session: &Session) -> CallOutline {
        let active = self.is_active();
        let offered = session.view_from(usize::MAX).actions;
        let actions = [
            (CallAction::Start, !active || offered.contains(&Action::Start)),
            (CallAction::Stop, active),
            (CallAction::Interrupt, offered.contains(&Action::Interrupt)),
            (CallAction::Mute, offered.contains(&Action::Mute)),
            (CallAction::Unmute, offered.contains(&Action::Unmute)),
        ];
        let is_in_mid_reply =
            self.playlist.leased_turn(session).is_some_and(|turn| turn.reply.started);
        let is_paused = is_in_mid_reply && matches!(self.sound, Sound::Held(_));
        let code = match self.stage {
            Stage::Off(why) => why,
            _ => is_paused.then_some(CallStatusCode::CallPaused),
        };
        CallOutline {
            active,
            actions: actions.into_iter().filter_map(|(action, is)| is.then_some(action)).collect(),
            status: code.map(Notice::from),
        }
    }
}
