//! What can happen next, and the event that the reducer gets for it.

use super::policies::matches_rule;
use super::{Fate, Focus, Message, Reply, World, id};
use crate::check::stored_and_restored;
use floorkeeper::Id;
use floorkeeper::dm::{Delivery, Event, ModerationVerdict, Outcome, State, TurnId};

/// A number is that of an agent, a message or a reply, then that of an attempt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Write,
    WriteForAPerson,

    OptIn,
    OptInNamingLastMessage,
    OptOut,
    CancelReply,
    RequestHuman,
    CancelRequest,
    Claim(usize),
    TakeOver(usize),
    AgentWrites(usize),
    Transfer(usize),
    Release(usize),
    Requeue(usize),
    SupervisorReleases,
    SupervisorRequeues,
    End,
    Reopen,
    Restart,

    RepeatMessage(usize),
    RepeatOptIn,
    Timeout,
    Drafted(usize),
    DraftedLastLine(usize),
    ModelFails(usize),
    ModelRecommendsHuman(usize),
    Approved(usize),
    Blocked(usize),
    SendLands(usize, u32),
    SendIsLost(usize, u32),
    Acknowledged(usize, u32),
    FailsForNow(usize, u32),
    FailsForGood(usize, u32),
    NoAnswer(usize, u32),
    LookedUp(usize, u32, Option<bool>),
}

use Move::*;

pub fn agent_id(agent: usize) -> Id {
    id(["ann", "bob"][agent])
}

pub fn message_id(message: usize) -> Id {
    id(["m0", "m1", "m2", "m3", "m4"][message])
}

pub fn draft_text(reply: usize) -> String {
    "x".repeat(reply + 1)
}

/// Every event happens at instant 0, so that states differ by which deadlines are armed and not by when.
pub fn apply(reducer: &mut State, event: Event) -> Outcome {
    reducer.apply_at(event, 0.into()).expect("no limit is near")
}

impl Focus {
    fn has(self, chosen: Move) -> bool {
        match (self, chosen) {
            (Self::Delivery | Self::Policy, DraftedLastLine(_)) | (Self::LastLine, Drafted(_)) => {
                false
            }
            (Self::Policy, Claim(agent) | TakeOver(agent)) => agent == 0,
            (Self::Policy, Transfer(_) | Requeue(_) | SupervisorRequeues | Restart | Timeout) => {
                false
            }
            (Self::Policy, SendIsLost(..) | NoAnswer(..) | FailsForNow(..)) => false,
            (Self::Policy, ModelFails(_) | ModelRecommendsHuman(_) | Blocked(_)) => false,
            _ => true,
        }
    }
}

impl World {
    pub(super) fn offer(&self, moves: &mut Vec<Move>) {
        if self.left.messages > 0 {
            moves.extend([Write, WriteForAPerson]);
        }
        if self.left.acts > 0 {
            moves.extend([OptIn, OptInNamingLastMessage, OptOut, CancelReply, RequestHuman]);
            moves.extend([
                CancelRequest,
                End,
                Reopen,
                Restart,
                SupervisorReleases,
                SupervisorRequeues,
            ]);
            // The agents are alike, so the first to claim may as well be the first one.
            let agents =
                if self.grants[0].is_some() || self.reducer.view().owner.is_some() { 2 } else { 1 };
            for act in [Claim, TakeOver, AgentWrites, Transfer, Release, Requeue] {
                moves.extend((0..agents).map(act));
            }
        }
        moves.extend([RepeatOptIn, Timeout]);
        moves.extend((0..self.messages.len()).map(RepeatMessage));
        for (index, reply) in self.replies.iter().enumerate() {
            reply.offer(index, moves);
        }
        moves.retain(|&chosen| self.focus.has(chosen));
    }

