//! What an event did: the work that it asks for, or why it did not apply.

use super::state::turn::Phase;
use crate::{Id, Millis};
use serde::Serialize;

/// Work for the host to perform. Later releases may add effects.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify), tsify(namespace))]
#[serde(tag = "type", rename_all = "SCREAMING_SNAKE_CASE", rename_all_fields = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Effect {
    /// Mint a request id, dispatch `MODEL_STARTED`, and call the model if that is accepted.
    Generate { turn_id: Id },
    /// As `GENERATE`, with `SPECULATION_STARTED`: the user has paused, and may yet go on. A host may ignore it.
    Speculate { turn_id: Id },
    /// Synthesize this piece of a held reply, and do not play it. Its `SPEAK` or a `DISCARD_SPEECH` follows. A host may ignore it.
    PrepareSpeech {
        turn_id: Id,
        request_id: Id,
        text: String,
        /// The `start` of the piece's `SPEAK`.
        start: u32,
    },
    /// Drop the pieces that were prepared for this request.
    DiscardSpeech { turn_id: Id, request_id: Id },
    /// Play one piece, most often a sentence, after those before it.
    Speak {
        turn_id: Id,
        request_id: Id,
        text: String,
        /// The UTF-16 offset in the draft at which `text` starts.
        start: u32,
        /// The UTF-16 offset in the draft at which `text` ends.
        end: u32,
    },
    /// Abort the request. Its output is rejected either way.
    CancelModel { turn_id: Id, request_id: Id },
    /// Stop the audio, then dispatch `SPEECH_STOPPED`.
    CancelSpeech { turn_id: Id, request_id: Id },
    /// Hold the audio, or do not start it, because the user is talking.
    PauseSpeech { turn_id: Id, request_id: Id },
    /// Go on with paused audio.
    ResumeSpeech { turn_id: Id, request_id: Id },
    /// Ask the user whether the call may run.
    ConfirmTool { turn_id: Id, call_id: Id, name: Id, arguments: String },
    /// Run the call, then dispatch `TOOL_FINISHED`.
    RunTool { turn_id: Id, call_id: Id, name: Id, arguments: String },
    /// These held words may answer the oldest waiting call: dispatch `TOOL_ANSWERED` at once, or they become an ordinary turn.
    AnswerDue { turn_id: Id, text: String },
    /// A late result of this turn should be told now: dispatch `TELL_RESULT` with a new turn id.
    ResultDue { turn_id: Id },
}

/// Why an event did not apply. Later releases may add reasons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// No turn has this id.
    UnknownTurn,
    /// The event, or an id that must be new, was seen before.
    Duplicate,
    /// The turn or the session is not at a point where this event applies.
    WrongPhase,
    /// The event names a request that is not the turn's current one.
    StaleRequest,
    /// The text is blank, or holds only what a recognizer invented.
    Blank,
    /// The turn has no tool call with this id.
    UnknownCall,
    /// The session is muted, so speech opens no turn.
    Muted,
    /// The connection is down.
    Disconnected,
    /// The turn was erased.
    Forgotten,
    /// The user has left the session for good.
    Left,
}

/// A well-formed event that did not apply. It holds no text, so it is safe to log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Rejection {
    /// Why it did not apply.
    pub reason: Reason,
    /// The event's `type`.
    #[cfg_attr(feature = "wasm-voice", tsify(type = "Event[\"type\"]"))]
    pub event_type: &'static str,
    /// The turn that the event named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn_id: Option<Id>,
    /// The request that the event named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<Id>,
    /// The call that the event named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_id: Option<Id>,
    /// The current phase of that turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<Phase>,
}

/// A turn that an event touched, with no text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Change {
    /// The turn.
    pub turn_id: Id,
    /// Its request after the event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<Id>,
    /// Its phase before the event. Absent if the event opened it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Phase>,
    /// Its phase after the event.
    pub to: Phase,
}

/// One stage of a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum LatencyName {
    Recognition,
    ModelFirstText,
    Model,
    Synthesis,
    Playback,
    Stop,
}

/// How long one stage of a turn took.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Latency {
    pub turn_id: Id,
    pub name: LatencyName,
    pub ms: Millis,
}

/// What one event did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// Work to perform, in order.
    pub effects: Vec<Effect>,
    /// Present if the event did not apply, in which case nothing changed.
    pub rejected: Option<Rejection>,
    /// The turns that it touched.
    pub changes: Vec<Change>,
    /// The latencies that it ended.
    pub latencies: Vec<Latency>,
}
