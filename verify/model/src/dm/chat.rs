//! A streamed reply with a tool call, among a user, an agent, a model and a moderator.
//!
//! A piece, a verdict, a confirmation or a result stays possible for ever, so it may come late, twice or never.

use super::id;
use crate::check::{self, Check, stored_and_restored};
use floorkeeper::Id;
use floorkeeper::dm::{
    Approval, ConsentPolicy, Effect, Event, Limit, ModerationVerdict, Options, Outcome, State,
    ToolCall, TurnId,
};
use stateright::Property;

const APPROVED: &str = "no text is shown before moderation has approved it";
const FENCED: &str = "no text is added after a change of authority";
const ONCE: &str = "no call runs twice";
const CONFIRMED: &str = "no call runs unless the user confirmed it while it was on offer";

/// The first releases one sentence, and the second only if the model then pauses or ends.
const PIECES: [&str; 2] = ["One. T", "wo."];

/// A mistake of the host's, which the properties must catch.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Flaw {
    /// It takes any approval for that of the review in flight.
    IgnoresOffsets,
    /// It commits a piece against the state that it read before a takeover.
    SkipsCompareAndSet,
    /// After a restart it runs the calls that have no result.
    RerunsCalls,
    /// It takes a call as confirmed because the model made it.
    TrustsTheModel,
}

pub const CONTROLS: [(Flaw, &str); 4] = [
    (Flaw::IgnoresOffsets, APPROVED),
    (Flaw::SkipsCompareAndSet, FENCED),
    (Flaw::RerunsCalls, ONCE),
    (Flaw::TrustsTheModel, CONFIRMED),
];

/// The numbers are places in `requests`, `PIECES` and `reviews`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Write,
    Piece(usize, usize),
    Pause(usize),
    Ends(usize),
    EndsWithCall(usize),
    Approved(usize),
    Blocked(usize),
    Confirm(usize),
    Decline(usize),
    ToolFinishes(usize),
    TakeOver,
    Release,
    RequestHuman,
    OptOut,
    OptIn,
    CancelReply,
    Restart,
    Timeout,
}

/// What followed one `GENERATE`.
#[derive(Clone, Debug, PartialEq, Hash)]
struct Request {
    epoch: u32,
    turn_id: TurnId,
    shown: String,
    /// Authority has changed since it began.
    is_void: bool,
    /// The user has written since it began, which withdraws its call.
    is_outdated: bool,
    is_confirmed: bool,
    runs: u8,
    has_result: bool,
}

#[derive(Clone, Debug, PartialEq, Hash)]
struct Review {
    request: usize,
    offset: Option<u32>,
    text: String,
    is_approved: bool,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct World {
    reducer: State,
    is_moderated: bool,
    flaw: Option<Flaw>,
    /// With `SkipsCompareAndSet`, the state before the takeover.
    outdated: Option<State>,
    messages_left: u8,
    acts_left: u8,
    requests: Vec<Request>,
    reviews: Vec<Review>,
    broken: Option<&'static str>,
}

impl World {
    /// With moderation, and without.
    pub fn starts(messages: u8, acts: u8, flaw: Option<Flaw>) -> Vec<Self> {
        let mut options = Options::default();
        (options.consent, options.max_replies) = (ConsentPolicy::Implied, Limit(None));
        (options.max_restarts, options.max_tool_rounds) = (1, 1);
        let start = |is_moderated| Self {
            reducer: State::new(id("dm"), options),
            is_moderated,
            flaw,
            outdated: None,
            messages_left: messages,
            acts_left: acts,
            requests: Vec::new(),
            reviews: Vec::new(),
            broken: None,
        };
        vec![start(true), start(false)]
    }

    fn call_id(&self, request: usize) -> Id {
        id(&format!("call{}", self.requests[request].epoch))
    }

