//! Which deadlines are armed, and what each does when it is due.

use super::apply::{Applied, Step};
use super::{Authority, HandoffReason, State, StatusCode};
use crate::Millis;
use crate::deadline::Earliest;

enum Alarm {
    Send,
    HandOff(HandoffReason),
    Remind(HandoffReason),
}

impl State {
    /// When the host should apply the next `TICK`.
    pub fn next_deadline(&self) -> Option<Millis> {
        self.earliest().deadline()
    }

    fn earliest(&self) -> Earliest<Alarm> {
        let options = &self.options;
        let mut earliest = Earliest(None);
        earliest.offer(
            options.send_ms.armed(self.send.as_ref().and_then(|send| send.deadline)),
            Alarm::Send,
        );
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

impl Step<'_> {
    pub(super) fn tick(&mut self, now: Millis) -> Applied {
        self.at = Some(now);
        while let Some(alarm) = self.state.earliest().due(now) {
            match alarm {
                Alarm::Send => self.lose_track_of_send(),
                Alarm::HandOff(reason) => self.hand_off(reason),
                Alarm::Remind(reason) => {
                    self.state.deadline = None;
                    self.notify_humans(reason);
                    self.show(StatusCode::StillWaiting);
                }
            }
        }
        Ok(())
    }
}
