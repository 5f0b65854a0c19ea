use super::call::{Call, SpeakingLease, SpokenTurn};
use super::messages::ReadMark;
use super::reply::ReplyCount;
use super::stream::Writing;
use super::tools::OpenCall;
use super::{Consent, ConsentPolicy, Options, StatusCode};
use crate::id::{ID_EMPTY, IdVisitor};
use crate::wire::is_zero;
use crate::{Id, Millis};
use serde::{Deserialize, Deserializer, Serialize};
use std::ops::Deref;

/// How many message ids of the user, and of the agents, are remembered.
pub(super) const REMEMBERED_IDS: usize = 128;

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

/// A bot message that has left and is not yet settled. It outlives any change of authority.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct SendInFlight {
    /// The epoch under which it left.
    pub epoch: u32,
    /// Its turn.
    pub turn_id: TurnId,
    /// How often it was sent.
    pub sends: u32,
    /// How often it was looked up. Once it has been, its delivery is unknown.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub lookups: u32,
    /// When the last attempt times out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Millis>,
}

/// The handoff that follows the AI's reply in progress, which is its last line.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
pub struct Closing {
    /// The reason that the handoff will have.
    pub reason: HandoffReason,
    /// The queue that the model asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub queue: Option<Id>,
    /// The model's summary for the agents.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
}

/// One conversation. It serializes to the JSON that the npm package stores, and is validated when
/// it is read back.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub(super) conversation_id: Id,
    pub(super) options: Options,
    pub(super) authority: Authority,
    pub(super) epoch: u32,
    pub(super) consent: Option<Consent>,
    pub(super) send: Option<SendInFlight>,
    pub(super) deadline: Option<Millis>,
    pub(super) restarts: u32,
    pub(super) queued_message_id: Option<Id>,
    pub(super) unanswered_message_id: Option<Id>,
    pub(super) person_needed: bool,
    pub(super) last_status: Option<StatusCode>,
    pub(super) user_message_ids: Vec<Id>,
    pub(super) agent_message_ids: Vec<Id>,
    pub(super) closing: Option<Closing>,
    pub(super) queue: Option<Id>,
    pub(super) summary: Option<String>,
    pub(super) opted_out: bool,
    pub(super) writing: Option<Writing>,
    pub(super) calls: Vec<OpenCall>,
    pub(super) tool_rounds: u32,
    pub(super) reply_counts: Vec<ReplyCount>,
    pub(super) user_typing_until: Option<Millis>,
    pub(super) agent_typing_until: Option<Millis>,
    pub(super) user_read: Option<ReadMark>,
    pub(super) agents_read: Option<ReadMark>,
    pub(super) read_marks: Vec<ReadMark>,
    pub(super) call: Option<Call>,
    pub(super) speaking_lease: Option<SpeakingLease>,
    pub(super) spoken_turn: Option<SpokenTurn>,
}

impl State {
    /// A new conversation. Unless consent is implied, nobody may reply yet.
    pub fn new(conversation_id: Id, options: Options) -> Self {
        let mut state = Self {
            conversation_id,
            options: Options::default(),
            authority: Authority::ConsentRequired,
            epoch: 0,
            consent: None,
            send: None,
            deadline: None,
            restarts: 0,
            queued_message_id: None,
            unanswered_message_id: None,
            person_needed: false,
            last_status: None,
            user_message_ids: Vec::new(),
            agent_message_ids: Vec::new(),
            closing: None,
            queue: None,
            summary: None,
            opted_out: false,
            writing: None,
            calls: Vec::new(),
            tool_rounds: 0,
            reply_counts: Vec::new(),
            user_typing_until: None,
            agent_typing_until: None,
            user_read: None,
            agents_read: None,
            read_marks: Vec::new(),
            call: None,
            speaking_lease: None,
            spoken_turn: None,
        };
        state.set_options(options);
        state
    }

    /// A new conversation of a user whose opt-out still holds, as after the erasure of their last one.
    pub fn opted_out(conversation_id: Id, options: Options) -> Self {
        let mut state = Self::new(conversation_id, Options::default());
        state.opted_out = true;
        state.set_options(options);
        state
    }

    /// Replaces the options.
    ///
    /// Opt-outs are recorded only under implied consent or a longer history. When one of those is
    /// turned on, a user who has no consent in force may have opted out, and counts as having done so.
    pub fn set_options(&mut self, options: Options) {
        let is_untouched = self.epoch == 0 && self.mode() == Mode::ConsentRequired;
        if is_untouched && options.consent == ConsentPolicy::Implied && !self.opted_out {
            self.authority = Authority::AiReady;
            self.consent = Some(Consent { epoch: 0, message_id: None });
        } else if options.remembers_opt_out() && !self.options.remembers_opt_out() {
            self.opted_out |= !is_untouched && !self.mode().is_ai();
        }
        self.options = options;
    }

    /// The mode with its data.
    pub fn authority(&self) -> &Authority {
        &self.authority
    }

    /// Rises whenever unfinished replies are voided.
    pub fn epoch(&self) -> u32 {
        self.epoch
    }

    /// Whether it waits for a person, and nobody has claimed it.
    pub fn is_waiting(&self) -> bool {
        self.mode() == Mode::HandoffPending && self.authority.claimant().is_none()
    }

    /// An agent has claimed it, and joins when the AI's reply is over.
    pub(super) fn is_parked(&self) -> bool {
        self.mode() == Mode::HandoffPending && self.authority.claimant().is_some()
    }

    /// Who may reply.
    pub fn mode(&self) -> Mode {
        match self.authority {
            Authority::ConsentRequired => Mode::ConsentRequired,
            Authority::AiReady => Mode::AiReady,
            Authority::AiGenerating { .. } => Mode::AiGenerating,
            Authority::Moderating { .. } => Mode::Moderating,
            Authority::BotSending { .. } => Mode::BotSending,
            Authority::DeliveryUnknown { .. } => Mode::DeliveryUnknown,
            Authority::HandoffPending { .. } => Mode::HandoffPending,
            Authority::HumanActive { .. } => Mode::HumanActive,
            Authority::Ended => Mode::Ended,
        }
    }
}
