//! Utterances that are set aside. Backchannels, echoes and noises end quietly, and an answer waits for its question.

use super::invented::is_only_tags;
use crate::Utf16;
use crate::prose::sentence::closing_question;
use crate::prose::words::{self, Match};
use crate::text::is_blank;
use crate::voice::options::{BargeIn, Options};
use crate::voice::state::turn::{Phase, Turn};
use crate::voice::state::utterance::{Utterance, UtteranceStage};
use crate::voice::state::{Slot, Turns};
use crate::voice::step::Step;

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
pub(crate) fn echo(text: &str, turn: &Turn, turns: &Turns, options: &Options) -> Match {
    if options.ignore_echo && turn.utterance.over_audio.is_some() {
        words::echo(text, &audio_under(turn, turns).0)
    } else {
        Match::No
    }
}

impl Step<'_> {
    /// Whether this partial is a sound tag, or could still become an echo.
    pub(crate) fn is_noise(&self, slot: Slot, text: &str) -> bool {
        is_only_tags(text)
            || echo(text, &self.turns[slot], self.turns, self.cx.options) != Match::No
    }

    /// How far `text` only encourages the reply that its utterance began over.
    pub(crate) fn backchannel(&self, slot: Slot, text: &str) -> Match {
        let Some(under) = self.turns.named(self.turns[slot].utterance.over_turn.as_ref()) else {
            return Match::No;
        };
        let was_misfire = under.user_text.is_none()
            && under.request_id.is_none()
            && !under.phase.is_replying()
            && !under.has_partial()
            && !under.forgotten;
        // Once the user has been asked to confirm, "okay" says something.
        let has_asked = |reply: &Turn| reply.waiting_call().is_some() && !reply.has_speech();
        if self.cx.options.barge_in == BargeIn::Interrupt
            || under.self_played
            || was_misfire
            || self.replying().is_some_and(|reply| has_asked(&self.turns[reply]))
        {
            return Match::No;
        }
        words::backchannel(text, &self.cx.options.backchannels)
    }

    /// Dismisses settled words that have no content, and makes those wait that must not cut the reply under them.
    /// Says whether it did either.
    pub(crate) fn set_aside(&mut self, slot: Slot, words: &str) -> bool {
        let is_backchannel = self.backchannel(slot, words) == Match::Whole;
        let question = self.question_under(slot).filter(|_| is_backchannel);
        if is_blank(words)
            || (is_backchannel && !matches!(question, Some(Phase::Speaking | Phase::Complete)))
        {
            self.dismiss(slot);
        } else if question == Some(Phase::Speaking) || self.is_line_playing() {
            let turn = self.turns.edit(slot);
            turn.partial_text = Some(words.into());
            turn.utterance.stage = UtteranceStage::Answering;
            turn.deadline = None;
        } else {
            return false;
        }
        true
    }

    fn is_line_playing(&self) -> bool {
        self.replying().is_some_and(|reply| self.turns[reply].uninterruptible)
    }

    /// The phase of the reply, if this utterance began during its closing question.
    fn question_under(&self, slot: Slot) -> Option<Phase> {
        let utterance = &self.turns[slot].utterance;
        let reply = self.turns.named(self.floor.answered.as_ref())?;
        let is_whole =
            reply.phase == Phase::Complete || (reply.reply.completed && !reply.made_calls());
        let was_under = utterance.over_audio.is_some() && utterance.over_audio == reply.request_id;
        (is_whole
            && was_under
            && closing_question(reply.draft())? <= utterance.over_offset as usize)
            .then_some(reply.phase)
    }

    /// Runs after every event. Words that wait count once the line or the question is over, but the answer to a
    /// question that was cut does not.
    pub(crate) fn settle_answers(&mut self) {
        let is_waiting = |turn: &Turn| turn.utterance.stage == UtteranceStage::Answering;
        if !self.floor.listening.iter().any(|id| self.turns.named(Some(id)).is_some_and(is_waiting))
        {
            return;
        }
        for slot in self.listening() {
            if !is_waiting(&self.turns[slot]) || self.is_line_playing() {
                continue;
            }
            let words = self.turns[slot].partial_text.clone().unwrap_or_default();
            if self.question_under(slot) == Some(Phase::Speaking) || self.set_aside(slot, &words) {
                continue;
            }
            if self.turns[slot].utterance.segments.is_empty() {
                self.commit(slot, &words);
            } else {
                self.hold(slot, words);
            }
        }
    }

    fn dismiss(&mut self, slot: Slot) {
        // Words that reopen it are still judged by what it began over.
        let Utterance { over_turn, over_audio, over_offset, .. } =
            std::mem::take(&mut self.turns.edit(slot).utterance);
        self.abort(slot);
        let stage = UtteranceStage::Dismissed;
        self.turns.edit(slot).utterance =
            Utterance { stage, over_turn, over_audio, over_offset, ..Utterance::default() };
    }
}
