//! The AI's reply: when it starts, restarts or waits, and a whole draft's way to its approval.

use super::apply::{Change, Transition};

use super::{Authority, Draft, Effect, HandoffReason, Mode, ModerationVerdict, Reason, TurnId};
use crate::error::require;
use crate::text::is_blank;
use crate::{Id, Millis, Timeout};
use serde::{Deserialize, Serialize};

/// The windows of `maxReplies`, each with its length and its multiple of that limit. The short one
/// stops two quick bots early, and the long one stops slow ones.
const REPLY_WINDOWS: [(f64, u32); 2] = [(120_000.0, 1), (86_400_000.0, 25)];

/// The AI's replies since a window began.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
pub struct ReplyCount {
    /// When the window began.
    pub since: Millis,
    /// How many replies it holds.
    pub count: u32,
}

impl Change<'_> {
    /// Starts or restarts a reply on this message, or queues it.
    pub(super) fn answer(&mut self, message: &Id) {
        // The message takes the place of an answer to the calls, which ends their reply.
        if self.state.awaits_confirmation() {
            self.drop_unconfirmed_calls();
            if self.state.calls.is_empty() {
                self.enter(Authority::AiReady);
            }
        }
        if !self.restart(message) {
            self.state.queued_message_id = Some(message.clone());
            self.answer_queued();
        }
    }

    /// Answers the queued message, once no reply, send or call is in its way.
    pub(super) fn answer_queued(&mut self) {
        let state = &mut *self.state;
        let is_free =
            state.mode() == Mode::AiReady && state.send.is_none() && state.calls.is_empty();
        let Some(message) = state.queued_message_id.take_if(|_| is_free) else { return };
        if self.has_reached_reply_limit() {
            self.hand_off(HandoffReason::ReplyLimit);
        } else {
            self.generate(&message);
        }
    }

    /// Ends a reply that needs no send.
    pub(super) fn finish_reply(&mut self) {
        self.enter(Authority::AiReady);
        self.answer_queued();
    }

    /// A new message restarts a reply of which the user has seen nothing.
    fn restart(&mut self, message: &Id) -> bool {
        let state = &self.state;
        let is_unseen =
            state.mode().is_drafting() && state.calls.is_empty() && !state.has_released_text();
        is_unseen && self.start_over(message)
    }

    /// The bound keeps a burst of messages, or of crashes, from starving the reply.
    fn start_over(&mut self, message: &Id) -> bool {
        let state = &mut *self.state;
        let may_start_over = state.closing.is_none() && state.restarts < state.options.max_restarts;
        if may_start_over {
            state.restarts += 1;
            self.generate(message);
        }
        may_start_over
    }

    /// Starts the reply over after its process died.
    pub(super) fn redraft(&mut self) {
        // The model has already decided to hand off, so only the review of its last line is made again.
        if let (Some(_), Some(draft)) = (&self.state.closing, self.state.authority.draft())
            && self.state.restarts < self.state.options.max_restarts
        {
            let draft = draft.clone();
            self.state.restarts += 1;
            return self.moderate(draft);
        }
        let answering = self.state.authority.question();
        let newest = self.state.queued_message_id.clone().or(answering);
        if !newest.is_some_and(|message| self.start_over(&message)) {
            self.hand_off(HandoffReason::ModelFailed);
        }
    }

    /// Makes one request of the model.
    pub(super) fn generate(&mut self, message: &Id) {
        let turn_id = TurnId::answering(message);
        if self.state.authority.turn_id() != Some(&turn_id) {
            self.state.tool_rounds = 0;
        }
        self.advance(Authority::AiGenerating { turn_id: turn_id.clone() });
        self.state.deadline = self.state.options.model_ms.after(self.at);
        self.emit(Effect::Generate {
            epoch: self.state.epoch,
            turn_id,
            source_message_id: message.clone(),
            no_tools: self.state.has_used_up_tools(),
            spoken: self.state.speaks(),
        });
    }

    /// The count of each window that is still open, or a new one.
    fn reply_counts(&self, now: Millis) -> [ReplyCount; 2] {
        [0, 1].map(|window| {
            let is_open =
                |count: &ReplyCount| now.since(count.since).get() < REPLY_WINDOWS[window].0;
            let open = self.state.reply_counts.get(window).copied().filter(is_open);
            open.unwrap_or(ReplyCount { since: now, count: 0 })
        })
    }

    fn has_reached_reply_limit(&self) -> bool {
        let (Some(now), Some(limit)) = (self.at, self.state.options.max_replies.0) else {
            return false;
        };
        let mut windows = self.reply_counts(now).into_iter().zip(REPLY_WINDOWS);
        windows.any(|(replies, (_, multiple))| replies.count >= limit.saturating_mul(multiple))
    }

    pub(super) fn count_reply(&mut self) {
        if let (Some(now), Some(_)) = (self.at, self.state.options.max_replies.0) {
            let one_more =
                |ReplyCount { since, count }| ReplyCount { since, count: count.saturating_add(1) };
            self.state.reply_counts = self.reply_counts(now).map(one_more).into();
        }
    }

    /// Keeps a later opt-in from naming this reply's question, which would repeat its message or its calls.
    pub(super) fn mark_answered(&mut self) {
        let turn_id = self.state.authority.turn_id();
        self.state.unanswered_message_id.take_if(|id| Some(&TurnId::answering(id)) == turn_id);
    }

    /// The model has been asked, and has not finished its answer.
    pub(super) fn require_model_at_work(&self) -> Transition {
        let state = &self.state;

        let is_at_work = state.mode() == Mode::AiGenerating
            && state.calls.is_empty()
            && !state.has_model_finished();
        require(is_at_work, Reason::WrongMode)
    }

    pub(super) fn ai_queued(&mut self, limit: Timeout) -> Transition {
        match (self.state.mode(), &mut self.state.send) {
            (Mode::BotSending, Some(send)) => limit.restart(&mut send.deadline, self.at),
            _ => return self.await_model(limit),
        }
        Ok(())
    }

    pub(super) fn ai_started(&mut self) -> Transition {
        self.await_model(self.state.options.model_ms)?;
        // A new call cannot go on from the pieces of an earlier one.
        if self.state.writing.is_some() {
            self.redraft();
        }
        Ok(())
    }

    pub(super) fn ai_active(&mut self) -> Transition {
        self.outcome.routine = true;
        self.await_model(self.state.options.model_ms)
    }

    /// Starts the wait for the model over.
    fn await_model(&mut self, limit: Timeout) -> Transition {
        self.require_model_at_work()?;
        limit.restart(&mut self.state.deadline, self.at);
        Ok(())
    }

    pub(super) fn ai_drafted(&mut self, text: &str, attached: bool) -> Transition {
        self.require_model_at_work()?;
        let turn_id = self.state.authority.turn_id().filter(|_| self.state.writing.is_none());
        let turn_id = turn_id.ok_or(Reason::WrongMode)?.clone();
        if self.state.speaks() {
            return self.ai_completed(0, text, &[], false, false);
        }
        if is_blank(text) && !attached {
            return self.ai_failed();
        }
        self.moderate(Draft { turn_id, text: text.into() });
        Ok(())
    }

    fn moderate(&mut self, draft: Draft) {
        self.enter(Authority::Moderating { draft: draft.clone() });
        self.state.deadline = self.state.options.moderation_ms.after(self.at);
        let Draft { turn_id, text } = draft;
        self.emit(Effect::Moderate {
            epoch: self.state.epoch,
            turn_id,
            text,
            offset: None,
            preceding: None,
        });
    }

    pub(super) fn ai_failed(&mut self) -> Transition {
        self.require_model_at_work()?;
        self.hand_off(HandoffReason::ModelFailed);
        Ok(())
    }

    pub(super) fn ai_recommended_human(&mut self) -> Transition {
        require(self.state.mode().is_drafting(), Reason::WrongMode)?;
        if self.state.is_turn_open() && self.require_model_at_work().is_ok() {
            return self.ai_handed_off(&None, &None, &None);
        }
        self.hand_off(HandoffReason::ModelRecommended);
        Ok(())
    }

    pub(super) fn moderation_approved(&mut self, offset: Option<u32>) -> Transition {
        let Authority::Moderating { draft } = &self.state.authority else {
            return self.review_approved(offset);
        };
        let draft = draft.clone();
        self.mark_answered();
        self.count_reply();
        self.enter(Authority::BotSending { draft: draft.clone() });
        self.send(draft, 1);
        Ok(())
    }

    pub(super) fn moderation_rejected(&mut self, verdict: ModerationVerdict) -> Transition {
        let is_in_review = self.state.mode() == Mode::Moderating || self.state.review().is_some();
        require(is_in_review, Reason::WrongMode)?;
        match verdict {
            ModerationVerdict::Blocked => {
                self.state.person_needed = true;
                self.hand_off(HandoffReason::ModerationBlocked);
            }
            ModerationVerdict::Unavailable => self.hand_off(HandoffReason::ModerationUnavailable),
        }
        Ok(())
    }
}
