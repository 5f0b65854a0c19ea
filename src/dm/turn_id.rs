use crate::Id;
use crate::id::{ID_EMPTY, IdVisitor};
use crate::text::joined;
use serde::{Deserialize, Deserializer, Serialize};
use std::ops::Deref;

const PREFIX: &str = "turn:";

/// The id of an AI reply: `turn:` and the id of the message that it answers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(transparent)]
pub struct TurnId(String);

impl TurnId {
    /// The turn that answers this message.
    pub fn answering(message_id: &Id) -> Self {
        Self(joined(&[PREFIX, message_id]))
    }

    pub(super) fn message_id(&self) -> Option<Id> {
        Id::new(self.0.strip_prefix(PREFIX)?).ok()
    }

    /// The chat service's key for this turn's message. Escaping keeps two conversations apart.
    pub(super) fn client_message_id(&self, conversation_id: &Id) -> String {
        let mut id = String::from("ai:");
        for c in conversation_id.chars() {
            match c {
                '%' => id.push_str("%25"),
                ':' => id.push_str("%3A"),
                _ => id.push(c),
            }
        }
        joined(&[&id, ":", self])
    }
}

impl Deref for TurnId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de> Deserialize<'de> for TurnId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let checked = |id: &str| if id.is_empty() { Err(ID_EMPTY) } else { Ok(Self(id.into())) };
        deserializer.deserialize_newtype_struct("TurnId", IdVisitor(checked))
    }
}
