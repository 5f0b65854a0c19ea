//! A call: the server's reducer, a device that keeps the lease's rules, and a link between them.
//!
//! Each report, message and grant that was sent stays deliverable for ever, so the link may delay, drop, repeat and
//! reorder it. The device learns of the conversation only when it syncs. Time passes in whole seconds.

use super::id;
use crate::check::{self, Check, stored_and_restored};
use floorkeeper::dm::{
    CallReport, ConsentPolicy, Effect, Ending, Event, Limit, Mode, Options, Outcome, Played,
    SpokenReply, State, StatusCode, TurnId,
};
use stateright::Property;
use std::fmt;

const SILENT: &str = "the AI is never audible after a person has joined";
const HEARD: &str = "the transcript holds no unheard word";
const COMPLETES: &str = "every claim completes within one lease, with no word from the device";

const SPEAK_MS: u32 = 2000;
/// The device stops this long before its lease ends.
const MARGIN_MS: u32 = 500;
const SECOND_MS: u32 = 1000;

/// Each reply has two words, which end at these offsets of "One. Two.".
const WORD_ENDS: [u32; 2] = [5, 9];

/// A design without one of the rules, which the properties must catch.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Flaw {
    /// The device plays with no lease.
    NoLease,
    /// The lease never runs out, so a claim waits for the device's word.
    EndlessLease,
    /// The device counts its lease from the grant's arrival.
    CountsFromTheGrant,
    /// The transcript takes the text as it is released.
    StoresWhatWasReleased,
}

pub const CONTROLS: [(Flaw, &str); 4] = [
    (Flaw::NoLease, SILENT),
    (Flaw::CountsFromTheGrant, SILENT),
    (Flaw::EndlessLease, COMPLETES),
    (Flaw::StoresWhatWasReleased, HEARD),
];

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Bounds {
    pub reports: u8,
    pub seconds: u8,
    /// Barge-ins, requests for a person, restarts and messages from another client.
    pub upsets: u8,
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "reports {}, seconds {}, upsets {}", self.reports, self.seconds, self.upsets)
    }
}

/// The numbers are places in `link`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    ModelWrites,
    ModelEnds,
    TakeOver,
    Second,
    Sync,
    PlayWord,
    Report,
    Arrives(usize),
    GrantArrives(usize),
    BargeIn,
    RequestHuman,
    WriteElsewhere,
    Restart,
}

const UPSETS: [Move; 4] = [Move::BargeIn, Move::RequestHuman, Move::WriteElsewhere, Move::Restart];

#[derive(Clone, Debug, PartialEq, Hash)]
struct Packet {
    event: Event,
    sent_ms: u32,
    is_granted: bool,
}

/// A reply as the device knows it. `heard` is what has really sounded.
#[derive(Clone, Debug, PartialEq, Hash)]
struct Playback {
    listed: SpokenReply,
    heard: u32,
    is_over: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
struct Device {
    replies: Vec<Playback>,
    /// When its lease is counted from.
    leased_ms: Option<u32>,
    /// Its messages that the server has not yet taken, and those whose answer it has not yet seen.
    unanswered: u8,
    answered: u8,
}

impl Device {
    fn sync(&mut self, listed: &[SpokenReply]) {
        self.unanswered -= std::mem::take(&mut self.answered);
        for reply in listed {
            match self.replies.iter_mut().find(|own| own.listed.message_id == reply.message_id) {
                Some(own) => own.listed = reply.clone(),
                None => {
                    self.replies.push(Playback { listed: reply.clone(), heard: 0, is_over: false })
                }
            }
        }
        for own in &mut self.replies {
            own.is_over |= own.listed.stopped || !listed.contains(&own.listed);
        }
    }

    fn play_word(&mut self) -> Option<()> {
        let reply = self
            .replies
            .iter_mut()
            .find(|reply| !reply.is_over)
            .filter(|_| self.unanswered == 0)?;
        reply.heard =
            WORD_ENDS.into_iter().find(|&end| reply.heard < end && end <= reply.listed.released)?;
        Some(())
    }

    fn report(&mut self, number: usize) -> CallReport {
        let played = self.replies.iter_mut().map(|reply| {
            reply.is_over |= reply.listed.whole && reply.heard == reply.listed.released;
            Played {
                message_id: reply.listed.message_id.clone(),
                heard: reply.heard,
                over: reply.is_over,
            }
        });
        CallReport {
            call_id: id("call"),
            number: number as u32,
            played: played.collect(),
            ended_turn: None,
            user_speaking: false,
        }
    }

