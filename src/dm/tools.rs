//! The AI's tool calls. One that may change something runs only once it is confirmed, and at most once.

use super::apply::{Change, Transition};
use super::{CallReport, Effect, HandoffReason, History, Mode, Reason, State, Status, StatusCode};
use crate::error::require;
use crate::{Id, Millis};
use serde::{Deserialize, Serialize};
use std::mem::take;

/// The most calls that one model request may make.
pub(super) const MAX_CALLS: usize = 100;

const NO_ANSWER: &str = "The call gave no result in time.";

/// What a call needs before it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Approval {
    /// Nothing, because it changes nothing.
    ReadOnly,
    /// Nothing, because the app has confirmed it in advance.
    Granted,
    /// The user's confirmation.
    #[default]
    User,
    /// The user's confirmation. If they do not answer, the conversation goes to a person.
    UserOrPerson,
}

/// A call that the model asks for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    /// Unique in the conversation, because a confirmation names a call by nothing else.
    pub call_id: Id,
    /// The tool.
    pub name: Id,
    /// JSON text.
    pub arguments: String,
    /// Default `"user"`.
    #[serde(default)]
    pub approval: Approval,
    /// Why it cannot run. The model reads this as its result, and nobody is asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

impl ToolCall {
    pub(super) fn needs_the_user(&self) -> bool {
        self.fault.is_none() && matches!(self.approval, Approval::User | Approval::UserOrPerson)
    }
}

/// Where a call stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CallStatus {
    /// It waits for the user.
    Unconfirmed,
    /// It has been started, and has no result yet.
    Running,
    /// It has a result.
    Finished,
    /// The user refused it.
    Declined,
    /// The conversation moved on first. It changed nothing, and never runs.
    Dropped,
    /// Its outcome was lost, so it may or may not have taken effect.
    Unknown,
}

/// A call that waits for the user or runs. The host's transcript keeps the calls that are over.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct OpenCall {
    /// Its id.
    pub call_id: Id,
    /// The tool.
    pub name: Id,
    /// JSON text, until it runs.
    pub arguments: String,
    /// What it needs before it runs.
    pub approval: Approval,
    /// `unconfirmed` or `running`.
    pub status: CallStatus,
    /// When the wait for the user, or for the result, runs out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Millis>,
}

/// A call for the transcript, as the model made it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct MadeCall {
    pub name: Id,
    pub arguments: String,
    pub epoch: u32,
    pub reply_to_message_id: Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<History>,
}

/// What one event did to one call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CallChange {
    /// The call.
    pub call_id: Id,
    /// Where it stands now.
    pub status: CallStatus,
    /// Present if the call is new.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub made: Option<MadeCall>,
    /// What the model will read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    /// The user's answer, to keep in the transcript as a system message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<Status>,
}

impl State {
    pub(super) fn unconfirmed_calls(&self) -> impl Iterator<Item = &OpenCall> {
        self.calls.iter().filter(|call| call.status == CallStatus::Unconfirmed)
    }

    pub(super) fn awaits_confirmation(&self) -> bool {
        self.unconfirmed_calls().next().is_some()
    }

    pub(super) fn has_used_up_tools(&self) -> bool {
        self.tool_rounds >= self.options.max_tool_rounds
    }
}

