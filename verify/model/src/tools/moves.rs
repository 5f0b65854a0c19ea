//! What can happen next, and what the host does about it. It passes the model's ids on as they are.

use super::properties::{AS_CONFIRMED, NEVER_INVALID};
use super::{Call, Kind, READ_ONLY_TOOL, World};
use crate::voice::{id, named, number};
use floorkeeper::voice::{CallProblem, Effect, Event, Phase, Session};

/// A lone number is that of a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Type,
    BeginToSpeak,
    Call {
        id: usize,
        kind: Kind,
    },
    /// The model ends its round, with words if it made no call. They are played at once.
    Complete,
    Confirm(usize),
    Decline(usize),
    SayYes {
        turn: usize,
        call: usize,
    },
    Finish(usize),
    Interrupt,
}

impl World {
    pub(super) fn offer(&self) -> Vec<Move> {
        let turns = self.reducer.turns();
        let mut moves = Vec::new();
        if turns.len() < self.bounds.turns.into() {
            moves.extend([Move::Type, Move::BeginToSpeak]);
        }
        if !self.requests.is_empty() {
            moves.extend([Move::Complete, Move::Interrupt]);
        }
        if !self.requests.is_empty() && self.calls.len() < self.bounds.calls.into() {
            let kinds =
                [Kind::Consequential, Kind::ReadOnly, Kind::UnknownTool, Kind::BrokenArguments];
            let fresh = self.calls.iter().map(|call| call.id + 1).max().unwrap_or(0);
            moves.extend(kinds.map(|kind| Move::Call { id: fresh, kind }));
            moves.extend((fresh > 0).then_some(Move::Call { id: 0, kind: Kind::Consequential }));
        }
        for (call, Call { shown_at, has_run, .. }) in self.calls.iter().enumerate() {
            moves.extend(has_run.then_some(Move::Finish(call)));
            if shown_at.is_some() {
                moves.extend([Move::Confirm(call), Move::Decline(call)]);
            }
        }
        // An app's policy judges the words against the oldest call that is on show.
        if let Some(shown) = self.reducer.view().confirmations.first()
            && let Ok(call) = shown.arguments.parse()
        {
            moves.extend((0..turns.len()).map(|turn| Move::SayYes { turn, call }));
        }
        moves
    }

    pub(super) fn make(&self, chosen: Move, spare: &mut Session) -> Option<Self> {
        let outcome = spare.apply(self.event(chosen)).expect("no limit is near");
        if outcome.rejected.is_some() {
            return None;
        }
        let mut next = self.clone();
        std::mem::swap(&mut next.reducer, spare);
        match chosen {
            Move::Call { id, kind } => {
                let request = self.requests.len() - 1;
                next.calls.push(Call { request, id, kind, shown_at: None, has_run: false });
            }
            Move::Finish(call) => {
                next.is_result_untold |= Some(&self.turn_of(call)) != self.requests.last()
            }
            _ => {}
        }
        next.perform(chosen, outcome.effects);
        Some(next)
    }

    pub(super) fn turn_of(&self, call: usize) -> usize {
        self.requests[self.calls[call].request]
    }

    fn event(&self, chosen: Move) -> Event {
        let new_turn = named(self.reducer.turns().len());
        let request = self.requests.len().saturating_sub(1);
        let (turn_id, request_id) =
            (named(self.requests.last().copied().unwrap_or(0)), named(request));
        let ids = |call: usize| (named(self.turn_of(call)), named(self.calls[call].id));
        match chosen {
            Move::Type => Event::UserFinal {
                turn_id: new_turn,
                text: "Book".into(),
                segment_id: None,
                typed: true,
                early: false,
                evidence: Default::default(),
            },
            Move::BeginToSpeak => Event::UserSpeechStarted { turn_id: new_turn },
            Move::Call { id: call_id, kind } => {
                let (call_id, name) = (
                    named(call_id),
                    id(if kind == Kind::ReadOnly { READ_ONLY_TOOL } else { "book" }),
                );
                let problem = match kind {
                    Kind::UnknownTool => CallProblem::UnknownTool,
                    Kind::BrokenArguments => CallProblem::BadArguments,
                    _ => {
                        let arguments = self.calls.len().to_string();
                        return Event::ToolRequested {
                            turn_id,
                            request_id,
                            call_id,
                            name,
                            arguments,
                        };
                    }
                };
                Event::ToolInvalid { turn_id, request_id, call_id, name, problem, detail: None }
            }
            Move::Complete => {
                let has_called = self.calls.last().is_some_and(|call| call.request == request);
                Event::ModelCompleted {
                    turn_id,
                    request_id,
                    text: (!has_called).then(|| "Done.".into()),
                }
            }
            Move::Confirm(call) => {
                Event::ToolConfirmed { turn_id: ids(call).0, call_id: ids(call).1 }
            }
            Move::Decline(call) => {
                Event::ToolDeclined { turn_id: ids(call).0, call_id: ids(call).1 }
            }
            Move::SayYes { turn, call } => Event::ToolAnswered {
                turn_id: named(turn),
                call_id: ids(call).1,
                confirmed: true,
                text: None,
            },
            Move::Finish(call) => Event::ToolFinished {
                turn_id: ids(call).0,
                call_id: ids(call).1,
                result: "ok".into(),
            },
            Move::Interrupt => Event::Interrupted { turn_id },
        }
    }

    fn perform(&mut self, chosen: Move, effects: Vec<Effect>) {
        for effect in effects {
            let answer = match effect {
                Effect::Generate { turn_id } => {
                    self.requests.push(number(&turn_id));
                    self.is_result_untold = false;
                    Event::ModelStarted {
                        turn_id,
                        request_id: named(self.requests.len() - 1),
                        early: false,
                    }
                }
                Effect::Speak { turn_id, request_id, .. } => {
                    Event::SpeechFinished { turn_id, request_id, end: None }
                }
                Effect::ResultDue { .. } => {
                    Event::TellResult { turn_id: named(self.reducer.turns().len()) }
                }
                Effect::ConfirmTool { arguments, .. } => {
                    self.show(&arguments);
                    continue;
                }
                Effect::RunTool { turn_id, arguments, .. } => {
                    self.run(chosen, &arguments, self.reducer.turns()[number(&turn_id)].phase);
                    continue;
                }
                _ => continue,
            };
            let outcome = self.reducer.apply(answer).expect("no limit is near");
            self.perform(chosen, outcome.effects);
        }
    }

    /// Only a valid call has a number for its arguments.
    fn show(&mut self, arguments: &str) {
        match arguments.parse::<usize>() {
            Ok(call) => self.calls[call].shown_at = Some(self.reducer.turns().len()),
            Err(_) => self.broken = Some(NEVER_INVALID),
        }
    }

    fn run(&mut self, chosen: Move, arguments: &str, phase: Phase) {
        let Ok(index) = arguments.parse::<usize>() else {
            return self.broken = Some(NEVER_INVALID);
        };
        let call = &mut self.calls[index];
        let is_authorized = match chosen {
            Move::Confirm(confirmed) => confirmed == index,
            Move::SayYes { turn, call: confirmed } => {
                confirmed == index && call.shown_at <= Some(turn)
            }
            _ => call.kind == Kind::ReadOnly,
        };
        if std::mem::replace(&mut call.has_run, true) || !is_authorized || !phase.is_open() {
            self.broken = Some(AS_CONFIRMED);
        }
    }
}
