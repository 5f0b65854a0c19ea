//! What can happen next, and the event that the reducer gets for it.

use super::{Call, Request, World};
use crate::check::stored_and_restored;
use floorkeeper::Id;
use floorkeeper::voice::{Event, Session, Speaker};
use std::sync::LazyLock;

pub const BACKCHANNEL: &str = "mm-hm";
pub const READ_ONLY_TOOL: &str = "look_up";
/// Each turn's final, its further piece, and a partial with the final's words.
pub const UTTERANCES: [[&str; 3]; 3] =
    [["Ant.", "Ape.", "ant"], ["Bat.", "Bee.", "bat"], ["Cat.", "Cow.", "cat"]];
/// Each request's two sentences. A delta brings the first and the start of the second.
pub const REPLIES: [&str; 4] = ["K k. K k.", "L l. L l.", "M m. M m.", "N n. N n."];
const MID_SENTENCE: u32 = 2;

/// The first number is that of a turn or a request, and the second an offset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Open(usize),
    Final(usize),
    Start(usize),
    Speculate(usize),
    Delta(usize),
    Complete(usize),
    Played(usize, u32),
    Drained(usize, u32),
    DrainedWithNoOffset(usize, u32),
    Stopped(usize, u32),
    Confirm(usize),
    Decline(usize),
    ToolFinishes(usize),
    RetryModel(usize),
    RetrySpeech(usize),
    ShowText(usize),
    Unmute,
    Reconnect,
    Upset(Upset),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Upset {
    Greet(usize),
    RightPartial(usize),
    WrongPartial(usize),
    TypedFinal(usize),
    FurtherPiece(usize),
    Backchannel(usize),
    StartEarly(usize),
    Interrupt(usize),
    Fail(usize),
    Forget(usize),
    RequestFails(usize),
    CompleteBlank(usize),
    CallTool(usize),
    CallReadOnlyTool(usize),
    AudioStarts(usize),
    Estimate(usize),
    Timeout,
    Mute,
    Disconnect,
    Restart,
    Leave,
}

use self::Upset::*;
use Move::*;

pub fn id(name: &str) -> Id {
    Id::new(name).expect("a short name")
}

/// Turns, requests and calls are named by their numbers.
pub fn named(number: usize) -> Id {
    static IDS: LazyLock<[Id; 16]> =
        LazyLock::new(|| std::array::from_fn(|number| id(&number.to_string())));
    IDS[number].clone()
}

pub fn number(id: &str) -> usize {
    id.parse().expect("an id of this world")
}

impl World {
    pub(super) fn offer(&self, moves: &mut Vec<Move>) {
        let may_request = self.requests.len() < self.bounds.requests.into();
        let mut upsets = vec![Timeout, Mute, Disconnect, Restart, Leave];
        moves.extend([Unmute, Reconnect]);
        if self.turns.len() < self.bounds.turns.into() {
            let next = self.turns.len();
            moves.extend([Open(next), Final(next)]);
            upsets.extend([Greet(next), TypedFinal(next)]);
        }
        for (index, turn) in self.turns.iter().enumerate() {
            moves.extend([Open(index), Final(index), RetryModel(index)]);
            upsets.extend(
                [RightPartial, WrongPartial, Interrupt, Fail, Forget].map(|upset| upset(index)),
            );
            upsets.extend((!turn.finals.is_empty()).then_some(FurtherPiece(index)));
            upsets.extend(self.has_backchannels.then_some(Backchannel(index)));
            if may_request {
                moves.push(Speculate(index));
                moves.extend(turn.was_asked_to_generate.then_some(Start(index)));
                upsets.push(StartEarly(index));
            }
        }
        for (index, request) in self.requests.iter().enumerate() {
            request.offer(index, moves, &mut upsets);
            let is_turns_last =
                self.requests[index + 1..].iter().all(|later| later.turn != request.turn);
            moves.extend((may_request && is_turns_last).then_some(RetrySpeech(index)));
        }
        if self.upsets < self.bounds.upsets {
            moves.extend(upsets.into_iter().map(Upset));
        }
    }

    pub(super) fn make(&self, chosen: Move, spare: &mut Session) -> Option<Self> {
        let event = self.event(chosen)?;
        if chosen == Upset(Restart) {
            *spare = stored_and_restored(spare);
        }
        // Every event happens at instant 0, so that states differ by which deadlines are armed and not by when.
        let outcome = spare.apply_at(event, 0.into()).expect("no limit is near");
        if outcome.rejected.is_some() {
            return self.after_rejection(chosen);
        }
        let mut next = self.clone();
        std::mem::swap(&mut next.reducer, spare);
        next.upsets += u8::from(matches!(chosen, Upset(_)));
        next.observe(self, chosen, &outcome.effects);
        Some(next)
    }

