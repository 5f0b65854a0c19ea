//! The one way in: each event to the transition that handles it.

use super::state::REMEMBERED_IDS;
use super::{
    Authority, Effect, Event, HandoffReason, Mode, Outcome, Reason, Rejection, State, Status,
    StatusCode,
};
use crate::error::require;
use crate::text::check_length;
use crate::{Error, Id, Millis};

/// A transition makes all of its checks before its first change.
pub(super) type Applied = Result<(), Reason>;

/// One event being applied.
pub(super) struct Step<'a> {
    pub state: &'a mut State,
    pub at: Option<Millis>,
    pub outcome: Outcome,
    next_epoch: u32,
}

impl State {
    /// Applies an event that has no time, so it arms no deadline.
    ///
    /// An event that does not apply is [rejected](Outcome::rejected), and one that passes a limit
    /// is an error. Neither changes the state.
    pub fn apply(&mut self, event: Event) -> Result<Outcome, Error> {
        self.step(&event, None)
    }

    /// Applies an event that happened `at`.
    pub fn apply_at(&mut self, event: Event, at: Millis) -> Result<Outcome, Error> {
        self.step(&event, Some(at))
    }

    pub(crate) fn step(&mut self, event: &Event, at: Option<Millis>) -> Result<Outcome, Error> {
        if let Some((field, text)) = event.text() {
            check_length(field, text)?;
        }
        let next_epoch = self
            .epoch
            .checked_add(1)
            .ok_or_else(|| Error::limit("epoch", "can rise no further"))?;
        let mut step = Step { state: self, at, outcome: Outcome::default(), next_epoch };
        Ok(match step.route(event) {
            Ok(()) => step.outcome,
            Err(reason) => {
                Outcome { rejected: Some(self.rejection(event, reason)), ..Outcome::default() }
            }
        })
    }

    fn rejection(&self, event: &Event, reason: Reason) -> Rejection {
        let names_owner = matches!(reason, Reason::AlreadyClaimed | Reason::NotOwner);
        Rejection {
            reason,
            event_type: event.type_name(),
            conversation_id: self.conversation_id.clone(),
            mode: self.mode(),
            epoch: self.epoch,
            turn_id: event.ai_turn().map(|(_, turn_id)| turn_id.clone()),
            message_id: event.message_id().cloned(),
            agent_id: event.agent_id().cloned(),
            owner: self.authority.claimant().filter(|_| names_owner).cloned(),
        }
    }
}

