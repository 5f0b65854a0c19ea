//! What must hold of a stored session before any event is applied to it.

use crate::error::invariant;
use crate::text::{check_length, is_blank, trim};
use crate::utf16::{decode, is_high_surrogate};
use crate::voice::state::Session;
use crate::voice::state::call::CallStatus;
use crate::voice::state::reply::Span;
use crate::voice::state::turn::{Phase, Turn};
use crate::voice::state::utterance::UtteranceStage;
use crate::voice::step::{MAX_LISTENING, MAX_TURNS_WITH_MISFIRES};
use crate::wire::is_default;
use crate::{Error, Id};

const WRONG_PHASE: &str = "does not fit the turn's phase";

impl Session {
    pub(crate) fn check_count(&self) -> Result<(), Error> {
        invariant(self.turns.count <= MAX_TURNS_WITH_MISFIRES, "order", "is too long")
    }

    /// Checks one turn, alone and against the floor.
    pub(crate) fn check_turn(&self, id: &Id, turn: &Turn) -> Result<(), Error> {
        let floor = &self.floor;
        invariant(turn.id == *id, "id", "differs from its key")?;
        invariant(turn.seq < self.turns.count, "seq", "lies past the end of order")?;
        let on_floor = floor.listening.contains(id) == (turn.phase == Phase::Listening)
            && (!turn.phase.is_replying() || floor.answered.as_ref() == Some(id))
            && !(turn.phase.is_open() && (floor.left || floor.disconnected));
        invariant(on_floor, "phase", "disagrees with the floor")?;
        turn.check_user_side()?;
        turn.check_reply()?;
        turn.check_calls()
    }

    /// Checks the floor, once the turns that it names are loaded.
    pub(crate) fn check_floor(&self) -> Result<(), Error> {
        let (floor, turns) = (&self.floor, &self.turns);
        invariant(floor.listening.len() <= MAX_LISTENING, "floor.listening", "is too long")?;
        let mut previous = None;
        for id in &floor.listening {
            let seq = turns.named(Some(id)).map(|turn| turn.seq);
            invariant(seq > previous, "floor.listening", "must name turns, oldest first")?;
            previous = seq;
        }
        let answered = turns.named(floor.answered.as_ref());
        let is_sound = answered.map_or(floor.answered.is_none(), |turn| {
            turn.phase != Phase::Listening && turn.utterance.stage != UtteranceStage::Dismissed
        });
        invariant(is_sound, "floor.answered", "must name a turn that is past listening")
    }

    /// Checks what only a fully loaded session shows.
    pub(crate) fn check_whole(&self, stored_turns: usize) -> Result<(), Error> {
        invariant(stored_turns == self.turns.len(), "turns", "holds a turn that order lacks")?;
        self.check_floor()?;
        let answered = self.turns.named(self.floor.answered.as_ref()).map(|turn| turn.seq);
        for (seq, turn) in (0..).zip(self.turns.iter()) {
            invariant(turn.seq == seq, "order", "disagrees with a turn's seq")?;
            let is_covered = turn.user_text.is_none() || Some(seq) <= answered;
            invariant(is_covered, "floor.answered", "is older than a final")?;
        }
        Ok(())
    }
}

impl Turn {
    fn check_user_side(&self) -> Result<(), Error> {
        let listening = self.phase == Phase::Listening;
        invariant(listening || self.partial_text.is_none(), "partialText", WRONG_PHASE)?;
        if let Some(text) = &self.user_text {
            check_length("userText", text)?;
            invariant(!listening && !self.awaits_final, "userText", WRONG_PHASE)?;
            invariant(!is_blank(text), "userText", "is blank")?;
        }
        let fits = match self.utterance.stage {
            UtteranceStage::Dismissed => {
                self.phase == Phase::Aborted
                    && self.request_id.is_none()
                    && self.calls.is_empty()
                    && self.rounds.is_empty()
                    && self.user_text.is_none()
                    && !self.awaits_final
            }
            UtteranceStage::Presumed | UtteranceStage::Talking if self.may_be_added_to() => {
                self.utterance.segments.is_empty()
            }
            _ if self.utterance.is_held() => {
                listening && self.has_partial() && !is_blank(&self.utterance.words())
            }
            _ => listening || is_default(&self.utterance),
        };
        invariant(fits, "utterance", WRONG_PHASE)?;
        let has_reason = self.phase == Phase::Failed && !self.forgotten;
        invariant(self.failure_reason.is_some() == has_reason, "failureReason", WRONG_PHASE)?;
        let is_erased = !self.phase.is_open()
            && self.user_text.is_none()
            && self.request_id.is_none()
            && self.calls.is_empty()
            && self.rounds.is_empty();
        invariant(!self.forgotten || is_erased, "forgotten", "is set on a turn that is not erased")
    }

    fn check_reply(&self) -> Result<(), Error> {
        let (reply, draft) = (&self.reply, self.draft());
        let has_request = self.request_id.is_some();
        let needs_request = self.assistant_draft.is_some() || !is_default(reply);
        invariant(has_request || !needs_request, "requestId", "is missing")?;
        let speculating = has_request && self.phase == Phase::Listening;
        invariant(reply.speculated_on.is_some() == speculating, "reply.speculatedOn", WRONG_PHASE)?;
        let is_half =
            reply.half_pair == 0 || u16::try_from(reply.half_pair).is_ok_and(is_high_surrogate);
        invariant(is_half, "reply.halfPair", "is not a high surrogate")?;
        let in_draft = reply.heard <= reply.handed_out && reply.handed_out as usize <= draft.len();
        let is_prepared =
            |&Span { start, end }: &Span| speculating && start < end && end as usize <= draft.len();
        let in_order = reply.prepared.windows(2).all(|pair| pair[0].end <= pair[1].start);
        invariant(
            in_draft && in_order && reply.prepared.iter().all(is_prepared),
            "reply",
            "has an offset outside the draft",
        )?;
        let fits_phase = match self.phase {
            Phase::Listening | Phase::Thinking => reply.handed_out == 0,
            Phase::Speaking => reply.handed_out > 0,
            Phase::Complete => self.forgotten || self.delivered_via.is_some(),
            Phase::Aborted | Phase::Failed => true,
        };
        invariant(fits_phase, "reply", WRONG_PHASE)?;

        let delivered = self.delivered_assistant_text.as_deref();
        let has_evidence = match (delivered, self.delivered_via) {
            (None, via) => via.is_none(),
            (Some(text), Some(_)) => {
                let was_played =
                    self.phase == Phase::Complete || reply.heard as usize == draft.len();
                was_played && !is_blank(text) && text == decode(draft)
            }
            (Some(text), None) => {
                !is_blank(text) && trim(&decode(&draft[..reply.heard as usize])).starts_with(text)
            }
        };
        invariant(has_evidence, "deliveredAssistantText", "is not a heard part of the draft")
    }

    fn check_calls(&self) -> Result<(), Error> {
        let listening = self.phase == Phase::Listening;
        invariant(!listening || self.rounds.is_empty(), "rounds", WRONG_PHASE)?;
        let mut round = 0;
        for call in &self.calls {
            let in_order = round <= call.round && call.round as usize <= self.rounds.len();
            invariant(in_order, "calls", "are out of step with rounds")?;
            round = call.round;
            let fits = (call.status == CallStatus::Held) == listening
                && (!matches!(call.status, CallStatus::Unconfirmed | CallStatus::Confirmed)
                    || self.phase.is_replying())
                && (listening || (call.status == CallStatus::Finished) == call.result.is_some());
            invariant(fits, "calls", "hold a status that does not fit")?;
        }
        Ok(())
    }
}
