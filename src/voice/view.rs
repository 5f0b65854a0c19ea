//! All that a UI needs.

use super::state::Session;
use super::state::call::CallStatus;
use super::state::turn::{DeliveredVia, Phase, Turn};
use super::state::utterance::UtteranceStage;
use super::status::{Status, StatusCode, status};
use crate::text::trim;
use crate::utf16::decode;
use crate::wire::is_false;
use crate::{Id, Millis};
use serde::Serialize;

/// Something that the user can do now. Later releases may add actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Action {
    Interrupt,
    RetryModel,
    RetrySpeech,
    ShowText,
    ConfirmTool,
    Mute,
    Unmute,
    Leave,
    ContinueReply,
    Start,
}

/// Whose turn it is to speak.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum FloorHolder {
    Nobody,
    User,
    Assistant,
}

/// The reply that is being written or spoken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Draft {
    /// All that the model has written.
    pub text: String,
    /// How many UTF-16 units of it were heard.
    pub heard: u32,
}

/// A tool call that waits for the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Confirmation {
    pub call_id: Id,
    pub name: Id,
    /// JSON text.
    pub arguments: String,
}

/// All that a UI needs to show the session's present.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct View {
    /// What to tell the user.
    pub status: Status,
    /// How the last reply failed, also while `status` tells something else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Status>,
    /// Whose turn it is to speak.
    pub floor: FloorHolder,
    /// What the user can do now.
    pub actions: Vec<Action>,
    /// The turn that the actions, the draft and the confirmations belong to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn_id: Option<Id>,
    /// That turn's request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<Id>,
    /// The turns that are listening, oldest first.
    pub listening: Vec<Id>,
    /// What the recognizer has so far in the newest of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partial: Option<String>,
    /// The reply that is being written or spoken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft: Option<Draft>,
    /// The calls that wait for the user.
    pub confirmations: Vec<Confirmation>,
    /// The reply has used its `maxToolRounds`: ask the model with no tools.
    #[serde(default, skip_serializing_if = "is_false")]
    pub tools_exhausted: bool,
    /// A request on `partial` would read the same context as one on its final.
    #[serde(default, skip_serializing_if = "is_false")]
    pub may_speculate: bool,
    /// When to dispatch the next `TICK`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_deadline: Option<Millis>,
}

/// What a turn adds to the conversation: only text that was really said and given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TranscriptTurn {
    /// The turn's id.
    pub id: Id,
    /// Its place in the transcript, from 0.
    pub seq: u32,
    /// Where it stands.
    pub phase: Phase,
    /// What the user finished saying.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_text: Option<String>,
    /// What the user was given, over all rounds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assistant_text: Option<String>,
    /// How the reply was delivered, if all of it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivered_via: Option<DeliveredVia>,
    /// The assistant's text stops in mid-sentence.
    pub cut: bool,
    /// Why it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_reason: Option<String>,
    /// Its text was erased.
    pub forgotten: bool,
}

impl Turn {
    /// The turn as a transcript shows it.
    pub fn transcript(&self) -> TranscriptTurn {
        let mut given = String::new();
        for text in self.rounds.iter().chain(&self.delivered_assistant_text) {
            given = crate::prose::words::append_piece(trim(&given), trim(text));
        }
        let given = trim(&given);
        TranscriptTurn {
            id: self.id.clone(),
            seq: self.seq,
            phase: self.phase,
            user_text: self.user_text.clone(),
            assistant_text: (!given.is_empty()).then(|| given.into()),
            delivered_via: self.delivered_via,
            cut: self.cut,
            failure_reason: self.failure_reason.clone(),
            forgotten: self.forgotten,
        }
    }
}

impl Session {
    /// All that a UI needs to show the session's present.
    pub fn view(&self) -> View {
        self.view_from(0)
    }

