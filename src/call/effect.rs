//! The work that a device asks of its host.

use crate::Id;
use crate::dm::CallReport;
use crate::voice::Event;
use serde::Serialize;

/// Work for the host, to be performed before it polls again.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(tag = "type", rename_all = "SCREAMING_SNAKE_CASE", rename_all_fields = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum CallEffect {
    /// Apply this event to the voice session.
    Voice { event: Event },
    /// End the session's open turns, and release the microphone.
    StopListening,
    /// Let the audio of this request sound for `ms` more. At zero, hold it.
    LimitSound { request_id: Id, ms: u32 },
    /// Lift that limit.
    FreeSound,
    /// Send the user's words as a `USER_MESSAGE`, and tell [`answered`](super::Device::answered).
    Say {
        turn_id: Id,
        message_id: String,
        text: String,
        revision: u32,
        #[cfg_attr(feature = "wasm-voice", tsify(type = "object"))]
        report: CallReport,
    },
    /// Ask the app whether these words confirm or decline the tool call, and tell [`judged`](super::Device::judged).
    Judge { turn_id: Id, call_id: Id, text: String },
    /// Send `TOOL_CONFIRMED` or `TOOL_DECLINED`, and tell [`answered`](super::Device::answered).
    Confirm {
        turn_id: Id,
        call_id: Id,
        confirmed: bool,
        text: String,
        #[cfg_attr(feature = "wasm-voice", tsify(type = "object"))]
        report: CallReport,
    },
    /// Send `USER_CANCELLED_REPLY`.
    CancelReply,
    /// Make one attempt at `CALL_REPORTED`. If the answer grants the lease, tell [`granted`](super::Device::granted).
    Report {
        #[cfg_attr(feature = "wasm-voice", tsify(type = "{ number: number }"))]
        report: CallReport,
    },
    /// Send `CALL_ENDED`.
    End {
        #[cfg_attr(feature = "wasm-voice", tsify(type = "object"))]
        report: CallReport,
    },
}

impl From<Event> for CallEffect {
    fn from(event: Event) -> Self {
        Self::Voice { event }
    }
}
