//! What each party may do and see. One function, `allows`, decides both which actions a view offers
//! and which events are accepted.

use super::apply::Transition;
use super::tools::CallStatus;
use super::{AgentAction, Author, Authority, Event, Mode, Reason, State, UserAction};
use crate::Id;
use crate::error::require;
use serde::Deserialize;

/// An agent, as the app has authenticated them.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Agent {
    /// Who they are.
    pub agent_id: Id,
    /// They may transfer, requeue, release and end conversations that are not theirs, and erase any message.
    #[serde(default)]
    pub supervisor: bool,
    /// They reach only their own conversations and those in these queues. `None` is all.
    #[serde(default)]
    pub queues: Option<Vec<Id>>,
}

impl Agent {
    /// An agent of every queue, who is no supervisor.
    pub fn new(agent_id: Id) -> Self {
        Self { agent_id, supervisor: false, queues: None }
    }
}

/// Someone who takes part in a conversation. In JSON, `role` is `"user"` or `"agent"`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "PartyFields")]
#[allow(missing_docs)]
pub enum Party {
    User,
    Agent(Agent),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    User,
    Agent,
}

/// The binding's reader takes no tagged enum, so a party is read as a struct.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PartyFields {
    role: Role,
    #[serde(default)]
    agent_id: Option<Id>,
    #[serde(default)]
    supervisor: bool,
    #[serde(default)]
    queues: Option<Vec<Id>>,
}

impl TryFrom<PartyFields> for Party {
    type Error = &'static str;

    fn try_from(fields: PartyFields) -> Result<Self, Self::Error> {
        let PartyFields { role, agent_id, supervisor, queues } = fields;
        match (role, agent_id) {
            (Role::User, _) => Ok(Self::User),
            (Role::Agent, Some(agent_id)) => {
                Ok(Self::Agent(Agent { agent_id, supervisor, queues }))
            }
            (Role::Agent, None) => Err("is an agent, and needs an agentId"),
        }
    }
}

/// Whom an event counts as coming from.
#[derive(Clone, Copy)]
pub(super) enum Actor<'a> {
    /// Trusted code that names nobody. It may act for the user, and as a supervisor.
    App,
    User,
    Agent {
        id: &'a Id,
        supervisor: bool,
    },
}

impl<'a> Actor<'a> {
    pub fn of(party: &'a Party) -> Self {
        match party {
            Party::User => Self::User,
            Party::Agent(agent) => {
                Self::Agent { id: &agent.agent_id, supervisor: agent.supervisor }
            }
        }
    }

    /// Trusted code acts as the agent whom its event names.
    fn named_by(event: &'a Event) -> Self {
        let supervisor = event.is_supervisors();
        event.agent_id().map_or(Self::App, |id| Self::Agent { id, supervisor })
    }

    pub fn supervises(self) -> bool {
        matches!(self, Self::App | Self::Agent { supervisor: true, .. })
    }

    pub fn agent_id(self) -> Option<&'a Id> {
        match self {
            Self::Agent { id, .. } => Some(id),
            _ => None,
        }
    }
}

/// What a party's event does.
#[derive(Clone, Copy)]
pub(super) enum Action {
    User(UserAction),
    Agent(AgentAction),
    /// Reading, hearing or erasing a message, which any mode allows.
    OnMessage,
}

impl Action {
    fn of_user(event_type: &str) -> Option<Self> {
        Some(Self::User(match event_type {
            "USER_MESSAGE" | "TYPING" | "CALL_STARTED" => UserAction::Send,
            "USER_OPTED_IN" => UserAction::OptIn,
            "USER_OPTED_OUT" => UserAction::OptOut,
            "USER_CANCELLED_REPLY" => UserAction::CancelReply,
            "REQUEST_HUMAN" => UserAction::RequestHuman,
            "USER_CANCELLED_REQUEST" => UserAction::CancelRequest,
            "TOOL_CONFIRMED" => UserAction::ConfirmTool,
            "TOOL_DECLINED" => UserAction::DeclineTool,
            "END" => UserAction::End,
            "REOPENED" => UserAction::Reopen,
            "MARK_READ" | "MESSAGE_ERASED" | "CALL_REPORTED" | "CALL_ENDED" => {
                return Some(Self::OnMessage);
            }
            _ => return None,
        }))
    }

    fn of_agent(event_type: &str) -> Option<Self> {
        Some(Self::Agent(match event_type {
            "HUMAN_CLAIMED" => AgentAction::Claim,
            "HUMAN_MESSAGE" | "LEASE_RENEWED" | "TYPING" => AgentAction::Reply,
            "HUMAN_TRANSFERRED" => AgentAction::Transfer,
            "HUMAN_RELEASED" | "SUPERVISOR_RELEASED" => AgentAction::Release,
            "HUMAN_REQUEUED" | "SUPERVISOR_REQUEUED" => AgentAction::Requeue,
            "END" | "HUMAN_ENDED" | "SUPERVISOR_ENDED" => AgentAction::End,
            "NOTE_ADDED" => AgentAction::Note,
            "MARK_READ" | "MESSAGE_ERASED" => return Some(Self::OnMessage),
            _ => return None,
        }))
    }

    fn of_type(event_type: &str, actor: Actor) -> Option<Self> {
        match actor {
            Actor::App => Self::of_user(event_type).or_else(|| Self::of_agent(event_type)),
            Actor::User => Self::of_user(event_type),
            Actor::Agent { .. } => Self::of_agent(event_type),
        }
    }

