//! A request to the model, from its start or speculation to its completion.

use super::apply::{Cx, NotApplied, Step, Verdict, has_room};
use super::reply::{Reply, Request, Stream};
use super::status::Failure;
use super::turns::Slot;
use super::utterance::UtteranceStage;
use super::{CallStatus, Effect, LatencyName, Phase, Reason, Turn};
use crate::error::require;
use crate::prose::sentence::{Flow, has_words};
use crate::prose::speakable;
use crate::text::MAX_TEXT_UNITS;
use crate::utf16::{self, decode, is_high_surrogate};
use crate::{Id, Utf16};

impl Step<'_> {
    pub(super) fn model_started(&mut self, slot: Slot, request: &Id, early: bool) -> Verdict {
        let turn = self.turns.edit(slot);
        let is_dismissed = turn.utterance.stage == UtteranceStage::Dismissed;
        if early && (turn.phase == Phase::Listening || is_dismissed) {
            turn.may_use(request)?;
            self.listen_again(slot)?;
            self.reply_before_final(slot, request);
            return Ok(());
        }
        require(turn.phase == Phase::Thinking, Reason::WrongPhase)?;
        turn.may_use(request)?;
        require(turn.request_id.is_none(), Reason::StaleRequest)?;
        turn.begin_request(request, &mut self.cx);
        turn.await_model(&self.cx);
        self.floor.late_result = None;
        Ok(())
    }

    fn reply_before_final(&mut self, slot: Slot, request: &Id) {
        let has_floor = self.take_floor(slot);
        self.stop_listening(slot);
        let (turn, cx) = (self.turns.edit(slot), &mut self.cx);
        turn.abandon_request(cx);
        turn.phase = Phase::Thinking;
        turn.awaits_final = true;
        turn.begin_request(request, cx);
        turn.deadline = cx.options.model_ms.after(cx.at);
        if !has_floor {
            self.abort(slot);
        }
    }
}

impl Turn {
    pub(super) fn generate(&mut self, cx: &mut Cx) {
        self.phase = Phase::Thinking;
        self.deadline = cx.options.model_ms.after(cx.at);
        cx.effects.push(Effect::Generate { turn_id: self.id.clone() });
    }

    /// Emits an effect that names this turn and its request.
    pub(super) fn emit(&self, effect: fn(Id, Id) -> Effect, cx: &mut Cx) {
        if let Some(request) = &self.request_id {
            cx.effects.push(effect(self.id.clone(), request.clone()));
        }
    }

    pub(super) fn may_use(&self, request: &Id) -> Verdict {
        let is_used =
            self.request_id.as_ref() == Some(request) || self.past_request_ids.contains(request);
        require(!is_used, Reason::Duplicate)?;
        has_room(self.past_request_ids.len())
    }

    pub(super) fn require_request(&self, request: &Id) -> Verdict {
        require(self.request_id.as_ref() == Some(request), Reason::StaleRequest.into())
    }

    pub(super) fn require_generating(&self, request: &Id) -> Verdict {
        require(self.phase.is_open(), Reason::WrongPhase)?;
        self.require_request(request)?;
        require(!self.reply.is_completed(), Reason::WrongPhase.into())
    }

    pub(super) fn begin_request(&mut self, request: &Id, cx: &mut Cx) {
        self.request_id = Some(request.clone());
        self.reply.requested_at = cx.at;
    }

    /// Gives the model its full time again. A speculation has no deadline of its own.
    pub(super) fn await_model(&mut self, cx: &Cx) {
        if self.phase.is_replying() {
            cx.options.model_ms.restart(&mut self.deadline, cx.at);
        }
    }

