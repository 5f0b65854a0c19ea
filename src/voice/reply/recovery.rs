//! The ways on from a reply that broke off. The view offers exactly what these accept.

use crate::Id;
use crate::error::require;
use crate::prose::sentence::{Flow, has_words, sentence_start};
use crate::voice::effect::Reason;
use crate::voice::state::Slot;
use crate::voice::state::turn::{DeliveredVia, Phase, Turn};
use crate::voice::step::{Acceptance, Step};

impl Turn {
    pub(crate) fn can_retry_model(&self) -> bool {
        self.phase == Phase::Failed && self.user_text.is_some() && self.reply.heard == 0
    }

    /// A draft that made calls is left out: it may claim an action that never ran.
    pub(crate) fn has_undelivered_reply(&self) -> bool {
        matches!(self.phase, Phase::Failed | Phase::Speaking)
            && self.reply.completed
            && !self.reply.withheld
            && !self.made_calls()
            && has_words(self.draft())
    }

    pub(crate) fn can_retry_speech(&self) -> bool {
        self.phase == Phase::Failed && self.has_undelivered_reply()
    }

    /// It failed, or was cut by speech that has not taken the floor.
    pub(crate) fn broke_off(&self) -> bool {
        self.failure_reason.is_some() || (self.phase == Phase::Aborted && self.reply.talked_over)
    }

    pub(crate) fn can_continue(&self) -> bool {
        self.broke_off() && !self.can_retry_model() && !self.can_retry_speech()
    }
}

impl Step<'_> {
    fn require_newest(&self, slot: Slot, allows: fn(&Turn) -> bool) -> Acceptance {
        let newest = self.floor.newest(self.turns).filter(|turn| turn.seq == self.turns[slot].seq);
        require(newest.is_some_and(allows), Reason::WrongPhase.into())
    }

    pub(crate) fn retry_model(&mut self, slot: Slot) -> Acceptance {
        self.ask_again_if(slot, Turn::can_retry_model)
    }

    pub(crate) fn continue_reply(&mut self, slot: Slot) -> Acceptance {
        self.ask_again_if(slot, Turn::can_continue)
    }

    fn ask_again_if(&mut self, slot: Slot, allows: fn(&Turn) -> bool) -> Acceptance {
        require(!self.floor.disconnected, Reason::Disconnected)?;
        self.require_newest(slot, allows)?;
        let turn = self.turns.edit(slot);
        turn.failure_reason = None;
        // What follows is the model's, and no longer a fixed line.
        turn.uninterruptible = false;
        turn.ask_again(&mut self.cx);
        Ok(())
    }

    pub(crate) fn retry_speech(&mut self, slot: Slot, request: &Id) -> Acceptance {
        require(!self.floor.disconnected, Reason::Disconnected)?;
        self.require_newest(slot, Turn::can_retry_speech)?;
        let (turn, cx) = (self.turns.edit(slot), &mut self.cx);
        turn.may_use(request)?;
        if let Some(failed) = turn.request_id.replace(request.clone()) {
            turn.past_request_ids.push(failed);
        }
        turn.failure_reason = None;
        turn.reply.handed_out = sentence_start(turn.draft(), turn.reply.heard as usize) as u32;
        turn.speak_pieces(0, Flow::Complete, cx);
        // If only a tail with no word was left, no piece went out, and `heard` must not lie past `handed_out`.
        turn.reply.handed_out = turn.reply.handed_out.max(turn.reply.heard);
        turn.begin_speech(cx);
        Ok(())
    }

    pub(crate) fn text_delivered(&mut self, slot: Slot, request: &Id) -> Acceptance {
        self.require_newest(slot, Turn::has_undelivered_reply)?;
        let turn = self.turns.edit(slot);
        turn.require_request(request)?;
        if turn.phase == Phase::Speaking {
            turn.cancel_request(&mut self.cx);
        }
        turn.deliver(DeliveredVia::Text, &mut self.cx);
        Ok(())
    }
}
