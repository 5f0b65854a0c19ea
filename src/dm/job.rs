//! Whether work that a host has begun, or stored for later, is still wanted.

pub use super::delivery::{NextAttempt, SendReport};
use super::state::SendInFlight;
use super::stream::ModelFlow;
use super::{Author, Mode, State};
use crate::Id;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Kind {
    Generate,
    Moderate,
    SendBot,
    ReconcileDelivery,
    NotifyHumans,
    SendReply,
    Translate,
    RunTool,
}

#[derive(Deserialize)]
struct JobMessage {
    epoch: u32,
    author: Author,
}

/// An effect with the epoch that emitted it, or work on a message.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(default)]
    epoch: Option<u32>,
    #[serde(default)]
    attempt: u32,
    /// Of a stored message's send: the number of the look-up that this job makes instead.
    #[serde(default)]
    lookups: u32,
    #[serde(default)]
    message: Option<JobMessage>,
    #[serde(default)]
    offset: Option<u32>,
    #[serde(default)]
    call_id: Option<Id>,
}

#[derive(Deserialize)]
struct WritingOutline {
    #[serde(default)]
    released: u32,
    #[serde(default)]
    flow: ModelFlow,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OpenCallOutline {
    call_id: Id,
}

/// The few fields of a state that decide a job's standing, so that a host need not load all of it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StateOutline {
    mode: Mode,
    epoch: u32,
    #[serde(default)]
    pending_agent_id: Option<Id>,
    #[serde(default)]
    send: Option<SendInFlight>,
    #[serde(default)]
    writing: Option<WritingOutline>,
    #[serde(default)]
    calls: Vec<OpenCallOutline>,
}

impl From<&State> for StateOutline {
    fn from(state: &State) -> Self {
        Self {
            mode: state.mode(),
            epoch: state.epoch,
            // An owner counts too, which changes nothing: becoming one moves the epoch.
            pending_agent_id: state.authority.claimant().cloned(),
            send: state.send.clone(),
            writing: (state.writing.as_ref())
                .map(|writing| WritingOutline { released: writing.released, flow: writing.flow }),
            calls: (state
                .calls
                .iter()
                .map(|call| OpenCallOutline { call_id: call.call_id.clone() }))
            .collect(),
        }
    }
}

/// What a host does with a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// Go on.
    Due,
    /// Authority moved, so send nothing more. Still say how the send ended.
    Fenced,
    /// Nothing waits for it: do not begin it, or abort it.
    Over,
}

impl Job {
    /// What follows this job, which sent a stored message or looked it up.
    pub fn next_attempt(&self, report: SendReport) -> NextAttempt {
        report.next(self.attempt.max(1), self.lookups)
    }

    /// A conversation's messages leave one at a time, lowest place first. A first send stands at its
    /// job's `sequence`, which counts from 1. A retry or a look-up goes ahead of them all, so that
    /// nothing overtakes its message. Any other job has no place.
    pub fn place(&self, sequence: u32) -> Option<u32> {
        match self.kind {
            Kind::SendBot | Kind::SendReply if self.attempt <= 1 && self.lookups == 0 => {
                Some(sequence)
            }
            Kind::SendBot | Kind::SendReply | Kind::ReconcileDelivery => Some(0),
            _ => None,
        }
    }

    /// Whether a change of authority stops this send. It does not stop the first send of an agent's
    /// reply, so that a goodbye written just before a release still leaves.
    fn needs_authority(&self) -> bool {
        let is_agents =
            self.message.as_ref().is_some_and(|message| message.author == Author::Human);
        match self.kind {
            Kind::SendBot => true,
            Kind::SendReply => is_agents && self.attempt > 1 && self.lookups == 0,
            _ => false,
        }
    }

    pub fn standing(&self, now: &StateOutline) -> Standing {
        let epoch = self.message.as_ref().map(|message| message.epoch).or(self.epoch);
        let is_current = epoch == Some(now.epoch);
        let send = now.send.as_ref().filter(|send| Some(send.epoch) == epoch);
        let writing = now.writing.as_ref();
        let is_awaited = match self.kind {
            Kind::Generate => {
                let is_complete =
                    writing.is_some_and(|writing| writing.flow == ModelFlow::Complete);
                is_current && now.mode == Mode::AiGenerating && now.calls.is_empty() && !is_complete
            }
            Kind::Moderate if self.offset.is_some() => {
                is_current && writing.map(|writing| writing.released) == self.offset
            }
            Kind::Moderate => is_current && now.mode == Mode::Moderating,
            Kind::RunTool => {
                now.calls.iter().any(|call| Some(&call.call_id) == self.call_id.as_ref())
            }
            Kind::SendBot => {
                send.is_some_and(|send| send.sends == self.attempt && send.lookups == 0)
            }
            Kind::ReconcileDelivery => send.is_some_and(|send| send.lookups == self.attempt),
            Kind::NotifyHumans => is_current && now.pending_agent_id.is_none(),
            Kind::SendReply | Kind::Translate => true,
        };
        if !is_awaited {
            Standing::Over
        } else if self.needs_authority() && !is_current {
            Standing::Fenced
        } else {
            Standing::Due
        }
    }
}
