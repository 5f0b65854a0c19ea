//! The voice reducer for JavaScript.

use super::reader::{self, ReadError, Reader};
use super::{Thrown, read_event, read_options, write};
use crate::voice::event::EventByType;
use crate::voice::options::Defaults;
use crate::voice::storage::GivenHeader;
use crate::voice::{
    Change, ContextOptions, Effect, Event, HistoryMessage, Latency, Outcome, Phase, Rejection,
    Session, Turn,
};
use crate::{Error, ErrorCode, Id, Millis};
use js_sys::Array;
use serde::Serialize;
use std::cell::RefCell;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

/// Which turns of a stored session to load.
enum Extent<'a> {
    All(Defaults),
    /// The floor's turns, the last one, the one that an event names, and the replies that they spoke over.
    Window(Option<&'a Id>),
}

fn read_session(stored: &JsValue, extent: Extent) -> Thrown<Session> {
    reader::run(ErrorCode::InvalidState, "session", stored, |stored| {
        let header: GivenHeader = serde::Deserialize::deserialize(stored)?;
        let defaults =
            if let Extent::All(defaults) = extent { defaults } else { Defaults::OfItsDay };
        let (order, turns) = (stored.get("order")?, stored.get("turns")?);
        let (order, turns) = (stored.at(&order), stored.at(&turns));
        let count = length_of(order).map_err(|error| error.within("order"))?;
        turns.require_object().map_err(|error| error.within("turns"))?;
        let mut session = Session::from_header(header.complete(defaults), count as usize)?;
        if let Extent::Window(named) = extent {
            let last = count.checked_sub(1).map(|index| id_at(order, index)).transpose()?;
            load_window(&mut session, turns, last, named)?;
            return Ok(session);
        }
        for index in 0..count {
            load_turn(&mut session, turns, &id_at(order, index)?, true)?;
        }
        session.history = stored.field("history")?.unwrap_or(std::mem::take(&mut session.history));
        session.check_whole(length_of(turns.at(&turns.keys()?))? as usize)?;
        Ok(session)
    })
}

fn id_at(order: Reader, index: u32) -> Thrown<Id> {
    order.at(&order.item(index).map_err(|error| error.within("order"))?).read("order")
}

fn load_window(
    session: &mut Session,
    turns: Reader,
    last: Option<Id>,
    named: Option<&Id>,
) -> Thrown<()> {
    let load = |session: &mut Session, id: &Id, is_required| match session.turn(id) {
        Some(_) => Ok(()),
        None => load_turn(session, turns, id, is_required),
    };
    let (listening, answered) = (session.floor.listening.clone(), session.floor.answered.clone());
    for id in listening.iter().chain(&answered).chain(&last) {
        load(session, id, true)?;
    }
    if let Some(id) = named {
        load(session, id, false)?;
    }
    for id in listening.iter().chain(named) {
        if let Some(under) = session.turn(id).and_then(|turn| turn.utterance.over_turn.clone()) {
            load(session, &under, false)?;
        }
    }
    Ok(session.check_floor()?)
}

/// A session may have more turns than the reader allows of any other list. `from_header` bounds them.
fn length_of(list: Reader) -> Thrown<u32> {
    match list.length() {
        Err(error) if error.0.code == ErrorCode::LimitExceeded => {
            list.at(&list.get("length")?).read("length")
        }
        length => length,
    }
}

fn load_turn(session: &mut Session, turns: Reader, id: &Id, is_required: bool) -> Thrown<()> {
    let read = || {
        let stored = turns.entry(id)?;
        if stored.is_undefined() {
            Ok(None)
        } else {
            serde::Deserialize::deserialize(turns.at(&stored)).map(Some)
        }
    };
    let turn: Option<Turn> = read().map_err(|error: ReadError| error.within(id).within("turns"))?;
    if turn.is_some() || is_required {
        session.load_turn(id, turn)?;
    }
    Ok(())
}

/// What one event did. `changes` and `latencies` are present only when traced.
#[derive(Serialize, Tsify)]
pub struct Applied {
    effects: Vec<Effect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rejected: Option<Rejection>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    changes: Vec<Change>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    latencies: Vec<Latency>,
}

