//! The one way in: each event to the transition that handles it.

use super::delivery::SendReport;
use super::handoff::Occasion;
use super::party::{Action, Actor};
use super::state::REMEMBERED_IDS;
use super::{
    Authority, Effect, Ending, Event, Mode, Outcome, Party, Reason, Rejection, State, Status,
    StatusCode, Stored,
};
use crate::error::require;
use crate::{Error, Id, Millis};
use serde::Deserialize;

/// A transition makes all of its checks before its first change.
pub(super) type Transition = Result<(), Reason>;

/// What a host knows about an event. In JSON these fields stand beside the event's own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Envelope {
    /// When it happened. An event with no time arms no deadline.
    pub at: Option<Millis>,
    /// Who sent it. An event from nobody is trusted.
    pub by: Option<Party>,
    /// The message with the event's `messageId`, if the transcript holds one.
    pub stored: Option<Stored>,
    /// The place that the event's new message will have in the transcript.
    pub position: Option<u32>,
}

/// One event being applied.
pub(super) struct Change<'a> {
    pub state: &'a mut State,
    pub at: Option<Millis>,
    pub position: Option<u32>,
    pub outcome: Outcome,
    next_epoch: u32,
}

impl State {
    /// Applies a trusted event that has no time, so it arms no deadline.
    ///
    /// An event that does not apply is [rejected](Outcome::rejected), and one that passes a limit
    /// is an error. Neither changes the state.
    pub fn apply(&mut self, event: Event) -> Result<Outcome, Error> {
        self.apply_with(&event, &Envelope::default())
    }

    /// Applies a trusted event that happened `at`.
    pub fn apply_at(&mut self, event: Event, at: Millis) -> Result<Outcome, Error> {
        self.apply_with(&event, &Envelope { at: Some(at), ..Envelope::default() })
    }

    /// Applies an event with all that the host knows about it.
    pub fn apply_with(&mut self, event: &Event, envelope: &Envelope) -> Result<Outcome, Error> {
        event.check_texts()?;
        let next_epoch = self
            .epoch
            .checked_add(1)
            .ok_or_else(|| Error::limit("epoch", "can rise no further"))?;
        let Envelope { at, position, .. } = *envelope;
        let mut change =
            Change { state: self, at, position, outcome: Outcome::default(), next_epoch };
        let applied = change
            .admit(event, envelope)
            .and_then(|actor| change.route(event, actor, envelope.stored.as_ref()));
        let mut outcome = match applied {
            Ok(()) => {
                change.await_device();
                Outcome { history: change.state.history_label(), ..change.outcome }
            }
            Err(reason) => self.rejecting(event, envelope.by.as_ref(), reason),
        };
        outcome.routine |= match event {
            Event::Typing { .. } | Event::MarkRead { .. } => true,
            Event::CallReported { .. } => outcome.rejected.is_some(),
            _ => false,
        };
        Ok(outcome)
    }

    fn rejecting(&self, event: &Event, by: Option<&Party>, reason: Reason) -> Outcome {
        let names_owner = matches!(reason, Reason::AlreadyClaimed | Reason::NotOwner);
        let sender = by.and_then(|party| Actor::of(party).agent_id());
        let rejection = Rejection {
            reason,
            event_type: event.type_name(),
            conversation_id: self.conversation_id.clone(),
            mode: self.mode(),
            epoch: self.epoch,
            turn_id: event.ai_turn().map(|(_, turn_id)| turn_id.clone()),
            message_id: event.message_id(),
            agent_id: sender.or(event.agent_id()).cloned(),
            owner: self.authority.claimant().filter(|_| names_owner).cloned(),
        };
        Outcome { rejected: Some(rejection), ..Outcome::default() }
    }
}

