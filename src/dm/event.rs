use super::TurnId;
use crate::wire::{Scalar, is_false};
use crate::{Id, Millis};
use serde::{Deserialize, Deserializer, Serialize, de};

/// Why moderation did not approve a draft.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ModerationVerdict {
    Blocked,
    Unavailable,
}

events! {
    binding = "wasm-dm";

    /// The user consented to AI replies.
    "USER_OPTED_IN" => UserOptedIn {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        epoch: Option<u32>,
        /// A question typed before consenting, which the consent covers.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        message_id: Option<Id>,
    },
    /// The user withdrew consent.
    "USER_OPTED_OUT" => UserOptedOut,
    /// The user wrote a message.
    "USER_MESSAGE" => UserMessage {
        message_id: Id,
        /// The app's escalation rules matched it.
        requires_human: bool,
    },
    /// The user cancelled the AI's reply before it was sent.
    "USER_CANCELLED_REPLY" => UserCancelledReply {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        epoch: Option<u32>,
    },
    /// The user asked for a person.
    "REQUEST_HUMAN" => RequestHuman,
    /// The user no longer wants a person.
    "USER_CANCELLED_REQUEST" => UserCancelledRequest {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        epoch: Option<u32>,
    },
    /// The model answered a `GENERATE`.
    "AI_DRAFTED" => AiDrafted { epoch: u32, turn_id: TurnId, text: String },
    /// The model failed.
    "AI_FAILED" => AiFailed { epoch: u32, turn_id: TurnId },
    /// The model recommends a person.
    "AI_RECOMMENDED_HUMAN" => AiRecommendedHuman { epoch: u32, turn_id: TurnId },
    /// Moderation approved the draft.
    "MODERATION_APPROVED" => ModerationApproved { epoch: u32, turn_id: TurnId },
    /// Moderation blocked the draft, or could not judge it.
    "MODERATION_REJECTED" => ModerationRejected { epoch: u32, turn_id: TurnId, reason: ModerationVerdict },
    /// The send landed.
    "BOT_DELIVERED" => BotDelivered {
        epoch: u32,
        turn_id: TurnId,
        /// Not checked: a delivery counts whichever attempt made it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        attempt: Option<u32>,
    },
    /// The send definitely did not land.
    "BOT_SEND_FAILED" => BotSendFailed {
        epoch: u32,
        turn_id: TurnId,
        retryable: bool,
        /// The `attempt` of the `SEND_BOT` that this answers.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        attempt: Option<u32>,
    },
    /// The send may or may not have landed.
    "BOT_DELIVERY_UNKNOWN" => BotDeliveryUnknown {
        epoch: u32,
        turn_id: TurnId,
        /// The `attempt` of the `SEND_BOT` that this answers.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        attempt: Option<u32>,
    },
    /// A look-up answered a `RECONCILE_DELIVERY`.
    "DELIVERY_RECONCILED" => DeliveryReconciled {
        epoch: u32,
        turn_id: TurnId,
        /// `false` only if the send can no longer land; `null` if the look-up cannot tell.
        #[serde(deserialize_with = "boolean_or_null")]
        delivered: Option<bool>,
        /// The `attempt` of the `RECONCILE_DELIVERY` that this answers.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        attempt: Option<u32>,
    },
    /// An agent wants the conversation.
    "HUMAN_CLAIMED" => HumanClaimed {
        agent_id: Id,
        /// The name or role to show the user.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        agent_label: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        epoch: Option<u32>,
        /// Claims it even though nobody asked for a person.
        #[serde(default, skip_serializing_if = "is_false")]
        takeover: bool,
    },
    /// The gate for an agent's reply: send the message only if this is accepted.
    "HUMAN_MESSAGE" => HumanMessage { agent_id: Id, epoch: u32, message_id: Id },
    /// The owner is still there.
    "LEASE_RENEWED" => LeaseRenewed { agent_id: Id, epoch: u32 },
    /// The conversation passes to another agent.
    "HUMAN_TRANSFERRED" => HumanTransferred {
        epoch: u32,
        to_agent_id: Id,
        /// The new owner's name or role.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        agent_label: Option<String>,
        /// The owner. Only a supervisor may leave it out.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        agent_id: Option<Id>,
    },
    /// The owner leaves, or a parked claim is withdrawn.
    "HUMAN_RELEASED" => HumanReleased {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        agent_id: Option<Id>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        epoch: Option<u32>,
    },
    /// The state was restored after a restart.
    "RECOVERED" => Recovered,
    /// The conversation is closed.
    "END" => End {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        epoch: Option<u32>,
    },
    /// A closed conversation opens again, with no owner and no consent.
    "REOPENED" => Reopened,
    /// Fires every deadline that `at` has reached.
    "TICK" => Tick { at: Millis },
}

/// Unlike an `Option`, this refuses an absent field.
fn boolean_or_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<bool>, D::Error> {
    match Scalar::deserialize(deserializer)? {
        Scalar::Bool(delivered) => Ok(Some(delivered)),
        Scalar::Null => Ok(None),
        _ => Err(de::Error::custom("must be true, false or null")),
    }
}

impl Event {
    /// The epoch and turn of an answer to an AI effect.
    pub(super) fn ai_turn(&self) -> Option<(u32, &TurnId)> {
        match self {
            Self::AiDrafted { epoch, turn_id, .. }
            | Self::AiFailed { epoch, turn_id }
            | Self::AiRecommendedHuman { epoch, turn_id }
            | Self::ModerationApproved { epoch, turn_id }
            | Self::ModerationRejected { epoch, turn_id, .. }
            | Self::BotDelivered { epoch, turn_id, .. }
            | Self::BotSendFailed { epoch, turn_id, .. }
            | Self::BotDeliveryUnknown { epoch, turn_id, .. }
            | Self::DeliveryReconciled { epoch, turn_id, .. } => Some((*epoch, turn_id)),
            _ => None,
        }
    }

    pub(super) fn message_id(&self) -> Option<&Id> {
        match self {
            Self::UserMessage { message_id, .. } | Self::HumanMessage { message_id, .. } => {
                Some(message_id)
            }
            Self::UserOptedIn { message_id, .. } => message_id.as_ref(),
            _ => None,
        }
    }

    pub(super) fn agent_id(&self) -> Option<&Id> {
        match self {
            Self::HumanClaimed { agent_id, .. }
            | Self::HumanMessage { agent_id, .. }
            | Self::LeaseRenewed { agent_id, .. } => Some(agent_id),
            Self::HumanTransferred { agent_id, .. } | Self::HumanReleased { agent_id, .. } => {
                agent_id.as_ref()
            }
            _ => None,
        }
    }

    /// The name and value of the event's free text.
    pub(super) fn text(&self) -> Option<(&'static str, &str)> {
        match self {
            Self::AiDrafted { text, .. } => Some(("text", text)),
            Self::HumanClaimed { agent_label, .. } | Self::HumanTransferred { agent_label, .. } => {
                Some(("agentLabel", agent_label.as_deref()?))
            }
            _ => None,
        }
    }
}
