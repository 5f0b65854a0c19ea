//! The user's side of a turn: opening, partials and finals.

use super::apply::{Cx, MAX_LISTENING, MAX_TURNS, NotApplied, Step, Verdict, has_room};
use super::reply::{Cue, Sound};
use super::turns::Slot;
use super::utterance::{Utterance, UtteranceStage};
use super::{LatencyName, Phase, Reason, Turn};
use crate::Id;
use crate::error::require;
use crate::prose::words::{Match, append_piece, same_words};
use crate::text::{MAX_TEXT_UNITS, exceeds, is_blank, trim};

impl Step<'_> {
    pub(super) fn turn_opened(&mut self, id: &Id) -> Verdict {
        let slot = self.open_for_user(id)?;
        self.barge_in(slot);
        Ok(())
    }

    /// Opens a turn in which the assistant speaks first.
    pub(super) fn greet(&mut self, id: &Id, tells_result: bool) -> Verdict {
        require(self.floor.listening.is_empty() && self.replying().is_none(), Reason::WrongPhase)?;
        let slot = self.open(id)?;
        self.take_floor(slot);
        let turn = self.turns.edit(slot);
        turn.tells_result = tells_result;
        turn.generate(&mut self.cx);
        Ok(())
    }

    pub(super) fn open_for_user(&mut self, id: &Id) -> Result<Slot, NotApplied> {
        require(!self.floor.muted, Reason::Muted)?;
        let slot = self.open(id)?;
        self.floor.recognition_failure = None;
        self.begin_utterance(slot);
        Ok(slot)
    }

    fn require_room_to_listen(&self) -> Verdict {
        require(!self.floor.disconnected, Reason::Disconnected)?;
        require(self.floor.listening.len() < MAX_LISTENING, NotApplied::TooManyTurns)
    }

    fn open(&mut self, id: &Id) -> Result<Slot, NotApplied> {
        self.require_room_to_listen()?;
        require(self.turns.count < MAX_TURNS, NotApplied::TooManyTurns)?;
        let slot = self.turns.open(id);
        self.cx.next_seq = self.turns.count;
        self.floor.listening.push(id.clone());
        Ok(slot)
    }

    /// Requires a turn that is listening. One that was dismissed listens again.
    pub(super) fn listen_again(&mut self, slot: Slot) -> Verdict {
        let turn = &self.turns[slot];
        if turn.utterance.stage != UtteranceStage::Dismissed {
            return require(turn.phase == Phase::Listening, Reason::WrongPhase.into());
        }
        self.require_room_to_listen()?;
        let is_older =
            |id: &&Id| self.turns.named(Some(id)).is_some_and(|other| other.seq < turn.seq);
        let rank = self.floor.listening.iter().take_while(is_older).count();
        self.floor.listening.insert(rank, turn.id.clone());
        self.turns.edit(slot).phase = Phase::Listening;
        Ok(())
    }

    /// Requires a turn that awaits words. One that had a final with no content begins a new utterance.
    fn talk_on(&mut self, slot: Slot) -> Verdict {
        if !self.turns[slot].awaits_words() {
            require(!self.floor.muted || !self.turns[slot].had_empty_final(), Reason::Muted)?;
            self.listen_again(slot)?;
            self.begin_utterance(slot);
        }
        Ok(())
    }

    /// Notes what the user begins to talk over, which decides later what their words mean.
    fn begin_utterance(&mut self, slot: Slot) {
        let Cx { options, at, .. } = self.cx;
        let mut utterance =
            Utterance { talks_until: options.resume_ms.after(at), ..Utterance::default() };
        if let Some(under) = self.replying().map(|reply| &self.turns[reply])
            && under.seq < self.turns[slot].seq
        {
            utterance.over_turn = Some(under.id.clone());
            if under.has_sounded() {
                // Talk in the gap between two pieces belongs to the earlier one.
                let is_in_gap = matches!(under.reply.cue, Cue::Queued | Cue::Drained);
                utterance.over_audio = under.request_id.clone();
                utterance.over_offset = under.reply.heard.saturating_sub(is_in_gap.into());
            }
        }
        let turn = self.turns.edit(slot);
        turn.utterance = utterance;
        turn.deadline = options.listening_ms.after(at);
    }

    pub(super) fn user_speech_started(&mut self, slot: Slot) -> Verdict {
        self.talk_on(slot)?;
        let turn = self.turns.edit(slot);
        if turn.utterance.stage != UtteranceStage::Talking {
            turn.utterance.stage = UtteranceStage::Talking;
            turn.utterance.talks_until = None;
            turn.deadline = self.cx.options.utterance_ms.after(self.cx.at);
        }
        self.barge_in(slot);
        Ok(())
    }

    pub(super) fn user_partial(&mut self, slot: Slot, text: &str) -> Verdict {
        let (is_blank, is_echo) = (is_blank(text), self.echo(slot, text) != Match::No);
        let has_content = !is_blank && !is_echo && self.backchannel(slot, text) == Match::No;
        // Recognizers repeat a partial after its final, which must not reopen the utterance.
        require(has_content || self.turns[slot].awaits_words(), Reason::WrongPhase)?;
        self.talk_on(slot)?;

        let (turn, Cx { options, at, .. }) = (self.turns.edit(slot), &self.cx);
        turn.partial_text = (!is_echo).then(|| text.into());
        let utterance = &mut turn.utterance;
        if utterance.stage != UtteranceStage::Talking {
            options.listening_ms.restart(&mut turn.deadline, *at);
        }
        if !is_blank && matches!(utterance.stage, UtteranceStage::Presumed | UtteranceStage::Lapsed)
        {
            utterance.stage = UtteranceStage::Presumed;
            options.resume_ms.restart(&mut utterance.talks_until, *at);
        }
        if has_content {
            self.barge_in_with_words(slot);
        }
        Ok(())
    }

    pub(super) fn final_that_opens(
        &mut self,
        id: &Id,
        text: &str,
        segment: Option<&Id>,
        typed: bool,
    ) -> Verdict {
        require(!is_blank(text), Reason::Blank)?;
        let slot = if typed { self.open(id)? } else { self.open_for_user(id)? };
        self.user_final(slot, text, segment, typed)
    }

    pub(super) fn user_final(
        &mut self,
        slot: Slot,
        text: &str,
        segment: Option<&Id>,
        typed: bool,
    ) -> Verdict {
        let text = trim(text);
        require(!text.is_empty(), Reason::Blank)?;
        let turn = self.turns.edit(slot);
        if turn.user_text.is_some() {
            return turn.further_piece(text, segment, &mut self.cx);
        }
        if turn.awaits_final {
            turn.commit_user_text(text, segment, &mut self.cx);
            return Ok(());
        }
        self.listen_again(slot)?;
        if typed || !self.absorb_final(slot, text) {
            self.commit_final(slot, text, segment);
        }
        Ok(())
    }

    pub(super) fn commit_final(&mut self, slot: Slot, text: &str, segment: Option<&Id>) {
        let has_floor = self.take_floor(slot);
        let (turn, cx) = (self.turns.edit(slot), &mut self.cx);
        // What was heard of the reply that this final cut is missing from a speculation's context.
        let is_speculation_stale = cx.context_changed;
        turn.commit_user_text(text, segment, cx);
        if !has_floor {
            self.abort(slot);
        } else if !is_speculation_stale
            && turn.reply.speculated_on.as_ref().is_some_and(|partial| same_words(partial, text))
        {
            turn.adopt_speculation(cx);
        } else {
            turn.abandon_request(cx);
            turn.generate(cx);
        }
    }

    /// Makes a listening turn the one that is answered, unless a newer turn already is.
    /// The caller moves it out of `listening`.
    pub(super) fn take_floor(&mut self, slot: Slot) -> bool {
        let answered = self.turns.named(self.floor.answered.as_ref());
        if answered.is_some_and(|answered| answered.seq > self.turns[slot].seq) {
            return false;
        }
        if let Some(older) = self.replying() {
            self.abort(older);
        }
        self.stop_listening(slot);
        self.floor.answered = Some(self.turns[slot].id.clone());
        self.floor.late_result = None;
        true
    }

    pub(super) fn stop_listening(&mut self, slot: Slot) {
        let turn = self.turns.edit(slot);
        turn.partial_text = None;
        turn.utterance = Utterance::default();
        if let Some(index) = self.floor.listening.iter().position(|id| *id == turn.id) {
            self.floor.listening.remove(index);
        }
    }

    /// The one turn that is thinking or speaking.
    pub(super) fn replying(&self) -> Option<Slot> {
        let slot = self.turns.find(self.floor.answered.as_ref()?)?;
        self.turns[slot].phase.is_replying().then_some(slot)
    }
}

