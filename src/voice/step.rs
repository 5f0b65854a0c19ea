//! What every transition works with: the event being applied, the ways to refuse it, and the limits.

use super::effect::{Effect, Latency, LatencyName, Reason};
use super::options::Options;
use super::state::turn::Turn;
use super::state::{Floor, Slot, Turns};
use crate::error::require;
use crate::{Id, Millis};

/// Of turns that are no misfire.
pub(crate) const MAX_TURNS: u32 = 100_000;
/// A misfire keeps its place, so that a late callback finds it, and memory needs some bound.
pub(crate) const MAX_TURNS_WITH_MISFIRES: u32 = 500_000;
pub(crate) const MAX_LISTENING: usize = 1_000;
/// Of requests, of segments and of calls, each.
const MAX_PER_TURN: usize = 1_000;

/// Why a transition changed nothing.
#[derive(Clone, Copy)]
pub(crate) enum NotApplied {
    Rejected(Reason),
    TextTooLong,
    TooManyTurns,
    TooManyListening,
    TurnIsFull,
}

impl From<Reason> for NotApplied {
    fn from(reason: Reason) -> Self {
        Self::Rejected(reason)
    }
}

/// A transition makes all of its checks before its first change.
pub(crate) type Acceptance = Result<(), NotApplied>;

pub(crate) fn has_room(entries: usize) -> Acceptance {
    require(entries < MAX_PER_TURN, NotApplied::TurnIsFull)
}

/// The context of a transition: what it reads beside its turn, and what it produces.
pub(crate) struct Cx<'a> {
    pub options: &'a Options,
    pub at: Option<Millis>,
    /// The `seq` of the next turn to open.
    pub next_seq: u32,
    pub effects: Vec<Effect>,
    pub latencies: Vec<Latency>,
    /// A transition changed what the model would read.
    pub context_changed: bool,
}

/// One event being applied, for transitions that involve several turns.
pub(crate) struct Step<'a> {
    pub floor: &'a mut Floor,
    pub turns: &'a mut Turns,
    pub cx: Cx<'a>,
}

impl Step<'_> {
    /// The one turn that is thinking or speaking.
    pub(crate) fn replying(&self) -> Option<Slot> {
        self.answered().filter(|&slot| self.turns[slot].phase.is_replying())
    }

    /// The newest turn that went on to a reply.
    pub(crate) fn answered(&self) -> Option<Slot> {
        self.turns.find(self.floor.answered.as_ref()?)
    }

    /// The turns that are listening, oldest first.
    pub(crate) fn listening(&self) -> Vec<Slot> {
        self.floor.listening.iter().filter_map(|id| self.turns.find(id)).collect()
    }
}

impl Turn {
    /// Emits an effect that names this turn and its request.
    pub(crate) fn emit(&self, effect: fn(Id, Id) -> Effect, cx: &mut Cx) {
        if let Some(request) = &self.request_id {
            cx.effects.push(effect(self.id.clone(), request.clone()));
        }
    }

    /// Ends a stage that began at `start`. Both ends need a time.
    pub(crate) fn measure(&mut self, name: LatencyName, start: Option<Millis>, cx: &mut Cx) {
        let (Some(start), Some(at)) = (start, cx.at) else { return };
        let ms = at.since(start);
        let latencies = self.latencies.get_or_insert_default();
        *match name {
            LatencyName::Recognition => &mut latencies.recognition,
            LatencyName::ModelFirstText => &mut latencies.model_first_text,
            LatencyName::Model => &mut latencies.model,
            LatencyName::Synthesis => &mut latencies.synthesis,
            LatencyName::Playback => &mut latencies.playback,
            LatencyName::Stop => &mut latencies.stop,
        } = Some(ms);
        cx.latencies.push(Latency { turn_id: self.id.clone(), name, ms });
    }
}
