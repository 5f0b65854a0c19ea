//! How far one request has come: the model's writing, and the playback of what it wrote.

use crate::wire::{is_default, is_false, is_zero};
use crate::{Id, Millis, Utf16};
use serde::{Deserialize, Serialize};

/// The reducer's own record of a request's progress.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct Reply {
    /// The partial that a speculative request answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speculated_on: Option<String>,
    /// The first half of a surrogate pair that ended the last delta.
    #[serde(skip_serializing_if = "is_zero")]
    pub half_pair: u32,
    /// The last delta ended where a piece ends.
    #[serde(skip_serializing_if = "is_false")]
    pub ends_piece: bool,
    /// The model has completed.
    #[serde(skip_serializing_if = "is_false")]
    pub completed: bool,
    /// How much of the draft has gone out in `SPEAK`s.
    #[serde(skip_serializing_if = "is_zero")]
    pub handed_out: u32,
    /// The `SPEAK`s went out in more than one step.
    #[serde(skip_serializing_if = "is_false")]
    pub streamed: bool,
    /// Audio has begun.
    #[serde(skip_serializing_if = "is_false")]
    pub started: bool,
    /// How much of the draft there is evidence that the user heard.
    #[serde(skip_serializing_if = "is_zero")]
    pub heard: u32,
    /// The draft may quote a forgotten turn, so it is never played again or shown.
    #[serde(skip_serializing_if = "is_false")]
    pub withheld: bool,
    /// The listening turn for which playback is paused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paused_by: Option<Id>,
    /// When playback times out or, while paused, resumes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Millis>,
    /// When the request began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requested_at: Option<Millis>,
    /// When the first `SPEAK` went out, until audio begins.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handed_out_at: Option<Millis>,
    /// When audio began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Millis>,
    /// With `speakable`, the model's own text while it writes.
    #[serde(skip_serializing_if = "is_default")]
    pub written: Utf16,
    /// How much of that the filter has passed.
    #[serde(skip_serializing_if = "is_zero")]
    pub filtered: u32,
    /// No piece has gone to the speaker. Without this or `started`, whatever went out may be audible.
    #[serde(skip_serializing_if = "is_false")]
    pub silent: bool,
    /// What the host has told of the piece in hand.
    #[serde(skip_serializing_if = "is_default")]
    pub cue: Cue,
    /// Where that piece ends.
    #[serde(skip_serializing_if = "is_zero")]
    pub cue_end: u32,
    /// Speech over it cut it, before that speech had a final.
    #[serde(skip_serializing_if = "is_false")]
    pub talked_over: bool,
    /// When the pause began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paused_at: Option<Millis>,
    /// How long its earlier pauses lasted in all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waited: Option<Millis>,
    /// The host cannot pause its audio once that has begun.
    #[serde(skip_serializing_if = "is_false")]
    pub unpausable: bool,
    /// The pieces of a held reply that went out in `PREPARE_SPEECH`s.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub prepared: Vec<Span>,
}

/// Where a piece lies in the draft.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

/// What the host has told of the piece in hand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    /// This host does not say which piece plays.
    #[default]
    Unknown,
    Queued,
    Playing,
    /// It has played every piece, and the model still writes.
    Drained,
}

impl Reply {
    /// Drops what the model sent that is not in the draft, such as its thoughts.
    pub fn end_stream(&mut self) {
        (self.half_pair, self.written, self.filtered) = (0, Utf16::default(), 0);
    }

    /// Lets playback run, with no deadline yet.
    pub fn unpause(&mut self) {
        (self.paused_by, self.paused_at, self.deadline) = (None, None, None);
    }
}