impl Step<'_> {
    fn route(&mut self, event: &Event) -> Applied {
        use Event as E;
        self.admit(event)?;
        match event {
            E::UserOptedIn { epoch, message_id } => self.user_opted_in(*epoch, message_id.as_ref()),
            E::UserOptedOut => self.user_opted_out(),
            E::UserMessage { message_id, requires_human } => {
                self.user_message(message_id, *requires_human)
            }
            E::UserCancelledReply { epoch } => self.user_cancelled_reply(*epoch),
            E::RequestHuman => self.request_human(),
            E::UserCancelledRequest { epoch } => self.user_cancelled_request(*epoch),
            E::AiDrafted { text, .. } => self.ai_drafted(text),
            E::AiFailed { .. } => self.ai_failed(),
            E::AiRecommendedHuman { .. } => self.ai_recommended_human(),
            E::ModerationApproved { .. } => self.moderation_approved(),
            E::ModerationRejected { reason, .. } => self.moderation_rejected(*reason),
            E::BotDelivered { .. } => self.bot_delivered(),
            E::BotSendFailed { retryable, attempt, .. } => {
                self.bot_send_failed(*retryable, *attempt)
            }
            E::BotDeliveryUnknown { attempt, .. } => self.bot_delivery_unknown(*attempt),
            E::DeliveryReconciled { delivered, attempt, .. } => {
                self.delivery_reconciled(*delivered, *attempt)
            }
            E::HumanClaimed { agent_id, agent_label, epoch, takeover } => {
                self.human_claimed(agent_id, agent_label.clone(), *epoch, *takeover)
            }
            E::HumanMessage { agent_id, epoch, message_id } => {
                self.human_message(agent_id, *epoch, message_id)
            }
            E::LeaseRenewed { agent_id, epoch } => self.lease_renewed(agent_id, *epoch),
            E::HumanTransferred { epoch, to_agent_id, agent_label, agent_id } => {
                self.human_transferred(agent_id.as_ref(), *epoch, to_agent_id, agent_label.clone())
            }
            E::HumanReleased { agent_id, epoch } => self.human_released(agent_id.as_ref(), *epoch),
            E::Recovered => self.recovered(),
            E::End { epoch } => self.end(*epoch),
            E::Reopened => self.reopened(),
            E::Tick { at } => self.tick(*at),
        }
    }

    /// Turns away what comes after the end, and answers to a reply that was voided.
    fn admit(&self, event: &Event) -> Applied {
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
        let outlives_end = matches!(event, E::Reopened | E::Recovered | E::Tick { .. });
        require(state.mode() != Mode::Ended || outlives_end, Reason::Ended)?;
        let Some((epoch, turn_id)) = event.ai_turn() else { return Ok(()) };
        require(epoch == state.epoch && Some(turn_id) == state.authority.turn_id(), Reason::Stale)?;
        require(!is_delivery, Reason::WrongMode)
    }

    pub(super) fn require_mode(&self, fits: fn(Mode) -> bool) -> Applied {
        require(fits(self.state.mode()), Reason::WrongMode)
    }

    pub(super) fn require_epoch(&self, epoch: Option<u32>) -> Applied {
        require(epoch.is_none_or(|epoch| epoch == self.state.epoch), Reason::Stale)
    }

    /// Enters a mode within the same epoch. The old mode's deadline lapses.
    pub(super) fn enter(&mut self, authority: Authority) {
        self.state.authority = authority;
        self.state.deadline = None;
        if !self.state.mode().is_drafting() {
            self.state.restarts = 0;
        }
    }

    /// Enters a mode under the next epoch, which voids every unfinished reply.
    pub(super) fn advance(&mut self, authority: Authority) {
        self.state.epoch = self.next_epoch;
        self.state.queued_message_id = None;
        self.enter(authority);
        if !self.state.mode().is_ai() {
            self.state.consent = None;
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

    pub(super) fn hand_off(&mut self, reason: HandoffReason) {
        self.wait_for_claim(reason);
        self.announce(StatusCode::PersonRequested);
    }

    pub(super) fn wait_for_claim(&mut self, reason: HandoffReason) {
        self.advance(Authority::waiting(reason));
        self.state.deadline = self.state.options.wait_ms.after(self.at);
        self.notify_humans(reason);
    }

    pub(super) fn notify_humans(&mut self, reason: HandoffReason) {
        self.emit(Effect::NotifyHumans {
            conversation_id: self.state.conversation_id.clone(),
            reason,
        });
    }

    fn end(&mut self, epoch: Option<u32>) -> Applied {
        self.require_epoch(epoch)?;
        self.advance(Authority::Ended);
        self.state.person_needed = false;
        self.state.last_status = None;
        self.outcome.notice = Some(StatusCode::Ended.into());
        Ok(())
    }

    fn reopened(&mut self) -> Applied {
        self.require_mode(|mode| mode == Mode::Ended)?;
        self.advance(Authority::ConsentRequired);
        self.outcome.notice = Some(StatusCode::ConsentRequired.into());
        Ok(())
    }

    fn recovered(&mut self) -> Applied {
        // Read first: a handoff that the recovery itself causes notifies by itself.
        let authority = &self.state.authority;
        let unclaimed = authority.handoff_reason().filter(|_| authority.claimant().is_none());
        if self.state.mode().is_drafting() {
            self.redraft();
        } else {
            self.lose_track_of_send();
        }
        if let Some(reason) = unclaimed {
            self.notify_humans(reason);
        }
        Ok(())
    }
}

/// Adds a message id to the last few, unless it is among them.
pub(super) fn remember(ids: &mut Vec<Id>, id: &Id) -> Applied {
    require(!ids.contains(id), Reason::Duplicate)?;
    if ids.len() == REMEMBERED_IDS {
        ids.remove(0);
    }
    ids.push(id.clone());
    Ok(())
}
