//! A request to the model, from its start or speculation to its completion.

use crate::error::require;
use crate::prose::sentence::{Flow, has_words};
use crate::prose::speakable;
use crate::text::{MAX_TEXT_UNITS, is_blank};
use crate::utf16::{self, decode, is_high_surrogate};
use crate::voice::effect::{Effect, LatencyName, Reason};
use crate::voice::state::Slot;
use crate::voice::state::call::CallStatus;
use crate::voice::state::reply::Reply;
use crate::voice::state::turn::{Phase, Turn};
use crate::voice::state::utterance::UtteranceStage;
use crate::voice::status::Failure;
use crate::voice::step::{Acceptance, Cx, NotApplied, Step, has_room};
use crate::{Id, Utf16};

impl Step<'_> {
    /// Opens a turn in which the assistant speaks first.
    fn open_for_assistant(&mut self, id: &Id) -> Result<Slot, NotApplied> {
        require(self.floor.listening.is_empty() && self.replying().is_none(), Reason::WrongPhase)?;
        let slot = self.open(id)?;
        self.take_floor(slot);
        Ok(slot)
    }

    pub(crate) fn greet(&mut self, id: &Id, tells_result: bool) -> Acceptance {
        let slot = self.open_for_assistant(id)?;
        let turn = self.turns.edit(slot);
        turn.tells_result = tells_result;
        turn.generate(&mut self.cx);
        Ok(())
    }

    pub(crate) fn line_started(
        &mut self,
        id: &Id,
        request: &Id,
        text: &str,
        is_interruptible: bool,
    ) -> Acceptance {
        require(!is_blank(text), Reason::Blank)?;
        // No model reads a late result here, so it stays due.
        let late_result = self.floor.late_result.clone();
        let slot = self.open_for_assistant(id)?;
        self.floor.late_result = late_result;
        let turn = self.turns.edit(slot);
        turn.phase = Phase::Thinking;
        turn.request_id = Some(request.clone());
        turn.uninterruptible = !is_interruptible;
        turn.model_completed(request, Some(text), &mut self.cx)
    }

    pub(crate) fn model_started(&mut self, slot: Slot, request: &Id, early: bool) -> Acceptance {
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
        turn.self_played = early;
        if early {
            // A reply that the provider plays cannot wait for the user's further words.
            turn.utterance = Default::default();
        }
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
        (turn.awaits_final, turn.self_played) = (true, true);
        turn.begin_request(request, cx);
        turn.deadline = cx.options.model_ms.after(cx.at);
        if !has_floor {
            self.abort(slot);
        }
    }
}

impl Turn {
    pub(crate) fn generate(&mut self, cx: &mut Cx) {
        self.phase = Phase::Thinking;
        self.deadline = cx.options.model_ms.after(cx.at);
        cx.effects.push(Effect::Generate { turn_id: self.id.clone() });
    }

    pub(crate) fn may_use(&self, request: &Id) -> Acceptance {
        let is_used =
            self.request_id.as_ref() == Some(request) || self.past_request_ids.contains(request);
        require(!is_used, Reason::Duplicate)?;
        has_room(self.past_request_ids.len())
    }

    pub(crate) fn require_request(&self, request: &Id) -> Acceptance {
        require(self.request_id.as_ref() == Some(request), Reason::StaleRequest.into())
    }

    pub(crate) fn require_generating(&self, request: &Id) -> Acceptance {
        require(self.phase.is_open(), Reason::WrongPhase)?;
        self.require_request(request)?;
        require(!self.reply.completed, Reason::WrongPhase.into())
    }

    pub(crate) fn begin_request(&mut self, request: &Id, cx: &mut Cx) {
        self.request_id = Some(request.clone());
        self.reply.requested_at = cx.at;
    }

    /// Gives the model its full time again. A speculation has no deadline of its own.
    pub(crate) fn await_model(&mut self, cx: &Cx) {
        if self.phase.is_replying() {
            cx.options.model_ms.restart(&mut self.deadline, cx.at);
        }
    }