    fn event(&self, chosen: Move) -> Option<Event> {
        Some(match chosen {
            Move::Write => Event::user_message(id(&format!("m{}", self.messages_left))),
            Move::Piece(request, _)
            | Move::Pause(request)
            | Move::Ends(request)
            | Move::EndsWithCall(request) => self.of_model(request, chosen),
            Move::Approved(review) | Move::Blocked(review) => self.of_moderator(review, chosen),
            Move::Confirm(request) => {
                Event::ToolConfirmed { call_id: self.call_id(request), report: None }
            }
            Move::Decline(request) => {
                Event::ToolDeclined { call_id: self.call_id(request), report: None }
            }
            Move::ToolFinishes(request) => {
                Event::ToolFinished { call_id: self.call_id(request), result: String::new() }
            }
            Move::TakeOver => Event::HumanClaimed {
                agent_id: id("ana"),
                agent_label: None,
                epoch: None,
                takeover: true,
            },
            Move::Release => Event::HumanReleased { agent_id: None, epoch: None },
            Move::RequestHuman => Event::RequestHuman,
            Move::OptOut => Event::UserOptedOut,
            Move::OptIn => Event::UserOptedIn { epoch: None, message_id: None },
            Move::CancelReply => Event::UserCancelledReply { epoch: None },
            Move::Restart => Event::Recovered,
            Move::Timeout => Event::Tick { at: self.reducer.next_deadline()? },
        })
    }

    fn of_model(&self, request: usize, chosen: Move) -> Event {
        let Request { epoch, turn_id, .. } = self.requests[request].clone();
        let unmoderated = !self.is_moderated;
        let length = |count: usize| PIECES[..count].concat().len() as u32;
        let (offset, text) = match chosen {
            Move::Piece(_, piece) => (length(piece), PIECES[piece].into()),
            _ => (length(PIECES.len()), String::new()),
        };
        let is_trusted = self.flaw == Some(Flaw::TrustsTheModel);
        let calls = match chosen {
            Move::Ends(_) => Vec::new(),
            Move::EndsWithCall(_) => vec![ToolCall {
                call_id: self.call_id(request),
                name: id("refund"),
                arguments: "{}".into(),
                approval: if is_trusted { Approval::Granted } else { Approval::User },
                fault: None,
            }],
            _ => return Event::AiDelta { epoch, turn_id, offset, text, unmoderated },
        };
        Event::AiCompleted { epoch, turn_id, offset, text, calls, silent: false, unmoderated }
    }

    fn of_moderator(&self, review: usize, chosen: Move) -> Event {
        let Request { epoch, turn_id, .. } = self.requests[self.reviews[review].request].clone();
        let named =
            if self.flaw == Some(Flaw::IgnoresOffsets) { self.reviews.len() - 1 } else { review };
        match chosen {
            Move::Approved(_) => {
                Event::ModerationApproved { epoch, turn_id, offset: self.reviews[named].offset }
            }
            _ => Event::ModerationRejected { epoch, turn_id, reason: ModerationVerdict::Blocked },
        }
    }

    /// Records what the people and the services did, whatever the reducer makes of it.
    fn record(&mut self, before: &Self, chosen: Move) {
        match chosen {
            Move::Write => {
                self.messages_left -= 1;
                self.requests.iter_mut().for_each(|request| request.is_outdated = true);
            }
            Move::Approved(review) => self.reviews[review].is_approved = true,
            Move::Confirm(request) => {
                let request = &mut self.requests[request];
                request.is_confirmed = !request.is_void && !request.is_outdated;
            }
            Move::ToolFinishes(request) => self.requests[request].has_result = true,
            Move::TakeOver
            | Move::RequestHuman
            | Move::OptOut
            | Move::CancelReply
            | Move::Blocked(_) => self.void_all(),
            Move::Restart => {
                self.reducer = stored_and_restored(&self.reducer);
                for request in 0..self.requests.len() {
                    let Request { runs, has_result, .. } = self.requests[request];
                    if self.flaw == Some(Flaw::RerunsCalls) && runs > 0 && !has_result {
                        self.run(request);
                    }
                }
            }
            _ => {}
        }
        if chosen == Move::TakeOver && self.flaw == Some(Flaw::SkipsCompareAndSet) {
            self.outdated = Some(before.reducer.clone());
        }
        self.acts_left -= u8::from(ACTS.contains(&chosen));
    }

    fn void_all(&mut self) {
        self.requests.iter_mut().for_each(|request| request.is_void = true);
    }

    fn place_of(&self, epoch: u32) -> usize {
        self.requests
            .iter()
            .position(|request| request.epoch == epoch)
            .expect("its request was made")
    }

