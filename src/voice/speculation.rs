//! Requests that start on a partial, and hold their output until a final adopts it.

use super::apply::{Cx, Step, Verdict};
use super::reply::Request;
use super::{Phase, Reason, Session, Turn};
use crate::Id;
use crate::error::require;
use crate::prose::sentence::Flow;
use crate::text::is_blank;

impl Session {
    /// Whether only the last turn listens, and has words. An older one may never be answered.
    pub(super) fn has_lone_partial(&self) -> bool {
        let oldest = self.turns.named(self.floor.listening.first());
        oldest.is_some_and(|turn| turn.seq + 1 == self.turns.count && turn.has_partial())
    }
}

impl Step<'_> {
    /// A speculation answers the context that it was asked with, so a change to that ends it.
    pub(super) fn discard_stale_speculations(&mut self) {
        if !std::mem::take(&mut self.cx.context_changed) {
            return;
        }
        for id in &self.floor.listening {
            if let Some(slot) = self.turns.find(id)
                && self.turns[slot].request_id.is_some()
            {
                self.turns.edit(slot).abandon_request(&mut self.cx);
            }
        }
    }
}

impl Turn {
    pub(super) fn has_partial(&self) -> bool {
        self.partial_text.as_deref().is_some_and(|text| !is_blank(text))
    }

    pub(super) fn speculation_started(&mut self, request: &Id, cx: &mut Cx) -> Verdict {
        require(self.phase == Phase::Listening, Reason::WrongPhase)?;
        require(self.has_partial(), Reason::Blank)?;
        require(self.request_id.is_none(), Reason::Duplicate)?;
        self.may_use(request)?;
        self.begin_request(request, cx);
        self.reply.speculated_on = self.partial_text.clone();
        Ok(())
    }

    /// Lets what the speculation produced so far proceed as an ordinary draft.
    pub(super) fn adopt_speculation(&mut self, cx: &mut Cx) {
        self.phase = Phase::Thinking;
        self.reply.speculated_on = None;
        self.deadline = cx.options.model_ms.after(cx.at);
        let flow = match self.reply.request {
            Request::Completed => Flow::Complete,
            Request::Writing(_) if self.made_calls() => Flow::Paused,
            Request::Writing(_) => Flow::Streaming,
        };
        self.hand_out(0, flow, cx);
        for index in 0..self.calls.len() {
            self.announce_call(index, cx);
        }
        self.after_completion(cx);
    }
}
