//! The JSON form of a session.

use super::state::Floor;
use super::{HistoryMessage, Options, Turn};
use crate::error::invariant;
use crate::wire::Format;
use crate::{Error, Id};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::collections::BTreeMap;

/// The part of a session that does not grow with the conversation.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
pub struct Header {
    /// The version of the stored form.
    pub format: Format,
    /// The session's rules, with defaults filled in.
    pub options: Options,
    /// The session's flags and its open turns.
    pub floor: Floor,
}

/// A voice conversation as plain JSON. Treat it as immutable.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify), tsify(hashmap_as_object))]
pub struct Session {
    #[serde(flatten)]
    header: Header,
    /// The earlier conversation that opens the context.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    history: Vec<HistoryMessage>,
    /// Turn ids, in the order the turns opened.
    order: Vec<Id>,
    /// Every turn by its id.
    turns: BTreeMap<Id, Turn>,
}

impl super::Session {
    /// The [`Header`], borrowed.
    #[cfg(feature = "wasm-voice")]
    pub(crate) fn header(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Borrowed<'a> {
            format: Format,
            options: &'a Options,
            floor: &'a Floor,
        }
        Borrowed { format: Format::V1, options: &self.options, floor: &self.floor }
    }

    /// A session of `count` turns, none of them loaded yet.
    pub(crate) fn from_header(header: Header, count: usize) -> Result<Self, Error> {
        let mut session = Self::new(header.options)?;
        session.floor = header.floor;
        session.turns.count = u32::try_from(count).unwrap_or(u32::MAX);
        Ok(session)
    }

    /// Validates and adds the turn that is stored under `id`.
    pub(crate) fn load_turn(&mut self, id: &Id, turn: Option<Turn>) -> Result<(), Error> {
        let loaded = match turn {
            Some(turn) => self.check_turn(id, &turn).map(|()| self.turns.load(turn)),
            None => invariant(false, "", "is missing").map(|()| false),
        };
        let is_new = loaded.map_err(|error| error.within(id).within("turns"))?;
        invariant(is_new, "order", "names a turn twice")
    }
}

impl Serialize for super::Session {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Session {
            header: Header {
                format: Format::V1,
                options: self.options.clone(),
                floor: self.floor.clone(),
            },
            history: self.history.clone(),
            order: self.turns.iter().map(|turn| turn.id.clone()).collect(),
            turns: self.turns.iter().map(|turn| (turn.id.clone(), turn.clone())).collect(),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for super::Session {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Session::deserialize(deserializer)?.load().map_err(de::Error::custom)
    }
}

impl Session {
    fn load(mut self) -> Result<super::Session, Error> {
        let stored_turns = self.turns.len();
        self.header.options.history = Some(self.history);
        let mut session = super::Session::from_header(self.header, self.order.len())?;
        for id in &self.order {
            session.load_turn(id, self.turns.remove(id))?;
        }
        session.check_whole(stored_turns)?;
        Ok(session)
    }
}