/// The turns that a consumer has yet to take.
#[derive(Default)]
struct Pending {
    slots: Vec<usize>,
    is_listed: Vec<bool>,
}

impl Pending {
    fn add(&mut self, slot: usize) {
        while self.is_listed.len() <= slot {
            self.is_listed.push(false);
        }
        if !std::mem::replace(&mut self.is_listed[slot], true) {
            self.slots.push(slot);
        }
    }

    fn take(&mut self, session: &Session, write_turn: fn(&Turn) -> JsValue) -> Array {
        let written = Array::new();
        for &slot in &self.slots {
            self.is_listed[slot] = false;
            written.push(&write_turn(&session.turns()[slot]));
        }
        self.slots.clear();
        written
    }
}

pub(super) struct Inner {
    pub session: Session,
    unshown: Pending,
    unsaved: Pending,
}

/// A session whose state stays in wasm. The pure functions use one for a single call.
#[wasm_bindgen]
pub struct VoiceStore(
    // Borrowed only after all reading, because a getter may call back into this store.
    pub(super) RefCell<Inner>,
);

impl From<Session> for VoiceStore {
    fn from(session: Session) -> Self {
        Self(Inner { session, unshown: Pending::default(), unsaved: Pending::default() }.into())
    }
}

#[wasm_bindgen]
impl VoiceStore {
    pub fn create(options: &JsValue) -> Thrown<VoiceStore> {
        Ok(Session::new(read_options(options)?)?.into())
    }

    /// Validates a whole stored session. `options`, if given, replace its own. An option that it leaves out gets
    /// the default of its day or, with `modernize`, today's.
    pub fn restore(
        stored: &JsValue,
        options: &JsValue,
        modernize: Option<bool>,
    ) -> Thrown<VoiceStore> {
        let defaults = if modernize == Some(true) { Defaults::Todays } else { Defaults::OfItsDay };
        let mut session = read_session(stored, Extent::All(defaults))?;
        if !options.is_undefined() {
            session.set_options(read_options(options)?)?;
        }
        let store = Self::from(session);
        let mut inner = store.0.borrow_mut();
        for slot in 0..inner.session.turns().len() {
            inner.unshown.add(slot);
        }
        drop(inner);
        Ok(store)
    }

    /// Loads only the turns that a view needs.
    pub fn window(stored: &JsValue) -> Thrown<VoiceStore> {
        Ok(read_session(stored, Extent::Window(None))?.into())
    }

    /// Applies an event to only the turns that it can touch. Gives the outcome, the floor and the touched turns.
    #[wasm_bindgen(unchecked_return_type = "[Applied | undefined, Floor, Turn[]]")]
    pub fn step(stored: &JsValue, event: &JsValue, traced: bool) -> Thrown<Array> {
        let (event, at) = read_voice_event(event, &JsValue::UNDEFINED)?;
        let extent = match event {
            Event::Forget { .. } => Extent::All(Defaults::OfItsDay),
            _ => Extent::Window(event.turn_id()),
        };
        let mut session = read_session(stored, extent)?;
        let outcome = session.step(&event, at)?;
        let touched = Array::new();
        for change in &outcome.changes {
            if let Some(turn) = session.turn(&change.turn_id) {
                touched.push(&write(turn));
            }
        }
        Ok(Array::of3(&write_outcome(outcome, traced), &write(&session.floor), &touched))
    }

    /// Applies an event, at `now` unless it has a time of its own. Gives nothing if there is nothing to tell.
    #[wasm_bindgen(unchecked_return_type = "Applied | undefined")]
    pub fn dispatch(&self, event: &JsValue, now: &JsValue, traced: bool) -> Thrown<JsValue> {
        require_headroom()?;
        let (event, at) = read_voice_event(event, now)?;
        let Inner { session, unshown, unsaved } = &mut *self.0.borrow_mut();
        let outcome = session.step(&event, at)?;
        for change in &outcome.changes {
            let Some(slot) = session.turns.find(&change.turn_id) else { continue };
            unshown.add(slot);
            if change.from != Some(Phase::Listening) || change.to != Phase::Listening {
                unsaved.add(slot);
            }
        }
        Ok(write_outcome(outcome, traced))
    }

