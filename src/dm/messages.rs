//! What parties do to messages beside writing them: typing, read marks and erasing.

use super::apply::{Change, Transition};
use super::party::Actor;
use super::{Author, Authority, HandoffReason, Reason};
use crate::error::require;
use crate::{Id, Timeout};
use serde::{Deserialize, Serialize};

/// How long a party is shown as typing, and how soon that may be renewed.
const TYPING: Timeout = Timeout::ms(5000);
const TYPING_RENEWAL_MS: f64 = 2000.0;

/// How many agents' read marks are kept. The one that moved longest ago goes first.
pub(super) const REMEMBERED_READERS: usize = 64;

/// What the host's transcript says of the message that an event names.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Stored {
    /// Its place in the transcript. A later message has a higher one.
    pub position: u32,
    /// Who wrote it.
    pub author: Author,
    /// The agent who wrote it.
    #[serde(default)]
    pub agent_id: Option<Id>,
    /// It is for agents only.
    #[serde(default)]
    pub note: bool,
    /// On a message of the AI: the user's message that it answers.
    #[serde(default)]
    pub reply_to_message_id: Option<Id>,
}

/// The newest message that someone has read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ReadMark {
    /// The agent, on an agent's own mark.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<Id>,
    /// The message.
    pub message_id: String,
    /// Its place in the transcript.
    pub position: u32,
}

/// Moves a mark, unless that would be backwards.
fn move_forward(mark: &mut Option<ReadMark>, to: &ReadMark) -> Transition {
    require(mark.as_ref().is_none_or(|mark| mark.position < to.position), Reason::Duplicate)?;
    *mark = Some(to.clone());
    Ok(())
}

/// To the user, a note is a message that does not exist.
fn visible_to<'a>(actor: Actor, stored: Option<&'a Stored>) -> Result<&'a Stored, Reason> {
    let is_user = matches!(actor, Actor::User);
    stored.filter(|stored| !(stored.note && is_user)).ok_or(Reason::UnknownMessage)
}

impl Change<'_> {
    pub(super) fn typing(&mut self, actor: Actor, is_note: bool) -> Transition {
        let until = match actor.agent_id() {
            Some(_) if is_note => return Ok(()),
            Some(_) => &mut self.state.agent_typing_until,
            None => &mut self.state.user_typing_until,
        };
        let renewed = TYPING.after(self.at);
        require(until.map(|until| until.plus(TYPING_RENEWAL_MS)) <= renewed, Reason::Duplicate)?;
        *until = renewed;
        Ok(())
    }

    pub(super) fn mark_read(
        &mut self,
        actor: Actor,
        message_id: &str,
        stored: Option<&Stored>,
    ) -> Transition {
        let reader = if actor.agent_id().is_some() { actor } else { Actor::User };
        let stored = visible_to(reader, stored)?;
        self.move_mark(reader.agent_id(), message_id, stored.position, stored.note)
    }

    /// One's own message moves one's mark.
    pub(super) fn wrote(&mut self, agent: Option<&Id>, message_id: &str, is_note: bool) {
        if let Some(position) = self.position {
            // A mark that is already further stays there.
            let _ = self.move_mark(agent, message_id, position, is_note);
        }
    }

    fn move_mark(
        &mut self,
        agent: Option<&Id>,
        message_id: &str,
        position: u32,
        is_note: bool,
    ) -> Transition {
        let state = &mut *self.state;
        let mark = ReadMark { agent_id: None, message_id: message_id.into(), position };
        let Some(agent) = agent else { return move_forward(&mut state.user_read, &mark) };

        let is_own = |mark: &ReadMark| mark.agent_id.as_ref() == Some(agent);
        let marks = &mut state.read_marks;
        require(
            !marks.iter().any(|own| is_own(own) && own.position >= position),
            Reason::Duplicate,
        )?;
        marks.retain(|other| !is_own(other));
        if marks.len() == REMEMBERED_READERS {
            marks.remove(0);
        }
        marks.push(ReadMark { agent_id: Some(agent.clone()), ..mark.clone() });

        // The user must not learn of a note, so their own mark stands in for one that follows it.
        let shown = if is_note { state.user_read.as_ref() } else { Some(&mark) };
        if let Some(shown) = shown.filter(|shown| shown.position <= position) {
            // Another agent may have read further.
            let _ = move_forward(&mut state.agents_read, shown);
        }
        Ok(())
    }

    /// Drops whatever may quote the message. The host erases the message itself, and its turn's calls.
    pub(super) fn message_erased(
        &mut self,
        actor: Actor,
        message_id: &str,
        stored: Option<&Stored>,
    ) -> Transition {
        let stored = visible_to(actor, stored)?;
        let is_own = match actor.agent_id() {
            Some(agent) => {
                stored.author == Author::Human && stored.agent_id.as_ref() == Some(agent)
            }
            None => stored.author == Author::User,
        };
        require(is_own || actor.supervises(), Reason::NotOwner)?;
        // The model never reads an agent's note, so nothing that it wrote can quote one.
        if stored.note && stored.author == Author::Human {
            return Ok(());
        }
        let state = &mut *self.state;
        state.summary = None;
        state.unanswered_message_id.take_if(|id| **id == *message_id);
        state.spoken_turn.take_if(|turn| *turn.message_id == *message_id);
        state.queued_message_id.take_if(|id| **id == *message_id);
        if let Some(closing) = &mut state.closing {
            closing.summary = None;
        }
        if let Some(call) = &mut state.call {
            call.turn_open &= state.spoken_turn.is_some();
        }
        if state.mode().is_drafting() {
            self.rewrite_without(stored.reply_to_message_id.as_deref().unwrap_or(message_id));
        }
        Ok(())
    }

    /// Cuts the reply in progress. Its question is answered anew, unless that is the erased turn's.
    fn rewrite_without(&mut self, erased_question: &str) {
        if self.state.closing.is_some() {
            return self.hand_off(HandoffReason::ModelRecommended);
        }
        let question = self.state.authority.question();
        let question = question.filter(|question| **question != *erased_question);
        let next = self.state.queued_message_id.clone().or(question);
        self.advance(Authority::AiReady);
        if let Some(next) = next {
            self.answer(&next);
        }
    }
}