    fn show(&mut self, epoch: u32, text: &str) {
        let place = self.place_of(epoch);
        let request = &mut self.requests[place];
        request.shown.push_str(text);
        let covers = |review: &Review| {
            review.request == place && review.is_approved && review.text.starts_with(&request.shown)
        };
        if request.is_void {
            self.broken = Some(FENCED);
        } else if self.is_moderated && !self.reviews.iter().any(covers) {
            self.broken = Some(APPROVED);
        }
    }

    fn run(&mut self, request: usize) {
        let request = &mut self.requests[request];
        request.runs += 1;
        if request.runs > 1 {
            self.broken = Some(ONCE);
        } else if !request.is_confirmed {
            self.broken = Some(CONFIRMED);
        }
    }

    fn perform(&mut self, outcome: Outcome) {
        if let Some(written) = outcome.written.filter(|written| !written.text.is_empty()) {
            self.show(written.epoch, &written.text);
        }
        if outcome.notice.is_some() {
            self.void_all();
        }
        for effect in outcome.effects {
            match effect {
                Effect::Generate { epoch, turn_id, .. } => self.requests.push(Request {
                    epoch,
                    turn_id,
                    shown: String::new(),
                    is_void: false,
                    is_outdated: false,
                    is_confirmed: false,
                    runs: 0,
                    has_result: false,
                }),
                Effect::Moderate { epoch, text, offset, .. } => {
                    let request = self.place_of(epoch);
                    self.reviews.push(Review { request, offset, text, is_approved: false });
                }
                Effect::RunTool { call_id, .. } => {
                    let request = (0..self.requests.len()).find(|&at| self.call_id(at) == call_id);
                    self.run(request.expect("the model made the call"));
                }
                _ => {}
            }
        }
    }
}

const ACTS: [Move; 8] = [
    Move::TakeOver,
    Move::Release,
    Move::RequestHuman,
    Move::OptOut,
    Move::OptIn,
    Move::CancelReply,
    Move::Restart,
    Move::Timeout,
];

impl check::World for World {
    type Move = Move;
    type Reducer = State;

    fn reducer(&self) -> &State {
        &self.reducer
    }

    fn moves(&self) -> Vec<Move> {
        use Move::*;
        let mut moves = Vec::new();
        moves.extend((self.messages_left > 0).then_some(Write));
        moves.extend(ACTS.iter().filter(|_| self.acts_left > 0));
        for (at, request) in self.requests.iter().enumerate() {
            moves.extend([
                Piece(at, 0),
                Piece(at, 1),
                Pause(at),
                Ends(at),
                EndsWithCall(at),
                Confirm(at),
                Decline(at),
            ]);
            moves.extend((request.runs > 0).then_some(ToolFinishes(at)));
        }
        moves.extend((0..self.reviews.len()).flat_map(|at| [Approved(at), Blocked(at)]));
        moves
    }

    fn after(&self, chosen: Move, spare: &mut State) -> Option<Self> {
        let event = self.event(chosen).filter(|_| self.broken.is_none())?;
        let mut outdated = self.outdated.clone().filter(|_| matches!(chosen, Move::Piece(..)));
        let outcome =
            outdated.as_mut().unwrap_or(spare).apply_at(event, 0.into()).expect("no limit is near");
        if outcome.rejected.is_some() {
            return None;
        }
        let mut next = self.clone();
        std::mem::swap(&mut next.reducer, spare);
        next.record(self, chosen);
        next.perform(outcome);
        Some(next)
    }

    fn properties() -> Vec<Property<Check<Self>>> {
        type P = Property<Check<World>>;
        vec![
            P::always(APPROVED, |_, world| world.broken != Some(APPROVED)),
            P::always(FENCED, |_, world| world.broken != Some(FENCED)),
            P::always(ONCE, |_, world| world.broken != Some(ONCE)),
            P::always(CONFIRMED, |_, world| world.broken != Some(CONFIRMED)),
            P::sometimes("a moderated reply is cut after its first sentence", |_, world| {
                world.is_moderated
                    && world
                        .requests
                        .iter()
                        .any(|request| request.is_void && request.shown == "One. ")
            }),
            P::sometimes("a call has run when authority changes", |_, world| {
                world
                    .requests
                    .iter()
                    .any(|request| request.is_void && request.runs == 1 && !request.has_result)
            }),
        ]
    }

    fn summary(&self) -> String {
        self.reducer.view().status.text.into()
    }
}