    fn heard(&self, message_id: &str) -> u32 {
        self.replies
            .iter()
            .find(|reply| reply.listed.message_id == message_id)
            .map_or(0, |reply| reply.heard)
    }
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct World {
    reducer: State,
    flaw: Option<Flaw>,
    left: Bounds,
    now_ms: u32,
    /// The newest request for a spoken reply.
    request: Option<(u32, TurnId)>,
    device: Device,
    link: Vec<Packet>,
    has_joined: bool,
    /// A report has lengthened a reply after the person joined.
    has_late_words: bool,
    broken: Option<&'static str>,
}

fn message(name: &str, report: Option<CallReport>) -> Event {
    Event::UserMessage { message_id: id(name), requires_human: false, revision: None, report }
}

impl World {
    /// The call has begun, and the model is at work on its first message.
    pub fn starts(bounds: Bounds, flaw: Option<Flaw>) -> Vec<Self> {
        let mut options = Options::default();
        (options.consent, options.max_replies) = (ConsentPolicy::Implied, Limit(None));
        options.speak_ms = if flaw == Some(Flaw::EndlessLease) { u32::MAX } else { SPEAK_MS };
        let mut world = Self {
            reducer: State::new(id("dm"), options),
            flaw,
            left: bounds,
            now_ms: 0,
            request: None,
            device: Device::default(),
            link: Vec::new(),
            has_joined: false,
            has_late_words: false,
            broken: None,
        };
        world.commit(Event::CallStarted { call_id: id("call") });
        let report = world.device.report(0);
        world.commit(message("question", Some(report)));
        vec![world]
    }

    /// Gives nothing if the server rejects the event, and otherwise whether it granted the lease.
    fn commit(&mut self, event: Event) -> Option<bool> {
        let outcome = self.reducer.apply_at(event, self.now_ms.into()).expect("no limit is near");
        outcome.rejected.is_none().then(|| self.observe(outcome))
    }

    fn observe(&mut self, outcome: Outcome) -> bool {
        for stored in &outcome.heard {
            let heard = self.device.heard(&stored.message_id);
            let passes_for_whole = stored.end == Some(Ending::Whole) && heard < WORD_ENDS[1];
            if stored.heard > heard || passes_for_whole {
                self.broken = Some(HEARD);
            }
            self.has_late_words |= self.has_joined && stored.heard > 0;
        }
        let is_stored = |spoken: bool| !spoken || self.flaw == Some(Flaw::StoresWhatWasReleased);
        if outcome.written.is_some_and(|written| is_stored(written.spoken)) {
            self.broken = Some(HEARD);
        }
        self.has_joined |=
            outcome.notice.is_some_and(|notice| notice.code == StatusCode::PersonJoined);
        for effect in &outcome.effects {
            if let Effect::Generate { epoch, turn_id, spoken, .. } = effect {
                self.request = spoken.then(|| (*epoch, turn_id.clone()));
            }
        }
        outcome.effects.iter().any(|effect| matches!(effect, Effect::GrantLease { .. }))
    }

    fn send(&mut self, event_with: impl FnOnce(CallReport) -> Event) {
        let event = event_with(self.device.report(self.link.len() + 1));
        self.link.push(Packet { event, sent_ms: self.now_ms, is_granted: false });
    }

    fn has_lease(&self) -> bool {
        let is_running = |since| self.now_ms <= since + SPEAK_MS - MARGIN_MS;
        self.flaw == Some(Flaw::NoLease) || self.device.leased_ms.is_some_and(is_running)
    }

    fn write(&mut self, chosen: Move) -> Option<bool> {
        // A call that has ended has the model's text shown as in any chat, which the chat's world covers.
        let (epoch, turn_id) =
            self.request.clone().filter(|_| self.reducer.view().call.is_some())?;
        let unmoderated = true;
        self.commit(if chosen == Move::ModelWrites {
            Event::AiDelta { epoch, turn_id, offset: 0, text: "One. T".into(), unmoderated }
        } else {
            let (text, calls) = ("wo.".into(), Vec::new());
            Event::AiCompleted {
                epoch,
                turn_id,
                offset: 6,
                text,
                calls,
                silent: false,
                unmoderated,
            }
        })
    }

