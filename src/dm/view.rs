//! All that a UI needs. It never holds a draft, and only an agent's holds the summary.

use super::messages::ReadMark;
use super::party::{Action, Actor};
use super::{
    Authority, Consent, HandoffReason, History, Mode, Party, SpokenReply, SpokenTurn, State,
    Status, StatusCode,
};
use crate::wire::{is_default, is_false};
use crate::{Id, Millis};
use serde::Serialize;

/// Who answers the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[allow(missing_docs)]
pub enum Responder {
    Nobody,
    Ai,
    Agent {
        agent_id: Id,
        #[serde(skip_serializing_if = "Option::is_none")]
        agent_label: Option<String>,
    },
}

/// Something that the user can do now. Later releases may add actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum UserAction {
    Send,
    OptIn,
    OptOut,
    CancelReply,
    RequestHuman,
    CancelRequest,
    End,
    Reopen,
    ConfirmTool,
    DeclineTool,
}

/// Something that an agent can do now. Later releases may add actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum AgentAction {
    Claim,
    TakeOver,
    Reply,
    Transfer,
    Release,
    End,
    Requeue,
    Note,
}

/// The actions on offer, by who takes them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Actions {
    /// For the user.
    pub user: Vec<UserAction>,
    /// For an agent: any agent while the view has no `owner`, and otherwise only that one.
    pub agent: Vec<AgentAction>,
}

/// Someone who is typing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(tag = "role", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[allow(missing_docs)]
pub enum Typist {
    User,
    Agent {
        agent_id: Id,
        #[serde(skip_serializing_if = "Option::is_none")]
        agent_label: Option<String>,
    },
}

/// A tool call that waits for the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Confirmation {
    /// Pass it to `confirmTool` or `declineTool`.
    pub call_id: Id,
    /// The tool.
    pub name: Id,
    /// JSON text, which has passed moderation.
    pub arguments: String,
}

/// The call in progress.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CallView {
    /// The id that its device gave it.
    pub call_id: Id,
    /// When it began. Nothing that was stored earlier is read aloud.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Millis>,
    /// The length of each speaking lease.
    pub speak_ms: u32,
    /// The spoken replies that have had no final report, oldest first.
    pub replies: Vec<SpokenReply>,
    /// The user's turn, until the device has reported that it is over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open_turn: Option<SpokenTurn>,
}

/// All that a UI needs to show the conversation's present.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct View {
    /// What to tell the user.
    pub status: Status,
    /// Who may reply.
    pub mode: Mode,
    /// Send it with an action, so that the action cannot apply to a later owner.
    pub epoch: u32,
    /// Who answers the user.
    pub responder: Responder,
    /// The agent who has the conversation, or whose claim is parked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<Id>,
    /// What the opt-in now in force covers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consent: Option<Consent>,
    /// Why the conversation waits for a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handoff_reason: Option<HandoffReason>,
    /// The message that an opt-in may name, to have it answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unanswered_message_id: Option<Id>,
    /// What can be done now.
    pub actions: Actions,
    /// When to dispatch the next `TICK`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_deadline: Option<Millis>,
    /// How far back the model reads, if that is further than the consent now in force.
    #[serde(default, skip_serializing_if = "is_default")]
    pub history: History,
    /// The user's opt-out is on record. Only under implied consent or a longer history.
    #[serde(default, skip_serializing_if = "is_false")]
    pub opted_out: bool,
    /// The queue of the latest handoff. Not in the user's own view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queue: Option<Id>,
    /// The model's summary. Only in an agent's view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// The tool calls that wait for the user.
    pub confirmations: Vec<Confirmation>,
    /// Who on the other side is typing.
    pub typing: Vec<Typist>,
    /// The newest message that the other side has read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_up_to: Option<String>,
    /// The newest message that this party has read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_read_up_to: Option<String>,
    /// Present during a call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<CallView>,
}

impl State {
    /// All that a UI needs to show the conversation's present. Typing and read marks are as the user sees them.
    pub fn view(&self) -> View {
        let mode = self.mode();
        let responder = match self.authority.clone() {
            Authority::HumanActive { agent_id, agent_label } => {
                Responder::Agent { agent_id, agent_label }
            }
            _ if mode.is_ai() => Responder::Ai,
            _ => Responder::Nobody,
        };
        let confirmations = self.unconfirmed_calls().map(|call| Confirmation {
            call_id: call.call_id.clone(),
            name: call.name.clone(),
            arguments: call.arguments.clone(),
        });
        View {
            status: self.status_code().into(),
            mode,
            epoch: self.epoch,
            responder,
            owner: self.authority.claimant().cloned(),
            consent: self.consent.clone(),
            handoff_reason: self.authority.handoff_reason(),
            unanswered_message_id: self
                .unanswered_message_id
                .clone()
                .filter(|_| mode == Mode::ConsentRequired),
            actions: Actions { user: self.user_actions(), agent: self.next_agents_actions() },
            next_deadline: self.next_deadline(),
            history: self.options.history,
            opted_out: self.opted_out,
            queue: self.queue.clone(),
            summary: None,
            confirmations: confirmations.collect(),
            typing: self.typing_agent().into_iter().collect(),
            read_up_to: id_of(self.agents_read.as_ref()),
            own_read_up_to: id_of(self.user_read.as_ref()),
            call: self.call.as_ref().map(|call| CallView {
                call_id: call.call_id.clone(),
                started_at: call.started_at,
                speak_ms: self.options.speak_ms,
                replies: call.replies.clone(),
                open_turn: self.spoken_turn.clone().filter(|_| call.turn_open),
            }),
        }
    }

