//! Reading a stored state, and what must hold of it.

use super::delivery::MAX_ATTEMPTS;
use super::messages::REMEMBERED_READERS;
use super::state::{REMEMBERED_IDS, StateFields};

use super::tools::{CallStatus, MAX_CALLS, OpenCall};
use super::{Authority, Draft, Mode, State};
use crate::error::invariant;
use crate::text::check_length;
use crate::{Error, ErrorCode};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const WRONG_MODE: &str = "does not fit the mode";

fn needed<T>(field: &mut Option<T>, name: &str) -> Result<T, Error> {
    field.take().ok_or_else(|| {
        Error::new(ErrorCode::InvalidState, name, "is missing, and the mode needs it")
    })
}

impl StateFields {
    fn take_draft(&mut self) -> Result<Draft, Error> {
        let draft = needed(&mut self.draft, "draft")?;
        check_length("draft.text", &draft.text)?;
        invariant(
            needed(&mut self.turn_id, "turnId")? == draft.turn_id,
            "draft.turnId",
            "differs from turnId",
        )?;
        Ok(draft)
    }

    /// Takes the fields that the mode owns, and refuses any that it leaves.
    fn take_authority(&mut self) -> Result<Authority, Error> {
        let authority = match self.mode {
            Mode::ConsentRequired => Authority::ConsentRequired,
            Mode::AiReady => Authority::AiReady,
            Mode::AiGenerating => {
                Authority::AiGenerating { turn_id: needed(&mut self.turn_id, "turnId")? }
            }
            Mode::Moderating => Authority::Moderating { draft: self.take_draft()? },
            Mode::BotSending => Authority::BotSending { draft: self.take_draft()? },
            Mode::DeliveryUnknown => Authority::DeliveryUnknown { draft: self.take_draft()? },
            Mode::HandoffPending => Authority::HandoffPending {
                handoff_reason: needed(&mut self.handoff_reason, "handoffReason")?,
                pending_agent_label: self
                    .pending_agent_label
                    .take_if(|_| self.pending_agent_id.is_some()),
                pending_agent_id: self.pending_agent_id.take(),
            },
            Mode::HumanActive => Authority::HumanActive {
                agent_id: needed(&mut self.agent_id, "agentId")?,
                agent_label: self.agent_label.take(),
            },
            Mode::Ended => Authority::Ended,
        };
        for (name, is_left) in [
            ("turnId", self.turn_id.is_some()),
            ("draft", self.draft.is_some()),
            ("agentId", self.agent_id.is_some()),
            ("agentLabel", self.agent_label.is_some()),
            ("handoffReason", self.handoff_reason.is_some()),
            ("pendingAgentId", self.pending_agent_id.is_some()),
            ("pendingAgentLabel", self.pending_agent_label.is_some()),
        ] {
            invariant(!is_left, name, WRONG_MODE)?;
        }
        Ok(authority)
    }

    pub(crate) fn load(mut self) -> Result<State, Error> {
        let authority = self.take_authority()?;
        let state = State::from_fields(self, authority);
        state.check()?;
        Ok(state)
    }
}

impl State {
    fn check(&self) -> Result<(), Error> {
        let (mode, turn_id) = (self.mode(), self.authority.turn_id());
        invariant(
            turn_id.is_none_or(|id| id.message_id().is_some()),
            "turnId",
            "names no message",
        )?;
        let is_parked = self.is_parked();
        let send_fits = match &self.send {
            None => !mode.is_sending() && (!is_parked || self.speaking_lease.is_some()),
            Some(send)
                if !(1..=MAX_ATTEMPTS).contains(&send.sends) || send.lookups > MAX_ATTEMPTS =>
            {
                false
            }
            Some(send) if mode.is_sending() => {
                let is_this_turn = send.epoch == self.epoch && Some(&send.turn_id) == turn_id;
                is_this_turn && (send.lookups > 0) == (mode == Mode::DeliveryUnknown)
            }
            Some(send) => send.epoch < self.epoch && !mode.is_drafting(),
        };
        let is_held_up = self.send.is_some() || !self.calls.is_empty();
        let is_busy = mode.is_drafting() || (mode.is_ai() && is_held_up);
        let waits = mode.is_drafting() || (mode.is_attended() && !is_parked);

        let may_close = (self.authority.draft().is_some() || self.has_model_finished())
            && self.queued_message_id.is_none();
        let is_generating = mode == Mode::AiGenerating;
        let has_output = self.writing.is_some() || self.authority.draft().is_some();
        let call_fits = |call: &OpenCall| match call.status {
            CallStatus::Unconfirmed => is_generating && !has_output,
            CallStatus::Running => !has_output,
            _ => false,
        };
        for (name, fits) in [
            ("send", send_fits),
            ("consent", mode.is_ai() || self.consent.is_none()),
            ("queuedMessageId", is_busy || self.queued_message_id.is_none()),
            ("personNeeded", mode.is_attended() || !self.person_needed),
            ("deadline", waits || self.deadline.is_none()),
            ("closing", may_close || self.closing.is_none()),
            ("summary", mode.is_attended() || self.summary.is_none()),
            ("writing", is_generating || self.writing.is_none()),
            ("calls", self.calls.iter().all(call_fits)),
            ("agentTypingUntil", mode == Mode::HumanActive || self.agent_typing_until.is_none()),
            ("optedOut", !(mode.is_ai() && self.opted_out)),
        ] {
            invariant(fits, name, WRONG_MODE)?;
        }
        let is_in_range = self.spoken_replies().iter().all(|reply| reply.heard <= reply.released);
        invariant(is_in_range, "call.replies", "has more heard than released")?;
        invariant(self.calls.len() <= MAX_CALLS, "calls", "is too long")?;
        invariant(self.read_marks.len() <= REMEMBERED_READERS, "readMarks", "is too long")?;
        invariant(self.user_message_ids.len() <= REMEMBERED_IDS, "userMessageIds", "is too long")?;
        invariant(self.agent_message_ids.len() <= REMEMBERED_IDS, "agentMessageIds", "is too long")
    }
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_fields().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for State {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StateFields::deserialize(deserializer)?.load().map_err(de::Error::custom)
    }
}
