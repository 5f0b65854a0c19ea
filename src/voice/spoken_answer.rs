//! Which utterance may answer a call that waits for confirmation. The app judges its words.

use super::apply::{Step, Verdict};
use super::backchannel::echo;
use super::state::Floor;
use super::turns::{Slot, Turns};
use super::{Call, Reason, Session, Turn};
use crate::Id;
use crate::error::require;
use crate::prose::words::Match;

/// The oldest waiting call. An utterance that was under way when any was shown answers something else.
fn answerable<'a>(floor: &Floor, turns: &'a Turns, utterance: &Turn) -> Option<&'a Call> {
    let asker = turns.named(floor.answered.as_ref())?;
    let began_after = asker.calls.iter().all(|call| call.shown_before <= utterance.seq);
    asker.waiting_call().filter(|_| began_after && utterance.awaits_words())
}

impl Session {
    /// The call that the final `text` of a listening turn may answer with `TOOL_ANSWERED`. An echo answers none.
    pub fn call_answerable_by(&self, turn_id: &str, text: &str) -> Option<&Call> {
        let Self { floor, turns, options, .. } = self;
        let turn = self.turn(turn_id)?;
        let is_echo = echo(text, turn, turns, options) == Match::Whole;
        answerable(floor, turns, turn).filter(|_| !is_echo)
    }
}

impl Step<'_> {
    pub(super) fn tool_answered(&mut self, slot: Slot, call: &Id, confirmed: bool) -> Verdict {
        let waiting = answerable(self.floor, self.turns, &self.turns[slot]);
        require(waiting.is_some_and(|waiting| waiting.call_id == *call), Reason::WrongPhase)?;
        let asker = self.replying().ok_or(Reason::WrongPhase)?;
        let (asker, cx) = (self.turns.edit(asker), &mut self.cx);
        if confirmed { asker.tool_confirmed(call, cx) } else { asker.tool_declined(call, cx) }?;
        self.abort(slot);
        Ok(())
    }
}
