//! Which messages a model may read.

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
