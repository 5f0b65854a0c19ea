//! Which deadlines are armed, and what each does when it is due.

use super::apply::Step;
use super::state::Floor;
use super::turns::{Slot, Turns};
use super::{CallStatus, Options, Phase, Session};
use crate::Millis;
use crate::deadline::Earliest;

/// A turn, and the reason for which it fails. With none, its paused reply resumes.
type Alarm = (Slot, Option<&'static str>);

fn earliest(floor: &Floor, turns: &Turns, options: &Options) -> Earliest<Alarm> {
    let mut earliest = Earliest(None);
    for id in floor.answered.iter().chain(&floor.listening) {
        let Some(slot) = turns.find(id) else { continue };
        let turn = &turns[slot];
        let mut fails = |deadline, reason| earliest.offer(deadline, (slot, Some(reason)));
        if turn.phase == Phase::Listening {
            fails(options.listening_ms.armed(turn.deadline), "recognition_timeout");
        } else if turn.phase.is_replying() {
            fails(options.model_ms.armed(turn.deadline), "model_timeout");
            for call in &turn.calls {
                if call.status == CallStatus::Unconfirmed {
                    fails(options.confirm_ms.armed(call.deadline), "confirmation_timeout");
                } else {
                    fails(options.tool_ms.armed(call.deadline), "tool_timeout");
                }
            }
            if turn.reply.paused_by.is_none() {
                fails(options.speech_ms.armed(turn.reply.deadline), "speech_timeout");
            } else {
                earliest.offer(turn.reply.deadline, (slot, None));
            }
        }
    }
    earliest
}

impl Session {
    /// When the host should apply the next `TICK`.
    pub fn next_deadline(&self) -> Option<Millis> {
        earliest(&self.floor, &self.turns, &self.options).deadline()
    }
}

impl Step<'_> {
    pub(super) fn tick(&mut self, now: Millis) {
        self.cx.at = Some(now);
        while let Some((slot, failure)) = earliest(self.floor, self.turns, self.cx.options).due(now)
        {
            match failure {
                Some(_) => self.end(slot, failure),
                None => self.turns.edit(slot).resume(&mut self.cx),
            }
        }
    }
}