    /// The view with only the draft's text past `known` units, for a host that has the rest.
    pub(crate) fn view_from(&self, known: usize) -> View {
        let answered = self.turns.named(self.floor.answered.as_ref());
        let reply = answered.filter(|turn| turn.phase.is_replying());
        let listener = self.turns.named(self.floor.listening.last());
        let mut confirmations = Vec::new();
        for call in reply.map_or(&[][..], |turn| &turn.calls) {
            if call.status == CallStatus::Unconfirmed {
                let (call_id, name, arguments) =
                    (call.call_id.clone(), call.name.clone(), call.arguments.clone());
                confirmations.push(Confirmation { call_id, name, arguments });
            }
        }
        let floor = floor_holder(reply, listener);
        let failure =
            answered.and_then(|turn| turn.failure_reason.as_deref()).map(Status::of_failure);
        View {
            status: self.status(floor, reply, failure),
            failure,
            floor,
            actions: self.actions(reply.is_some(), !confirmations.is_empty()),
            turn_id: self.floor.answered.clone(),
            request_id: answered.and_then(|turn| turn.request_id.clone()),
            listening: self.floor.listening.clone(),
            partial: listener.and_then(|turn| turn.partial_text.clone()),
            draft: reply.filter(|turn| !turn.draft().is_empty()).map(|turn| Draft {
                text: decode(turn.draft().get(known..).unwrap_or_default()),
                heard: turn.reply.heard,
            }),
            confirmations,
            tools_exhausted: reply.is_some_and(|turn| turn.has_exhausted_tools(&self.options)),
            may_speculate: reply.is_none() && self.has_lone_partial(),
            next_deadline: self.next_deadline(),
        }
    }

    /// Whether only the last turn listens, and has a partial but no early words, which the reducer asks about itself.
    fn has_lone_partial(&self) -> bool {
        self.turns.named(self.floor.listening.first()).is_some_and(|turn| {
            turn.seq + 1 == self.turns.count
                && turn.has_partial()
                && turn.utterance.segments.is_empty()
        })
    }

    fn status(&self, floor: FloorHolder, reply: Option<&Turn>, failure: Option<Status>) -> Status {
        match floor {
            FloorHolder::User => status(StatusCode::Listening, "Listening…"),
            FloorHolder::Assistant if reply.is_some_and(Turn::has_speech) => {
                status(StatusCode::Speaking, "Speaking…")
            }
            FloorHolder::Assistant => status(StatusCode::Thinking, "Thinking…"),
            _ if self.floor.left => status(StatusCode::Left, "The session has ended."),
            _ if self.floor.disconnected => {
                status(StatusCode::Disconnected, "The connection was lost.")
            }
            _ if self.floor.muted => status(StatusCode::Muted, "The microphone is muted."),
            FloorHolder::Nobody => self
                .listening_failure()
                .map(Status::of_failure)
                .or(failure)
                .unwrap_or(status(StatusCode::Idle, "Ready.")),
        }
    }

    /// The recognizer's failure or restart, or the last turn's failure, whichever is newer.
    fn listening_failure(&self) -> Option<&str> {
        if self.floor.recognition_changed_after == Some(self.turns.count) {
            return self.floor.recognition_failure.as_deref();
        }
        self.turns.iter().rfind(|turn| turn.seq + 1 == self.turns.count)?.failure_reason.as_deref()
    }

    fn actions(&self, is_replying: bool, awaits_confirmation: bool) -> Vec<Action> {
        let newest = self.floor.newest(&self.turns);
        let retryable = newest.filter(|_| !self.floor.disconnected);
        let may_listen = !self.floor.muted && !self.floor.disconnected;
        let mut actions = Vec::new();
        for &(action, is_offered) in &[
            (Action::Interrupt, is_replying),
            (Action::RetryModel, retryable.is_some_and(Turn::can_retry_model)),
            (Action::RetrySpeech, retryable.is_some_and(Turn::can_retry_speech)),
            (Action::ContinueReply, retryable.is_some_and(Turn::can_continue)),
            (Action::ShowText, newest.is_some_and(Turn::has_undelivered_reply)),
            (Action::ConfirmTool, awaits_confirmation),
            (Action::Start, may_listen && self.floor.recognition_failure.is_some()),
            (Action::Mute, !self.floor.muted),
            (Action::Unmute, self.floor.muted),
            (Action::Leave, true),
        ] {
            if is_offered && !self.floor.left {
                actions.push(action);
            }
        }
        actions
    }
}

/// A reply keeps the floor until it is paused, or a newer turn has words or finds it silent.
fn floor_holder(reply: Option<&Turn>, listener: Option<&Turn>) -> FloorHolder {
    let is_taken = |reply: &Turn, listener: &Turn| {
        let has_words =
            listener.has_partial() && listener.utterance.stage != UtteranceStage::Answering;
        reply.reply.paused_by.is_some()
            || (listener.seq > reply.seq
                && !reply.uninterruptible
                && (has_words || !reply.has_speech()))
    };
    match (reply, listener) {
        (None, None) => FloorHolder::Nobody,
        (Some(reply), Some(listener)) if is_taken(reply, listener) => FloorHolder::User,
        (None, Some(_)) => FloorHolder::User,
        (Some(_), _) => FloorHolder::Assistant,
    }
}