    pub(super) fn make(&self, chosen: Move, spare: &mut State) -> Option<Self> {
        if let SendLands(reply, attempt) | SendIsLost(reply, attempt) = chosen {
            let mut next = Self { has_raced: false, ..self.clone() };
            // A fenced store compares epochs as it commits.
            let is_refused =
                self.options.fenced && self.replies[reply].epoch != self.reducer.epoch();
            let lands = matches!(chosen, SendLands(..)) && !is_refused;
            next.replies[reply].sends[attempt as usize - 1] =
                if lands { Fate::Landed } else { Fate::Lost };
            if lands {
                next.observe_landing(reply);
            }
            return Some(next.without_dead_detail());
        }
        let event = self.event(chosen)?;
        if chosen == Restart {
            *spare = stored_and_restored(spare);
        }
        let outcome = apply(spare, event);
        // An opt-out ends consent whatever the reducer says.
        if outcome.rejected.is_some()
            && !(chosen == OptOut && (self.has_consent || self.focus == Focus::Policy))
        {
            return None;
        }
        let mut next = Self { has_raced: false, ..self.clone() };
        std::mem::swap(&mut next.reducer, spare);
        match chosen {
            Write | WriteForAPerson => {
                next.left.messages -= 1;
                next.messages.push(Message::NotForTheAi);
            }
            OptIn
            | OptInNamingLastMessage
            | OptOut
            | CancelReply
            | RequestHuman
            | CancelRequest
            | Claim(_)
            | TakeOver(_)
            | AgentWrites(_)
            | Transfer(_)
            | Release(_)
            | Requeue(_)
            | SupervisorReleases
            | SupervisorRequeues
            | End
            | Reopen
            | Restart => next.left.acts -= 1,
            _ => {}
        }
        next.observe(self, chosen, &outcome);
        Some(next.without_dead_detail())
    }

    /// Once a reply is over, worlds need not differ by how many tries it took. One answer of each
    /// kind can still arrive for it.
    fn without_dead_detail(mut self) -> Self {
        for reply in &mut self.replies {
            match reply.sends.last() {
                None => {
                    reply.is_in_moderation |= reply.is_void;
                    reply.is_handed_off = false;
                }
                Some(Fate::InTransit) => {}
                Some(&last) if reply.delivery.is_some() => {
                    reply.is_handed_off = false;
                    (reply.sends, reply.lookups, reply.delivery) =
                        (vec![last], 1, Some(Delivery::Unknown));
                }
                Some(_) => {}
            }
        }
        self
    }

    pub(super) fn event(&self, chosen: Move) -> Option<Event> {
        let now = Some(self.reducer.epoch());
        Some(match chosen {
            Write | WriteForAPerson => Event::UserMessage {
                revision: None,
                report: None,
                message_id: message_id(self.messages.len()),
                requires_human: matches_rule(chosen == WriteForAPerson),
            },
            RepeatMessage(message) => Event::user_message(message_id(message)),
            OptIn => Event::UserOptedIn { epoch: now, message_id: None },
            OptInNamingLastMessage => Event::UserOptedIn {
                epoch: now,
                message_id: Some(message_id(self.messages.len().checked_sub(1)?)),
            },
            RepeatOptIn => Event::UserOptedIn { epoch: Some(self.opted_in_at?), message_id: None },
            OptOut => Event::UserOptedOut,
            CancelReply => Event::UserCancelledReply { epoch: None },
            RequestHuman => Event::RequestHuman,
            CancelRequest => Event::UserCancelledRequest { epoch: None },
            Claim(agent) | TakeOver(agent) => Event::HumanClaimed {
                agent_id: agent_id(agent),
                agent_label: None,
                epoch: None,
                takeover: chosen == TakeOver(agent),
            },
            AgentWrites(agent) => Event::HumanMessage {
                agent_id: agent_id(agent),
                epoch: self.grants[agent]?,
                message_id: id(&self.left.acts.to_string()),
            },
            Transfer(agent) => Event::HumanTransferred {
                epoch: self.grants[agent]?,
                to_agent_id: agent_id(1 - agent),
                agent_label: None,
                agent_id: Some(agent_id(agent)),
            },
            Release(agent) => Event::HumanReleased { agent_id: Some(agent_id(agent)), epoch: None },
            Requeue(agent) => Event::HumanRequeued {
                agent_id: agent_id(agent),
                epoch: self.grants[agent]?,
                queue: None,
            },
            SupervisorReleases => Event::SupervisorReleased { agent_id: id("sue"), epoch: now? },
            SupervisorRequeues => {
                Event::SupervisorRequeued { agent_id: id("sue"), epoch: now?, queue: None }
            }
            End => Event::End { epoch: None },
            Reopen => Event::Reopened,
            Restart => Event::Recovered,
            Timeout => Event::Tick { at: self.reducer.next_deadline()? },
            SendLands(..) | SendIsLost(..) => return None,
            Drafted(reply)
            | DraftedLastLine(reply)
            | ModelFails(reply)
            | ModelRecommendsHuman(reply)
            | Approved(reply)
            | Blocked(reply) => self.replies[reply].answer(chosen, None),
            Acknowledged(reply, attempt)
            | FailsForNow(reply, attempt)
            | FailsForGood(reply, attempt)
            | NoAnswer(reply, attempt)
            | LookedUp(reply, attempt, _) => self.replies[reply].answer(chosen, Some(attempt)),
        })
    }
}

