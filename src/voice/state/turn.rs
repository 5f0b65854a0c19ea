//! One utterance and its reply, in the shape in which they are stored.

use super::call::{Call, CallStatus};
use super::reply::Reply;
use super::utterance::Utterance;
use crate::text::is_blank;
use crate::wire::{is_default, is_false};
use crate::{Id, Millis, Utf16};
use serde::{Deserialize, Serialize};

/// Where a turn stands. The first three are open. This set is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Phase {
    Listening,
    Thinking,
    Speaking,
    Complete,
    Aborted,
    Failed,
}

impl Phase {
    /// Whether the turn has yet to end.
    pub fn is_open(self) -> bool {
        self == Self::Listening || self.is_replying()
    }

    pub(crate) fn is_replying(self) -> bool {
        matches!(self, Self::Thinking | Self::Speaking)
    }
}

/// How a whole reply reached the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum DeliveredVia {
    Audio,
    Text,
}

/// One utterance and its reply.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    /// The id under which it opened.
    pub id: Id,
    /// Its place in the session's `order`, from 0.
    pub seq: u32,
    /// Where it stands.
    pub phase: Phase,
    /// The provisional recognition result, while listening.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partial_text: Option<String>,
    /// What the user finished saying.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user_text: Option<String>,
    /// The live request, or the last one once the turn has ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request_id: Option<Id>,
    /// What the model wrote for that request. It is not history.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assistant_draft: Option<Utf16>,
    /// The part of the draft that the user was really given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delivered_assistant_text: Option<String>,
    /// How the draft was delivered, if all of it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delivered_via: Option<DeliveredVia>,
    /// The delivered text stops in mid-sentence.
    #[serde(default, skip_serializing_if = "is_false")]
    pub cut: bool,
    /// Why it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure_reason: Option<String>,
    /// What was heard of each earlier request that called tools or was continued.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rounds: Vec<String>,
    /// Its tool calls, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Call>,
    /// How long its stages took.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub latencies: Option<Latencies>,
    /// Its text was erased by `FORGET`.
    #[serde(default, skip_serializing_if = "is_false")]
    pub forgotten: bool,
    /// Bookkeeping: an `early` reply is ahead of the final.
    #[serde(default, skip_serializing_if = "is_false")]
    pub(crate) awaits_final: bool,
    /// Bookkeeping: a provider plays its reply by itself.
    #[serde(default, skip_serializing_if = "is_false")]
    pub(crate) self_played: bool,
    /// Bookkeeping: the user's speech neither pauses nor cuts its reply.
    #[serde(default, skip_serializing_if = "is_false")]
    pub(crate) uninterruptible: bool,
    /// Bookkeeping: the user added to their words after the reply had begun.
    #[serde(default, skip_serializing_if = "is_false")]
    pub(crate) amended: bool,
    /// Bookkeeping: it opened to tell a late result.
    #[serde(default, skip_serializing_if = "is_false")]
    pub(crate) tells_result: bool,
    /// Bookkeeping: whether the user is talking, and what they began over.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) utterance: Utterance,
    /// Bookkeeping: the segments already in `userText`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) segment_ids: Vec<Id>,
    /// Bookkeeping: earlier requests, whose ids stay used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) past_request_ids: Vec<Id>,
    /// Bookkeeping: cancelled speech that has yet to report its stop.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) stopping: Vec<Stopping>,
    /// Bookkeeping: when the user fell silent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) speech_ended_at: Option<Millis>,
    /// Bookkeeping: when the wait for the final, or for the model, runs out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) deadline: Option<Millis>,
    /// Bookkeeping: how far the request has come.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) reply: Reply,
}

/// The last measurement of each stage of a turn, in milliseconds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Latencies {
    /// From the end of the user's speech to the final.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recognition: Option<Millis>,
    /// From the request to its first text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_first_text: Option<Millis>,
    /// From the request to its completion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<Millis>,
    /// From the first `SPEAK` to the first audio.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub synthesis: Option<Millis>,
    /// From the first audio to the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub playback: Option<Millis>,
    /// From an interruption to silence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop: Option<Millis>,
}

/// Cancelled speech that has yet to report its stop.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Stopping {
    pub request_id: Id,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Millis>,
}

impl Turn {
    pub(crate) fn new(id: Id, seq: u32, phase: Phase) -> Self {
        Self {
            id,
            seq,
            phase,
            partial_text: None,
            user_text: None,
            request_id: None,
            assistant_draft: None,
            delivered_assistant_text: None,
            delivered_via: None,
            cut: false,
            failure_reason: None,
            rounds: Vec::new(),
            calls: Vec::new(),
            latencies: None,
            forgotten: false,
            awaits_final: false,
            self_played: false,
            uninterruptible: false,
            amended: false,
            tells_result: false,
            utterance: Utterance::default(),
            segment_ids: Vec::new(),
            past_request_ids: Vec::new(),
            stopping: Vec::new(),
            speech_ended_at: None,
            deadline: None,
            reply: Reply::default(),
        }
    }

    /// What to store in place of a listening turn, whose partial and speculation are never stored.
    #[cfg(feature = "wasm-voice")]
    pub(crate) fn storable(&self) -> Option<Self> {
        (self.phase == Phase::Listening).then(|| Self::new(self.id.clone(), self.seq, self.phase))
    }

    pub(crate) fn draft(&self) -> &[u16] {
        self.assistant_draft.as_ref().map_or(&[], |draft| &draft.0)
    }

    /// Speaking, and not merely waiting for tools after its speech finished.
    pub(crate) fn has_speech(&self) -> bool {
        self.phase == Phase::Speaking && self.delivered_via.is_none()
    }

    /// It has speech, and the user may have heard some of it.
    pub(crate) fn has_sounded(&self) -> bool {
        self.has_speech() && !self.reply.silent
    }

    pub(crate) fn has_partial(&self) -> bool {
        self.partial_text.as_deref().is_some_and(|text| !is_blank(text))
    }

    /// It is listening, and its utterance is not over.
    pub(crate) fn awaits_words(&self) -> bool {
        self.phase == Phase::Listening && !self.utterance.is_over()
    }

    /// The calls of the last request.
    pub(crate) fn current_calls(&self) -> &[Call] {
        self.calls_of(self.rounds.len())
    }

    pub(crate) fn calls_of(&self, round: usize) -> &[Call] {
        let first = |round: usize| {
            self.calls.iter().take_while(|call| (call.round as usize) < round).count()
        };
        &self.calls[first(round)..first(round + 1)]
    }

    pub(crate) fn made_calls(&self) -> bool {
        !self.current_calls().is_empty()
    }

    /// The oldest call that waits for the user.
    pub(crate) fn waiting_call(&self) -> Option<&Call> {
        self.calls.iter().find(|call| call.status == CallStatus::Unconfirmed)
    }
}
