//! Utterances with no content: backchannels, echoes and blanks. They end quietly, and commit nothing.

use super::apply::{Step, Verdict};
use super::turns::{Slot, Turns};
use super::utterance::{Utterance, UtteranceStage};
use super::{BargeIn, Options, Phase, Reason, Turn};
use crate::Utf16;
use crate::error::require;
use crate::prose::sentence::closing_question;
use crate::prose::words::{self, Match};

/// The text of the audio that a listening turn began over.
pub(crate) fn audio_under(turn: &Turn, turns: &Turns) -> Utf16 {
    let request = &turn.utterance.over_audio;
    match turns.named(turn.utterance.over_turn.as_ref()).filter(|_| request.is_some()) {
        Some(reply) if reply.request_id == *request => reply.draft().to_vec().into(),
        // A quick tool has begun the next round since.
        Some(reply) => reply.rounds.last().map_or("", String::as_str).into(),
        None => Utf16::default(),
    }
}

/// How far `text` only repeats that audio.
pub(super) fn echo(text: &str, turn: &Turn, turns: &Turns, options: &Options) -> Match {
    if options.ignore_echo && turn.utterance.over_audio.is_some() {
        words::echo(text, &audio_under(turn, turns).0)
    } else {
        Match::No
    }
}

impl Step<'_> {
    pub(super) fn echo(&self, slot: Slot, text: &str) -> Match {
        echo(text, &self.turns[slot], self.turns, self.cx.options)
    }

    /// How far `text` only encourages the reply that its utterance began over.
    pub(super) fn backchannel(&self, slot: Slot, text: &str) -> Match {
        if self.cx.options.barge_in != BargeIn::Pause
            || self.turns[slot].utterance.over_turn.is_none()
        {
            return Match::No;
        }
        // Once the user has been asked to confirm, "okay" says something.
        let has_asked = |reply: &Turn| reply.waiting_call().is_some() && !reply.has_speech();
        if self.replying().is_some_and(|reply| has_asked(&self.turns[reply])) {
            return Match::No;
        }
        words::backchannel(text, &self.cx.options.backchannels)
    }

    /// Whether this final is not to be committed now. It is then dismissed, or waits for a question to finish.
    pub(super) fn absorb_final(&mut self, slot: Slot, text: &str) -> bool {
        if self.echo(slot, text) == Match::Whole {
            self.dismiss(slot);
            return true;
        }
        if self.backchannel(slot, text) != Match::Whole {
            return false;
        }
        match self.question_under(slot) {
            Some(Phase::Complete) => return false,
            Some(Phase::Speaking) => {
                let turn = self.turns.edit(slot);
                turn.partial_text = Some(text.into());
                turn.utterance.stage = UtteranceStage::Answering;
                turn.deadline = None;
            }
            _ => self.dismiss(slot),
        }
        true
    }

    /// The phase of the reply, if this utterance began during its closing question.
    fn question_under(&self, slot: Slot) -> Option<Phase> {
        let utterance = &self.turns[slot].utterance;
        let reply = self.turns.named(self.floor.answered.as_ref())?;
        let is_whole =
            reply.phase == Phase::Complete || (reply.reply.is_completed() && !reply.made_calls());
        let was_under = utterance.over_audio.is_some() && utterance.over_audio == reply.request_id;
        (is_whole
            && was_under
            && closing_question(reply.draft())? <= utterance.over_offset as usize)
            .then_some(reply.phase)
    }

    /// Runs after every event. An answer counts once its question was delivered, and never if it was cut.
    pub(super) fn settle_answers(&mut self) {
        let mut index = 0;
        while let Some(slot) = self.floor.listening.get(index).and_then(|id| self.turns.find(id)) {
            let is_answering = self.turns[slot].utterance.stage == UtteranceStage::Answering;
            match is_answering.then(|| self.question_under(slot)) {
                None | Some(Some(Phase::Speaking)) => index += 1,
                Some(Some(Phase::Complete)) if self.turns[slot].has_partial() => {
                    let answer = self.turns.edit(slot).partial_text.take().unwrap_or_default();
                    self.commit_final(slot, &answer, None);
                }
                Some(_) => self.dismiss(slot),
            }
        }
    }

    pub(super) fn user_said_nothing(&mut self, slot: Slot) -> Verdict {
        require(self.turns[slot].awaits_words(), Reason::WrongPhase)?;
        self.dismiss(slot);
        Ok(())
    }

    fn dismiss(&mut self, slot: Slot) {
        let utterance = std::mem::take(&mut self.turns.edit(slot).utterance);
        self.abort(slot);
        self.turns.edit(slot).utterance =
            Utterance { stage: UtteranceStage::Dismissed, talks_until: None, ..utterance };
    }
}
