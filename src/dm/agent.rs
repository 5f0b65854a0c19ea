//! What agents do: claim, reply, transfer, requeue and release. `party.rs` has already checked who may.

use super::apply::{Change, Transition, remember};
use super::{Authority, HandoffReason, Reason, StatusCode};
use crate::Id;
use crate::error::require;

impl Change<'_> {
    pub(super) fn human_claimed(
        &mut self,
        agent: &Id,
        label: Option<String>,
        epoch: Option<u32>,
    ) -> Transition {
        self.require_epoch(epoch)?;
        let queue = self.state.queue.clone();
        let requested = self.state.authority.handoff_reason();
        let may_land = self.state.send.is_some() && !self.state.options.fenced;
        if !may_land && !self.state.may_be_audible(self.at) {
            self.join(agent.clone(), label, StatusCode::PersonJoined);
        } else {
            // The AI's reply could still land or sound, so the agent joins only when it is over.
            let parked = Authority::HandoffPending {
                handoff_reason: requested.unwrap_or(HandoffReason::Takeover),
                pending_agent_id: Some(agent.clone()),
                pending_agent_label: label,
            };
            match requested {
                Some(_) => self.enter(parked),
                None => self.advance(parked),
            }
        }
        // Nobody routes a takeover, so it stays in the queue through which the agent reached it.
        self.state.queue = self.state.queue.take().or(queue);
        Ok(())
    }

    /// Lets the agent whose claim is parked join, once nothing of the AI's can land or sound.
    pub(super) fn admit_parked_claim(&mut self) {
        if let Authority::HandoffPending {
            pending_agent_id: Some(agent), pending_agent_label, ..
        } = &self.state.authority
            && self.state.send.is_none()
            && !self.state.may_be_audible(self.at)
        {
            self.join(agent.clone(), pending_agent_label.clone(), StatusCode::PersonJoined);
        }
    }

    fn join(&mut self, agent_id: Id, agent_label: Option<String>, status: StatusCode) {
        self.advance(Authority::HumanActive { agent_id, agent_label });
        self.state.deadline = self.state.options.lease_ms.after(self.at);
        self.state.unanswered_message_id = None;
        self.state.reply_counts.clear();
        self.announce(status);
    }

    pub(super) fn human_message(&mut self, agent: &Id, epoch: u32, message: &Id) -> Transition {
        self.require_epoch(Some(epoch))?;
        remember(&mut self.state.agent_message_ids, message)?;
        self.state.person_needed = false;
        self.state.agent_typing_until = None;
        self.wrote(Some(agent), message, false);
        self.extend_lease();
        Ok(())
    }

    pub(super) fn note_added(&mut self, agent: &Id, message: &Id) -> Transition {
        self.wrote(Some(agent), message, true);
        Ok(())
    }

    pub(super) fn lease_renewed(&mut self, epoch: u32) -> Transition {
        self.require_epoch(Some(epoch))?;
        self.extend_lease();
        self.outcome.routine = true;
        Ok(())
    }

    fn extend_lease(&mut self) {
        let renewed = self.state.options.lease_ms.after(self.at);
        if renewed > self.state.deadline {
            self.state.deadline = renewed;
        }
    }

    pub(super) fn human_transferred(
        &mut self,
        epoch: u32,
        to: &Id,
        label: Option<String>,
    ) -> Transition {
        self.require_epoch(Some(epoch))?;
        require(self.state.authority.claimant() != Some(to), Reason::Duplicate)?;
        self.join(to.clone(), label, StatusCode::PersonChanged);
        Ok(())
    }

    /// A user who has been waiting all along needs no notice. A parked takeover has given them none yet.
    fn wait_again(&mut self, reason: HandoffReason) {
        self.wait_for_claim(reason);
        if !matches!(
            self.state.last_status,
            Some(StatusCode::PersonRequested | StatusCode::StillWaiting)
        ) {
            self.announce(StatusCode::PersonRequested);
        }
    }

    pub(super) fn human_requeued(&mut self, epoch: u32, queue: &Option<Id>) -> Transition {
        self.require_epoch(Some(epoch))?;
        if queue.is_some() {
            self.state.queue = queue.clone();
        }
        match self.state.authority.handoff_reason() {
            Some(reason) => self.wait_again(reason),
            None => self.hand_off(HandoffReason::Requeued),
        }
        self.outcome.routable = queue.is_none();
        Ok(())
    }

    pub(super) fn human_released(&mut self, epoch: Option<u32>) -> Transition {
        self.require_epoch(epoch)?;
        match self.state.authority.handoff_reason() {
            Some(reason) => self.wait_again(reason),
            None => self.end_visit(StatusCode::PersonLeft),
        }
        Ok(())
    }
}