impl Turn {
    fn had_empty_final(&self) -> bool {
        matches!(self.utterance.stage, UtteranceStage::Answering | UtteranceStage::Dismissed)
    }

    /// It is listening, and has had no final.
    pub(super) fn awaits_words(&self) -> bool {
        self.phase == Phase::Listening && !self.had_empty_final()
    }

    pub(super) fn user_speech_ended(&mut self, cx: &mut Cx) -> Verdict {
        require(self.awaits_words(), Reason::WrongPhase)?;
        if self.utterance.stage == UtteranceStage::Talking {
            self.utterance.stage = UtteranceStage::Transcribing;
        }
        cx.options.listening_ms.restart(&mut self.deadline, cx.at);
        self.speech_ended_at = cx.at;
        Ok(())
    }

    fn commit_user_text(&mut self, text: &str, segment: Option<&Id>, cx: &mut Cx) {
        self.user_text = Some(text.into());
        self.awaits_final = false;
        cx.context_changed = true;
        if let Some(segment) = segment {
            self.segment_ids.push(segment.clone());
        }
        let speech_ended_at = self.speech_ended_at.take();
        self.measure(LatencyName::Recognition, speech_ended_at, cx);
    }

    fn further_piece(&mut self, piece: &str, segment: Option<&Id>, cx: &mut Cx) -> Verdict {
        require(segment.is_some_and(|id| !self.segment_ids.contains(id)), Reason::Duplicate)?;
        has_room(self.segment_ids.len())?;
        let text = append_piece(self.user_text.as_deref().unwrap_or_default(), piece);
        require(!exceeds(&text, MAX_TEXT_UNITS), NotApplied::TextTooLong)?;
        self.commit_user_text(&text, segment, cx);

        let went_public =
            self.reply.sound == Sound::Started || self.reply.heard > 0 || !self.calls.is_empty();
        if self.phase.is_replying() && !went_public {
            self.abandon_request(cx);
            self.generate(cx);
        }
        Ok(())
    }
}
