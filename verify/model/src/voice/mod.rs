//! A session among a user, a recognizer, a model, a player and tools.
//!
//! The answer to an effect stays possible for ever, so it may come late, twice or never.

mod moves;
mod properties;
mod record;

use crate::check::{self, Check};
use floorkeeper::Timeout;
use floorkeeper::voice::{BargeIn, Options, Session};
pub use moves::{id, named, number};
pub use properties::bare_context;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Bounds {
    pub turns: u8,
    pub requests: u8,
    /// Moves off the plain path of a turn, such as a tool call, a failure or a restart.
    pub upsets: u8,
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "turns {}, requests {}, upsets {}", self.turns, self.requests, self.upsets)
    }
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct World {
    reducer: Session,
    bounds: Bounds,
    upsets: u8,
    has_backchannels: bool,
    is_muted: bool,
    is_disconnected: bool,
    has_left: bool,
    turns: Vec<Turn>,
    requests: Vec<Request>,
    /// The property that the last move broke.
    broken: Option<&'static str>,
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
struct Turn {
    /// The finals that belong in the context.
    finals: Vec<&'static str>,
    /// The last partial has the words of the final.
    partial_is_right: bool,
    was_asked_to_generate: bool,
    has_early_reply: bool,
    /// Its final was a backchannel, so a real one still counts.
    is_dismissed: bool,
    is_forgotten: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
struct Request {
    turn: usize,
    /// The request that wrote the text: this one, unless it is a second try at playback.
    author: usize,
    /// One bit for each turn whose words the model could read.
    has_read: u8,
    /// Unless it was adopted: whether the final would have the words of its partial.
    speculation: Option<bool>,
    is_generating: bool,
    has_streamed: bool,
    is_audible: bool,
    /// Where its speech starts, then how much had been handed out after each step.
    speech: Vec<u32>,
    is_cancelled: bool,
    /// How much of its text the user really heard or read, with no gap.
    given: u32,
    call: Option<Call>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
enum Call {
    ReadOnly,
    Unannounced,
    Asked,
    Confirmed,
    Declined,
    Ran,
}

impl World {
    /// Each barge-in policy, and with them each order of the model's and the recognizer's timeouts.
    pub fn starts(bounds: Bounds) -> Vec<Self> {
        let start = |(barge_in, listening_ms, model_ms)| {
            let mut options = Options::default();
            options.barge_in = barge_in;
            options.backchannels = vec![moves::BACKCHANNEL.into()];
            options.read_only_tools = vec![moves::id(moves::READ_ONLY_TOOL)];
            options.listening_ms = Timeout::ms(listening_ms);
            options.model_ms = Timeout::ms(model_ms);
            Self {
                reducer: Session::new(options).expect("the options are valid"),
                bounds,
                upsets: 0,
                has_backchannels: barge_in == BargeIn::Pause,
                is_muted: false,
                is_disconnected: false,
                has_left: false,
                turns: Vec::new(),
                requests: Vec::new(),
                broken: None,
            }
        };
        [
            (BargeIn::Final, 99_000, 5_000),
            (BargeIn::Interrupt, 15_000, 20_000),
            (BargeIn::Pause, 1_000, 99_000),
        ]
        .map(start)
        .into()
    }
}

impl check::World for World {
    type Move = moves::Move;
    type Reducer = Session;

    fn reducer(&self) -> &Session {
        &self.reducer
    }

    fn moves(&self) -> Vec<Self::Move> {
        let mut moves = Vec::with_capacity(64);
        self.offer(&mut moves);
        moves
    }

    fn after(&self, chosen: Self::Move, spare: &mut Session) -> Option<Self> {
        self.make(chosen, spare)
    }

    fn properties() -> Vec<stateright::Property<Check<Self>>> {
        properties::all()
    }

    fn summary(&self) -> String {
        format!("{:?}", self.reducer.turns().iter().map(|turn| turn.phase).collect::<Vec<_>>())
    }
}
