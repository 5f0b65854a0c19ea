//! What the user does: consent, messages, and asking for a person.

use super::apply::{Applied, Step, remember};
use super::{Authority, Consent, HandoffReason, Mode, Reason, State, StatusCode};
use crate::Id;
use crate::error::require;

impl State {
    pub(super) fn can_cancel_request(&self) -> bool {
        self.mode() == Mode::HandoffPending
            && self.authority.claimant().is_none()
            && !self.person_needed
    }
}

impl Step<'_> {
    pub(super) fn user_opted_in(&mut self, epoch: Option<u32>, question: Option<&Id>) -> Applied {
        self.require_mode(|mode| mode == Mode::ConsentRequired)?;
        self.require_epoch(epoch)?;
        require(
            question.is_none() || question == self.state.unanswered_message_id.as_ref(),
            Reason::Stale,
        )?;
        self.advance(Authority::AiReady);
        self.state.consent =
            Some(Consent { epoch: self.state.epoch, message_id: question.cloned() });
        self.announce(StatusCode::AiOn);
        if let Some(question) = question {
            self.answer(question);
        }
        Ok(())
    }

    pub(super) fn user_opted_out(&mut self) -> Applied {
        self.require_mode(Mode::is_unattended)?;
        let had_consent = self.state.mode().is_ai();
        self.advance(Authority::ConsentRequired);
        if had_consent {
            self.announce(StatusCode::AiOff);
        }
        Ok(())
    }

    pub(super) fn user_message(&mut self, id: &Id, requires_human: bool) -> Applied {
        remember(&mut self.state.user_message_ids, id)?;
        let mode = self.state.mode();
        let is_for_a_person = requires_human || mode == Mode::HumanActive;
        self.state.unanswered_message_id = (!is_for_a_person).then(|| id.clone());
        self.state.person_needed |= requires_human;
        match &mut self.state.authority {
            Authority::HandoffPending { handoff_reason, .. } if requires_human => {
                *handoff_reason = HandoffReason::Rule
            }
            _ if requires_human && mode.is_unattended() => self.hand_off(HandoffReason::Rule),
            _ if mode.is_ai() => self.answer(id),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn user_cancelled_reply(&mut self, epoch: Option<u32>) -> Applied {
        self.require_mode(Mode::is_drafting)?;
        self.require_epoch(epoch)?;
        self.advance(Authority::AiReady);
        Ok(())
    }

    pub(super) fn request_human(&mut self) -> Applied {
        self.require_mode(Mode::is_unattended)?;
        self.hand_off(HandoffReason::UserRequested);
        Ok(())
    }

    pub(super) fn user_cancelled_request(&mut self, epoch: Option<u32>) -> Applied {
        require(self.state.can_cancel_request(), Reason::WrongMode)?;
        self.require_epoch(epoch)?;
        self.advance(Authority::ConsentRequired);
        self.announce(StatusCode::RequestCancelled);
        Ok(())
    }
}
