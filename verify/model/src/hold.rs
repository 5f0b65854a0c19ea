//! Asking early: a user who pauses and goes on, a recognizer whose early words come at any time, and a model that
//! may speak or call a tool before the turn is over.

use crate::check::{self, Check, exhaust};
use crate::voice::{bare_context, id, named, number};
use floorkeeper::voice::{Effect, Event, Evidence, Message, Options, Phase, Session};
use stateright::Property;

const HOLD_MS: u32 = 1_200;
/// What an end-of-turn model may advise, and how far one `Wait` moves the clock.
const SHORT_HOLD_MS: u32 = 600;
/// One for each stretch of speech. The first, alone, confirms a call.
const WORDS: [&str; 3] = ["yes", "not", "Friday"];

const NOTHING_EARLY: &str = "nothing sounds, runs, is shown or is answered until the turn is over";
const WHOLE_TURN: &str = "the reply that gets out answers all of the turn's words";

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct World {
    reducer: Session,
    now: u32,
    /// The stretches of speech that the user has begun, and how many they may.
    stretches: usize,
    max_stretches: usize,
    turns: Vec<Turn>,
    requests: Vec<Request>,
    /// The property that the last move broke.
    broken: Option<&'static str>,
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
struct Turn {
    words: Vec<&'static str>,
    /// The stretches whose final has yet to come.
    transcribing: Vec<usize>,
    /// When the pause is long enough. Absent while the user talks.
    ends_at: Option<u32>,
    is_over: bool,
    has_confirmed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
struct Request {
    turn: usize,
    /// The user's words as the model read them.
    question: String,
    is_writing: bool,
    has_prepared_audio: bool,
    was_prepared: bool,
    has_spoken: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Talk,
    Pause,
    Words,
    /// The stretch was a noise, and its final is a sound tag.
    Noise,
    AdviseShortHold,
    Wait,
    Write,
    Call(&'static str),
}

impl World {
    /// A new session, and one in which a call awaits the user's answer.
    pub fn starts(max_stretches: usize) -> Vec<Self> {
        Self::starts_with(max_stretches, HOLD_MS)
    }

    /// The negative control: a reducer that holds for less than the rule says must be caught.
    pub fn catches_a_short_hold() -> Result<(), String> {
        let caught = exhaust(&Self::starts_with(1, SHORT_HOLD_MS)).err();
        let is_caught = caught.is_some_and(|trace| trace.starts_with("Broken"));
        is_caught.then_some(()).ok_or("A hold that is too short broke no property.".into())
    }

    fn starts_with(max_stretches: usize, turn_pause_ms: u32) -> Vec<Self> {
        let mut options = Options::default();
        options.turn_pause_ms = turn_pause_ms.into();
        options.read_only_tools = vec![id("look_up")];
        let fresh = Self {
            reducer: Session::new(options).expect("the options are valid"),
            now: 0,
            stretches: 0,
            max_stretches,
            turns: Vec::new(),
            requests: Vec::new(),
            broken: None,
        };
        let mut asking = fresh.clone();
        asking.turns.push(Turn {
            words: vec!["Book"],
            ends_at: Some(0),
            is_over: true,
            ..Turn::default()
        });
        asking.send(Event::user_final(named(0), "Book"));
        asking.make(Move::Call("book"));
        vec![fresh, asking]
    }

    fn make(&mut self, chosen: Move) {
        let is_listening =
            self.reducer.turns().last().is_some_and(|turn| turn.phase == Phase::Listening);
        if chosen == Move::Talk && !is_listening {
            self.turns.push(Turn::default());
        }
        let (index, now) = (self.turns.len() - 1, self.now);
        let (turn_id, turn) = (named(index), &mut self.turns[index]);
        let event = match chosen {
            Move::Talk => {
                turn.ends_at = None;
                self.stretches += 1;
                Event::UserSpeechStarted { turn_id }
            }
            Move::Pause => {
                turn.ends_at = Some(now + HOLD_MS);
                turn.transcribing.push(self.stretches - 1);
                let segment_id = Some(named(self.stretches - 1));
                Event::UserSpeechEnded { turn_id, silent_ms: None, segment_id }
            }
            Move::Words | Move::Noise => {
                let stretch = turn.transcribing.remove(0);
                turn.words.extend((chosen == Move::Words).then_some(WORDS[stretch]));
                let text = if chosen == Move::Words { WORDS[stretch] } else { "[noise]" }.into();
                let (segment_id, evidence) = (Some(named(stretch)), Evidence::default());
                Event::UserFinal { turn_id, text, segment_id, typed: false, early: true, evidence }
            }
            Move::AdviseShortHold => {
                turn.ends_at = Some(now + SHORT_HOLD_MS);
                Event::TurnHold { turn_id, hold_ms: SHORT_HOLD_MS.into() }
            }
            Move::Wait => {
                self.now += SHORT_HOLD_MS;
                Event::Tick { at: self.now.into() }
            }
            Move::Write | Move::Call(_) => return self.answer(chosen),
        };
        let turn = &mut self.turns[index];
        turn.is_over =
            turn.transcribing.is_empty() && turn.ends_at.is_some_and(|end| end <= self.now);
        self.send(event);
    }

    fn answer(&mut self, chosen: Move) {
        let index = self.requests.len() - 1;
        self.requests[index].is_writing = false;
        let (turn_id, request_id) = (named(self.requests[index].turn), named(index));
        self.send(match chosen {
            Move::Call(name) => {
                let (call_id, name, arguments) = (named(index), id(name), "{}".into());
                Event::ToolRequested { turn_id, request_id, call_id, name, arguments }
            }
            _ => Event::ModelCompleted { turn_id, request_id, text: Some("One. Two. Six.".into()) },
        });
    }

    fn send(&mut self, event: Event) {
        let outcome = self.reducer.apply_at(event, self.now.into()).expect("no limit is near");
        for effect in outcome.effects {
            self.perform(effect);
        }
    }

    fn perform(&mut self, effect: Effect) {
        let request_id = named(self.requests.len());
        match effect {
            Effect::Speculate { turn_id } => {
                self.ask(number(&turn_id), self.reducer.view().partial);
                self.send(Event::SpeculationStarted { turn_id, request_id });
            }
            Effect::Generate { turn_id } => {
                let turn = number(&turn_id);
                self.ask(turn, self.reducer.turns()[turn].user_text.clone());
                self.send(Event::ModelStarted { turn_id, request_id, early: false });
            }
            Effect::CancelModel { request_id, .. } => {
                self.requests[number(&request_id)].is_writing = false;
            }
            Effect::PrepareSpeech { request_id, .. } => {
                let request = &mut self.requests[number(&request_id)];
                (request.has_prepared_audio, request.was_prepared) = (true, true);
            }
            Effect::DiscardSpeech { request_id, .. } => {
                self.requests[number(&request_id)].has_prepared_audio = false;
            }
            Effect::Speak { request_id, .. } => {
                self.judge_output(number(&request_id));
                let request = &mut self.requests[number(&request_id)];
                (request.has_prepared_audio, request.has_spoken) = (false, true);
            }
            Effect::ConfirmTool { call_id, .. } | Effect::RunTool { call_id, .. } => {
                self.judge_output(number(&call_id));
            }
            Effect::AnswerDue { turn_id, text } => self.judge_answer(number(&turn_id), &text),
            _ => {}
        }
    }

    fn ask(&mut self, turn: usize, question: Option<String>) {
        let question = question.unwrap_or_default();
        self.requests.push(Request { turn, question, is_writing: true, ..Request::default() });
    }

    fn judge_output(&mut self, request: usize) {
        let request = &self.requests[request];
        let turn = &self.turns[request.turn];
        if !turn.is_over {
            self.broken = Some(NOTHING_EARLY);
        } else if request.question != turn.words.join(" ") {
            self.broken = Some(WHOLE_TURN);
        }
    }

    /// The app takes a lone "yes" for a confirmation. Other words become a turn a moment later.
    fn judge_answer(&mut self, index: usize, text: &str) {
        let turn = &mut self.turns[index];
        if !turn.is_over || text != turn.words.join(" ") {
            self.broken = Some(NOTHING_EARLY);
        }
        if text == WORDS[0] {
            turn.has_confirmed = true;
            let call_id = self.reducer.view().confirmations[0].call_id.clone();
            let (turn_id, text) = (named(index), Some(text.into()));
            self.send(Event::ToolAnswered { turn_id, call_id, confirmed: true, text });
        } else {
            self.now += 1;
            self.send(Event::Tick { at: self.now.into() });
        }
    }

    fn has_one_message_for_each_turn(&self) -> bool {
        let ended = self.turns.iter().filter(|turn| turn.is_over && !turn.words.is_empty());
        let messages = bare_context(&self.reducer).into_iter();
        ended.map(|turn| turn.words.join(" ")).eq(messages.filter_map(|message| match message {
            Message::User { content } => Some(content),
            _ => None,
        }))
    }
}

impl check::World for World {
    type Move = Move;
    type Reducer = Session;

    fn reducer(&self) -> &Session {
        &self.reducer
    }

    fn moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        let turn = self.turns.last();
        if turn.is_some_and(|turn| turn.ends_at.is_none()) {
            moves.push(Move::Pause);
        } else if self.stretches < self.max_stretches {
            moves.push(Move::Talk);
        }
        if turn.is_some_and(|turn| !turn.transcribing.is_empty()) {
            moves.extend([Move::Words, Move::Noise]);
        }
        let ends_at = turn.and_then(|turn| turn.ends_at);
        moves.extend((ends_at > Some(self.now)).then_some(Move::Wait));
        moves.extend((ends_at == Some(self.now + HOLD_MS)).then_some(Move::AdviseShortHold));
        if self.requests.last().is_some_and(|request| request.is_writing) {
            moves.extend([Move::Write, Move::Call("look_up"), Move::Call("book")]);
        }
        moves
    }

    fn after(&self, chosen: Move, _: &mut Session) -> Option<Self> {
        let mut next = self.clone();
        next.make(chosen);
        Some(next)
    }

    fn properties() -> Vec<Property<Check<Self>>> {
        type P = Property<Check<World>>;
        vec![
            P::always(NOTHING_EARLY, |_, world| world.broken != Some(NOTHING_EARLY)),
            P::always(WHOLE_TURN, |_, world| world.broken != Some(WHOLE_TURN)),
            P::always("a turn is one message, from the moment that it is over", |_, world| {
                world.has_one_message_for_each_turn()
            }),
            P::always("a reply is dropped when the user goes on", |_, world| {
                world.requests.iter().all(|request| {
                    world.turns[request.turn].ends_at.is_some()
                        || !(request.is_writing || request.has_prepared_audio)
                })
            }),
            P::sometimes("audio that was prepared early plays", |_, world| {
                world.requests.iter().any(|request| request.was_prepared && request.has_spoken)
            }),
            P::sometimes("a held yes confirms a call", |_, world| {
                world.turns.iter().any(|turn| turn.has_confirmed)
            }),
        ]
    }

    fn summary(&self) -> String {
        let phases: Vec<_> = self.reducer.turns().iter().map(|turn| turn.phase).collect();
        format!("{} ms: {phases:?}", self.now)
    }
}
