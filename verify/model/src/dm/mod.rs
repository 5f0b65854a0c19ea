//! A conversation among a user, two agents, a model, a moderator and a chat service.
//!
//! The answer to an effect stays possible for ever, so it may come late, twice or never.

pub mod call;
pub mod chat;
mod moves;
mod policies;
mod properties;

pub use properties::RACE;

use crate::check::{self, Check};
use floorkeeper::dm::{ConsentPolicy, Delivery, Limit, Options, State};
use floorkeeper::{Id, Timeout};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Bounds {
    pub messages: u8,
    /// What the user and the agents do apart from writing those messages, and restarts.
    pub acts: u8,
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "messages {}, acts {}", self.messages, self.acts)
    }
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct World {
    reducer: State,
    options: Options,
    focus: Focus,
    left: Bounds,
    /// Whether the user's consent is in force, judged from what people did and were told.
    has_consent: bool,
    /// With a policy: the user has opted out, and not in since.
    has_opted_out: bool,
    transcript: Vec<policies::Line>,
    /// The reply that is the AI's last line, until its handoff.
    closing: Option<usize>,
    /// The epoch in the user's last opt-in, which the network may repeat.
    opted_in_at: Option<u32>,
    messages: Vec<Message>,
    /// The epoch at which each agent was last told that the conversation is theirs.
    grants: [Option<u32>; 2],
    replies: Vec<Reply>,
    /// Bot text has just landed while a person has the conversation.
    has_raced: bool,
    /// The property that the last move broke.
    broken: Option<&'static str>,
}

/// All features at once would multiply the states, so each world leaves some moves out.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
enum Focus {
    /// No draft is a last line.
    Delivery,
    /// Every draft is a last line.
    LastLine,
    /// A policy is on, and a transcript is kept. There is one agent, and no service fails.
    Policy,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
enum Message {
    NotForTheAi,
    /// Consented, and not yet answered, handed to a person or withdrawn.
    Owed,
    Settled,
}

/// What followed one `GENERATE`.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
struct Reply {
    epoch: u32,
    message: usize,
    is_in_moderation: bool,
    is_approved: bool,
    /// It was a last line, and the user has been told of its handoff.
    is_handed_off: bool,
    /// Consent has lapsed since it began.
    is_void: bool,
    /// How the reducer says that its send ended.
    delivery: Option<Delivery>,
    sends: Vec<Fate>,
    lookups: u32,
}

/// What really became of one send, whatever the reducer has heard.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
enum Fate {
    InTransit,
    Landed,
    Lost,
}

impl World {
    /// Parked, fenced, and fenced with a send so slow that a wait or a lease runs out first. Then a
    /// last line, parked and fenced. Then each policy.
    pub fn starts(bounds: Bounds) -> Vec<Self> {
        let without_policy = [
            (Focus::Delivery, false, 10_000),
            (Focus::Delivery, true, 10_000),
            (Focus::Delivery, true, 1_000_000),
            (Focus::LastLine, false, 10_000),
            (Focus::LastLine, true, 10_000),
        ]
        .map(|(focus, fenced, send_ms)| {
            let mut options = Options::default();
            // The runs that focus on the policies cover reopening. Counting replies would only multiply the states.
            (options.reopen_on_message, options.max_replies) = (false, Limit(None));
            (options.fenced, options.send_ms) = (fenced, Timeout::ms(send_ms));
            (focus, options)
        });
        let with_policy = policies::policies().map(|options| (Focus::Policy, options));
        let start = |(focus, mut options): (Focus, Options)| {
            options.max_restarts = 1;
            Self {
                reducer: State::new(id("dm"), options),
                options,
                focus,
                // Reading what an opt-out hid takes four acts, and these worlds are small.
                left: Bounds { acts: bounds.acts + u8::from(focus == Focus::Policy), ..bounds },
                has_consent: options.consent == ConsentPolicy::Implied,
                has_opted_out: false,
                transcript: Vec::new(),
                closing: None,
                opted_in_at: None,
                messages: Vec::new(),
                grants: [None; 2],
                replies: Vec::new(),
                has_raced: false,
                broken: None,
            }
        };
        without_policy.into_iter().chain(with_policy).map(start).collect()
    }
}

fn id(name: &str) -> Id {
    Id::new(name).expect("a short name")
}

impl check::World for World {
    type Move = moves::Move;
    type Reducer = State;

    fn reducer(&self) -> &State {
        &self.reducer
    }

    fn moves(&self) -> Vec<Self::Move> {
        let mut moves = Vec::with_capacity(64);
        self.offer(&mut moves);
        moves
    }

    fn after(&self, chosen: Self::Move, spare: &mut State) -> Option<Self> {
        self.make(chosen, spare)
    }

    fn properties() -> Vec<stateright::Property<Check<Self>>> {
        properties::all()
    }

    fn summary(&self) -> String {
        self.reducer.view().status.text.into()
    }
}
