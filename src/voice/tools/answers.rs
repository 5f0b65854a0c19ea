//! What comes back to a call: the user's spoken answer, and a result that its own request no longer waits for.

use crate::Id;
use crate::error::require;
use crate::text::{is_blank, trim};
use crate::voice::effect::{Effect, Reason};
use crate::voice::state::call::{Call, SpokenAnswer};
use crate::voice::state::turn::Turn;
use crate::voice::state::{Floor, Slot, Turns};
use crate::voice::step::{Acceptance, Step};

impl Floor {
    /// The oldest waiting call, if this utterance may answer it. The app judges its words.
    /// An utterance that was under way when any call was shown answers something else.
    pub(crate) fn call_answerable_by<'a>(
        &self,
        utterance: &Turn,
        turns: &'a Turns,
    ) -> Option<&'a Call> {
        let asker = turns.named(self.answered.as_ref())?;
        let began_after = asker.calls.iter().all(|call| call.shown_before <= utterance.seq);
        asker.waiting_call().filter(|_| began_after && utterance.awaits_words())
    }
}

impl Step<'_> {
    pub(crate) fn may_answer_call(&self, slot: Slot) -> bool {
        self.floor.call_answerable_by(&self.turns[slot], self.turns).is_some()
    }

    pub(crate) fn tool_answered(
        &mut self,
        slot: Slot,
        call: &Id,
        confirmed: bool,
        text: Option<&str>,
    ) -> Acceptance {
        let waiting = self.floor.call_answerable_by(&self.turns[slot], self.turns);
        require(waiting.is_some_and(|waiting| waiting.call_id == *call), Reason::WrongPhase)?;
        let asker = self.replying().ok_or(Reason::WrongPhase)?;
        let answer = text.filter(|text| !is_blank(text)).map(|text| SpokenAnswer {
            turn_id: self.turns[slot].id.clone(),
            text: trim(text).into(),
        });
        self.abort(slot);
        let asker = self.turns.edit(asker);
        if let Some(answered) = asker.calls.iter_mut().find(|known| known.call_id == *call) {
            answered.answer = answer;
        }
        if confirmed { asker.tool_confirmed(call) } else { asker.tool_declined(call, &mut self.cx) }
    }

    /// Runs after every event.
    pub(crate) fn run_confirmed_calls(&mut self) {
        if let Some(slot) = self.replying().filter(|&slot| self.turns[slot].has_calls_to_run()) {
            self.turns.edit(slot).run_confirmed_calls(&mut self.cx);
        }
    }

    pub(crate) fn tool_finished(&mut self, slot: Slot, call: &Id, result: &str) -> Acceptance {
        let turn = self.turns.edit(slot);
        let is_awaited = self.floor.answered.as_ref() == Some(&turn.id)
            && turn.current_calls().iter().any(|current| current.call_id == *call);
        turn.tool_finished(call, result, &mut self.cx)?;
        if self.cx.options.tell_late_results && !is_awaited {
            self.floor.late_result = Some(turn.id.clone());
        }
        Ok(())
    }

    /// Runs after every event. A reply that broke off keeps the floor, so that its way back stays open.
    pub(crate) fn announce_late_result(&mut self) {
        let floor = &mut *self.floor;
        let is_busy = |turn: &Turn| turn.phase.is_open() || turn.broke_off();
        if floor.late_result.is_some()
            && floor.listening.is_empty()
            && !(floor.left || floor.disconnected)
            && !self.turns.named(floor.answered.as_ref()).is_some_and(is_busy)
            && let Some(turn_id) = floor.late_result.take()
        {
            self.cx.effects.push(Effect::ResultDue { turn_id });
        }
    }
}
