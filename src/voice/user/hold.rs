//! Asking the model before the user's turn is over: on a partial, or on early words while the turn is held.
//!
//! Such a request is a speculation. Its turn still listens, so nothing of it sounds, runs or is stored until the
//! turn is committed with the same words.

use crate::error::require;
use crate::prose::words::Match;
use crate::voice::effect::{Effect, Reason};
use crate::voice::options::Options;
use crate::voice::state::Slot;
use crate::voice::state::turn::{Phase, Turn};
use crate::voice::state::utterance::UtteranceStage;
use crate::voice::step::{Acceptance, Cx, Step};
use crate::{Id, Millis};

/// The host answers an `ANSWER_DUE` at once. One that ignores it gets an ordinary turn this much later.
const ANSWER_MS: f64 = 1.0;

impl Step<'_> {
    /// An early final has made `words` all that the user has said so far.
    pub(crate) fn early_words(&mut self, slot: Slot, segment: Option<&Id>, words: String) {
        let (turn, cx) = (self.turns.edit(slot), &mut self.cx);
        let utterance = &mut turn.utterance;
        let is_awaited =
            utterance.awaited_segment.as_ref().is_none_or(|awaited| Some(awaited) == segment);
        if utterance.stage == UtteranceStage::Talking || !(is_awaited || utterance.is_held()) {
            // More is to come, so these words count as a partial does.
            turn.partial_text = (!words.is_empty()).then(|| words.clone());
            if !words.is_empty() && self.backchannel(slot, &words) == Match::No {
                self.barge_in_with_words(slot);
            }
            return;
        }
        utterance.silent_since = utterance.silent_since.or(cx.at);
        turn.measure_recognition(cx);
        if !self.set_aside(slot, &words) {
            self.hold(slot, words);
        }
    }

    /// The user has paused after `words`, which will be answered unless they go on.
    pub(crate) fn hold(&mut self, slot: Slot, words: String) {
        let (turn, cx) = (self.turns.edit(slot), &mut self.cx);
        let is_asked = turn.speculates_on(&words);
        if !is_asked {
            turn.abandon_request(cx);
        }
        turn.utterance.stage = if is_asked { UtteranceStage::Asked } else { UtteranceStage::Held };
        turn.partial_text = Some(words);
        (turn.deadline, turn.utterance.talks_until) = (None, None);
        // A call that these words may answer must outlive them.
        if let Some(reply) = self.replying()
            && !self.is_superseded(slot)
            && !self.may_answer_call(slot)
        {
            self.talk_over(reply);
        }
        self.end_hold_if_over(slot);
        if is_asked && self.turns[slot].utterance.is_held() {
            let turn = self.turns.edit(slot);
            turn.hand_out(0, turn.flow(), &mut self.cx);
        }
    }

    pub(crate) fn turn_hold(&mut self, slot: Slot, hold_ms: Millis) -> Acceptance {
        let turn = self.turns.edit(slot);
        let is_in_pause =
            !matches!(turn.utterance.stage, UtteranceStage::Talking | UtteranceStage::Offered);
        require(turn.phase == Phase::Listening && is_in_pause, Reason::WrongPhase)?;
        turn.utterance.hold_ms = Some(hold_ms);
        self.end_hold_if_over(slot);
        Ok(())
    }

    fn end_hold_if_over(&mut self, slot: Slot) {
        let turn = &self.turns[slot];
        let has_no_hold =
            turn.utterance.hold_ms.unwrap_or(self.cx.options.turn_pause_ms).get() <= 0.0;
        let has_run_out =
            turn.hold_ends_at(self.cx.options).is_some_and(|end| Some(end) <= self.cx.at);
        if turn.utterance.is_held() && (has_no_hold || has_run_out) {
            self.end_hold(slot);
        }
    }

    pub(crate) fn end_hold(&mut self, slot: Slot) {
        let may_answer_call = self.may_answer_call(slot);
        let turn = self.turns.edit(slot);
        let text = turn.partial_text.clone().unwrap_or_default();
        if may_answer_call && turn.utterance.stage != UtteranceStage::Offered {
            turn.utterance.stage = UtteranceStage::Offered;
            turn.deadline = self.cx.at.map(|at| at.plus(ANSWER_MS));
            self.cx.effects.push(Effect::AnswerDue { turn_id: turn.id.clone(), text });
        } else {
            self.commit(slot, &text);
        }
    }

    /// Runs after every event. A speculation answers the context that it was asked with, so a change to that ends it.
    pub(crate) fn discard_stale_speculations(&mut self) {
        if !std::mem::take(&mut self.cx.context_changed) {
            return;
        }
        for slot in self.listening() {
            if self.turns[slot].request_id.is_some() {
                let turn = self.turns.edit(slot);
                turn.abandon_request(&mut self.cx);
                if turn.utterance.stage == UtteranceStage::Asked {
                    turn.utterance.stage = UtteranceStage::Held;
                }
            }
        }
    }

    /// Runs after every event. The model is asked about held words once nothing else is going on.
    pub(crate) fn ask_early(&mut self) {
        if let [id] = &self.floor.listening[..]
            && let Some(slot) = self.turns.find(id)
            && self.turns[slot].utterance.stage == UtteranceStage::Held
            && self.replying().is_none()
            && !self.is_superseded(slot)
        {
            self.turns.edit(slot).utterance.stage = UtteranceStage::Asked;
            self.cx.effects.push(Effect::Speculate { turn_id: id.clone() });
        }
    }
}

impl Turn {
    /// When a held turn is committed.
    pub(crate) fn hold_ends_at(&self, options: &Options) -> Option<Millis> {
        if self.utterance.stage == UtteranceStage::Offered {
            return self.deadline;
        }
        let hold = self.utterance.hold_ms.unwrap_or(options.turn_pause_ms);
        self.utterance.silent_since.map(|since| since.plus(hold.get()))
    }

    pub(crate) fn speculation_started(&mut self, request: &Id, cx: &mut Cx) -> Acceptance {
        require(self.phase == Phase::Listening, Reason::WrongPhase)?;
        require(self.has_partial(), Reason::Blank)?;
        require(self.request_id.is_none(), Reason::Duplicate)?;
        self.may_use(request)?;
        self.begin_request(request, cx);
        self.reply.speculated_on = self.partial_text.clone();
        Ok(())
    }

    /// Lets what the speculation produced so far proceed as an ordinary draft.
    pub(crate) fn adopt_speculation(&mut self, cx: &mut Cx) {
        self.phase = Phase::Thinking;
        self.reply.speculated_on = None;
        self.deadline = cx.options.model_ms.after(cx.at);
        self.hand_out(0, self.flow(), cx);
        for index in 0..self.calls.len() {
            self.announce_call(index, cx);
        }
        self.after_completion(cx);
    }
}
