//! Sending through a chat service. A send that may have landed is looked up, and never made again.
//! After a change of authority, the AI's send in flight is only settled or looked up.

use super::apply::{Change, Transition};
use super::state::SendInFlight;
use super::{Authority, Delivery, Draft, Effect, HandoffReason, Reason, StatusCode};
use crate::error::require;
use serde::{Deserialize, Serialize};

/// A message gets at most this many sends, and as many look-ups.
pub(super) const MAX_ATTEMPTS: u32 = 3;

/// What the chat service said to a send or a look-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum SendReport {
    Delivered,
    /// It did not land, and another send might.
    Retryable,
    /// It did not land.
    Failed,
    Unknown,
}

/// What follows a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(tag = "next", rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum NextAttempt {
    Send { attempt: u32 },
    LookUp { attempt: u32 },
    Settle { delivery: Delivery },
}

impl SendReport {
    /// What follows this report, after so many sends and look-ups.
    pub(super) fn next(self, sends: u32, lookups: u32) -> NextAttempt {
        let delivery = match self {
            Self::Retryable if lookups == 0 && sends < MAX_ATTEMPTS => {
                return NextAttempt::Send { attempt: sends + 1 };
            }
            Self::Unknown if lookups < MAX_ATTEMPTS => {
                return NextAttempt::LookUp { attempt: lookups + 1 };
            }
            Self::Delivered => Delivery::Delivered,
            Self::Retryable | Self::Failed => Delivery::Failed,
            Self::Unknown => Delivery::Unknown,
        };
        NextAttempt::Settle { delivery }
    }
}

impl Change<'_> {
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

    /// The event answers the last send, and none has become unknown.
    fn require_last_send(&self, attempt: Option<u32>) -> Transition {
        let send =
            self.state.send.as_ref().filter(|send| send.lookups == 0).ok_or(Reason::WrongMode)?;
        require(attempt.is_none_or(|attempt| attempt == send.sends), Reason::Stale)
    }

    pub(super) fn bot_delivered(&mut self) -> Transition {
        self.follow(SendReport::Delivered);
        Ok(())
    }

    pub(super) fn bot_send_failed(&mut self, retryable: bool, attempt: Option<u32>) -> Transition {
        self.require_last_send(attempt)?;
        self.follow(if retryable { SendReport::Retryable } else { SendReport::Failed });
        Ok(())
    }

    pub(super) fn bot_delivery_unknown(&mut self, attempt: Option<u32>) -> Transition {
        self.require_last_send(attempt)?;
        self.follow(SendReport::Unknown);
        Ok(())
    }

    pub(super) fn delivery_reconciled(
        &mut self,
        delivered: Option<bool>,
        attempt: Option<u32>,
    ) -> Transition {
        let send =
            self.state.send.as_ref().filter(|send| send.lookups > 0).ok_or(Reason::WrongMode)?;
        require(
            delivered == Some(true) || attempt.is_none_or(|attempt| attempt == send.lookups),
            Reason::Stale,
        )?;
        self.follow(match delivered {
            Some(true) => SendReport::Delivered,
            Some(false) => SendReport::Failed,
            None => SendReport::Unknown,
        });
        Ok(())
    }

    /// Takes the next step of the send in flight, if there is one.
    pub(super) fn follow(&mut self, report: SendReport) {
        let Some(send) = &self.state.send else { return };
        match (report.next(send.sends, send.lookups), &self.state.authority) {
            (NextAttempt::Send { attempt }, Authority::BotSending { draft }) => {
                self.send(draft.clone(), attempt)
            }
            (NextAttempt::Send { .. }, _) => self.settle(Delivery::Failed),
            (NextAttempt::LookUp { attempt }, _) => self.look_up(attempt),
            (NextAttempt::Settle { delivery }, _) => self.settle(delivery),
        }
    }

    fn look_up(&mut self, attempt: u32) {
        let state = &mut *self.state;
        let Some(send) = &mut state.send else { return };
        send.lookups = attempt;
        send.deadline = state.options.send_ms.after(self.at);
        self.outcome.effects.push(Effect::ReconcileDelivery {
            epoch: send.epoch,
            turn_id: send.turn_id.clone(),
            client_message_id: send.turn_id.client_message_id(&state.conversation_id),
            attempt,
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
                Delivery::Delivered if self.state.closing.is_some() => {
                    self.hand_off(HandoffReason::ModelRecommended)
                }
                Delivery::Delivered => self.enter(Authority::AiReady),
                Delivery::Failed => self.hand_off(HandoffReason::DeliveryFailed),
                Delivery::Unknown => self.hand_off(HandoffReason::DeliveryUnresolved),
            }
        }
        self.answer_queued();
        self.admit_parked_claim();
    }
}
