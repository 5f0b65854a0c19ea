//! A call: the user's device speaks the AI's replies, and reports what was heard.
//!
//! A database cannot fence a device, so the device may play the AI's audio only under a short lease.
//! A claim waits until the device has reported silence, or its lease has run out.

use super::apply::{Change, Transition};
use super::{Authority, Effect, Ending, HandoffReason, Reason, State};
use crate::error::require;
use crate::wire::{is_false, is_zero};
use crate::{Id, Millis, Timeout};
use serde::{Deserialize, Serialize};
use std::mem::take;

/// How long the device may be awaited with no progress before the call ends.
const PATIENCE: Timeout = Timeout::ms(30_000);

/// One version of a message that the user spoke.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct SpokenTurn {
    /// The message.
    pub message_id: Id,
    /// Rises each time that further words replace its text.
    pub revision: u32,
}

/// How far the device has played one reply.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Played {
    /// The reply.
    pub message_id: String,
    /// How much of its text was heard, in UTF-16 units. A coordinator or a server rounds it down to whole words.
    pub heard: u32,
    /// The device will play no more of it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub over: bool,
}

/// All that a device has to tell. A later report holds whatever still matters of an earlier one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct CallReport {
    /// The call.
    pub call_id: Id,
    /// Rises with each report, from 1.
    pub number: u32,
    /// The replies that the device knows of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub played: Vec<Played>,
    /// The user has finished this turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended_turn: Option<SpokenTurn>,
    /// The user is speaking, which excuses a lack of progress.
    #[serde(default, skip_serializing_if = "is_false")]
    pub user_speaking: bool,
}

/// A spoken reply that has released text, and has had no final report.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct SpokenReply {
    /// Its message.
    pub message_id: String,
    /// How many UTF-16 units the device may play.
    pub released: u32,
    /// How many of them it has reported as heard.
    pub heard: u32,
    /// All of its text has been released.
    #[serde(default, skip_serializing_if = "is_false")]
    pub whole: bool,
    /// The device must play no more of it, and report it as over.
    #[serde(default, skip_serializing_if = "is_false")]
    pub stopped: bool,
}

/// The call in progress.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Call {
    /// The id that its device gave it.
    pub call_id: Id,
    /// The epoch in which it began. The replies of later epochs are spoken.
    pub epoch: u32,
    /// When it began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Millis>,
    /// The number of its newest report.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub reports: u32,
    /// Oldest first. The words ahead of a tool call may still play while the answer is written.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replies: Vec<SpokenReply>,
    /// The user may still add to their last spoken message.
    #[serde(default, skip_serializing_if = "is_false")]
    pub turn_open: bool,
    /// When the wait for the device runs out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Millis>,
}

/// A device's right to play the AI's audio. It outlives a call that ends without the device's word.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct SpeakingLease {
    /// The call that holds it.
    pub call_id: Id,
    /// When it runs out.
    pub until: Millis,
}

/// What one event learned about a spoken reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Heard {
    /// Its message.
    pub message_id: String,
    /// How much of its text was heard, in UTF-16 units.
    pub heard: u32,
    /// Present if it is over. The rest of its text must then be erased.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<Ending>,
}

impl SpokenReply {
    fn ending(&self) -> Ending {
        if self.whole && self.heard == self.released { Ending::Whole } else { Ending::Cut }
    }

    /// This reply with the report's progress, and whether it is then over.
    fn after(&self, report: &CallReport) -> (Self, bool) {
        let played = report.played.iter().find(|played| played.message_id == self.message_id);
        let claimed = played.map_or(0, |played| played.heard.min(self.released));
        let next = Self { heard: self.heard.max(claimed), ..self.clone() };
        (next, played.is_some_and(|played| played.over))
    }
}

impl State {
    /// Whether the model's present request is for a spoken reply.
    pub(super) fn speaks(&self) -> bool {
        self.call.as_ref().is_some_and(|call| call.epoch < self.epoch)
    }

    pub(super) fn spoken_replies(&self) -> &[SpokenReply] {
        self.call.as_ref().map_or(&[], |call| &call.replies)
    }

    pub(super) fn is_turn_open(&self) -> bool {
        self.call.as_ref().is_some_and(|call| call.turn_open)
    }

    fn is_in_call(&self, call_id: &Id) -> bool {
        self.call.as_ref().is_some_and(|call| call.call_id == *call_id)
    }

