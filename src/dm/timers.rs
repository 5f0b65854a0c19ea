//! Which deadlines are armed, and what each does when it is due.

use super::apply::{Change, Transition};
use super::delivery::SendReport;
use super::handoff::Occasion;
use super::{Authority, CallStatus, HandoffReason, Mode, State, StatusCode};
use crate::deadline::Earliest;
use crate::{Id, Millis};

enum Alarm {
    Send,
    HandOff(HandoffReason),
    Remind(HandoffReason),
    Confirmation,
    Tool(Id),
    SpeakingLease,
    Call,
    UserTyping,
    AgentTyping,
}

impl State {
    /// When the host should apply the next `TICK`.
    pub fn next_deadline(&self) -> Option<Millis> {
        self.earliest().deadline()
    }

    /// When this agent should renew the lease: a third of the way through it. Only the owner has one.
    pub fn renewal_due(&self, agent: &Id) -> Option<Millis> {
        let is_owner = self.mode() == Mode::HumanActive && self.authority.claimant() == Some(agent);
        let lease_ms = self.options.lease_ms.after(Some(0.into()))?.get();
        Some(self.deadline.filter(|_| is_owner)?.plus(lease_ms * -2.0 / 3.0))
    }

    fn earliest(&self) -> Earliest<Alarm> {
        let options = &self.options;
        let mut earliest = Earliest(None);
        earliest.offer(
            options.send_ms.armed(self.send.as_ref().and_then(|send| send.deadline)),
            Alarm::Send,
        );
        earliest.offer(
            options.moderation_ms.armed(self.review().and_then(|review| review.deadline)),
            Alarm::HandOff(HandoffReason::ModerationUnavailable),
        );
        for call in &self.calls {
            let (timeout, alarm) = match call.status {
                CallStatus::Unconfirmed => (options.confirm_ms, Alarm::Confirmation),
                _ => (options.tool_ms, Alarm::Tool(call.call_id.clone())),
            };
            earliest.offer(timeout.armed(call.deadline), alarm);
        }
        // Only a parked claim waits for a lease to run out. Any other rule compares it with the time.
        let lease = self.speaking_lease.as_ref().filter(|_| self.is_parked());
        earliest.offer(lease.map(|lease| lease.until), Alarm::SpeakingLease);
        earliest.offer(self.call.as_ref().and_then(|call| call.deadline), Alarm::Call);
        earliest.offer(self.user_typing_until, Alarm::UserTyping);
        earliest.offer(self.agent_typing_until, Alarm::AgentTyping);
        let (timeout, alarm) = match self.authority {
            Authority::AiGenerating { .. } => {
                (options.model_ms, Alarm::HandOff(HandoffReason::ModelFailed))
            }
            Authority::Moderating { .. } => {
                (options.moderation_ms, Alarm::HandOff(HandoffReason::ModerationUnavailable))
            }
            Authority::HumanActive { .. } => {
                (options.lease_ms, Alarm::HandOff(HandoffReason::AgentLost))
            }
            Authority::HandoffPending { handoff_reason, .. } => {
                (options.wait_ms, Alarm::Remind(handoff_reason))
            }
            _ => return earliest,
        };
        earliest.offer(timeout.armed(self.deadline), alarm);
        earliest
    }
}

impl Change<'_> {
    pub(super) fn tick(&mut self, now: Millis) -> Transition {
        self.at = Some(now);
        let mut only_typing = None;
        while let Some(alarm) = self.state.earliest().due(now) {
            *only_typing.get_or_insert(true) &=
                matches!(alarm, Alarm::UserTyping | Alarm::AgentTyping);
            match alarm {
                Alarm::Send => self.follow(SendReport::Unknown),
                Alarm::HandOff(reason) => self.hand_off(reason),
                Alarm::Remind(reason) => {
                    self.state.deadline = None;
                    self.notify_humans(reason, Occasion::Reminder);
                    self.show(StatusCode::StillWaiting);
                }
                Alarm::Confirmation => self.confirmation_expired(),
                Alarm::Tool(call_id) => self.tool_lost(&call_id)?,
                Alarm::SpeakingLease => {
                    self.state.speaking_lease = None;
                    self.admit_parked_claim();
                }
                Alarm::Call => self.end_call(),
                Alarm::UserTyping => self.state.user_typing_until = None,
                Alarm::AgentTyping => self.state.agent_typing_until = None,
            }
        }
        self.outcome.routine = only_typing == Some(true);
        Ok(())
    }
}
