//! The flat JSON form of a state, and what must hold of it.

use super::call::{Call, SpeakingLease, SpokenTurn};
use super::delivery::MAX_ATTEMPTS;
use super::messages::{REMEMBERED_READERS, ReadMark};
use super::options::StoredOptions;
use super::reply::ReplyCount;
use super::state::{Closing, REMEMBERED_IDS, SendInFlight};
use super::stream::{ModelFlow, Writing};
use super::tools::{CallStatus, MAX_CALLS, OpenCall};
use super::{Authority, Consent, Draft, HandoffReason, Mode, Options, State, StatusCode, TurnId};
use crate::error::invariant;
use crate::text::check_length;
use crate::wire::{Format, is_false, is_zero};
use crate::{Error, ErrorCode, Id, Millis};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const WRONG_MODE: &str = "does not fit the mode";

/// Every field that a state can have.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct StateFields {
    /// The version of the stored form.
    format: Format,
    /// The conversation.
    conversation_id: Id,
    /// Its rules, with defaults filled in.
    #[serde(deserialize_with = "StoredOptions::deserialize")]
    options: Options,
    /// Who may reply.
    mode: Mode,
    /// Rises whenever unfinished replies are voided.
    epoch: u32,
    /// What the opt-in now in force covers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    consent: Option<Consent>,
    /// The AI's reply in progress.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    turn_id: Option<TurnId>,
    /// That reply's text, from the draft until its delivery.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    draft: Option<Draft>,
    /// The agent who owns the conversation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    agent_id: Option<Id>,
    /// The owner's name or role.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    agent_label: Option<String>,
    /// Why the conversation waits for a person.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    handoff_reason: Option<HandoffReason>,
    /// The agent who joins when the AI's reply can no longer land or sound.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pending_agent_id: Option<Id>,
    /// That agent's name or role.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pending_agent_label: Option<String>,
    /// The bot message that has left and is not yet settled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    send: Option<SendInFlight>,
    /// When the mode's wait runs out: for the model, moderation, a claim, or the lease.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    deadline: Option<Millis>,
    /// How often the reply in progress was restarted.
    #[serde(default, skip_serializing_if = "is_zero")]
    restarts: u32,
    /// The newest message that waits for the reply in progress.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    queued_message_id: Option<Id>,
    /// The message that an opt-in may name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unanswered_message_id: Option<Id>,
    /// A rule or a blocked draft calls for a person, so the request cannot be cancelled.
    #[serde(default, skip_serializing_if = "is_false")]
    person_needed: bool,
    /// The last status that was announced.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    last_status: Option<StatusCode>,
    /// The user's last 128 message ids.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    user_message_ids: Vec<Id>,
    /// The agents' last 128 message ids.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    agent_message_ids: Vec<Id>,
    /// Present while the reply in progress is the AI's last line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    closing: Option<Closing>,
    /// The queue of the latest handoff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    queue: Option<Id>,
    /// The model's summary for the agents, until the person leaves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
    /// The user opted out, and has not opted in since. Kept only under implied consent or a longer history.
    #[serde(default, skip_serializing_if = "is_false")]
    opted_out: bool,
    /// The streamed reply in progress.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    writing: Option<Writing>,
    /// The tool calls that wait for the user or run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    calls: Vec<OpenCall>,
    /// How many requests of the reply in progress have called tools.
    #[serde(default, skip_serializing_if = "is_zero")]
    tool_rounds: u32,
    /// The AI's replies in each window of `maxReplies`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    reply_counts: Vec<ReplyCount>,
    /// Until when the user is shown as typing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    user_typing_until: Option<Millis>,
    /// Until when the owner is shown as typing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    agent_typing_until: Option<Millis>,
    /// The user's read mark.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    user_read: Option<ReadMark>,
    /// How far any agent has read, as the user is told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    agents_read: Option<ReadMark>,
    /// Each agent's own read mark.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    read_marks: Vec<ReadMark>,
    /// The call in progress.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    call: Option<Call>,
    /// The last lease that a call's device was granted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    speaking_lease: Option<SpeakingLease>,
    /// The user's newest message, if it was spoken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    spoken_turn: Option<SpokenTurn>,
}

impl From<&State> for StateFields {
    fn from(state: &State) -> Self {
        let authority = &state.authority;
        let (mut agent_id, mut agent_label, mut pending_agent_id, mut pending_agent_label) =
            Default::default();
        match authority.clone() {
            Authority::HumanActive { agent_id: id, agent_label: label } => {
                (agent_id, agent_label) = (Some(id), label)
            }
            Authority::HandoffPending {
                pending_agent_id: id, pending_agent_label: label, ..
            } => {
                (pending_agent_id, pending_agent_label) = (id, label);
            }
            _ => {}
        }
        Self {
            format: Format::V2,
            conversation_id: state.conversation_id.clone(),
            options: state.options,
            mode: state.mode(),
            epoch: state.epoch,
            consent: state.consent.clone(),
            turn_id: authority.turn_id().cloned(),
            draft: authority.draft().cloned(),
            agent_id,
            agent_label,
            handoff_reason: authority.handoff_reason(),
            pending_agent_id,
            pending_agent_label,
            send: state.send.clone(),
            deadline: state.deadline,
            restarts: state.restarts,
            queued_message_id: state.queued_message_id.clone(),
            unanswered_message_id: state.unanswered_message_id.clone(),
            person_needed: state.person_needed,
            last_status: state.last_status,
            user_message_ids: state.user_message_ids.clone(),
            agent_message_ids: state.agent_message_ids.clone(),
            closing: state.closing.clone(),
            queue: state.queue.clone(),
            summary: state.summary.clone(),
            opted_out: state.opted_out,
            writing: state.writing.clone(),
            calls: state.calls.clone(),
            tool_rounds: state.tool_rounds,
            reply_counts: state.reply_counts.clone(),
            user_typing_until: state.user_typing_until,
            agent_typing_until: state.agent_typing_until,
            user_read: state.user_read.clone(),
            agents_read: state.agents_read.clone(),
            read_marks: state.read_marks.clone(),
            call: state.call.clone(),
            speaking_lease: state.speaking_lease.clone(),
            spoken_turn: state.spoken_turn.clone(),
        }
    }
}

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
        let state = State {
            authority: self.take_authority()?,
            conversation_id: self.conversation_id,
            options: self.options,
            epoch: self.epoch,
            consent: self.consent,
            send: self.send,
            deadline: self.deadline,
            restarts: self.restarts,
            queued_message_id: self.queued_message_id,
            unanswered_message_id: self.unanswered_message_id,
            person_needed: self.person_needed,
            last_status: self.last_status,
            user_message_ids: self.user_message_ids,
            agent_message_ids: self.agent_message_ids,
            closing: self.closing,
            queue: self.queue,
            summary: self.summary,
            opted_out: self.opted_out,
            writing: self.writing,
            calls: self.calls,
            tool_rounds: self.tool_rounds,
            reply_counts: self.reply_counts,
            user_typing_until: self.user_typing_until,
            agent_typing_until: self.agent_typing_until,
            user_read: self.user_read,
            agents_read: self.agents_read,
            read_marks: self.read_marks,
            call: self.call,
            speaking_lease: self.speaking_lease,
            spoken_turn: self.spoken_turn,
        };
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
        let is_written =
            self.writing.as_ref().is_some_and(|writing| writing.flow == ModelFlow::Complete);
        let may_close =
            (self.authority.draft().is_some() || is_written) && self.queued_message_id.is_none();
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
        StateFields::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for State {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StateFields::deserialize(deserializer)?.load().map_err(de::Error::custom)
    }
}
