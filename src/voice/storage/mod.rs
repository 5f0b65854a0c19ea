//! The JSON form of a session.

mod invariants;

use super::options::{Defaults, GivenOptions, HistoryMessage, Options};
use super::state::turn::Turn;
use super::state::{self, Floor};
use crate::error::invariant;
use crate::wire::Format;
use crate::{Error, Id};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::collections::BTreeMap;

/// The part of a session that does not grow with the conversation.
#[derive(Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
pub struct Header {
    /// The version of the stored form.
    format: Format,
    /// The session's rules, with defaults filled in.
    options: Options,
    /// The session's flags and its open turns.
    floor: Floor,
}

/// A [`Header`] as it is read, in any format.
#[derive(Deserialize)]
pub(crate) struct GivenHeader {
    format: Format,
    options: GivenOptions,
    floor: Floor,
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

impl GivenHeader {
    pub fn complete(self, defaults: Defaults) -> Header {
        Header {
            format: Format::V2,
            options: self.options.complete(self.format, defaults),
            floor: self.floor,
        }
    }
}

impl<'de> Deserialize<'de> for Header {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(GivenHeader::deserialize(deserializer)?.complete(Defaults::OfItsDay))
    }
}

impl state::Session {
    pub(crate) fn header(&self) -> Header {
        Header { format: Format::V2, options: self.options.clone(), floor: self.floor.clone() }
    }

    /// A session of `count` turns, none of them loaded yet.
    pub(crate) fn from_header(header: Header, count: usize) -> Result<Self, Error> {
        let mut session = Self::new(header.options)?;
        session.floor = header.floor;
        session.turns.count = u32::try_from(count).unwrap_or(u32::MAX);
        session.check_count()?;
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

impl Serialize for state::Session {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Session {
            header: self.header(),
            history: self.history.clone(),
            order: self.turns.iter().map(|turn| turn.id.clone()).collect(),
            turns: self.turns.iter().map(|turn| (turn.id.clone(), turn.clone())).collect(),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for state::Session {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Session::deserialize(deserializer)?.load().map_err(de::Error::custom)
    }
}

impl Session {
    fn load(mut self) -> Result<state::Session, Error> {
        let stored_turns = self.turns.len();
        self.header.options.history = Some(self.history);
        let mut session = state::Session::from_header(self.header, self.order.len())?;
        for id in &self.order {
            session.load_turn(id, self.turns.remove(id))?;
        }
        session.check_whole(stored_turns)?;
        Ok(session)
    }
}
