//! All that is known of one conversation.

use super::call::{Call, SpeakingLease, SpokenTurn};
use super::messages::ReadMark;
use super::options::StoredOptions;
use super::reply::ReplyCount;
use super::stream::Writing;
use super::tools::OpenCall;
use super::{
    Authority, Consent, ConsentPolicy, Draft, HandoffReason, Mode, Options, StatusCode, TurnId,
};
use crate::wire::{Format, is_false, is_zero};
use crate::{Id, Millis};
use serde::{Deserialize, Serialize};

/// How many message ids of the user, and of the agents, are remembered.
pub(super) const REMEMBERED_IDS: usize = 128;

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

/// Declares [`State`] and its flat JSON form, [`StateFields`], from one list of the fields that they share.
macro_rules! state {
    ($($(#[$meta:meta])* $name:ident: $type:ty,)*) => {
        /// One conversation. It serializes to the JSON that the npm package stores, and is validated when
        /// it is read back.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct State {
            pub(super) conversation_id: Id,
            pub(super) options: Options,
            pub(super) authority: Authority,
            pub(super) epoch: u32,
            $(pub(super) $name: $type,)*
        }

        /// Every field that a state can have.
        #[derive(Serialize, Deserialize)]
        #[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
        #[serde(rename_all = "camelCase")]
        pub struct StateFields {
            /// The version of the stored form.
            format: Format,
            /// The conversation.
            conversation_id: Id,
            /// Its rules, with defaults filled in.
            #[serde(deserialize_with = "StoredOptions::deserialize")]
            options: Options,
            /// Who may reply.
            pub(super) mode: Mode,
            /// Rises whenever unfinished replies are voided.
            epoch: u32,
            /// The AI's reply in progress.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            pub(super) turn_id: Option<TurnId>,
            /// That reply's text, from the draft until its delivery.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            pub(super) draft: Option<Draft>,
            /// The agent who owns the conversation.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            pub(super) agent_id: Option<Id>,
            /// The owner's name or role.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            pub(super) agent_label: Option<String>,
            /// Why the conversation waits for a person.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            pub(super) handoff_reason: Option<HandoffReason>,
            /// The agent who joins when the AI's reply can no longer land or sound.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            pub(super) pending_agent_id: Option<Id>,
            /// That agent's name or role.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            pub(super) pending_agent_label: Option<String>,
            $($(#[$meta])* $name: $type,)*
        }

        impl State {
            fn blank(conversation_id: Id) -> Self {
                let (options, authority) = (Options::default(), Authority::ConsentRequired);
                Self { conversation_id, options, authority, epoch: 0, $($name: Default::default(),)* }
            }

            pub(super) fn from_fields(fields: StateFields, authority: Authority) -> Self {
                let StateFields { conversation_id, options, epoch, $($name,)* .. } = fields;
                Self { conversation_id, options, authority, epoch, $($name,)* }
            }

            pub(super) fn to_fields(&self) -> StateFields {
                let (agent_id, agent_label, pending_agent_id, pending_agent_label) = match self.authority.clone() {
                    Authority::HumanActive { agent_id, agent_label } => (Some(agent_id), agent_label, None, None),
                    Authority::HandoffPending { pending_agent_id, pending_agent_label, .. } => {
                        (None, None, pending_agent_id, pending_agent_label)
                    }
                    _ => Default::default(),
                };
                StateFields {
                    format: Format::V2,
                    conversation_id: self.conversation_id.clone(),
                    options: self.options,
                    mode: self.mode(),
                    epoch: self.epoch,
                    turn_id: self.authority.turn_id().cloned(),
                    draft: self.authority.draft().cloned(),
                    agent_id,
                    agent_label,
                    handoff_reason: self.authority.handoff_reason(),
                    pending_agent_id,
                    pending_agent_label,
                    $($name: self.$name.clone(),)*
                }
            }
        }
    };
}

state! {
    /// What the opt-in now in force covers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    consent: Option<Consent>,
    /// The bot message that has left and is not yet settled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    send: Option<SendInFlight>,
    /// When the mode's wait runs out: for the model, moderation, a claim, or the lease.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    deadline: Option<Millis>,
    /// How often the reply in progress was restarted.
    #[serde(default, skip_serializing_if = "is_zero")]
    restarts: u32,
    /// The newest message that waits for the reply in progress.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    queued_message_id: Option<Id>,
    /// The message that an opt-in may name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unanswered_message_id: Option<Id>,
    /// A rule or a blocked draft calls for a person, so the request cannot be cancelled.
    #[serde(default, skip_serializing_if = "is_false")]
    person_needed: bool,
    /// The last status that was announced.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    last_status: Option<StatusCode>,
    /// The user's last 128 message ids.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    user_message_ids: Vec<Id>,
    /// The agents' last 128 message ids.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    agent_message_ids: Vec<Id>,
    /// Present while the reply in progress is the AI's last line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    closing: Option<Closing>,
    /// The queue of the latest handoff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    queue: Option<Id>,
    /// The model's summary for the agents, until the person leaves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
    /// The user opted out, and has not opted in since. Kept only under implied consent or a longer history.
    #[serde(default, skip_serializing_if = "is_false")]
    opted_out: bool,
    /// The streamed reply in progress.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    writing: Option<Writing>,
    /// The tool calls that wait for the user or run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    calls: Vec<OpenCall>,
    /// How many requests of the reply in progress have called tools.
    #[serde(default, skip_serializing_if = "is_zero")]
    tool_rounds: u32,
    /// The AI's replies in each window of `maxReplies`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    reply_counts: Vec<ReplyCount>,
    /// Until when the user is shown as typing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    user_typing_until: Option<Millis>,
    /// Until when the owner is shown as typing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    agent_typing_until: Option<Millis>,
    /// The user's read mark.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    user_read: Option<ReadMark>,
    /// How far any agent has read, as the user is told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    agents_read: Option<ReadMark>,
    /// Each agent's own read mark.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    read_marks: Vec<ReadMark>,
    /// The call in progress.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    call: Option<Call>,
    /// The last lease that a call's device was granted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    speaking_lease: Option<SpeakingLease>,
    /// The user's newest message, if it was spoken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    spoken_turn: Option<SpokenTurn>,
}

impl State {
    /// A new conversation. Unless consent is implied, nobody may reply yet.
    pub fn new(conversation_id: Id, options: Options) -> Self {
        let mut state = Self::blank(conversation_id);
        state.set_options(options);
        state
    }

    /// A new conversation of a user whose opt-out still holds, as after the erasure of their last one.
    pub fn opted_out(conversation_id: Id, options: Options) -> Self {
        let mut state = Self { opted_out: true, ..Self::blank(conversation_id) };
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
        self.authority.mode()
    }
}
