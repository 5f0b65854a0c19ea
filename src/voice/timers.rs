//! Which deadlines are armed, and what each does when it is due.

use super::options::Options;
use super::state::call::CallStatus;
use super::state::turn::Phase;
use super::state::utterance::UtteranceStage;
use super::state::{Floor, Session, Slot, Turns};
use super::status::Failure;
use super::step::Step;
use crate::Millis;
use crate::deadline::Earliest;

/// What happens to a turn when a deadline is due.
enum Alarm {
    Fail(Failure),
    HoldOver,
    TalkLapsed,
    WaitedTooLong,
}

fn earliest(floor: &Floor, turns: &Turns, options: &Options) -> Earliest<(Slot, Alarm)> {
    let mut earliest = Earliest(None);
    for id in floor.answered.iter().chain(&floor.listening) {
        let Some(slot) = turns.find(id) else { continue };
        let turn = &turns[slot];
        let mut fails = |deadline, failure| earliest.offer(deadline, (slot, Alarm::Fail(failure)));
        if turn.utterance.is_held() {
            earliest.offer(turn.hold_ends_at(options), (slot, Alarm::HoldOver));
        } else if turn.phase == Phase::Listening {
            let is_talking = turn.utterance.stage == UtteranceStage::Talking;
            let timeout = if is_talking { options.utterance_ms } else { options.listening_ms };
            fails(timeout.armed(turn.deadline), Failure::RecognitionTimeout);
        } else if turn.phase.is_replying() {
            fails(options.model_ms.armed(turn.deadline), Failure::ModelTimeout);
            for call in &turn.calls {
                if call.status == CallStatus::Unconfirmed {
                    fails(options.confirm_ms.armed(call.deadline), Failure::ConfirmationTimeout);
                } else {
                    fails(options.tool_ms.armed(call.deadline), Failure::ToolTimeout);
                }
            }
            let reply = &turn.reply;
            if reply.paused_by.is_none() {
                fails(options.speech_ms.armed(reply.deadline), Failure::SpeechTimeout);
            } else {
                earliest.offer(options.resume_ms.armed(reply.deadline), (slot, Alarm::TalkLapsed));
                let waits_from =
                    reply.paused_at.map(|at| at.plus(-reply.waited.map_or(0.0, Millis::get)));
                earliest
                    .offer(options.held_reply_ms.after(waits_from), (slot, Alarm::WaitedTooLong));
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
    pub(crate) fn tick(&mut self, now: Millis) {
        self.cx.at = Some(now);
        while let Some((slot, alarm)) = earliest(self.floor, self.turns, self.cx.options).due(now) {
            match alarm {
                Alarm::Fail(failure) => self.end(slot, Some(failure.reason())),
                Alarm::TalkLapsed => self.talk_lapsed(slot),
                Alarm::HoldOver => self.end_hold(slot),
                Alarm::WaitedTooLong => self.turns.edit(slot).lose_patience(&mut self.cx),
            }
        }
    }
}