    #[wasm_bindgen(js_name = nextDeadline)]
    pub fn next_deadline(&self) -> f64 {
        self.0.borrow().session.next_deadline().map_or(f64::INFINITY, Millis::get)
    }

    /// The view, with only the draft's text past `known` units.
    #[wasm_bindgen(unchecked_return_type = "View")]
    pub fn view(&self, known: usize) -> JsValue {
        write(&self.0.borrow().session.view_from(known))
    }

    /// The transcript entries that may have changed since the last call.
    #[wasm_bindgen(js_name = takeUnshown, unchecked_return_type = "TranscriptTurn[]")]
    pub fn take_unshown(&self) -> Array {
        let Inner { session, unshown, .. } = &mut *self.0.borrow_mut();
        unshown.take(session, |turn| write(&turn.transcript()))
    }

    /// The turns to store that may have changed since the last call. They hold no partial.
    #[wasm_bindgen(js_name = takeUnsaved, unchecked_return_type = "Turn[]")]
    pub fn take_unsaved(&self) -> Array {
        let Inner { session, unsaved, .. } = &mut *self.0.borrow_mut();
        unsaved.take(session, |turn| write(turn.storable().as_ref().unwrap_or(turn)))
    }

    /// The words with which this final may answer the oldest waiting call.
    #[wasm_bindgen(js_name = spokenAnswer)]
    pub fn spoken_answer(&self, event: &JsValue) -> Thrown<Option<String>> {
        let (event, _) = read_voice_event(event, &JsValue::UNDEFINED)?;
        Ok(self.0.borrow().session.spoken_answer(&event))
    }

    #[wasm_bindgen(unchecked_return_type = "Header")]
    pub fn header(&self) -> JsValue {
        write(&self.0.borrow().session.header())
    }

    #[wasm_bindgen(unchecked_return_type = "HistoryMessage[]")]
    pub fn history(&self) -> JsValue {
        write::<Vec<HistoryMessage>>(&self.0.borrow().session.history)
    }

    #[wasm_bindgen(unchecked_return_type = "Turn[]")]
    pub fn turns(&self) -> Array {
        self.0.borrow().session.turns().iter().map(write).collect()
    }

    /// The context. The partial of the turn `speculating`, if given, stands in for its final.
    #[wasm_bindgen(unchecked_return_type = "Message[]")]
    pub fn context(&self, options: &JsValue, speculating: &JsValue) -> Thrown<JsValue> {
        let options: ContextOptions = read_options(options)?;
        Ok(write(
            &self.0.borrow().session.context_with(speculating.as_string().as_deref(), &options),
        ))
    }
}

pub(super) fn read_voice_event(event: &JsValue, now: &JsValue) -> Thrown<(Event, Option<Millis>)> {
    read_event(event, now, |reader| EventByType::deserialize(reader))
}

fn write_outcome(outcome: Outcome, traced: bool) -> JsValue {
    let Outcome { effects, rejected, mut changes, mut latencies } = outcome;
    if !traced {
        if effects.is_empty() && rejected.is_none() {
            return JsValue::UNDEFINED;
        }
        changes.clear();
        latencies.clear();
    }
    write(&Applied { effects, rejected, changes, latencies })
}

/// Stores grow with every turn, and an allocation that fails would trap the instance.
fn require_headroom() -> Thrown<()> {
    const PAGES_IN_2_GIB: usize = 1 << 15;
    #[cfg(target_arch = "wasm32")]
    let pages = core::arch::wasm32::memory_size(0);
    #[cfg(not(target_arch = "wasm32"))]
    let pages = 0;
    if pages >= PAGES_IN_2_GIB
        && std::hint::black_box(Vec::<u8>::new().try_reserve_exact(1 << 28)).is_err()
    {
        return Err(
            Error::limit("event", "finds wasm memory nearly full; close some sessions").into()
        );
    }
    Ok(())
}
