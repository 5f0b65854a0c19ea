//! When the user's words leave the device, and as what: a message, a newer version of it, or the answer to a tool call.

use crate::Id;
use crate::dm::SpokenTurn;
use crate::text::trim;
use crate::voice::state::utterance::UtteranceStage;
use crate::voice::{Session, Turn};
use std::collections::BTreeMap;

/// What has become of one turn's words.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Fate {
    /// This much of them has gone out as messages.
    Message {
        sent: String,
    },
    /// The turn began while this tool call waited. A message would drop the call, so the words wait for the turn's end.
    MayAnswer {
        call_id: Id,
    },
    Judging {
        call_id: Id,
    },
    Judged {
        call_id: Id,
        confirmed: bool,
    },
    /// They have gone out as the answer to a tool call.
    Answer {
        sent: String,
    },
}

/// The user's newest message, which is the only one that the conversation lets them revise.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct LastMessage {
    turn_id: Id,
    version: SpokenTurn,
    /// The words of its turn that went out before it.
    after: String,
}

/// Words that are due to leave.
pub(super) enum Outgoing {
    Message { text: String, version: SpokenTurn },
    ToJudge { call_id: Id, text: String },
    Answer { call_id: Id, confirmed: bool, text: String },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Words {
    fates: BTreeMap<Box<str>, Fate>,
    /// The turns that have changed since they were last looked at, oldest first.
    changed: Vec<Id>,
    last: Option<LastMessage>,
    messages: u32,
}

/// The words about which a voice session would ask its model. A partial, a backchannel and a cough have none.
fn settled_words(turn: &Turn) -> Option<&str> {
    let is_asked = turn.utterance.stage == UtteranceStage::Asked;
    turn.user_text.as_deref().or(turn.partial_text.as_deref().filter(|_| is_asked))
}

impl Words {
    pub fn turn_changed(&mut self, turn_id: &Id, confirming: Option<&Id>) {
        self.fates.entry((**turn_id).into()).or_insert_with(|| match confirming {
            Some(call_id) => Fate::MayAnswer { call_id: call_id.clone() },
            None => Fate::Message { sent: String::new() },
        });
        if !self.changed.contains(turn_id) {
            self.changed.push(turn_id.clone());
        }
    }

    pub fn judged(&mut self, turn_id: &Id, confirmed: Option<bool>) {
        let Some(fate) = self.fates.get_mut(&**turn_id) else { return };
        let Fate::Judging { call_id } = fate else { return };
        *fate = match confirmed {
            Some(confirmed) => Fate::Judged { call_id: call_id.clone(), confirmed },
            None => Fate::Message { sent: String::new() },
        };
        self.turn_changed(turn_id, None);
    }

    /// An answer that the conversation turned down, as when the question was not heard, is an ordinary message.
    pub fn refused(&mut self, turn_id: &Id) {
        if let Some(fate @ Fate::Answer { .. }) = self.fates.get_mut(&**turn_id) {
            *fate = Fate::Message { sent: String::new() };
            self.turn_changed(turn_id, None);
        }
    }

    /// Something else has been said since the last spoken message, so further words of its turn are a new one.
    pub fn seal_last(&mut self) {
        self.last = None;
    }

    /// Drops the words that have yet to leave.
    pub fn discard(&mut self) {
        self.changed.clear();
        self.seal_last();
    }

    /// The last message, once the user has finished its turn.
    pub fn ended_turn(&self, session: &Session) -> Option<SpokenTurn> {
        let last = self.last.as_ref()?;
        let is_ended = !session.floor.listening.contains(&last.turn_id);
        is_ended.then(|| last.version.clone())
    }

    /// The turn of the last message.
    pub fn asker(&self) -> Option<&Id> {
        self.last.as_ref().map(|last| &last.turn_id)
    }

    /// The next words that are due, with their turn. The ids of messages start with `call_id`.
    pub fn next(&mut self, session: &Session, call_id: &Id) -> Option<(Id, Outgoing)> {
        while !self.changed.is_empty() {
            let turn_id = self.changed.remove(0);
            if let Some(outgoing) = session.turn(&turn_id).and_then(|turn| self.due(turn, call_id))
            {
                return Some((turn_id, outgoing));
            }
        }
        None
    }

    fn due(&mut self, turn: &Turn, id_stem: &Id) -> Option<Outgoing> {
        let text = settled_words(turn)?.to_owned();
        let fate = self.fates.get_mut(&*turn.id)?;
        match fate.clone() {
            Fate::MayAnswer { call_id } if turn.user_text.is_some() => {
                *fate = Fate::Judging { call_id: call_id.clone() };
                Some(Outgoing::ToJudge { call_id, text })
            }
            Fate::Judged { call_id, confirmed } => {
                *fate = Fate::Answer { sent: text.clone() };
                Some(Outgoing::Answer { call_id, confirmed, text })
            }
            Fate::Message { sent } | Fate::Answer { sent } if sent != text => {
                *fate = Fate::Message { sent: text.clone() };
                self.message(&turn.id, &text, sent, id_stem)
            }
            _ => None,
        }
    }

    fn message(
        &mut self,
        turn_id: &Id,
        words: &str,
        sent: String,
        id_stem: &Id,
    ) -> Option<Outgoing> {
        let last = match self.last.take().filter(|last| last.turn_id == *turn_id) {
            Some(mut last) => {
                last.version.revision += 1;
                last
            }
            None => {
                self.messages += 1;
                let message_id = Id::numbered(&format!("{}-", &**id_stem), self.messages);
                let version = SpokenTurn { message_id, revision: 0 };
                LastMessage { turn_id: turn_id.clone(), version, after: sent }
            }
        };
        let text = trim(words.strip_prefix(&last.after).unwrap_or(words)).to_owned();
        let version = self.last.insert(last).version.clone();
        (!text.is_empty()).then_some(Outgoing::Message { text, version })
    }
}