    fn make(&mut self, chosen: Move) -> Option<()> {
        self.left.upsets = self.left.upsets.checked_sub(UPSETS.contains(&chosen).into())?;
        match chosen {
            Move::ModelWrites | Move::ModelEnds => _ = self.write(chosen)?,
            Move::TakeOver => {
                let agent_id = id("ana");
                self.commit(Event::HumanClaimed {
                    agent_id,
                    agent_label: None,
                    epoch: None,
                    takeover: true,
                })?;
            }
            Move::RequestHuman => _ = self.commit(Event::RequestHuman)?,
            Move::WriteElsewhere => _ = self.commit(message("elsewhere", None))?,
            Move::Restart => {
                self.reducer = stored_and_restored(&self.reducer);
                self.commit(Event::Recovered)?;
            }
            Move::Second => {
                self.left.seconds = self.left.seconds.checked_sub(1)?;
                self.now_ms += SECOND_MS;
                self.commit(Event::Tick { at: self.now_ms.into() })?;
            }
            Move::Sync => {
                self.device.sync(&self.reducer.view().call.map_or(Vec::new(), |call| call.replies))
            }
            Move::PlayWord => {
                self.has_lease().then_some(())?;
                self.device.play_word()?;
                self.broken = self.has_joined.then_some(SILENT);
            }
            Move::Report => {
                self.left.reports = self.left.reports.checked_sub(1)?;
                self.send(|report| Event::CallReported { report });
            }
            Move::BargeIn => {
                self.device.replies.iter_mut().for_each(|reply| reply.is_over = true);
                self.device.unanswered += 1;
                let name = format!("barge{}", self.left.upsets);
                self.send(|report| message(&name, Some(report)));
            }
            Move::Arrives(at) => {
                let event = self.link[at].event.clone();
                self.device.answered += u8::from(matches!(event, Event::UserMessage { .. }));
                self.link[at].is_granted |= self.commit(event)?;
            }
            Move::GrantArrives(at) => {
                let sent_ms = self.link[at].is_granted.then_some(self.link[at].sent_ms)?;
                let since =
                    if self.flaw == Some(Flaw::CountsFromTheGrant) { self.now_ms } else { sent_ms };
                self.device.leased_ms = self.device.leased_ms.max(Some(since));
            }
        }
        Some(())
    }

    fn completes_its_claim(&self) -> bool {
        let mut reducer = self.reducer.clone();
        let is_parked = reducer.mode() == Mode::HandoffPending && !reducer.is_waiting();
        let at = (self.now_ms + SPEAK_MS).into();
        !is_parked
            || (reducer.apply(Event::Tick { at }).is_ok() && reducer.mode() == Mode::HumanActive)
    }
}

impl check::World for World {
    type Move = Move;
    type Reducer = State;

    fn reducer(&self) -> &State {
        &self.reducer
    }

    fn moves(&self) -> Vec<Move> {
        use Move::*;
        let own = [ModelWrites, ModelEnds, TakeOver, Second, Sync, PlayWord, Report];
        let of_link = (0..self.link.len()).flat_map(|at| [Arrives(at), GrantArrives(at)]);
        own.into_iter().chain(UPSETS).chain(of_link).collect()
    }

    fn after(&self, chosen: Move, _: &mut State) -> Option<Self> {
        let mut next = self.broken.is_none().then(|| self.clone())?;
        next.make(chosen)?;
        (next != *self).then_some(next)
    }

    fn properties() -> Vec<Property<Check<Self>>> {
        type P = Property<Check<World>>;
        vec![
            P::always(SILENT, |_, world| world.broken != Some(SILENT)),
            P::always(HEARD, |_, world| world.broken != Some(HEARD)),
            P::always(COMPLETES, |_, world| world.completes_its_claim()),
            P::sometimes("a word sounds while a claim is parked", |_, world| {
                let is_parked = world.reducer.view().status.code == StatusCode::PersonJoining;
                is_parked && world.has_lease() && world.device.clone().play_word().is_some()
            }),
            P::sometimes("heard words are stored after the person has joined", |_, world| {
                world.has_late_words
            }),
        ]
    }

    fn summary(&self) -> String {
        format!("{} ms: {}", self.now_ms, self.reducer.view().status.text)
    }
}
