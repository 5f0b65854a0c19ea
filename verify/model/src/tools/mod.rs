//! Tools: a model that reuses ids, calls unknown tools, sends broken arguments and never stops calling,
//! and a user who may answer any call that they were ever shown.

mod moves;
mod properties;

use crate::check::{self, Check};
use floorkeeper::Id;
use floorkeeper::voice::{Options, Session};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Bounds {
    pub turns: u8,
    pub calls: u8,
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "turns {}, calls {}", self.turns, self.calls)
    }
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct World {
    reducer: Session,
    bounds: Bounds,
    /// The turn of each request.
    requests: Vec<usize>,
    /// A call's arguments are its place in this list, so they differ even where ids do not.
    calls: Vec<Call>,
    /// A result has come after its turn was superseded, and the model has yet to read it.
    is_result_untold: bool,
    /// The property that the last move broke.
    broken: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Kind {
    Consequential,
    ReadOnly,
    UnknownTool,
    BrokenArguments,
}

#[derive(Clone, Debug, PartialEq, Hash)]
struct Call {
    request: usize,
    id: usize,
    kind: Kind,
    /// How many turns had opened when the user was asked.
    shown_at: Option<usize>,
    has_run: bool,
}

const MAX_TOOL_ROUNDS: u32 = 2;
const READ_ONLY_TOOL: &str = "look_up";

impl World {
    pub fn starts(bounds: Bounds) -> Vec<Self> {
        let mut options = Options::default();
        options.read_only_tools = vec![Id::new(READ_ONLY_TOOL).expect("a short name")];
        options.max_tool_rounds = MAX_TOOL_ROUNDS;
        let reducer = Session::new(options).expect("the options are valid");
        vec![Self {
            reducer,
            bounds,
            requests: Vec::new(),
            calls: Vec::new(),
            is_result_untold: false,
            broken: None,
        }]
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