    fn event(&self, chosen: Move) -> Option<Event> {
        let fresh = || named(self.requests.len());
        let said = |turn, text: &str, segment: Option<usize>| Event::UserFinal {
            turn_id: named(turn),
            text: text.into(),
            segment_id: segment.map(named),
            typed: chosen == Upset(TypedFinal(turn)),
            early: false,
            evidence: Default::default(),
        };
        Some(match chosen {
            Open(turn) => Event::TurnOpened { turn_id: named(turn), by: None },
            Upset(Greet(turn)) => {
                Event::TurnOpened { turn_id: named(turn), by: Some(Speaker::Assistant) }
            }
            Upset(RightPartial(turn)) => {
                Event::UserPartial { turn_id: named(turn), text: UTTERANCES[turn][2].into() }
            }
            Upset(WrongPartial(turn)) => {
                Event::UserPartial { turn_id: named(turn), text: "um".into() }
            }
            Final(turn) | Upset(TypedFinal(turn)) => said(turn, UTTERANCES[turn][0], None),
            Upset(FurtherPiece(turn)) => said(turn, UTTERANCES[turn][1], Some(1)),
            Upset(Backchannel(turn)) => said(turn, BACKCHANNEL, None),
            Start(turn) | Upset(StartEarly(turn)) => Event::ModelStarted {
                turn_id: named(turn),
                request_id: fresh(),
                early: chosen != Start(turn),
            },
            Speculate(turn) => {
                Event::SpeculationStarted { turn_id: named(turn), request_id: fresh() }
            }
            RetryModel(turn) => Event::RetryModel { turn_id: named(turn) },
            RetrySpeech(request) => Event::RetrySpeech {
                turn_id: named(self.requests[request].turn),
                request_id: fresh(),
            },
            Upset(Interrupt(turn)) => Event::Interrupted { turn_id: named(turn) },
            Upset(Fail(turn)) => {
                Event::Failed { turn_id: named(turn), reason: "error".into(), request_id: None }
            }
            Upset(Forget(turn)) => Event::Forget { turn_id: named(turn) },
            Upset(Timeout) => Event::Tick { at: self.reducer.next_deadline()? },
            Upset(Mute) => Event::Muted,
            Unmute => self.is_muted.then_some(Event::Unmuted)?,
            Upset(Disconnect) => Event::Disconnected,
            Reconnect => self.is_disconnected.then_some(Event::Reconnected)?,
            Upset(Restart) => Event::Recovered,
            Upset(Leave) => Event::Left,
            Delta(request)
            | Complete(request)
            | Played(request, _)
            | Drained(request, _)
            | DrainedWithNoOffset(request, _)
            | Stopped(request, _)
            | Confirm(request)
            | Decline(request)
            | ToolFinishes(request)
            | ShowText(request)
            | Upset(
                RequestFails(request)
                | CompleteBlank(request)
                | CallTool(request)
                | CallReadOnlyTool(request)
                | AudioStarts(request)
                | Estimate(request),
            ) => self.requests[request].answer(request, chosen),
        })
    }
}

impl Request {
    /// The player tells no lies, apart from its estimates, but it may play on after a cancellation.
    fn offer(&self, request: usize, moves: &mut Vec<Move>, upsets: &mut Vec<Upset>) {
        moves.extend([Complete(request), ShowText(request)]);
        moves.extend((!self.has_streamed).then_some(Delta(request)));
        upsets.extend(
            [RequestFails, CompleteBlank, CallTool, CallReadOnlyTool].map(|upset| upset(request)),
        );
        if let Some(call) = self.call {
            moves.extend([Confirm(request), Decline(request)]);
            moves.extend((call == Call::Ran).then_some(ToolFinishes(request)));
        }
        let [start, ends @ ..] = &self.speech[..] else { return };
        upsets.extend([AudioStarts(request), Estimate(request)]);
        moves.push(Played(request, start + MID_SENTENCE));
        for &end in ends {
            moves.extend([Played, Drained, DrainedWithNoOffset].map(|report| report(request, end)));
        }
        if self.is_cancelled {
            moves.extend(
                [0, *ends.last().expect("speech has an end")].map(|heard| Stopped(request, heard)),
            );
        }
    }

    fn answer(&self, request: usize, chosen: Move) -> Event {
        let (turn_id, request_id, call_id) = (named(self.turn), named(request), named(request));
        let reply = REPLIES[self.author];
        match chosen {
            Delta(_) => {
                Event::ModelDelta { turn_id, request_id, text: reply[..6].into(), whole: false }
            }
            Complete(_) => Event::ModelCompleted { turn_id, request_id, text: Some(reply.into()) },
            Upset(CompleteBlank(_)) => Event::ModelCompleted { turn_id, request_id, text: None },
            Upset(RequestFails(_)) => {
                Event::Failed { turn_id, reason: "error".into(), request_id: Some(request_id) }
            }
            Upset(AudioStarts(_)) => Event::SpeechStarted { turn_id, request_id },
            Upset(Estimate(_)) => {
                Event::SpeechProgress { turn_id, request_id, heard: 99, estimated: true }
            }
            Played(_, heard) => {
                Event::SpeechProgress { turn_id, request_id, heard: heard.into(), estimated: false }
            }
            Drained(_, end) => Event::SpeechFinished { turn_id, request_id, end: Some(end.into()) },
            DrainedWithNoOffset(..) => Event::SpeechFinished { turn_id, request_id, end: None },
            Stopped(_, heard) => Event::SpeechStopped {
                turn_id,
                request_id,
                heard: Some(heard.into()),
                estimated: false,
            },
            ShowText(_) => Event::TextDelivered { turn_id, request_id },
            Upset(CallTool(_) | CallReadOnlyTool(_)) => {
                let name =
                    id(if chosen == Upset(CallTool(request)) { "book" } else { READ_ONLY_TOOL });
                Event::ToolRequested { turn_id, request_id, call_id, name, arguments: "{}".into() }
            }
            Confirm(_) => Event::ToolConfirmed { turn_id, call_id },
            Decline(_) => Event::ToolDeclined { turn_id, call_id },
            ToolFinishes(_) => Event::ToolFinished { turn_id, call_id, result: "done".into() },
            _ => unreachable!("{chosen:?} names no request"),
        }
    }
}
