//! A send in flight. After a change of authority it is only settled or looked up.

use super::apply::{Applied, Step};
use super::state::SendInFlight;
use super::{Authority, Delivery, Draft, Effect, HandoffReason, Reason, StatusCode};
use crate::error::require;

/// Of sends, and of look-ups, each.
pub(super) const MAX_ATTEMPTS: u32 = 3;

impl Step<'_> {
    pub(super) fn send(&mut self, Draft { turn_id, text }: Draft, attempt: u32) {
        let state = &mut *self.state;
        let (epoch, deadline) = (state.epoch, state.options.send_ms.after(self.at));
        let client_message_id = turn_id.client_message_id(&state.conversation_id);
        state.send = Some(SendInFlight {
            epoch,
            turn_id: turn_id.clone(),
            sends: attempt,
            lookups: 0,
            deadline,
        });
        self.emit(Effect::SendBot { epoch, turn_id, client_message_id, text, attempt });
    }

    /// The number of sends so far, if this answers the last one and none has become unknown.
    fn answered_send(&self, attempt: Option<u32>) -> Result<u32, Reason> {
        let send =
            self.state.send.as_ref().filter(|send| send.lookups == 0).ok_or(Reason::WrongMode)?;
        require(attempt.is_none_or(|attempt| attempt == send.sends), Reason::Stale)?;
        Ok(send.sends)
    }

    pub(super) fn bot_delivered(&mut self) -> Applied {
        self.settle(Delivery::Delivered);
        Ok(())
    }

    pub(super) fn bot_send_failed(&mut self, retryable: bool, attempt: Option<u32>) -> Applied {
        let sends = self.answered_send(attempt)?;
        match &self.state.authority {
            Authority::BotSending { draft } if retryable && sends < MAX_ATTEMPTS => {
                self.send(draft.clone(), sends + 1)
            }
            _ => self.settle(Delivery::Failed),
        }
        Ok(())
    }

    pub(super) fn bot_delivery_unknown(&mut self, attempt: Option<u32>) -> Applied {
        self.answered_send(attempt)?;
        self.lose_track_of_send();
        Ok(())
    }

    pub(super) fn delivery_reconciled(
        &mut self,
        delivered: Option<bool>,
        attempt: Option<u32>,
    ) -> Applied {
        let send =
            self.state.send.as_ref().filter(|send| send.lookups > 0).ok_or(Reason::WrongMode)?;
        require(
            delivered == Some(true) || attempt.is_none_or(|attempt| attempt == send.lookups),
            Reason::Stale,
        )?;
        match delivered {
            Some(true) => self.settle(Delivery::Delivered),
            Some(false) => self.settle(Delivery::Failed),
            None => self.lose_track_of_send(),
        }
        Ok(())
    }

    /// Nobody can say whether the send landed: look it up, or in the end give it up.
    pub(super) fn lose_track_of_send(&mut self) {
        let state = &mut *self.state;
        let Some(send) = &mut state.send else { return };
        if send.lookups == MAX_ATTEMPTS {
            return self.settle(Delivery::Unknown);
        }
        send.lookups += 1;
        send.deadline = state.options.send_ms.after(self.at);
        self.outcome.effects.push(Effect::ReconcileDelivery {
            epoch: send.epoch,
            turn_id: send.turn_id.clone(),
            client_message_id: send.turn_id.client_message_id(&state.conversation_id),
            attempt: send.lookups,
        });
        if let Authority::BotSending { draft } = &state.authority {
            let draft = draft.clone();
            self.enter(Authority::DeliveryUnknown { draft });
            self.show(StatusCode::CheckingDelivery);
        }
    }

    /// Ends the send, and lets whoever waited for it go on.
    fn settle(&mut self, delivery: Delivery) {
        self.outcome.delivery = Some(delivery);
        self.state.send = None;
        if self.state.mode().is_sending() {
            match delivery {
                Delivery::Delivered => self.enter(Authority::AiReady),
                Delivery::Failed => self.hand_off(HandoffReason::DeliveryFailed),
                Delivery::Unknown => self.hand_off(HandoffReason::DeliveryUnresolved),
            }
        }
        if let Some(message) = self.state.queued_message_id.take() {
            self.generate(&message);
        } else if let Authority::HandoffPending {
            pending_agent_id: Some(agent),
            pending_agent_label,
            ..
        } = self.state.authority.clone()
        {
            self.join(agent, pending_agent_label, StatusCode::PersonJoined);
        }
    }
}
