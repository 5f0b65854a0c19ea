//! Which messages a model may read.

use super::State;
use crate::Id;
use serde::{Deserialize, Serialize};

/// Who wrote a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Author {
    User,
    Ai,
    Human,
    System,
}

/// What the opt-in now in force covers: the messages of the user and the AI from its epoch on, and
/// the question that it named.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Consent {
    /// The epoch that the opt-in began.
    pub epoch: u32,
    /// The question typed before it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message_id: Option<Id>,
}

/// How far back the model reads. Each value includes the one before it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum History {
    /// What the consent now in force covers.
    #[default]
    Consent,
    /// Also its exchanges under an earlier consent.
    Conversation,
    /// Also what the user and the agents wrote while a person was awaited or there.
    WithAgents,
}

impl State {
    /// The shortest history that holds a message written now, once this consent has lapsed.
    pub(super) fn history_label(&self) -> Option<History> {
        let mode = self.mode();
        let label = if mode.is_ai() { History::Conversation } else { History::WithAgents };
        let is_kept = (mode.is_ai() || mode.is_attended()) && !self.opted_out;
        (is_kept && label <= self.options.history).then_some(label)
    }
}

/// What decides whether the model may read a stored message.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Provenance {
    /// Its id.
    pub message_id: String,
    /// Who wrote it.
    pub author: Author,
    /// The epoch after the event that brought it.
    pub epoch: u32,
    /// That event's [`Outcome::history`](super::Outcome::history).
    #[serde(default)]
    pub history: Option<History>,
    /// It is for agents only.
    #[serde(default)]
    pub note: bool,
    /// Its content was erased.
    #[serde(default)]
    pub erased: bool,
}

impl Provenance {
    /// A message that is no note.
    pub fn new(message_id: &str, author: Author, epoch: u32, history: Option<History>) -> Self {
        Self { message_id: message_id.into(), author, epoch, history, note: false, erased: false }
    }

    /// Whether the model may read the message, given a view's `consent` and `history`.
    pub fn is_consented(&self, consent: Option<&Consent>, history: History) -> bool {
        let Some(consent) = consent.filter(|_| !self.erased) else { return false };
        let is_covered =
            self.epoch >= consent.epoch || consent.message_id.as_deref() == Some(&self.message_id);
        let is_in_history = self.history.is_some_and(|label| label <= history);
        match self.author {
            Author::User | Author::Ai => is_covered || is_in_history,
            Author::Human => is_in_history && !self.note,
            Author::System => false,
        }
    }
}

/// A message of the transcript, labelled for the context policy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct ContextMessage {
    pub message_id: Id,
    pub author: Author,
    pub text: String,
    /// The user's consent covers it.
    pub consented_for_ai: bool,
}

/// The newest `maximum` consented messages of the user and the AI, oldest first.
pub fn compile_ai_context(messages: &[ContextMessage], maximum: usize) -> Vec<&ContextMessage> {
    let labelled =
        messages.iter().map(|message| (message, message.author, message.consented_for_ai));
    newest_consented(labelled, maximum)
}

pub(crate) fn newest_consented<M>(
    labelled: impl DoubleEndedIterator<Item = (M, Author, bool)>,
    maximum: usize,
) -> Vec<M> {
    let readable = labelled
        .filter(|(_, author, consented)| *consented && matches!(author, Author::User | Author::Ai));
    let mut newest: Vec<M> = readable.rev().take(maximum).map(|(message, ..)| message).collect();
    newest.reverse();
    newest
}
