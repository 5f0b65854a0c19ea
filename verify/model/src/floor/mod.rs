//! Turn-taking: a user who talks at any moment of a reply, and a host that says which piece plays.
//!
//! The host is as prompt as the coordinator. `voice` has the world in which answers come late or twice.

mod moves;
mod properties;
mod record;

use crate::check::{self, Check};
use floorkeeper::Timeout;
use floorkeeper::voice::{BargeIn, Options, Session};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Bounds {
    pub utterances: u8,
    /// Failures, timeouts, hesitations and late finals.
    pub upsets: u8,
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "utterances {}, upsets {}", self.utterances, self.upsets)
    }
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct World {
    reducer: Session,
    bounds: Bounds,
    upsets: u8,
    barge_in: BargeIn,
    /// The recognizer says when the user talks, and sends no partials.
    is_batch: bool,
    /// One for each turn. The first is the question that opens the session.
    utterances: Vec<Utterance>,
    /// The latest reply.
    reply: Reply,
    /// The property that the last move broke.
    broken: Option<&'static str>,
}

/// What the microphone picks up.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Sound {
    /// "Uh-uh", which sounds like a backchannel and is none.
    Refusal,
    Backchannel,
    Echo,
    /// Its final is blank.
    Cough,
    /// The recognizer takes it back with `INTERRUPTED`.
    Misfire,
}

#[derive(Clone, Debug, PartialEq, Hash)]
struct Utterance {
    sound: Sound,
    stage: Stage,
    over: Over,
    /// Its recognizer has been quiet for `resumeMs`, and does not say whether the user talks.
    has_lapsed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
enum Stage {
    Talking,
    Transcribing,
    /// It answers a closing question that is still playing.
    Answering,
    Committed(&'static str),
    /// It had no content.
    Empty,
    /// It was taken back, or its recognizer failed.
    Lost,
}

/// What an utterance began over.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
enum Over {
    Nothing,
    /// This utterance, whose reply had yet to be asked for.
    Utterance(usize),
    SilentReply,
    Audio,
    /// The last sentence of this request.
    LastSentence(u8),
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
struct Reply {
    turn: usize,
    request: u8,
    writing: Writing,
    /// Where each piece ends that has yet to be played.
    queue: Vec<u32>,
    is_playing: bool,
    has_sounded: bool,
    is_paused: bool,
    /// The instant of its latest timeout, from which a deadline may count. All else happens at 0.
    timed_out_at: u32,
    ending: Option<Ending>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub enum Writing {
    #[default]
    Nothing,
    FirstSentence,
    Statement,
    Question,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
enum Ending {
    Delivered,
    Cut,
    Failed,
}

const HELD_REPLY_MS: u32 = 120_000;
const UTTERANCE_MS: u32 = 130_000;

impl World {
    /// Each barge-in policy, with each kind of recognizer.
    pub fn starts(bounds: Bounds) -> Vec<Self> {
        let start = |barge_in, is_batch| {
            let mut options = Options::default();
            options.barge_in = barge_in;
            options.backchannels = ["mm-hm", "yeah", "uh", "uh huh"].map(Into::into).into();
            options.ignore_echo = true;
            options.held_reply_ms = Timeout::ms(HELD_REPLY_MS);
            options.utterance_ms = Timeout::ms(UTTERANCE_MS);
            let mut world = Self {
                reducer: Session::new(options).expect("the options are valid"),
                bounds,
                upsets: 0,
                barge_in,
                is_batch,
                utterances: Vec::new(),
                reply: Reply::default(),
                broken: None,
            };
            world.ask_first_question();
            world
        };
        let policies = [BargeIn::Final, BargeIn::Interrupt, BargeIn::Pause];
        policies
            .into_iter()
            .flat_map(|policy| [start(policy, false), start(policy, true)])
            .collect()
    }
}

impl check::World for World {
    type Move = moves::Move;
    type Reducer = Session;

    fn reducer(&self) -> &Session {
        &self.reducer
    }

    fn moves(&self) -> Vec<Self::Move> {
        self.offer()
    }

    fn after(&self, chosen: Self::Move, _: &mut Session) -> Option<Self> {
        let mut next = self.clone();
        next.make(chosen);
        next.judge(self, chosen);
        Some(next)
    }

    fn properties() -> Vec<stateright::Property<Check<Self>>> {
        properties::all()
    }

    fn summary(&self) -> String {
        let phases: Vec<_> = self.reducer.turns().iter().map(|turn| turn.phase).collect();
        format!("{:?}, batch {}: {phases:?}", self.barge_in, self.is_batch)
    }
}
