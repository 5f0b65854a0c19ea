use super::{
    CallChange, Excerpt, HandoffReason, Heard, History, Mode, Status, StatusCode, TurnId, Written,
};
use crate::Id;
use crate::wire::is_false;
use serde::Serialize;

/// Work for the host to perform, after it has stored the state. Later releases may add effects.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify), tsify(namespace))]
#[serde(tag = "type", rename_all = "SCREAMING_SNAKE_CASE", rename_all_fields = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Effect {
    /// Ask the model for a draft.
    Generate {
        epoch: u32,
        turn_id: TurnId,
        source_message_id: Id,
        /// The reply has used up its `maxToolRounds`, so offer the model no tools.
        #[serde(default, skip_serializing_if = "is_false")]
        no_tools: bool,
        /// The reply will be read aloud. Stream it, and tell the model so.
        #[serde(default, skip_serializing_if = "is_false")]
        spoken: bool,
    },
    /// Have the draft reviewed, or the next part of a streamed reply.
    Moderate {
        epoch: u32,
        turn_id: TurnId,
        text: String,
        /// Present for a streamed reply. Echo it in the approval.
        #[serde(skip_serializing_if = "Option::is_none")]
        offset: Option<u32>,
        /// Released text to put ahead of `text`. Present only if the host has shortened the state's `writing.tail`.
        #[serde(skip_serializing_if = "Option::is_none")]
        preceding: Option<Excerpt>,
    },
    /// Run a tool. Unless it is read-only, first store that it has begun, and never run it again.
    RunTool { call_id: Id, name: Id, arguments: String, read_only: bool, source_message_id: Id },
    /// Send the approved draft.
    SendBot {
        epoch: u32,
        turn_id: TurnId,
        /// The same for every attempt.
        client_message_id: String,
        text: String,
        /// Counts from 1. Echo it in the answer.
        attempt: u32,
    },
    /// Look up whether the send landed. Never send it again.
    ReconcileDelivery {
        epoch: u32,
        turn_id: TurnId,
        client_message_id: String,
        /// Counts from 1. Echo it in the answer.
        attempt: u32,
    },
    /// Tell the agents that the conversation waits for one of them.
    NotifyHumans {
        conversation_id: Id,
        reason: HandoffReason,
        /// Nobody claimed it within `waitMs`.
        #[serde(default, skip_serializing_if = "is_false")]
        reminder: bool,
        /// It was waiting already, and now has a graver reason.
        #[serde(default, skip_serializing_if = "is_false")]
        escalated: bool,
    },
    /// Tell the device that made this report that it may play the AI's audio, for this long from when it asked.
    GrantLease { speak_ms: u32 },
    /// Tell the user.
    ShowStatus { code: StatusCode, text: &'static str },
}

/// Why an event did not apply. Later releases may add reasons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// The conversation is not at a point where this event applies.
    WrongMode,
    /// The event belongs to an earlier epoch, turn, attempt or call.
    Stale,
    /// The event, or its message id, was seen before.
    Duplicate,
    /// Another agent was first. The rejection names the `owner`.
    AlreadyClaimed,
    /// This agent does not own the conversation.
    NotOwner,
    /// The conversation has ended.
    Ended,
    /// The sender's role may not send this event.
    Forbidden,
    /// The sender can see no message with this id.
    UnknownMessage,
}

/// A well-formed event that did not apply. It holds no text, so it is safe to log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Rejection {
    /// Why it did not apply.
    pub reason: Reason,
    /// The event's `type`.
    #[cfg_attr(feature = "wasm-dm", tsify(type = "Event[\"type\"]"))]
    pub event_type: &'static str,
    /// The conversation.
    pub conversation_id: Id,
    /// Its current mode.
    pub mode: Mode,
    /// Its current epoch.
    pub epoch: u32,
    /// The turn that the event named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn_id: Option<TurnId>,
    /// The message that the event named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_id: Option<Id>,
    /// The agent that the event named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<Id>,
    /// With `already_claimed` and `not_owner`, the agent who has the conversation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<Id>,
}

/// How a send ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Delivery {
    Delivered,
    Failed,
    Unknown,
}

/// What one event did.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify), tsify(rename = "EventOutcome"))]
#[non_exhaustive]
pub struct Outcome {
    /// Work to perform, in order.
    pub effects: Vec<Effect>,
    /// Present if the event did not apply, in which case nothing changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rejected: Option<Rejection>,
    /// A change of authority, to keep once in the transcript as a system message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<Status>,
    /// Present if the event ended the send in flight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivery: Option<Delivery>,
    /// The label to store with a message that the event brings or sends: the shortest history that holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<History>,
    /// The event began a wait whose queue the app may pick, by applying `ROUTED` before it stores the state.
    #[serde(default, skip_serializing_if = "is_false")]
    pub routable: bool,
    /// Present if the event released text of a streamed reply, or ended its message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub written: Option<Written>,
    /// What the event learned about spoken replies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub heard: Vec<Heard>,
    /// The tool calls that the event made or changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<CallChange>,
    /// The event is of a frequent kind, such as a piece of a reply, and moved no authority. An audit trail leaves it out.
    #[serde(default, skip_serializing_if = "is_false")]
    pub routine: bool,
}