    pub(super) fn model_delta(&mut self, request: &Id, delta: &[u16], cx: &mut Cx) -> Verdict {
        self.require_generating(request)?;
        let length = self.written(cx).len();
        let Request::Writing(stream) = &mut self.reply.request else { return Ok(()) };
        let mut units = Vec::with_capacity(delta.len() + 1);
        if stream.half_pair != 0 {
            units.push(stream.half_pair as u16);
        }
        units.extend_from_slice(delta);
        require(length + units.len() <= MAX_TEXT_UNITS, NotApplied::TextTooLong)?;

        stream.half_pair = units.pop_if(|last| is_high_surrogate(*last)).map_or(0, u32::from);
        let seen = self.draft().len();
        self.extend_draft(&Utf16::from(decode(&units).as_str()).0, Flow::Streaming, cx);
        // White space alone would put the deadline off for ever.
        if !(utf16::is_blank(delta) && utf16::is_blank(&self.draft()[seen..])) {
            self.await_model(cx);
        }
        Ok(())
    }

    pub(super) fn model_active(&mut self, request: &Id, cx: &mut Cx) -> Verdict {
        self.require_generating(request)?;
        self.await_model(cx);
        Ok(())
    }

    pub(super) fn model_silent(&mut self, request: &Id, cx: &mut Cx) -> Verdict {
        self.require_generating(request)?;
        self.hand_out(self.draft().len(), Flow::Paused, cx);
        Ok(())
    }

    pub(super) fn model_completed(
        &mut self,
        request: &Id,
        text: Option<&str>,
        cx: &mut Cx,
    ) -> Verdict {
        self.require_generating(request)?;
        let whole = Utf16::from(text.unwrap_or_default());
        let rest = whole.0.strip_prefix(self.written(cx)).unwrap_or_default();
        self.extend_draft(rest, Flow::Complete, cx);
        let requested_at = self.reply.requested_at.take();
        self.measure(LatencyName::Model, requested_at, cx);
        self.after_completion(cx);
        Ok(())
    }

    /// The text as the model wrote it, which is the draft itself unless `speakable` filters it.
    fn written(&self, cx: &Cx) -> &[u16] {
        match &self.reply.request {
            Request::Writing(stream) if cx.options.speakable => &stream.written.0,
            _ => self.draft(),
        }
    }

    fn extend_draft(&mut self, units: &[u16], flow: Flow, cx: &mut Cx) {
        let mut draft = self.assistant_draft.take().unwrap_or_default().0;
        let seen = draft.len();
        match &mut self.reply.request {
            Request::Writing(Stream { written: Utf16(written), filtered, .. })
                if cx.options.speakable =>
            {
                let written_before = written.len();
                written.extend_from_slice(units);
                let is_complete = flow == Flow::Complete;
                *filtered = speakable::extend(
                    &mut draft,
                    written,
                    *filtered as usize,
                    written_before,
                    is_complete,
                ) as u32;
                // A table that is read as a list can be longer than its source.
                draft.truncate(MAX_TEXT_UNITS);
            }
            _ => draft.extend_from_slice(units),
        }
        if flow == Flow::Complete {
            self.reply.request = Request::Completed;
        }
        if !draft.is_empty() {
            self.assistant_draft = Some(Utf16(draft));
            if seen == 0 {
                self.measure(LatencyName::ModelFirstText, self.reply.requested_at, cx);
            }
        }
        self.hand_out(seen, flow, cx);
    }

    pub(super) fn after_completion(&mut self, cx: &mut Cx) {
        if !self.reply.is_completed() || !self.phase.is_replying() {
            return;
        }
        self.deadline = None;
        if self.is_played_out() {
            self.finish_speech(cx);
        } else if self.made_calls() {
            self.next_round_if_ready(cx);
        } else if !has_words(self.draft()) {
            self.stop(Some(Failure::EmptyReply.reason()), cx);
        }
    }

    /// Cancels the request and erases all that it produced.
    pub(super) fn abandon_request(&mut self, cx: &mut Cx) {
        self.cancel_request(cx);
        self.clear_request();
    }

    pub(super) fn clear_request(&mut self) {
        if let Some(request) = self.request_id.take() {
            self.past_request_ids.push(request);
        }
        // A speculation's calls are held, and it is the turn's only request.
        if self.calls.first().is_some_and(|call| call.status == CallStatus::Held) {
            self.calls.clear();
        }
        self.assistant_draft = None;
        self.delivered_assistant_text = None;
        self.delivered_via = None;
        self.reply = Reply::default();
    }
}