impl Reply {
    /// The services tell no lies: only a send that can no longer land is said to have failed.
    pub(super) fn offer(&self, reply: usize, moves: &mut Vec<Move>) {
        moves.extend([
            Drafted(reply),
            DraftedLastLine(reply),
            ModelFails(reply),
            ModelRecommendsHuman(reply),
        ]);
        if self.is_in_moderation {
            moves.extend([Approved(reply), Blocked(reply)]);
        }
        for (attempt, fate) in (1..).zip(&self.sends) {
            moves.push(NoAnswer(reply, attempt));
            match fate {
                Fate::InTransit => {
                    moves.extend([SendLands(reply, attempt), SendIsLost(reply, attempt)])
                }
                Fate::Landed => moves.push(Acknowledged(reply, attempt)),
                Fate::Lost => {
                    moves.extend([FailsForNow(reply, attempt), FailsForGood(reply, attempt)])
                }
            }
        }
        let has_landed = self.sends.contains(&Fate::Landed);
        for attempt in 1..=self.lookups {
            moves.push(LookedUp(reply, attempt, None));
            if has_landed || !self.sends.contains(&Fate::InTransit) {
                moves.push(LookedUp(reply, attempt, Some(has_landed)));
            }
        }
    }

    fn answer(&self, chosen: Move, attempt: Option<u32>) -> Event {
        let (epoch, turn_id) = (self.epoch, TurnId::answering(&message_id(self.message)));
        match chosen {
            Drafted(reply) => {
                Event::AiDrafted { epoch, turn_id, text: draft_text(reply), attached: false }
            }
            DraftedLastLine(reply) => {
                let say = Some(draft_text(reply));
                Event::AiHandedOff { epoch, turn_id, say, summary: None, queue: None }
            }
            ModelFails(_) => Event::AiFailed { epoch, turn_id },
            ModelRecommendsHuman(_) => Event::AiRecommendedHuman { epoch, turn_id },
            Approved(_) => Event::ModerationApproved { epoch, turn_id, offset: None },
            Blocked(_) => {
                Event::ModerationRejected { epoch, turn_id, reason: ModerationVerdict::Blocked }
            }
            Acknowledged(..) => Event::BotDelivered { epoch, turn_id, attempt },
            FailsForNow(..) => Event::BotSendFailed { epoch, turn_id, retryable: true, attempt },
            FailsForGood(..) => Event::BotSendFailed { epoch, turn_id, retryable: false, attempt },
            NoAnswer(..) => Event::BotDeliveryUnknown { epoch, turn_id, attempt },
            LookedUp(.., delivered) => {
                Event::DeliveryReconciled { epoch, turn_id, delivered, attempt }
            }
            _ => unreachable!("{chosen:?} answers no effect"),
        }
    }
}
