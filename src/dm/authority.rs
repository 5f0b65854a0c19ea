//! Who may reply, with the data that each mode has.

use crate::Id;
use crate::id::{ID_EMPTY, IdVisitor};
use serde::{Deserialize, Deserializer, Serialize};
use std::ops::Deref;

/// Who may reply. This set is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Mode {
    ConsentRequired,
    AiReady,
    AiGenerating,
    Moderating,
    BotSending,
    DeliveryUnknown,
    HandoffPending,
    HumanActive,
    Ended,
}

impl Mode {
    /// Whether the AI has the user's consent and the conversation.
    pub fn is_ai(self) -> bool {
        self == Self::AiReady || self.is_drafting() || self.is_sending()
    }

    pub(super) fn is_drafting(self) -> bool {
        matches!(self, Self::AiGenerating | Self::Moderating)
    }

    pub(super) fn is_sending(self) -> bool {
        matches!(self, Self::BotSending | Self::DeliveryUnknown)
    }

    /// A person has the conversation, or has been asked for.
    pub(super) fn is_attended(self) -> bool {
        matches!(self, Self::HandoffPending | Self::HumanActive)
    }

    /// No person has the conversation, and none has been asked for.
    pub(super) fn is_unattended(self) -> bool {
        self == Self::ConsentRequired || self.is_ai()
    }
}

/// Why the conversation waits for a person. Later releases may add reasons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HandoffReason {
    /// The user asked for a person.
    UserRequested,
    /// A message matched an escalation rule.
    Rule,
    /// The model failed, took too long or wrote nothing.
    ModelFailed,
    /// The model asked for a person.
    ModelRecommended,
    /// Moderation blocked the AI's text.
    ModerationBlocked,
    /// Moderation failed or took too long.
    ModerationUnavailable,
    /// The chat service did not take the AI's reply.
    DeliveryFailed,
    /// No look-up could tell whether the AI's reply arrived.
    DeliveryUnresolved,
    /// The owner's lease ran out.
    AgentLost,
    /// An agent took a conversation that was not waiting.
    Takeover,
    /// An agent put the conversation back in a queue.
    Requeued,
    /// A confirmed tool call's outcome was lost, so it may have taken effect.
    ToolUnknown,
    /// Nobody answered a tool of the model's own that needs approval.
    ToolUnconfirmed,
    /// The AI reached `maxReplies`.
    ReplyLimit,
}

impl HandoffReason {
    /// The user cannot cancel a request that has this reason.
    pub(super) fn needs_person(self) -> bool {
        matches!(self, Self::Rule | Self::ToolUnknown | Self::ReplyLimit)
    }
}

const TURN_PREFIX: &str = "turn:";

/// The id of an AI reply: `turn:` and the id of the message that it answers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(transparent)]
pub struct TurnId(String);

impl TurnId {
    /// The turn that answers this message.
    pub fn answering(message_id: &Id) -> Self {
        Self(format!("{TURN_PREFIX}{message_id}"))
    }

    pub(super) fn message_id(&self) -> Option<Id> {
        Id::new(self.0.strip_prefix(TURN_PREFIX)?).ok()
    }

    /// The chat service's key for this turn's message. Escaping keeps two conversations apart.
    pub(super) fn client_message_id(&self, conversation_id: &Id) -> String {
        let escaped = conversation_id.replace('%', "%25").replace(':', "%3A");
        format!("ai:{escaped}:{}", self.0)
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

/// The AI's reply before it is delivered. Keep it from the user until it is approved.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct Draft {
    pub turn_id: TurnId,
    /// Empty in a redacted state.
    pub text: String,
}

/// Each mode with the data that it always has.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(tag = "mode", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[allow(missing_docs)]
pub enum Authority {
    ConsentRequired,
    AiReady,
    AiGenerating {
        turn_id: TurnId,
    },
    Moderating {
        draft: Draft,
    },
    BotSending {
        draft: Draft,
    },
    DeliveryUnknown {
        draft: Draft,
    },
    HandoffPending {
        handoff_reason: HandoffReason,
        #[serde(skip_serializing_if = "Option::is_none")]
        pending_agent_id: Option<Id>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pending_agent_label: Option<String>,
    },
    HumanActive {
        agent_id: Id,
        #[serde(skip_serializing_if = "Option::is_none")]
        agent_label: Option<String>,
    },
    Ended,
}

impl Authority {
    pub(super) fn mode(&self) -> Mode {
        match self {
            Self::ConsentRequired => Mode::ConsentRequired,
            Self::AiReady => Mode::AiReady,
            Self::AiGenerating { .. } => Mode::AiGenerating,
            Self::Moderating { .. } => Mode::Moderating,
            Self::BotSending { .. } => Mode::BotSending,
            Self::DeliveryUnknown { .. } => Mode::DeliveryUnknown,
            Self::HandoffPending { .. } => Mode::HandoffPending,
            Self::HumanActive { .. } => Mode::HumanActive,
            Self::Ended => Mode::Ended,
        }
    }

    pub(super) fn waiting(handoff_reason: HandoffReason) -> Self {
        Self::HandoffPending { handoff_reason, pending_agent_id: None, pending_agent_label: None }
    }

    pub(super) fn draft(&self) -> Option<&Draft> {
        match self {
            Self::Moderating { draft }
            | Self::BotSending { draft }
            | Self::DeliveryUnknown { draft } => Some(draft),
            _ => None,
        }
    }

    pub(super) fn turn_id(&self) -> Option<&TurnId> {
        match self {
            Self::AiGenerating { turn_id } => Some(turn_id),
            _ => self.draft().map(|draft| &draft.turn_id),
        }
    }

    /// The user's message that the reply in progress answers.
    pub(super) fn question(&self) -> Option<Id> {
        self.turn_id()?.message_id()
    }

    pub(super) fn handoff_reason(&self) -> Option<HandoffReason> {
        match self {
            Self::HandoffPending { handoff_reason, .. } => Some(*handoff_reason),
            _ => None,
        }
    }

    /// The owner, or the agent whose claim is parked.
    pub(super) fn claimant(&self) -> Option<&Id> {
        match self {
            Self::HumanActive { agent_id, .. } => Some(agent_id),
            Self::HandoffPending { pending_agent_id, .. } => pending_agent_id.as_ref(),
            _ => None,
        }
    }
}
