//! What the user does: consent, messages, and asking for a person.

use super::apply::{Change, Transition, remember};
use super::{
    Authority, CallReport, Consent, ConsentPolicy, HandoffReason, History, Mode, Reason,
    SpokenTurn, State, StatusCode,
};
use crate::Id;
use crate::error::require;

impl State {
    pub(super) fn implies_consent(&self) -> bool {
        self.options.consent == ConsentPolicy::Implied && !self.opted_out
    }
}

impl Change<'_> {
    pub(super) fn user_opted_in(
        &mut self,
        epoch: Option<u32>,
        question: Option<&Id>,
    ) -> Transition {
        self.require_epoch(epoch)?;
        require(
            question.is_none() || question == self.state.unanswered_message_id.as_ref(),
            Reason::Stale,
        )?;
        self.state.opted_out = false;
        self.turn_ai_on(question);
        Ok(())
    }

    pub(super) fn turn_ai_on(&mut self, question: Option<&Id>) {
        self.advance(Authority::AiReady);
        self.state.consent =
            Some(Consent { epoch: self.state.epoch, message_id: question.cloned() });
        self.announce(StatusCode::AiOn);
        if let Some(question) = question {
            self.answer(question);
        }
    }

    /// No person is there or awaited any more. With implied consent the AI answers again.
    pub(super) fn end_visit(&mut self, status: StatusCode) {
        if self.state.implies_consent() {
            let question = self.state.unanswered_message_id.clone();
            self.turn_ai_on(question.as_ref());
        } else {
            self.advance(Authority::ConsentRequired);
            self.announce(status);
        }
    }

    pub(super) fn user_opted_out(&mut self) -> Transition {
        let (mode, is_remembered) = (self.state.mode(), self.state.options.remembers_opt_out());
        self.state.opted_out |= is_remembered;
        if mode.is_unattended() {
            self.advance(Authority::ConsentRequired);
        }
        if mode.is_ai() {
            self.announce(StatusCode::AiOff);
        }
        Ok(())
    }

    pub(super) fn user_message(
        &mut self,
        id: &Id,
        requires_human: bool,
        revision: Option<u32>,
        report: Option<&CallReport>,
    ) -> Transition {
        if !self.state.is_revision(id, revision) {
            remember(&mut self.state.user_message_ids, id)?;
        }
        if let Some(closing) = self.state.closing.as_mut().filter(|_| requires_human) {
            closing.reason = HandoffReason::Rule;
        }
        let turn = revision.map(|revision| SpokenTurn { message_id: id.clone(), revision });
        self.hear_message(turn, report);
        self.state.user_typing_until = None;
        self.wrote(None, id, false);
        match self.state.mode() {
            Mode::Ended if requires_human => self.advance(Authority::ConsentRequired),
            Mode::Ended => self.reopened()?,
            _ => {}
        }
        let mode = self.state.mode();
        let is_for_a_person = requires_human || mode == Mode::HumanActive;
        // An opt-in must not name a message written under an opt-out, as a longer history would then keep it for good.
        let is_private = self.state.opted_out && self.state.options.history != History::Consent;
        self.state.unanswered_message_id = (!is_for_a_person && !is_private).then(|| id.clone());
        self.state.person_needed |= requires_human && mode.is_attended();
        if requires_human && mode == Mode::HandoffPending {
            self.escalate(HandoffReason::Rule);
        } else if requires_human && mode.is_unattended() {
            self.call_for_person(HandoffReason::Rule);
        } else if mode.is_ai() && self.state.closing.is_none() {
            self.answer(id);
        }
        Ok(())
    }

    pub(super) fn user_cancelled_reply(&mut self, epoch: Option<u32>) -> Transition {
        self.require_epoch(epoch)?;
        self.state.unanswered_message_id = None;
        match self.state.closing {
            Some(_) => self.hand_off(HandoffReason::ModelRecommended),
            None => self.advance(Authority::AiReady),
        }
        Ok(())
    }

    pub(super) fn request_human(&mut self) -> Transition {
        self.call_for_person(HandoffReason::UserRequested);
        Ok(())
    }

    pub(super) fn user_cancelled_request(&mut self, epoch: Option<u32>) -> Transition {
        self.require_epoch(epoch)?;
        self.end_visit(StatusCode::RequestCancelled);
        Ok(())
    }
}
