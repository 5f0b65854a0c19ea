//! The way to a person: the AI's last line, the wait for a claim, and the queue.

use super::apply::{Change, Transition};
use super::state::Closing;
use super::{Authority, Effect, HandoffReason, Reason, StatusCode};
use crate::Id;
use crate::error::require;
use crate::text::is_blank;

/// Why the agents are told of a conversation that waits.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    Handoff,
    Reminder,
    Escalation,
}

impl Change<'_> {
    pub(super) fn ai_handed_off(
        &mut self,
        say: &Option<String>,
        summary: &Option<String>,
        queue: &Option<Id>,
    ) -> Transition {
        self.require_model_at_work()?;
        let reason = HandoffReason::ModelRecommended;
        let summary = summary.clone().filter(|summary| !is_blank(summary));
        self.state.closing = Some(Closing { reason, queue: queue.clone(), summary });
        // The person answers what was queued.
        self.state.queued_message_id = None;
        let say = say.as_deref().unwrap_or("");
        if self.state.speaks() {
            self.open_writing(false);
        } else if self.state.writing.is_none() {
            // A blank draft hands off at once.
            return self.ai_drafted(say, false);
        }
        self.complete_writing(say);
        Ok(())
    }

    /// The user or a rule calls for a person. A last line that has left is settled first, so that
    /// it does not follow the handoff.
    pub(super) fn call_for_person(&mut self, reason: HandoffReason) {
        let is_sending = self.state.mode().is_sending();
        if let Some(closing) = &mut self.state.closing {
            if closing.reason != HandoffReason::Rule {
                closing.reason = reason;
            }
            if is_sending {
                return;
            }
        }
        self.hand_off(reason);
    }

    /// If the model was already handing off, its reason stands, even though its last line then failed.
    pub(super) fn hand_off(&mut self, reason: HandoffReason) {
        let reason = self.state.closing.as_ref().map_or(reason, |closing| closing.reason);
        self.wait_for_claim(reason);
        self.state.person_needed |= reason.needs_person();
        self.announce(StatusCode::PersonRequested);
    }

    /// Sets the queue and the summary of a new handoff to the model's, or else clears them.
    pub(super) fn brief_agents(&mut self, closing: Option<Closing>) {
        self.state.queue = None;
        if let Some(Closing { reason, queue, summary }) = closing {
            (self.state.queue, self.state.summary) = (queue, summary);
            self.state.person_needed |= reason.needs_person();
        }
    }

    pub(super) fn wait_for_claim(&mut self, reason: HandoffReason) {
        self.advance(Authority::waiting(reason));
        self.state.deadline = self.state.options.wait_ms.after(self.at);
        self.outcome.routable = true;
        self.notify_humans(reason, Occasion::Handoff);
    }

    /// Gives a waiting conversation a graver reason, so it is routed and announced to the agents again.
    /// The epoch stays, so that a claim on its way still applies.
    pub(super) fn escalate(&mut self, reason: HandoffReason) {
        let Authority::HandoffPending { handoff_reason, .. } = &mut self.state.authority else {
            return;
        };
        let is_news = std::mem::replace(handoff_reason, reason) != reason;
        self.state.person_needed = true;
        if is_news && self.state.is_waiting() {
            self.outcome.routable = true;
            self.notify_humans(reason, Occasion::Escalation);
        }
    }

    pub(super) fn notify_humans(&mut self, reason: HandoffReason, occasion: Occasion) {
        self.emit(Effect::NotifyHumans {
            conversation_id: self.state.conversation_id.clone(),
            reason,
            reminder: occasion == Occasion::Reminder,
            escalated: occasion == Occasion::Escalation,
        });
    }

    pub(super) fn routed(&mut self, epoch: u32, queue: &Id) -> Transition {
        require(self.state.is_waiting(), Reason::WrongMode)?;
        self.require_epoch(Some(epoch))?;
        self.state.queue = Some(queue.clone());
        Ok(())
    }
}