    /// `None` for an event that only a host sends.
    pub fn of(event: &Event, actor: Actor) -> Option<Self> {
        Some(match (Self::of_type(event.type_name(), actor)?, event) {
            (_, Event::HumanClaimed { takeover: true, .. }) => Self::Agent(AgentAction::TakeOver),
            (Self::Agent(_), Event::Typing { note: true }) => Self::Agent(AgentAction::Note),
            (action, _) => action,
        })
    }
}

impl Party {
    /// Whether this party ever sends events of this `type`.
    pub fn may_send(&self, event_type: &str) -> bool {
        // These spellings say by themselves who may act, which only trusted code can.
        let names_a_role = event_type == "HUMAN_ENDED" || event_type.starts_with("SUPERVISOR_");
        !names_a_role && Action::of_type(event_type, Actor::of(self)).is_some()
    }
}

impl State {
    /// Whether this party may see the conversation at all.
    pub fn admits(&self, party: &Party) -> bool {
        let Party::Agent(Agent { agent_id, queues: Some(queues), .. }) = party else { return true };
        self.authority.claimant() == Some(agent_id)
            || self.queue.as_ref().is_some_and(|queue| queues.contains(queue))
    }

    /// Who acts, unless the party may not send this event at all.
    pub(super) fn actor<'a>(
        &self,
        event: &'a Event,
        by: Option<&'a Party>,
    ) -> Result<Actor<'a>, Reason> {
        let Some(party) = by else { return Ok(Actor::named_by(event)) };
        let actor = Actor::of(party);
        let is_own_name = event.agent_id().is_none_or(|named| Some(named) == actor.agent_id());
        require(party.may_send(event.type_name()) && is_own_name, Reason::Forbidden)?;
        require(self.admits(party), Reason::NotOwner)?;
        Ok(actor)
    }

    /// Whether the actor may take this action now, and if not, why.
    pub(super) fn allows(&self, action: Action, actor: Actor) -> Transition {
        let outlives_end = match action {
            Action::User(UserAction::Send) => self.options.reopen_on_message,
            Action::User(UserAction::OptOut) => self.options.remembers_opt_out(),
            Action::User(UserAction::Reopen) | Action::Agent(AgentAction::Note) => true,
            Action::OnMessage => true,
            _ => false,
        };
        require(self.mode() != Mode::Ended || outlives_end, Reason::Ended)?;
        match action {
            Action::User(action) => require(self.allows_user(action), Reason::WrongMode),
            Action::Agent(action) => self.allows_agent(action, actor),
            Action::OnMessage => Ok(()),
        }
    }

    fn allows_user(&self, action: UserAction) -> bool {
        let mode = self.mode();
        match action {
            UserAction::Send | UserAction::End => true,
            UserAction::OptIn => mode == Mode::ConsentRequired,
            UserAction::OptOut => mode.is_unattended() || self.options.remembers_opt_out(),
            UserAction::CancelReply => mode.is_drafting(),
            UserAction::RequestHuman => mode.is_unattended(),
            UserAction::CancelRequest => self.is_waiting() && !self.person_needed,
            UserAction::ConfirmTool | UserAction::DeclineTool => self.awaits_confirmation(),
            UserAction::Reopen => mode == Mode::Ended,
        }
    }

    fn allows_agent(&self, action: AgentAction, actor: Actor) -> Transition {
        use AgentAction as A;
        let (mode, claimant) = (self.mode(), self.authority.claimant());
        let fits_mode = match action {
            A::Note => return Ok(()),
            A::Claim | A::TakeOver => {
                require(claimant.is_none(), Reason::AlreadyClaimed)?;
                return require(action == A::TakeOver || self.is_waiting(), Reason::WrongMode);
            }
            A::End if actor.supervises() => true,
            A::Requeue if actor.supervises() => mode.is_attended(),
            A::Release => claimant.is_some(),
            A::Reply | A::Transfer | A::Requeue | A::End => mode == Mode::HumanActive,
        };
        require(fits_mode, Reason::WrongMode)?;
        let stands_in = actor.supervises() && action != A::Reply;
        require(stands_in || actor.agent_id() == claimant, Reason::NotOwner)
    }

    /// A valid replica that is fit for the user's device.
    #[must_use]
    pub fn redact(self) -> Self {
        self.redact_for(&Party::User)
    }

    /// A valid replica for this party. Nobody gets unapproved text. Only an admitted agent gets the
    /// summary, the queue, the agents' read marks and the names of running tools.
    #[must_use]
    pub fn redact_for(mut self, party: &Party) -> Self {
        if let Authority::Moderating { draft }
        | Authority::BotSending { draft }
        | Authority::DeliveryUnknown { draft } = &mut self.authority
        {
            draft.text = String::new();
        }
        if let Some(writing) = &mut self.writing {
            writing.redact();
        }
        if let Some(closing) = &mut self.closing {
            (closing.queue, closing.summary) = (None, None);
        }
        if matches!(party, Party::User) || !self.admits(party) {
            (self.queue, self.summary) = (None, None);
            self.read_marks.clear();
            for call in self.calls.iter_mut().filter(|call| call.status == CallStatus::Running) {
                call.name = call.call_id.clone();
            }
        }
        self
    }

    /// Puts `alias` in the place of the id of the agent who has the conversation.
    pub fn hide_agent_id(&mut self, alias: Id) {
        if let Authority::HumanActive { agent_id, .. }
        | Authority::HandoffPending { pending_agent_id: Some(agent_id), .. } =
            &mut self.authority
        {
            *agent_id = alias;
        }
    }

    /// Whether a message sent under `epoch` may still be stored. This is the fence of
    /// [`Options::fenced`](super::Options::fenced), and it holds back only the AI.
    pub fn may_deliver(&self, author: Author, epoch: u32) -> bool {
        author != Author::Ai || epoch == self.epoch
    }
}