    /// Whether some device may be playing the AI's audio.
    pub(super) fn may_be_audible(&self, now: Option<Millis>) -> bool {
        self.speaking_lease.as_ref().is_some_and(|lease| {
            let has_text = !self.is_in_call(&lease.call_id) || !self.spoken_replies().is_empty();
            has_text && now < Some(lease.until)
        })
    }

    /// Whether this is a newer version of the user's last spoken message.
    pub(super) fn is_revision(&self, message_id: &Id, revision: Option<u32>) -> bool {
        let last = self.spoken_turn.as_ref();
        last.is_some_and(|last| last.message_id == *message_id && Some(last.revision) < revision)
    }
}

impl Change<'_> {
    /// The newest call wins.
    pub(super) fn call_started(&mut self, call_id: &Id) -> Transition {
        require(!self.state.is_in_call(call_id), Reason::Duplicate)?;
        self.end_call();
        self.state.call = Some(Call {
            call_id: call_id.clone(),
            epoch: self.state.epoch,
            started_at: self.at,
            reports: 0,
            replies: Vec::new(),
            turn_open: false,
            deadline: None,
        });
        Ok(())
    }

    pub(super) fn call_reported(&mut self, report: &CallReport) -> Transition {
        let is_newest =
            |call: &&mut Call| call.call_id == report.call_id && call.reports < report.number;
        self.state.call.as_mut().filter(is_newest).ok_or(Reason::Stale)?.reports = report.number;
        let epoch = self.state.epoch;
        let was_interrupted = self.take_progress(report);
        if was_interrupted {
            self.cut_reply();
        }
        self.take_turn_end(report);
        self.conclude_writing();
        self.admit_parked_claim();
        self.outcome.routine = self.state.epoch == epoch && self.outcome.calls.is_empty();
        self.grant_lease(&report.call_id);
        Ok(())
    }

    /// The device says that it is silent for good, so its lease goes too, even if its call was over.
    pub(super) fn call_ended(&mut self, report: &CallReport) -> Transition {
        let is_current = self.state.is_in_call(&report.call_id);
        let lease = self.state.speaking_lease.take_if(|lease| lease.call_id == report.call_id);
        require(is_current || lease.is_some(), Reason::Stale)?;
        if is_current {
            self.take_progress(report);
            self.end_call();
        }
        self.admit_parked_claim();
        Ok(())
    }

    fn grant_lease(&mut self, call_id: &Id) {
        let state = &mut *self.state;
        let Some(now) = self.at.filter(|_| state.mode().is_ai()) else { return };
        let running = state.speaking_lease.as_ref().filter(|lease| now < lease.until);
        if running.is_some_and(|lease| lease.call_id != *call_id) {
            return;
        }
        let speak_ms = state.options.speak_ms;
        let renewed = now.plus(speak_ms.into());
        // A clock that went back must not shorten a lease that the device is counting.
        let until = running.map(|lease| lease.until).filter(|until| *until > renewed);
        state.speaking_lease =
            Some(SpeakingLease { call_id: call_id.clone(), until: until.unwrap_or(renewed) });
        self.emit(Effect::GrantLease { speak_ms });
    }

    /// Takes what was heard. Says whether the device has cut a reply that was still meant to play.
    fn take_progress(&mut self, report: &CallReport) -> bool {
        let Some(call) = &mut self.state.call else { return false };
        let mut was_interrupted = false;
        for before in take(&mut call.replies) {
            let (reply, is_over) = before.after(report);
            let end = is_over.then(|| reply.ending());
            was_interrupted |= end == Some(Ending::Cut) && !reply.stopped;
            if is_over || reply.heard > before.heard {
                call.deadline = None;
                let (message_id, heard) = (reply.message_id.clone(), reply.heard);
                self.outcome.heard.push(Heard { message_id, heard, end });
            }
            if !is_over {
                call.replies.push(reply);
            }
        }
        if report.user_speaking {
            call.deadline = None;
        }
        was_interrupted
    }

    fn take_turn_end(&mut self, report: &CallReport) {
        let is_ended = report.ended_turn == self.state.spoken_turn;
        if let Some(call) = &mut self.state.call {
            call.turn_open &= !is_ended;
        }
    }

    /// Ends every spoken reply at what was last reported.
    fn settle_replies(&mut self) {
        let Some(call) = &mut self.state.call else { return };
        for reply in take(&mut call.replies) {
            let end = Some(reply.ending());
            self.outcome.heard.retain(|other| other.message_id != reply.message_id);
            self.outcome.heard.push(Heard {
                message_id: reply.message_id,
                heard: reply.heard,
                end,
            });
        }
    }

    /// Tells the device to stop every spoken reply. Each stays open for its final report.
    pub(super) fn stop_replies(&mut self) {
        for reply in self.state.call.iter_mut().flat_map(|call| &mut call.replies) {
            reply.stopped = true;
        }
    }

    /// The entry of a spoken reply's message, unless that reply is over.
    pub(super) fn spoken_reply(&mut self, message_id: &str) -> Option<&mut SpokenReply> {
        let replies = &mut self.state.call.as_mut()?.replies;
        replies.iter_mut().find(|reply| reply.message_id == message_id)
    }

    pub(super) fn release_for_speech(&mut self, message_id: String, released: u32) {
        if let Some(reply) = self.spoken_reply(&message_id) {
            reply.released = released;
        } else if let Some(call) = &mut self.state.call {
            let reply =
                SpokenReply { message_id, released, heard: 0, whole: false, stopped: false };
            call.replies.push(reply);
        }
    }

    /// Stops the AI's turn. A handoff that the model chose still happens, unless the user had not finished.
    pub(super) fn cut_reply(&mut self) {
        if self.state.closing.is_some() && !self.state.is_turn_open() {
            self.hand_off(HandoffReason::ModelRecommended);
        } else if self.state.mode().is_drafting() {
            self.advance(Authority::AiReady);
        }
    }

    /// What a user's message does to the call. One from the call's device says that the device is
    /// silent, and one from any other client ends the call.
    pub(super) fn hear_message(&mut self, turn: Option<SpokenTurn>, report: Option<&CallReport>) {
        let own = report.filter(|report| self.state.is_in_call(&report.call_id));
        if let Some(report) = own {
            self.take_progress(report);
            self.settle_replies();
        } else {
            self.drop_call();
        }
        if self.state.speaks() || self.state.is_writing_for_speech() {
            self.cut_reply();
        }
        if let Some(call) = &mut self.state.call {
            (call.turn_open, call.deadline) = (turn.is_some(), None);
        }
        self.state.spoken_turn = turn;
        if let Some(report) = own {
            self.take_turn_end(report);
        }
        self.admit_parked_claim();
    }

    /// A spoken answer to a confirmation counts only if all that led up to it was heard.
    pub(super) fn hear_answer(&mut self, report: Option<&CallReport>) -> Transition {
        let Some(report) = report else { return Ok(()) };
        require(self.state.is_in_call(&report.call_id), Reason::Stale)?;
        let was_heard =
            |reply: &SpokenReply| reply.stopped || reply.after(report).0.ending() == Ending::Whole;
        require(self.state.spoken_replies().iter().all(was_heard), Reason::WrongMode)?;
        self.take_progress(report);
        Ok(())
    }

    /// Forgets the call, and cuts a reply that it has begun to play.
    pub(super) fn drop_call(&mut self) {
        if !self.state.may_be_audible(self.at) {
            self.state.speaking_lease = None;
        }
        self.settle_replies();
        self.state.call = None;
        if self.state.is_writing_for_speech() && self.state.has_released_text() {
            self.cut_reply();
        }
    }

    /// As `drop_call`, and a reply that had not begun to play is written again, as text.
    pub(super) fn end_call(&mut self) {
        self.drop_call();
        if self.state.is_writing_for_speech() {
            match self.state.authority.question() {
                Some(question) if self.state.closing.is_none() => self.generate(&question),
                _ => self.cut_reply(),
            }
        }
        self.admit_parked_claim();
    }

    /// Runs the call's deadline for as long as something waits for the device.
    pub(super) fn await_device(&mut self) {
        let is_written = self.state.is_all_released();
        let Some(call) = &mut self.state.call else { return };
        // A reply that has played all that was released waits for the model instead.
        let is_owed =
            |reply: &SpokenReply| reply.whole || reply.stopped || reply.heard < reply.released;
        let is_awaited = is_written || call.replies.iter().any(is_owed);
        call.deadline = call.deadline.or(PATIENCE.after(self.at)).filter(|_| is_awaited);
    }
}
