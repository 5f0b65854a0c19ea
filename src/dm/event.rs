use super::tools::MAX_CALLS;
use super::{CallReport, ToolCall, TurnId};
use crate::text::check_length;
use crate::wire::{Scalar, is_false, present};
use crate::{Error, Id, Millis, Timeout};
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
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        epoch: Option<u32>,
        /// A question typed before consenting, which the consent covers.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        message_id: Option<Id>,
    },
    /// The user withdrew consent.
    "USER_OPTED_OUT" => UserOptedOut,
    /// The user wrote a message.
    "USER_MESSAGE" => UserMessage {
        message_id: Id,
        /// The app's escalation rules matched it.
        requires_human: bool,
        /// Present if it was spoken. The same message with a higher revision has further words of that turn.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        revision: Option<u32>,
        /// Present if it comes from the call's device. Any other message ends the call.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        report: Option<CallReport>,
    },
    /// The user cancelled the AI's reply before it was sent.
    "USER_CANCELLED_REPLY" => UserCancelledReply {
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        epoch: Option<u32>,
    },
    /// The user asked for a person.
    "REQUEST_HUMAN" => RequestHuman,
    /// The user no longer wants a person.
    "USER_CANCELLED_REQUEST" => UserCancelledRequest {
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        epoch: Option<u32>,
    },
    /// The model answered a `GENERATE`.
    "AI_DRAFTED" => AiDrafted {
        epoch: u32,
        turn_id: TurnId,
        text: String,
        /// The draft has attachments, so its text may be blank.
        #[serde(default, skip_serializing_if = "is_false")]
        attached: bool,
    },
    /// The next piece of a streamed answer to a `GENERATE`. An empty one says that the model has paused.
    "AI_DELTA" => AiDelta {
        epoch: u32,
        turn_id: TurnId,
        /// The UTF-16 length of the pieces before it.
        offset: u32,
        text: String,
        /// The app has no moderation, so the text is released as it comes.
        #[serde(default, skip_serializing_if = "is_false")]
        unmoderated: bool,
    },
    /// The model has finished a streamed answer, or has answered with calls or with silence.
    "AI_COMPLETED" => AiCompleted {
        epoch: u32,
        turn_id: TurnId,
        /// The UTF-16 length of all the pieces before it.
        #[serde(default)]
        offset: u32,
        /// The last piece.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        text: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        calls: Vec<ToolCall>,
        /// The message needs no answer.
        #[serde(default, skip_serializing_if = "is_false")]
        silent: bool,
        /// The app has no moderation.
        #[serde(default, skip_serializing_if = "is_false")]
        unmoderated: bool,
    },
    /// The model is at work and has no text yet, so `modelMs` starts over.
    "AI_ACTIVE" => AiActive { epoch: u32, turn_id: TurnId },
    /// The model failed.
    "AI_FAILED" => AiFailed { epoch: u32, turn_id: TurnId },
    /// The model recommends a person.
    "AI_RECOMMENDED_HUMAN" => AiRecommendedHuman { epoch: u32, turn_id: TurnId },
    /// Moderation approved the draft.
    "MODERATION_APPROVED" => ModerationApproved {
        epoch: u32,
        turn_id: TurnId,
        /// The `offset` of the `MODERATE` that this answers, which a streamed reply needs.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        offset: Option<u32>,
    },
    /// Moderation blocked the draft, or could not judge it.
    "MODERATION_REJECTED" => ModerationRejected { epoch: u32, turn_id: TurnId, reason: ModerationVerdict },
    /// The send landed.
    "BOT_DELIVERED" => BotDelivered {
        epoch: u32,
        turn_id: TurnId,
        /// Not checked: a delivery counts whichever attempt made it.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        attempt: Option<u32>,
    },
    /// The send definitely did not land.
    "BOT_SEND_FAILED" => BotSendFailed {
        epoch: u32,
        turn_id: TurnId,
        retryable: bool,
        /// The `attempt` of the `SEND_BOT` that this answers.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        attempt: Option<u32>,
    },
    /// The send may or may not have landed.
    "BOT_DELIVERY_UNKNOWN" => BotDeliveryUnknown {
        epoch: u32,
        turn_id: TurnId,
        /// The `attempt` of the `SEND_BOT` that this answers.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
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
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        attempt: Option<u32>,
    },
    /// An agent wants the conversation.
    "HUMAN_CLAIMED" => HumanClaimed {
        agent_id: Id,
        /// The name or role to show the user.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        agent_label: Option<String>,
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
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
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        agent_label: Option<String>,
        /// The agent who acts. With neither this nor `by`, the event is trusted.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        agent_id: Option<Id>,
    },
    /// The owner leaves, or a parked claim is withdrawn.
    "HUMAN_RELEASED" => HumanReleased {
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        agent_id: Option<Id>,
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        epoch: Option<u32>,
    },
    /// The state was restored after a restart.
    "RECOVERED" => Recovered,
    /// The conversation is closed.
    "END" => End {
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        epoch: Option<u32>,
    },
    /// A closed conversation opens again, with no owner and no consent.
    "REOPENED" => Reopened,
    /// Fires every deadline that `at` has reached.
    "TICK" => Tick { at: Millis },
    /// A `GENERATE` waits for a free slot, or a `SEND_BOT` for its turn. Its deadline moves to `waitMs` from now.
    "AI_QUEUED" => AiQueued { epoch: u32, turn_id: TurnId, wait_ms: Timeout },
    /// The model is called, so `modelMs` starts over. What an earlier call for this `GENERATE` streamed is cut.
    "AI_STARTED" => AiStarted { epoch: u32, turn_id: TurnId },
    /// The model answered a `GENERATE` by handing the conversation to a person.
    "AI_HANDED_OFF" => AiHandedOff {
        epoch: u32,
        turn_id: TurnId,
        /// The AI's last line, which is moderated and sent before the handoff.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        say: Option<String>,
        /// For the agents only.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        summary: Option<String>,
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        queue: Option<Id>,
    },
    /// The app's routing picked the queue of a conversation that waits.
    "ROUTED" => Routed { epoch: u32, queue: Id },
    /// The owner returns the conversation to the waiting list.
    "HUMAN_REQUEUED" => HumanRequeued {
        agent_id: Id,
        epoch: u32,
        /// Without it, the queue stays.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        queue: Option<Id>,
    },
    /// An agent wrote a note for other agents.
    "NOTE_ADDED" => NoteAdded { agent_id: Id, message_id: Id },
    /// The app posted a notice to the user.
    "NOTICE_POSTED" => NoticePosted { message_id: Id },
    /// The user confirmed a call, which then runs with the arguments that they were shown.
    "TOOL_CONFIRMED" => ToolConfirmed {
        call_id: Id,
        /// Present if the answer was spoken. It then counts only if the question was heard.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        report: Option<CallReport>,
    },
    /// The user refused a call.
    "TOOL_DECLINED" => ToolDeclined {
        call_id: Id,
        /// Present if the answer was spoken.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        report: Option<CallReport>,
    },
    /// A `RUN_TOOL` gave its result.
    "TOOL_FINISHED" => ToolFinished { call_id: Id, result: String },
    /// A `RUN_TOOL` may have begun, and will give no result.
    "TOOL_LOST" => ToolLost { call_id: Id },
    /// The user, or the agent in `by`, is typing.
    "TYPING" => Typing {
        /// The agent is writing a note, which the user is not told.
        #[serde(default, skip_serializing_if = "is_false")]
        note: bool,
    },
    /// The user, or the agent in `by`, has read up to this message.
    "MARK_READ" => MarkRead { message_id: String },
    /// A message's content is erased.
    "MESSAGE_ERASED" => MessageErased { message_id: String },
    /// The user's device began a call, which takes the place of any other.
    "CALL_STARTED" => CallStarted { call_id: Id },
    /// The device says what was heard, and asks for the speaking lease.
    "CALL_REPORTED" => CallReported { report: CallReport },
    /// The device has stopped for good.
    "CALL_ENDED" => CallEnded { report: CallReport },

    // Stored logs hold these other spellings. Each shares the rule of the event that it names.
    /// `AI_DRAFTED` with `attached`.
    "AI_ATTACHED" => AiAttached { epoch: u32, turn_id: TurnId, text: String },
    /// `END` by an agent.
    "HUMAN_ENDED" => HumanEnded { agent_id: Id, epoch: u32 },
    /// `END` by a supervisor.
    "SUPERVISOR_ENDED" => SupervisorEnded { agent_id: Id, epoch: u32 },
    /// `HUMAN_RELEASED` by a supervisor.
    "SUPERVISOR_RELEASED" => SupervisorReleased { agent_id: Id, epoch: u32 },
    /// `HUMAN_REQUEUED` by a supervisor.
    "SUPERVISOR_REQUEUED" => SupervisorRequeued {
        agent_id: Id,
        epoch: u32,
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        queue: Option<Id>,
    },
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
    /// A typed message that matched no escalation rule.
    pub fn user_message(message_id: Id) -> Self {
        Self::UserMessage { message_id, requires_human: false, revision: None, report: None }
    }

    /// The epoch and turn of an answer to an AI effect.
    pub(super) fn ai_turn(&self) -> Option<(u32, &TurnId)> {
        match self {
            Self::AiDrafted { epoch, turn_id, .. }
            | Self::AiDelta { epoch, turn_id, .. }
            | Self::AiCompleted { epoch, turn_id, .. }
            | Self::AiActive { epoch, turn_id }
            | Self::AiQueued { epoch, turn_id, .. }
            | Self::AiStarted { epoch, turn_id }
            | Self::AiAttached { epoch, turn_id, .. }
            | Self::AiHandedOff { epoch, turn_id, .. }
            | Self::AiFailed { epoch, turn_id }
            | Self::AiRecommendedHuman { epoch, turn_id }
            | Self::ModerationApproved { epoch, turn_id, .. }
            | Self::ModerationRejected { epoch, turn_id, .. }
            | Self::BotDelivered { epoch, turn_id, .. }
            | Self::BotSendFailed { epoch, turn_id, .. }
            | Self::BotDeliveryUnknown { epoch, turn_id, .. }
            | Self::DeliveryReconciled { epoch, turn_id, .. } => Some((*epoch, turn_id)),
            _ => None,
        }
    }

    /// The id of the message that the event brings.
    pub(super) fn new_message_id(&self) -> Option<&Id> {
        match self {
            Self::UserMessage { message_id, .. }
            | Self::HumanMessage { message_id, .. }
            | Self::NoteAdded { message_id, .. }
            | Self::NoticePosted { message_id } => Some(message_id),
            _ => None,
        }
    }

    pub(super) fn message_id(&self) -> Option<Id> {
        match self {
            Self::UserOptedIn { message_id, .. } => message_id.clone(),
            Self::MarkRead { message_id } | Self::MessageErased { message_id } => {
                Id::new(message_id).ok()
            }
            _ => self.new_message_id().cloned(),
        }
    }

    pub(super) fn is_supervisors(&self) -> bool {
        matches!(
            self,
            Self::SupervisorEnded { .. }
                | Self::SupervisorReleased { .. }
                | Self::SupervisorRequeued { .. }
        )
    }

    pub(super) fn agent_id(&self) -> Option<&Id> {
        match self {
            Self::HumanClaimed { agent_id, .. }
            | Self::HumanMessage { agent_id, .. }
            | Self::HumanRequeued { agent_id, .. }
            | Self::HumanEnded { agent_id, .. }
            | Self::SupervisorRequeued { agent_id, .. }
            | Self::SupervisorReleased { agent_id, .. }
            | Self::SupervisorEnded { agent_id, .. }
            | Self::NoteAdded { agent_id, .. }
            | Self::LeaseRenewed { agent_id, .. } => Some(agent_id),
            Self::HumanTransferred { agent_id, .. } | Self::HumanReleased { agent_id, .. } => {
                agent_id.as_ref()
            }
            _ => None,
        }
    }

    /// Refuses free text that is too long.
    pub(super) fn check_texts(&self) -> Result<(), Error> {
        let check =
            |field, text: &Option<String>| check_length(field, text.as_deref().unwrap_or(""));
        match self {
            Self::AiDrafted { text, .. }
            | Self::AiAttached { text, .. }
            | Self::AiDelta { text, .. } => check_length("text", text),
            Self::AiCompleted { calls, .. } if calls.len() > MAX_CALLS => {
                Err(Error::limit("calls", "holds more than 100 calls"))
            }
            Self::AiCompleted { text, calls, .. } => {
                check_length("text", text)?;
                calls.iter().try_for_each(|call| {
                    check_length("arguments", &call.arguments)?;
                    check("fault", &call.fault)
                })
            }
            Self::ToolFinished { result, .. } => check_length("result", result),
            Self::AiHandedOff { say, summary, .. } => {
                check("say", say)?;
                check("summary", summary)
            }
            Self::HumanClaimed { agent_label, .. } | Self::HumanTransferred { agent_label, .. } => {
                check("agentLabel", agent_label)
            }
            _ => Ok(()),
        }
    }
}