impl Change<'_> {
    pub(super) fn require_new_ids(&self, calls: &[ToolCall]) -> Transition {
        let repeats = |at: usize| calls[..at].iter().any(|call| call.call_id == calls[at].call_id);
        require(!(0..calls.len()).any(repeats), Reason::Duplicate)
    }

    /// Starts the calls that need nobody, and asks the user about the others. `modelMs` rests meanwhile.
    pub(super) fn open_calls(&mut self, calls: Vec<ToolCall>) {
        let Some(question) = self.state.authority.question() else {
            return;
        };
        self.mark_answered();
        self.state.tool_rounds += 1;
        for call in calls {
            self.open_call(call, &question);
        }
        if self.state.awaits_confirmation() {
            self.show(StatusCode::ConfirmationRequired);
        }
        self.go_on_after_calls();
    }

    fn open_call(&mut self, call: ToolCall, question: &Id) {
        let needs_the_user = call.needs_the_user();
        let ToolCall { call_id, name, arguments, approval, fault } = call;
        let status = CallStatus::Unconfirmed;
        self.record(&call_id, status).made = Some(MadeCall {
            name: name.clone(),
            arguments: arguments.clone(),
            epoch: self.state.epoch,
            reply_to_message_id: question.clone(),
            history: self.state.history_label(),
        });
        if fault.is_some() {
            self.record(&call_id, CallStatus::Finished).result = fault;
            return;
        }
        let deadline = self.state.options.confirm_ms.after(self.at);
        self.state.calls.push(OpenCall { call_id, name, arguments, approval, status, deadline });
        if !needs_the_user {
            self.run_call(self.state.calls.len() - 1);
        }
    }

    fn run_call(&mut self, index: usize) {
        let Some(source_message_id) = self.state.authority.question() else {
            return;
        };
        let call = &mut self.state.calls[index];
        call.status = CallStatus::Running;
        call.deadline = self.state.options.tool_ms.after(self.at);
        let call_id = call.call_id.clone();
        self.outcome.effects.push(Effect::RunTool {
            call_id: call_id.clone(),
            name: call.name.clone(),
            arguments: take(&mut call.arguments),
            read_only: call.approval == Approval::ReadOnly,
            source_message_id,
        });
        self.record(&call_id, CallStatus::Running);
    }

    /// Notes a call's new status in the outcome, which has one entry for each call.
    fn record(&mut self, call_id: &Id, status: CallStatus) -> &mut CallChange {
        let calls = &mut self.outcome.calls;
        let index = calls.iter().position(|call| call.call_id == *call_id).unwrap_or_else(|| {
            let call_id = call_id.clone();
            calls.push(CallChange { call_id, status, made: None, result: None, notice: None });
            calls.len() - 1
        });
        calls[index].status = status;
        &mut calls[index]
    }

    fn find_call(&self, call_id: &Id, status: CallStatus) -> Result<usize, Reason> {
        let is_sought = |call: &OpenCall| call.call_id == *call_id && call.status == status;
        self.state.calls.iter().position(is_sought).ok_or(Reason::Stale)
    }

    pub(super) fn tool_confirmed(
        &mut self,
        call_id: &Id,
        report: Option<&CallReport>,
    ) -> Transition {
        let index = self.find_call(call_id, CallStatus::Unconfirmed)?;
        self.hear_answer(report)?;
        self.run_call(index);
        self.record(call_id, CallStatus::Running).notice = Some(StatusCode::ToolConfirmed.into());
        Ok(())
    }

    pub(super) fn tool_declined(
        &mut self,
        call_id: &Id,
        report: Option<&CallReport>,
    ) -> Transition {
        let index = self.find_call(call_id, CallStatus::Unconfirmed)?;
        self.hear_answer(report)?;
        self.state.calls.remove(index);
        self.record(call_id, CallStatus::Declined).notice = Some(StatusCode::ToolDeclined.into());
        self.go_on_after_calls();
        Ok(())
    }

    pub(super) fn tool_finished(&mut self, call_id: &Id, result: &str) -> Transition {
        self.state.calls.remove(self.find_call(call_id, CallStatus::Running)?);
        self.record(call_id, CallStatus::Finished).result = Some(result.into());
        self.go_on_after_calls();
        Ok(())
    }

    /// A running call will give no result. If it may have changed something, a person must find out.
    pub(super) fn tool_lost(&mut self, call_id: &Id) -> Transition {
        let index = self.find_call(call_id, CallStatus::Running)?;
        if self.state.calls[index].approval == Approval::ReadOnly {
            return self.tool_finished(call_id, NO_ANSWER);
        }
        self.state.calls.remove(index);
        self.record(call_id, CallStatus::Unknown);
        match self.state.mode() {
            // The owner sees the call's status in the transcript.
            Mode::HumanActive => {}
            Mode::HandoffPending => self.escalate(HandoffReason::ToolUnknown),
            _ => self.hand_off(HandoffReason::ToolUnknown),
        }
        Ok(())
    }

    /// After a restart, the calls that were running have lost their results.
    pub(super) fn lose_running_calls(&mut self) {
        for call in self.state.calls.clone() {
            // It is refused for an unconfirmed call, and for one that an earlier loss has dropped.
            let _ = self.tool_lost(&call.call_id);
        }
    }

    pub(super) fn confirmation_expired(&mut self) {
        let needs_person =
            self.state.unconfirmed_calls().any(|call| call.approval == Approval::UserOrPerson);
        self.drop_unconfirmed_calls();
        if needs_person {
            self.hand_off(HandoffReason::ToolUnconfirmed);
        } else if self.state.calls.is_empty() {
            self.finish_reply();
        }
    }

    pub(super) fn drop_unconfirmed_calls(&mut self) {
        self.drop_calls(|call| call.status == CallStatus::Unconfirmed);
    }

    /// Drops every call but those that may be changing something, which outlive their reply.
    pub(super) fn void_calls(&mut self) {
        self.drop_calls(|call| {
            call.status == CallStatus::Unconfirmed || call.approval == Approval::ReadOnly
        });
    }

    fn drop_calls(&mut self, is_dropped: fn(&OpenCall) -> bool) {
        for call in take(&mut self.state.calls) {
            if is_dropped(&call) {
                self.record(&call.call_id, CallStatus::Dropped);
            } else {
                self.state.calls.push(call);
            }
        }
    }

    /// Once no call is open, the model reads the results, and any message that came meanwhile.
    fn go_on_after_calls(&mut self) {
        if !self.state.calls.is_empty() {
            return;
        }
        let question = self.state.authority.question();
        match (question, &self.state.queued_message_id) {
            (Some(question), None) => self.generate(&question),
            (Some(_), Some(_)) => self.finish_reply(),
            (None, _) => self.answer_queued(),
        }
    }
}
