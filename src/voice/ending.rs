//! Turns that end early: interruption, failure, leaving and forgetting.

use super::effect::{Effect, Reason};
use super::state::Slot;
use super::state::call::{Call, CallStatus};
use super::state::turn::{Phase, Stopping, Turn};
use super::state::utterance::{Utterance, UtteranceStage};
use super::status::Failure;
use super::step::{Acceptance, Cx, Step};
use crate::Id;
use crate::error::require;

impl Step<'_> {
    pub(crate) fn interrupted(&mut self, slot: Slot) -> Acceptance {
        let turn = &self.turns[slot];
        let is_dismissed = turn.utterance.stage == UtteranceStage::Dismissed;
        require(turn.phase.is_open() || is_dismissed, Reason::WrongPhase)?;
        self.abort(slot);
        Ok(())
    }

    pub(crate) fn failed(&mut self, slot: Slot, reason: &str, request: Option<&Id>) -> Acceptance {
        let turn = self.turns.edit(slot);
        require(turn.phase.is_open(), Reason::WrongPhase)?;
        if let Some(request) = request {
            turn.require_request(request)?;
            if turn.phase == Phase::Listening {
                turn.abandon_request(&mut self.cx);
                return Ok(());
            }
        }
        self.end(slot, Some(reason));
        Ok(())
    }

    pub(crate) fn abort(&mut self, slot: Slot) {
        self.end(slot, None);
    }

    /// Ends an open turn, as failed if there is a `failure` and otherwise as aborted.
    pub(crate) fn end(&mut self, slot: Slot, failure: Option<&str>) {
        let turn = self.turns.edit(slot);
        let is_misfire = turn.phase == Phase::Listening && turn.user_text.is_none();
        self.floor.misfires = self.floor.misfires.saturating_add(is_misfire.into());
        turn.stop(failure, &mut self.cx);
        self.stop_listening(slot);
    }

    /// Ends a reply in a way that starts no tool, not even one that was confirmed.
    fn withdraw(&mut self, slot: Slot, failure: Option<&str>) {
        self.turns.edit(slot).drop_calls(CallStatus::Confirmed);
        self.end(slot, failure);
    }

    fn end_open_turns(&mut self, failure: Option<&str>) {
        for slot in self.replying().into_iter().chain(self.listening()) {
            self.withdraw(slot, failure);
        }
    }

    /// A turn whose words are all in needs no recognizer, and goes on.
    pub(crate) fn recognition_failed(&mut self, reason: &str) {
        for slot in self.listening() {
            if self.turns[slot].awaits_words() && !self.turns[slot].utterance.is_held() {
                self.end(slot, Some(reason));
            }
        }
        self.floor.recognition_failure = Some(reason.into());
        self.floor.recognition_changed_after = Some(self.turns.count);
    }

    pub(crate) fn recognition_restarted(&mut self) {
        self.floor.recognition_failure = None;
        self.floor.recognition_changed_after = Some(self.turns.count);
    }

    pub(crate) fn disconnected(&mut self) {
        self.end_open_turns(Some(Failure::Disconnected.reason()));
        self.floor.disconnected = true;
    }

    pub(crate) fn left(&mut self) {
        self.end_open_turns(None);
        self.floor.left = true;
    }

    /// What was running died with the process, so there is nothing to cancel and no stop to await.
    pub(crate) fn recovered(&mut self) {
        let reply = self.replying();
        self.end_open_turns(None);
        self.cx.effects.clear();
        self.floor.recognition_failure = None;
        self.floor.late_result = None;
        if let Some(slot) = reply {
            self.turns.edit(slot).stopping.clear();
        }
    }

    /// Needs every turn loaded.
    pub(crate) fn forget(&mut self, slot: Slot) -> Acceptance {
        let (id, seq) = (self.turns[slot].id.clone(), self.turns[slot].seq);
        if let Some(reply) = self.replying().filter(|&reply| self.turns[reply].seq >= seq) {
            self.withdraw(reply, None);
        }
        if self.turns[slot].phase.is_open() {
            self.abort(slot);
        }
        let is_its_answer =
            |call: &Call| call.answer.as_ref().is_some_and(|answer| answer.turn_id == id);
        for other in 0..self.turns.len() {
            // Any reply that was written since may quote the forgotten text.
            if self.turns[other].seq > seq && self.turns[other].has_unheard_text() {
                self.turns.edit(other).erase_unheard_text();
            }
            if let Some(index) = self.turns[other].calls.iter().position(is_its_answer) {
                self.turns.edit(other).calls[index].answer = None;
            }
        }
        self.cx.context_changed = true;
        let turn = self.turns.edit(slot);
        self.floor.late_result.take_if(|late| *late == turn.id);
        *turn = Turn::new(turn.id.clone(), turn.seq, turn.phase);
        turn.forgotten = true;
        Ok(())
    }
}

impl Turn {
    pub(crate) fn cancel_request(&mut self, cx: &mut Cx) {
        let Some(request_id) = self.request_id.clone() else { return };
        if !self.reply.completed {
            self.emit(|turn_id, request_id| Effect::CancelModel { turn_id, request_id }, cx);
        }
        if !self.reply.prepared.is_empty() {
            self.emit(|turn_id, request_id| Effect::DiscardSpeech { turn_id, request_id }, cx);
        }
        if self.reply.handed_out > 0 {
            self.emit(|turn_id, request_id| Effect::CancelSpeech { turn_id, request_id }, cx);
            self.stopping.push(Stopping { request_id, at: cx.at });
        }
    }

    pub(crate) fn stop(&mut self, failure: Option<&str>, cx: &mut Cx) {
        self.cancel_request(cx);
        if self.phase == Phase::Listening {
            self.clear_request();
            self.speech_ended_at = None;
        }
        self.commit_heard(cx);
        self.run_confirmed_calls(cx);
        self.drop_calls(CallStatus::Unconfirmed);
        for call in &mut self.calls {
            call.deadline = None;
        }
        self.deadline = None;
        self.utterance = Utterance::default();
        self.reply.unpause();
        self.reply.end_stream();
        self.phase = if failure.is_some() { Phase::Failed } else { Phase::Aborted };
        self.failure_reason = failure.map(Into::into);
    }

    /// Whether it has ended with model's text that never reached the user or the context.
    fn has_unheard_text(&self) -> bool {
        let has_dropped_call = self.calls.iter().any(|call| call.status == CallStatus::Dropped);
        let has_unheard_draft =
            self.delivered_via.is_none() && self.heard_words() < self.draft().len();
        !self.phase.is_open() && (has_unheard_draft || has_dropped_call)
    }

    fn erase_unheard_text(&mut self) {
        for call in self.calls.iter_mut().filter(|call| call.status == CallStatus::Dropped) {
            call.arguments = "{}".into();
        }
        if self.delivered_via.is_none() && self.assistant_draft.is_some() {
            let end = self.heard_words();
            self.assistant_draft = (end > 0).then(|| self.draft()[..end].to_vec().into());
            (self.reply.heard, self.reply.handed_out) = (end as u32, end as u32);
            self.reply.withheld = true;
        }
    }
}