impl Change<'_> {
    fn route(&mut self, event: &Event, actor: Actor, stored: Option<&Stored>) -> Transition {
        use Event as E;
        match event {
            E::UserOptedIn { epoch, message_id } => self.user_opted_in(*epoch, message_id.as_ref()),
            E::UserOptedOut => self.user_opted_out(),
            E::UserMessage { message_id, requires_human, revision, report } => {
                self.user_message(message_id, *requires_human, *revision, report.as_ref())
            }
            E::UserCancelledReply { epoch } => self.user_cancelled_reply(*epoch),
            E::RequestHuman => self.request_human(),
            E::UserCancelledRequest { epoch } => self.user_cancelled_request(*epoch),

            E::AiDrafted { text, attached, .. } => self.ai_drafted(text, *attached),
            E::AiAttached { text, .. } => self.ai_drafted(text, true),
            E::AiDelta { offset, text, unmoderated, .. } => {
                self.ai_delta(*offset, text, *unmoderated)
            }
            E::AiCompleted { offset, text, calls, silent, unmoderated, .. } => {
                self.ai_completed(*offset, text, calls, *silent, *unmoderated)
            }
            E::AiHandedOff { say, summary, queue, .. } => self.ai_handed_off(say, summary, queue),
            E::AiQueued { wait_ms, .. } => self.ai_queued(*wait_ms),
            E::AiStarted { .. } => self.ai_started(),
            E::AiActive { .. } => self.ai_active(),
            E::AiFailed { .. } => self.ai_failed(),
            E::AiRecommendedHuman { .. } => self.ai_recommended_human(),
            E::ModerationApproved { offset, .. } => self.moderation_approved(*offset),
            E::ModerationRejected { reason, .. } => self.moderation_rejected(*reason),

            E::ToolConfirmed { call_id, report } => self.tool_confirmed(call_id, report.as_ref()),
            E::ToolDeclined { call_id, report } => self.tool_declined(call_id, report.as_ref()),
            E::ToolFinished { call_id, result } => self.tool_finished(call_id, result),
            E::ToolLost { call_id } => self.tool_lost(call_id),

            E::CallStarted { call_id } => self.call_started(call_id),
            E::CallReported { report } => self.call_reported(report),
            E::CallEnded { report } => self.call_ended(report),

            E::BotDelivered { .. } => self.bot_delivered(),
            E::BotSendFailed { retryable, attempt, .. } => {
                self.bot_send_failed(*retryable, *attempt)
            }
            E::BotDeliveryUnknown { attempt, .. } => self.bot_delivery_unknown(*attempt),
            E::DeliveryReconciled { delivered, attempt, .. } => {
                self.delivery_reconciled(*delivered, *attempt)
            }

            E::HumanClaimed { agent_id, agent_label, epoch, .. } => {
                self.human_claimed(agent_id, agent_label.clone(), *epoch)
            }
            E::HumanMessage { agent_id, epoch, message_id } => {
                self.human_message(agent_id, *epoch, message_id)
            }
            E::NoteAdded { agent_id, message_id } => self.note_added(agent_id, message_id),
            E::LeaseRenewed { epoch, .. } => self.lease_renewed(*epoch),
            E::HumanTransferred { epoch, to_agent_id, agent_label, .. } => {
                self.human_transferred(*epoch, to_agent_id, agent_label.clone())
            }
            E::HumanReleased { epoch, .. } => self.human_released(*epoch),
            E::SupervisorReleased { epoch, .. } => self.human_released(Some(*epoch)),
            E::HumanRequeued { epoch, queue, .. } | E::SupervisorRequeued { epoch, queue, .. } => {
                self.human_requeued(*epoch, queue)
            }
            E::Routed { epoch, queue } => self.routed(*epoch, queue),

            E::Typing { note } => self.typing(actor, *note),
            E::MarkRead { message_id } => self.mark_read(actor, message_id, stored),
            E::MessageErased { message_id } => self.message_erased(actor, message_id, stored),
            E::NoticePosted { .. } => Ok(()),

            E::End { epoch } => self.end(*epoch),
            E::HumanEnded { epoch, .. } | E::SupervisorEnded { epoch, .. } => {
                self.end(Some(*epoch))
            }
            E::Reopened => self.reopened(),
            E::Recovered => self.recovered(),
            E::Tick { at } => self.tick(*at),
        }
    }

    /// Makes the checks that many events share, and says who acts.
    fn admit<'a>(&self, event: &'a Event, envelope: &'a Envelope) -> Result<Actor<'a>, Reason> {
        let actor = self.state.actor(event, envelope.by.as_ref())?;
        let is_new = match event {
            Event::UserMessage { message_id, revision, .. }
                if self.state.is_revision(message_id, *revision) =>
            {
                true
            }
            _ => event.new_message_id().is_none() || envelope.stored.is_none(),
        };
        require(is_new, Reason::Duplicate)?;
        match Action::of(event, actor) {
            Some(action) => self.state.allows(action, actor)?,
            None => self.admit_hosts(event)?,
        }
        Ok(actor)
    }

    /// Turns away a host's event that comes after the end, or that answers a reply that was voided.
    fn admit_hosts(&self, event: &Event) -> Transition {
        use Event as E;
        let state = &self.state;
        let is_delivery = matches!(
            event,
            E::BotDelivered { .. }
                | E::BotSendFailed { .. }
                | E::BotDeliveryUnknown { .. }
                | E::DeliveryReconciled { .. }
        );
        let in_flight = state.send.as_ref().map(|send| (send.epoch, &send.turn_id));
        if is_delivery && event.ai_turn() == in_flight {
            return Ok(());
        }
        let outlives_end = matches!(
            event,
            E::Recovered
                | E::Tick { .. }
                | E::NoticePosted { .. }
                | E::ToolFinished { .. }
                | E::ToolLost { .. }
        );
        require(state.mode() != Mode::Ended || outlives_end, Reason::Ended)?;
        let Some((epoch, turn_id)) = event.ai_turn() else { return Ok(()) };
        require(epoch == state.epoch && Some(turn_id) == state.authority.turn_id(), Reason::Stale)?;
        require(!is_delivery, Reason::WrongMode)
    }

    pub(super) fn require_epoch(&self, epoch: Option<u32>) -> Transition {
        require(epoch.is_none_or(|epoch| epoch == self.state.epoch), Reason::Stale)
    }

    /// Enters a mode within the same epoch. The old mode's deadline lapses.
    pub(super) fn enter(&mut self, authority: Authority) {
        self.state.authority = authority;
        self.state.deadline = None;
        if !self.state.mode().is_drafting() {
            (self.state.restarts, self.state.tool_rounds) = (0, 0);
        }
    }

    /// Enters a mode under the next epoch, which voids every unfinished reply.
    pub(super) fn advance(&mut self, authority: Authority) {
        self.end_writing(Ending::Cut);
        self.void_calls();
        // What was said ahead of a tool call plays on during the same turn's next request.
        if authority.turn_id().is_none_or(|next| Some(next) != self.state.authority.turn_id()) {
            self.stop_replies();
        }
        let was_attended = self.state.mode().is_attended();
        let closing = self.state.closing.take();
        self.state.epoch = self.next_epoch;
        self.state.queued_message_id = None;
        self.state.agent_typing_until = None;
        self.enter(authority);
        let mode = self.state.mode();
        if !mode.is_ai() {
            self.state.consent = None;
        }
        if !mode.is_attended() {
            self.state.summary = None;
            self.state.person_needed = false;
        } else if !was_attended {
            self.brief_agents(closing);
        }
    }

    pub(super) fn emit(&mut self, effect: Effect) {
        self.outcome.effects.push(effect);
    }

    pub(super) fn show(&mut self, code: StatusCode) {
        self.state.last_status = Some(code);
        self.emit(Effect::ShowStatus { code, text: Status::from(code).text });
    }

    /// Shows a change of authority, and marks it for the transcript.
    pub(super) fn announce(&mut self, code: StatusCode) {
        self.show(code);
        self.outcome.notice = Some(code.into());
    }

    pub(super) fn end(&mut self, epoch: Option<u32>) -> Transition {
        self.require_epoch(epoch)?;
        self.advance(Authority::Ended);
        self.state.unanswered_message_id = None;
        self.state.last_status = None;
        self.outcome.notice = Some(StatusCode::Ended.into());
        Ok(())
    }

    pub(super) fn reopened(&mut self) -> Transition {
        // A state of format 1 may have kept this past the end.
        self.state.unanswered_message_id = None;
        if self.state.implies_consent() {
            self.turn_ai_on(None);
        } else {
            self.advance(Authority::ConsentRequired);
            self.outcome.notice = Some(StatusCode::ConsentRequired.into());
        }
        Ok(())
    }

    fn recovered(&mut self) -> Transition {
        // Read first: a handoff that the recovery itself causes notifies by itself.
        let unclaimed = self.state.authority.handoff_reason().filter(|_| self.state.is_waiting());
        self.drop_call();
        if self.state.mode().is_drafting() && self.state.calls.is_empty() {
            self.redraft();
        } else {
            self.follow(SendReport::Unknown);
        }
        if let Some(reason) = unclaimed {
            self.notify_humans(reason, Occasion::Handoff);
        }
        self.lose_running_calls();
        self.admit_parked_claim();
        Ok(())
    }
}

/// Adds a message id to the last few, unless it is among them.
pub(super) fn remember(ids: &mut Vec<Id>, id: &Id) -> Transition {
    require(!ids.contains(id), Reason::Duplicate)?;
    if ids.len() == REMEMBERED_IDS {
        ids.remove(0);
    }
    ids.push(id.clone());
    Ok(())
}