    pub(crate) fn model_delta(
        &mut self,
        request: &Id,
        delta: &[u16],
        ends_piece: bool,
        cx: &mut Cx,
    ) -> Acceptance {
        self.require_generating(request)?;
        let length = self.written(cx).len();
        let mut units = Vec::with_capacity(delta.len() + 1);
        if self.reply.half_pair != 0 {
            units.push(self.reply.half_pair as u16);
        }
        units.extend_from_slice(delta);
        require(length + units.len() <= MAX_TEXT_UNITS, NotApplied::TextTooLong)?;

        self.reply.ends_piece = ends_piece;
        self.reply.half_pair = units.pop_if(|last| is_high_surrogate(*last)).map_or(0, u32::from);
        let seen = self.draft().len();
        self.extend_draft(&Utf16::from(decode(&units).as_str()).0, Flow::Streaming, cx);
        // White space alone would put the deadline off for ever.
        if !(utf16::is_blank(delta) && utf16::is_blank(&self.draft()[seen..])) {
            self.await_model(cx);
        }
        Ok(())
    }

    pub(crate) fn model_active(&mut self, request: &Id, cx: &mut Cx) -> Acceptance {
        self.require_generating(request)?;
        self.await_model(cx);
        Ok(())
    }

    pub(crate) fn model_silent(&mut self, request: &Id, cx: &mut Cx) -> Acceptance {
        self.require_generating(request)?;
        self.hand_out(self.draft().len(), Flow::Paused, cx);
        Ok(())
    }

    pub(crate) fn model_completed(
        &mut self,
        request: &Id,
        text: Option<&str>,
        cx: &mut Cx,
    ) -> Acceptance {
        self.require_generating(request)?;
        let whole = Utf16::from(text.unwrap_or_default());
        let rest = whole.0.strip_prefix(self.written(cx)).unwrap_or_default();
        self.extend_draft(rest, Flow::Complete, cx);
        let requested_at = self.reply.requested_at.take();
        self.measure(LatencyName::Model, requested_at, cx);
        self.after_completion(cx);
        Ok(())
    }

    /// A provider that plays its own reply says it as it was written.
    fn is_filtered(&self, cx: &Cx) -> bool {
        cx.options.speakable && !self.self_played
    }

    /// The text as the model wrote it, which is the draft itself unless `speakable` filters it.
    fn written(&self, cx: &Cx) -> &[u16] {
        if self.is_filtered(cx) { &self.reply.written.0 } else { self.draft() }
    }

    fn extend_draft(&mut self, units: &[u16], flow: Flow, cx: &mut Cx) {
        let mut draft = self.assistant_draft.take().unwrap_or_default().0;
        let (seen, is_complete) = (draft.len(), flow == Flow::Complete);
        if self.is_filtered(cx) {
            let Reply { written: Utf16(written), filtered, .. } = &mut self.reply;
            let written_before = written.len();
            written.extend_from_slice(units);
            *filtered = speakable::extend(
                &mut draft,
                written,
                *filtered as usize,
                written_before,
                is_complete,
            ) as u32;
            // A table that is read as a list can be longer than its source.
            draft.truncate(MAX_TEXT_UNITS);
        } else {
            draft.extend_from_slice(units);
        }
        if is_complete {
            self.reply.completed = true;
            self.reply.end_stream();
        }
        if !draft.is_empty() {
            self.assistant_draft = Some(Utf16(draft));
            if seen == 0 {
                self.measure(LatencyName::ModelFirstText, self.reply.requested_at, cx);
            }
        }
        self.hand_out(seen, flow, cx);
    }

    pub(crate) fn after_completion(&mut self, cx: &mut Cx) {
        if !self.reply.completed || !self.phase.is_replying() {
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

    /// How the draft stands, for a splitter that reads it from its start.
    pub(crate) fn flow(&self) -> Flow {
        match (self.reply.completed, self.made_calls()) {
            (true, _) => Flow::Complete,
            (false, true) => Flow::Paused,
            (false, false) => Flow::Streaming,
        }
    }

    /// Starts a new request. One that made calls or was partly heard stays as a round.
    pub(crate) fn ask_again(&mut self, cx: &mut Cx) {
        if self.made_calls() || self.delivered_assistant_text.is_some() {
            self.rounds.push(self.delivered_assistant_text.take().unwrap_or_default());
        }
        self.clear_request();
        self.generate(cx);
    }

    /// Cancels the request and erases all that it produced.
    pub(crate) fn abandon_request(&mut self, cx: &mut Cx) {
        self.cancel_request(cx);
        self.clear_request();
    }

    pub(crate) fn clear_request(&mut self) {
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
