//! Tool calls. Speech never authorizes one.

use super::apply::{Cx, NotApplied, Verdict, has_room};
use super::record::{placeholder, record};
use super::status::Failure;
use super::{Effect, Options, Phase, Reason, Turn};
use crate::error::require;
use crate::prose::sentence::Flow;
use crate::wire::is_zero;
use crate::{Id, Millis};
use serde::{Deserialize, Serialize};

/// Where a tool call stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CallStatus {
    /// Part of a speculation, and not yet announced.
    Held,
    /// Waiting for the user.
    Unconfirmed,
    /// Started, with no result yet.
    Running,
    /// It gave its result.
    Finished,
    /// The user refused it.
    Declined,
    /// Its turn stopped before it was confirmed. It never runs.
    Dropped,
}

/// Why a call cannot run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CallProblem {
    /// The app has no tool of that name.
    UnknownTool,
    /// Its arguments are not JSON.
    BadArguments,
}

impl CallProblem {
    /// What the model reads as the call's result.
    fn result(self) -> &'static str {
        match self {
            Self::UnknownTool => "The call did not run: there is no such tool.",
            Self::BadArguments => "The call did not run: its arguments were not valid JSON.",
        }
    }
}

record! {
    name = "Call", blank = Call::new(placeholder(), placeholder(), ""), required = 4;

    /// A tool call that the model made.
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
    #[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
    #[serde(rename_all = "camelCase")]
    pub struct Call {
        /// The model's id for it.
        pub call_id: Id,
        /// The tool.
        pub name: Id,
        /// JSON text.
        pub arguments: String,
        /// Where it stands.
        pub status: CallStatus,
        /// What the tool gave.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub result: Option<String>,
        /// Its index in the turn's `rounds`, or their count if the last request made it.
        #[serde(default, skip_serializing_if = "is_zero")]
        pub round: u32,
        /// Bookkeeping: when the wait for confirmation, or for the result, runs out.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub(super) deadline: Option<Millis>,
        /// Bookkeeping: the `seq` of the first turn to open after the user was asked.
        #[serde(default, skip_serializing_if = "is_zero")]
        pub(super) shown_before: u32,
    }
}

impl Call {
    fn new(call_id: Id, name: Id, arguments: &str) -> Self {
        let (arguments, status) = (arguments.into(), CallStatus::Held);
        Self {
            call_id,
            name,
            arguments,
            status,
            result: None,
            round: 0,
            deadline: None,
            shown_before: 0,
        }
    }
}

impl Turn {
    /// The calls of the last request.
    pub(super) fn current_calls(&self) -> &[Call] {
        self.calls_of(self.rounds.len())
    }

    pub(super) fn calls_of(&self, round: usize) -> &[Call] {
        let first = |round: usize| {
            self.calls.iter().take_while(|call| (call.round as usize) < round).count()
        };
        &self.calls[first(round)..first(round + 1)]
    }

    pub(super) fn made_calls(&self) -> bool {
        !self.current_calls().is_empty()
    }

    /// The oldest call that waits for the user.
    pub(super) fn waiting_call(&self) -> Option<&Call> {
        self.calls.iter().find(|call| call.status == CallStatus::Unconfirmed)
    }

    /// Whether its earlier rounds of calls have reached `maxToolRounds`.
    pub(super) fn has_exhausted_tools(&self, options: &Options) -> bool {
        let earlier = &self.calls[..self.calls.len() - self.current_calls().len()];
        earlier.chunk_by(|a, b| a.round == b.round).count() >= options.max_tool_rounds as usize
    }

    pub(super) fn tool_requested(
        &mut self,
        request: &Id,
        call: &Id,
        name: &Id,
        arguments: Result<&str, CallProblem>,
        cx: &mut Cx,
    ) -> Verdict {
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
        call.result = arguments.err().map(|problem| problem.result().into());
        call.round = self.rounds.len() as u32;
        self.calls.push(call);
        self.await_model(cx);
        if self.phase.is_replying() {
            self.announce_call(self.calls.len() - 1, cx);
        }
        Ok(())
    }

    pub(super) fn announce_call(&mut self, index: usize, cx: &mut Cx) {
        if self.calls[index].result.is_some() {
            self.calls[index].status = CallStatus::Finished;
            cx.context_changed = true;
            return;
        }
        let is_authorized = cx.options.read_only_tools.contains(&self.calls[index].name);
        self.advance_call(index, is_authorized, cx);
    }

    /// Runs the call if it is authorized, and otherwise asks the user.
    fn advance_call(&mut self, index: usize, is_authorized: bool, cx: &mut Cx) {
        let call = &mut self.calls[index];
        let (turn_id, call_id) = (self.id.clone(), call.call_id.clone());
        let (name, arguments) = (call.name.clone(), call.arguments.clone());
        let (status, timeout, effect) = if is_authorized {
            (
                CallStatus::Running,
                cx.options.tool_ms,
                Effect::RunTool { turn_id, call_id, name, arguments },
            )
        } else {
            (
                CallStatus::Unconfirmed,
                cx.options.confirm_ms,
                Effect::ConfirmTool { turn_id, call_id, name, arguments },
            )
        };
        if is_authorized {
            cx.context_changed = true;
        } else {
            call.shown_before = cx.next_seq;
        }
        call.status = status;
        call.deadline = timeout.after(cx.at);
        cx.effects.push(effect);
    }

    fn call_in(&self, wanted: CallStatus, id: &Id) -> Result<usize, NotApplied> {
        let index =
            self.calls.iter().position(|call| call.call_id == *id).ok_or(Reason::UnknownCall)?;
        let reason = match self.calls[index].status {
            status if status == wanted => return Ok(index),
            CallStatus::Held | CallStatus::Unconfirmed | CallStatus::Dropped => Reason::WrongPhase,
            CallStatus::Running | CallStatus::Finished | CallStatus::Declined => Reason::Duplicate,
        };
        Err(reason.into())
    }

    pub(super) fn tool_confirmed(&mut self, id: &Id, cx: &mut Cx) -> Verdict {
        let index = self.call_in(CallStatus::Unconfirmed, id)?;
        self.advance_call(index, true, cx);
        Ok(())
    }

    pub(super) fn tool_declined(&mut self, id: &Id, cx: &mut Cx) -> Verdict {
        let index = self.call_in(CallStatus::Unconfirmed, id)?;
        self.settle_call(index, CallStatus::Declined, cx);
        Ok(())
    }

    pub(super) fn tool_finished(&mut self, id: &Id, result: &str, cx: &mut Cx) -> Verdict {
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
    pub(super) fn next_round_if_ready(&mut self, cx: &mut Cx) {
        let was_played =
            self.phase == Phase::Thinking || (self.phase == Phase::Speaking && !self.has_speech());
        let is_answered =
            |call: &Call| matches!(call.status, CallStatus::Finished | CallStatus::Declined);
        if was_played
            && self.reply.is_completed()
            && self.made_calls()
            && self.current_calls().iter().all(is_answered)
        {
            self.ask_again(cx);
        }
    }

    /// Starts a new request. One that made calls or was partly heard stays as a round.
    pub(super) fn ask_again(&mut self, cx: &mut Cx) {
        if self.made_calls() || self.delivered_assistant_text.is_some() {
            self.rounds.push(self.delivered_assistant_text.take().unwrap_or_default());
        }
        self.clear_request();
        self.generate(cx);
    }
}
