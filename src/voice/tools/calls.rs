//! Tool calls. Speech never authorizes one.

use crate::Id;
use crate::error::require;
use crate::prose::sentence::Flow;
use crate::text::MAX_TEXT_UNITS;
use crate::voice::effect::{Effect, Reason};
use crate::voice::options::Options;
use crate::voice::state::call::{Call, CallProblem, CallStatus};
use crate::voice::state::turn::{Phase, Turn};
use crate::voice::status::Failure;
use crate::voice::step::{Acceptance, Cx, NotApplied, has_room};

/// What the model reads as the result of a call that cannot run.
fn complaint(problem: CallProblem, detail: Option<&str>) -> String {
    let cause = match (problem, detail) {
        (CallProblem::UnknownTool, _) => "there is no such tool.".into(),
        (CallProblem::BadArguments, None) => "its arguments were not valid JSON.".into(),
        (CallProblem::BadArguments, Some(detail)) => {
            // A result must stay within the limit of a text.
            let detail: String = detail.chars().take(MAX_TEXT_UNITS / 4).collect();
            format!("its arguments were not valid. {detail}")
        }
    };
    format!("The call did not run: {cause}")
}

impl Turn {
    /// Whether its earlier rounds of calls have reached `maxToolRounds`.
    pub(crate) fn has_exhausted_tools(&self, options: &Options) -> bool {
        let earlier = &self.calls[..self.calls.len() - self.current_calls().len()];
        earlier.chunk_by(|a, b| a.round == b.round).count() >= options.max_tool_rounds as usize
    }

    pub(crate) fn tool_requested(
        &mut self,
        request: &Id,
        call: &Id,
        name: &Id,
        arguments: Result<&str, (CallProblem, Option<&str>)>,
        cx: &mut Cx,
    ) -> Acceptance {
        self.require_generating(request)?;
        require(self.calls.iter().all(|known| known.call_id != *call), Reason::Duplicate)?;
        has_room(self.calls.len())?;
        if self.has_exhausted_tools(cx.options) {
            match self.phase {
                Phase::Listening => self.abandon_request(cx),
                _ => self.stop(Some(Failure::ToolLimit.reason()), cx),
            }
            return Ok(());
        }
        self.hand_out(self.draft().len(), Flow::Paused, cx);
        // Providers refuse a context in which a call's arguments are not JSON.
        let mut call = Call::new(call.clone(), name.clone(), arguments.unwrap_or("{}"));
        call.result = arguments.err().map(|(problem, detail)| complaint(problem, detail));
        call.round = self.rounds.len() as u32;
        self.calls.push(call);
        self.await_model(cx);
        if self.phase.is_replying() {
            self.announce_call(self.calls.len() - 1, cx);
        }
        Ok(())
    }

    pub(crate) fn announce_call(&mut self, index: usize, cx: &mut Cx) {
        if self.calls[index].result.is_some() {
            self.calls[index].status = CallStatus::Finished;
            cx.context_changed = true;
            return;
        }
        if cx.options.read_only_tools.contains(&self.calls[index].name) {
            return self.run_call(index, cx);
        }
        let call = &mut self.calls[index];
        call.status = CallStatus::Unconfirmed;
        call.shown_before = cx.next_seq;
        call.deadline = cx.options.confirm_ms.after(cx.at);
        let Call { call_id, name, arguments, .. } = call.clone();
        cx.effects.push(Effect::ConfirmTool { turn_id: self.id.clone(), call_id, name, arguments });
    }

    fn run_call(&mut self, index: usize, cx: &mut Cx) {
        let call = &mut self.calls[index];
        call.status = CallStatus::Running;
        call.deadline = cx.options.tool_ms.after(cx.at);
        cx.context_changed = true;
        let Call { call_id, name, arguments, .. } = call.clone();
        cx.effects.push(Effect::RunTool { turn_id: self.id.clone(), call_id, name, arguments });
    }

    /// A tool may end or move the call, so a confirmed one waits until the words ahead of it were heard or cut.
    pub(crate) fn has_calls_to_run(&self) -> bool {
        self.calls.iter().any(|call| call.status == CallStatus::Confirmed)
            && (!self.has_speech() || self.is_played_out())
    }

    pub(crate) fn run_confirmed_calls(&mut self, cx: &mut Cx) {
        for index in 0..self.calls.len() {
            if self.calls[index].status == CallStatus::Confirmed {
                self.run_call(index, cx);
            }
        }
    }

    pub(crate) fn drop_calls(&mut self, status: CallStatus) {
        for call in self.calls.iter_mut().filter(|call| call.status == status) {
            call.status = CallStatus::Dropped;
        }
    }

    fn call_in(&self, wanted: CallStatus, id: &Id) -> Result<usize, NotApplied> {
        let index =
            self.calls.iter().position(|call| call.call_id == *id).ok_or(Reason::UnknownCall)?;
        let reason = match self.calls[index].status {
            status if status == wanted => return Ok(index),
            CallStatus::Held | CallStatus::Unconfirmed | CallStatus::Dropped => Reason::WrongPhase,
            CallStatus::Confirmed
            | CallStatus::Running
            | CallStatus::Finished
            | CallStatus::Declined => Reason::Duplicate,
        };
        Err(reason.into())
    }

    pub(crate) fn tool_confirmed(&mut self, id: &Id) -> Acceptance {
        let index = self.call_in(CallStatus::Unconfirmed, id)?;
        let call = &mut self.calls[index];
        (call.status, call.deadline) = (CallStatus::Confirmed, None);
        Ok(())
    }

    pub(crate) fn tool_declined(&mut self, id: &Id, cx: &mut Cx) -> Acceptance {
        let index = self.call_in(CallStatus::Unconfirmed, id)?;
        self.settle_call(index, CallStatus::Declined, cx);
        Ok(())
    }

    pub(crate) fn tool_finished(&mut self, id: &Id, result: &str, cx: &mut Cx) -> Acceptance {
        let index = self.call_in(CallStatus::Running, id)?;
        self.calls[index].result = Some(result.into());
        self.settle_call(index, CallStatus::Finished, cx);
        Ok(())
    }

    fn settle_call(&mut self, index: usize, status: CallStatus, cx: &mut Cx) {
        let call = &mut self.calls[index];
        call.status = status;
        call.deadline = None;
        cx.context_changed = true;
        self.next_round_if_ready(cx);
    }

    /// Asks the model again once its reply was played and every call has an answer.
    pub(crate) fn next_round_if_ready(&mut self, cx: &mut Cx) {
        let was_played =
            self.phase == Phase::Thinking || (self.phase == Phase::Speaking && !self.has_speech());
        let is_answered =
            |call: &Call| matches!(call.status, CallStatus::Finished | CallStatus::Declined);
        if was_played
            && self.reply.completed
            && self.made_calls()
            && self.current_calls().iter().all(is_answered)
        {
            self.ask_again(cx);
        }
    }
}