    /// The view with only this party's actions. An agent's also has the summary.
    pub fn view_for(&self, party: &Party) -> View {
        let view = self.view();
        let Party::Agent(agent) = party else {
            return View {
                actions: Actions { agent: Vec::new(), ..view.actions },
                queue: None,
                ..view
            };
        };
        let actions = Actions { user: Vec::new(), agent: Vec::new() };
        if !self.admits(party) {
            let (confirmations, typing, read_up_to, own_read_up_to) = Default::default();
            return View { actions, confirmations, typing, read_up_to, own_read_up_to, ..view };
        }
        let is_own = |mark: &&ReadMark| mark.agent_id.as_ref() == Some(&agent.agent_id);
        View {
            actions: Actions { agent: self.agent_actions(Actor::of(party)), ..actions },
            summary: self.summary.clone(),
            typing: self.user_typing_until.iter().map(|_| Typist::User).collect(),
            read_up_to: id_of(self.user_read.as_ref()),
            own_read_up_to: id_of(self.read_marks.iter().find(is_own)),
            ..view
        }
    }

    fn typing_agent(&self) -> Option<Typist> {
        self.agent_typing_until?;
        let Authority::HumanActive { agent_id, agent_label } = self.authority.clone() else {
            return None;
        };
        Some(Typist::Agent { agent_id, agent_label })
    }

    fn status_code(&self) -> StatusCode {
        use StatusCode as S;
        match (self.mode(), self.last_status) {
            (
                Mode::ConsentRequired,
                Some(last @ (S::AiOff | S::RequestCancelled | S::PersonLeft)),
            ) => last,
            (Mode::ConsentRequired, _) => S::ConsentRequired,
            _ if self.awaits_confirmation() => S::ConfirmationRequired,
            (Mode::AiReady | Mode::AiGenerating, _) if !self.calls.is_empty() => S::ToolRunning,
            (Mode::AiReady, _) => S::AiOn,
            _ if self.spoken_replies().iter().any(|reply| !reply.stopped) => S::AiSpeaking,
            (Mode::AiGenerating | Mode::Moderating, _) => S::AiWriting,
            (Mode::BotSending, _) => S::AiSending,
            (Mode::DeliveryUnknown, _) => S::CheckingDelivery,
            _ if self.is_parked() => S::PersonJoining,
            (Mode::HandoffPending, Some(S::StillWaiting)) => S::StillWaiting,
            (Mode::HandoffPending, _) => S::PersonRequested,
            (Mode::HumanActive, Some(S::PersonChanged)) => S::PersonChanged,
            (Mode::HumanActive, _) => S::PersonJoined,
            (Mode::Ended, _) => S::Ended,
        }
    }

    fn user_actions(&self) -> Vec<UserAction> {
        use UserAction as U;
        // An opt-out that would change nothing is accepted, but not offered.
        let is_ai_off = self.opted_out || self.mode() == Mode::ConsentRequired;
        let mut actions = vec![
            U::Send,
            U::OptIn,
            U::OptOut,
            U::CancelReply,
            U::RequestHuman,
            U::CancelRequest,
            U::End,
            U::Reopen,
            U::ConfirmTool,
            U::DeclineTool,
        ];
        actions.retain(|&action| {
            self.allows(Action::User(action), Actor::User).is_ok()
                && !(action == U::OptOut && is_ai_off)
        });
        actions
    }

    fn agent_actions(&self, actor: Actor) -> Vec<AgentAction> {
        use AgentAction as A;
        let mut actions = vec![
            A::Claim,
            A::TakeOver,
            A::Reply,
            A::Transfer,
            A::Release,
            A::End,
            A::Requeue,
            A::Note,
        ];
        // A takeover of a waiting conversation is accepted, but offered only as the claim that it is.
        actions.retain(|&action| {
            self.allows(Action::Agent(action), actor).is_ok()
                && !(action == A::TakeOver && self.is_waiting())
        });
        actions
    }

    /// The actions of the owner, or with no owner of any agent. A desk's `requeue` and `note` are only in `view_for`.
    fn next_agents_actions(&self) -> Vec<AgentAction> {
        // With no owner, every id gets the same actions.
        let id = self.authority.claimant().unwrap_or(&self.conversation_id);
        let mut actions = self.agent_actions(Actor::Agent { id, supervisor: false });
        actions.retain(|action| !matches!(action, AgentAction::Requeue | AgentAction::Note));
        actions
    }
}

fn id_of(mark: Option<&ReadMark>) -> Option<String> {
    mark.map(|mark| mark.message_id.clone())
}
