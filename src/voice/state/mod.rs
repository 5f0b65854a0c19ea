//! What a session holds: its floor and its turns. No rule is here.

pub(crate) mod call;
pub(crate) mod reply;
pub(crate) mod turn;
pub(crate) mod utterance;

use super::options::{HistoryMessage, Options};
use crate::wire::{is_false, is_zero};
use crate::{Error, Id};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::{Deref, Index};
use turn::{Phase, Turn};

/// A voice conversation. It serializes to the JSON that the npm package stores, and is validated
/// when it is read back.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Session {
    pub(crate) options: Options,
    pub(crate) history: Vec<HistoryMessage>,
    pub(crate) floor: Floor,
    pub(crate) turns: Turns,
}

/// The session's flags, and the only turns that an event can touch without naming them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct Floor {
    /// The turns that are listening, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub listening: Vec<Id>,
    /// The newest turn that went on to a reply. No other can be thinking or speaking.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answered: Option<Id>,
    /// The user opens no turn.
    #[serde(skip_serializing_if = "is_false")]
    pub muted: bool,
    /// No turn opens or is retried.
    #[serde(skip_serializing_if = "is_false")]
    pub disconnected: bool,
    /// The user left for good.
    #[serde(skip_serializing_if = "is_false")]
    pub left: bool,
    /// Why the recognizer is down.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recognition_failure: Option<String>,
    /// How many turns there were when the recognizer last failed or restarted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recognition_changed_after: Option<u32>,
    /// A superseded turn with a result that no request has read yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late_result: Option<Id>,
    /// How many turns ended with nothing said. They do not count toward the limit of turns.
    #[serde(skip_serializing_if = "is_zero")]
    pub misfires: u32,
}

impl Session {
    /// A session with no turns.
    pub fn new(mut options: Options) -> Result<Self, Error> {
        options.check()?;
        let history = options.history.take().unwrap_or_default();
        Ok(Self { options, history, floor: Floor::default(), turns: Turns::default() })
    }

    /// Replaces the options. The history stays unless they bring another.
    pub fn set_options(&mut self, mut options: Options) -> Result<(), Error> {
        options.check()?;
        if let Some(history) = options.history.take() {
            self.history = history;
        }
        self.options = options;
        Ok(())
    }

    /// Every turn, in the order they opened.
    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    /// The turn with this id.
    pub fn turn(&self, id: &str) -> Option<&Turn> {
        self.turns.get(self.turns.find(id)?)
    }
}

impl Floor {
    /// The turn that can be retried or shown as text: the answered one, if none listens after it.
    pub(crate) fn newest<'a>(&self, turns: &'a Turns) -> Option<&'a Turn> {
        let answered = turns.named(self.answered.as_ref())?;
        let superseded =
            turns.named(self.listening.last()).is_some_and(|turn| turn.seq > answered.seq);
        (!superseded).then_some(answered)
    }
}

/// A turn's position in [`Turns`]. It equals its `seq` unless only some turns are loaded.
pub(crate) type Slot = usize;

/// The table of turns: in order, found by id, and noting which ones an event edits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Turns {
    loaded: Vec<Turn>,
    by_id: BTreeMap<Box<str>, Slot>,
    /// How many turns the session has, loaded or not.
    pub count: u32,
    /// The turns edited by the event being applied, each with its phase before.
    pub edited: Vec<(Slot, Option<Phase>)>,
}

impl Deref for Turns {
    type Target = [Turn];

    fn deref(&self) -> &[Turn] {
        &self.loaded
    }
}

impl Index<Slot> for Turns {
    type Output = Turn;

    fn index(&self, slot: Slot) -> &Turn {
        &self.loaded[slot]
    }
}

impl Turns {
    pub fn find(&self, id: &str) -> Option<Slot> {
        // Nearly every look-up is for the last turn, or for the one that it speaks over.
        let mut recent = (0..self.loaded.len()).rev().take(2);
        // An id that came from a turn shares its bytes, which spares comparing them.
        let is_named = |own: &str| std::ptr::eq(own, id) || own == id;
        recent.find(|&slot| is_named(&self.loaded[slot].id)).or_else(|| self.by_id.get(id).copied())
    }

    pub fn named(&self, id: Option<&Id>) -> Option<&Turn> {
        self.loaded.get(self.find(id?)?)
    }

    /// Adds a stored turn. Says whether its id was free.
    pub fn load(&mut self, turn: Turn) -> bool {
        let is_new = self.by_id.insert((*turn.id).into(), self.loaded.len()).is_none();
        self.loaded.push(turn);
        is_new
    }

    pub fn open(&mut self, id: &Id) -> Slot {
        let slot = self.loaded.len();
        self.load(Turn::new(id.clone(), self.count, Phase::Listening));
        self.count += 1;
        self.edited.push((slot, None));
        slot
    }

    pub fn edit(&mut self, slot: Slot) -> &mut Turn {
        let turn = &mut self.loaded[slot];
        if !self.edited.iter().any(|&(edited, _)| edited == slot) {
            self.edited.push((slot, Some(turn.phase)));
        }
        turn
    }
}
