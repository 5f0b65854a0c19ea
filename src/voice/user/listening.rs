//! A turn while the user talks: its opening, its speech, its partials, and how it takes the floor.

use crate::error::require;
use crate::prose::words::{Match, same_words};
use crate::text::is_blank;
use crate::voice::effect::Reason;
use crate::voice::state::Slot;
use crate::voice::state::reply::Cue;
use crate::voice::state::turn::{Phase, Turn};
use crate::voice::state::utterance::{Utterance, UtteranceStage};
use crate::voice::step::{
    Acceptance, Cx, MAX_LISTENING, MAX_TURNS, MAX_TURNS_WITH_MISFIRES, NotApplied, Step,
};
use crate::{Id, Millis};

impl Step<'_> {
    pub(crate) fn turn_opened(&mut self, id: &Id) -> Acceptance {
        let slot = self.open_for_user(id)?;
        self.barge_in(slot);
        Ok(())
    }

    pub(crate) fn open_for_user(&mut self, id: &Id) -> Result<Slot, NotApplied> {
        require(!self.floor.muted, Reason::Muted)?;
        let slot = self.open(id)?;
        self.floor.recognition_failure = None;
        self.begin_utterance(slot);
        Ok(slot)
    }

    fn require_room_to_listen(&self) -> Acceptance {
        require(!self.floor.disconnected, Reason::Disconnected)?;
        require(self.floor.listening.len() < MAX_LISTENING, NotApplied::TooManyListening)
    }

    pub(crate) fn open(&mut self, id: &Id) -> Result<Slot, NotApplied> {
        self.require_room_to_listen()?;
        let count = self.turns.count;
        let has_room = count.saturating_sub(self.floor.misfires) < MAX_TURNS
            && count < MAX_TURNS_WITH_MISFIRES;
        require(has_room, NotApplied::TooManyTurns)?;
        let slot = self.turns.open(id);
        self.cx.next_seq = self.turns.count;
        self.floor.listening.push(id.clone());
        Ok(slot)
    }

    /// Requires a turn that is listening. One that was dismissed listens again.
    pub(crate) fn listen_again(&mut self, slot: Slot) -> Acceptance {
        let turn = &self.turns[slot];
        if turn.utterance.stage != UtteranceStage::Dismissed {
            return require(turn.phase == Phase::Listening, Reason::WrongPhase.into());
        }
        self.require_room_to_listen()?;
        let rank =
            self.listening().iter().take_while(|&&other| self.turns[other].seq < turn.seq).count();
        self.floor.listening.insert(rank, turn.id.clone());
        self.floor.misfires = self.floor.misfires.saturating_sub(1);
        let turn = self.turns.edit(slot);
        (turn.phase, turn.utterance.stage) = (Phase::Listening, UtteranceStage::Transcribing);
        Ok(())
    }

    /// The user makes a sound in this turn. After early words they go on with them, and after a final with no
    /// content they begin a new utterance.
    fn talk_on(&mut self, slot: Slot) -> Acceptance {
        let turn = &self.turns[slot];
        let is_waiting = turn.utterance.stage == UtteranceStage::Answering
            && !turn.utterance.segments.is_empty();
        if is_waiting || turn.utterance.is_held() {
            let turn = self.turns.edit(slot);
            turn.utterance.stage = UtteranceStage::Presumed;
            turn.abandon_request(&mut self.cx);
        } else if !turn.awaits_words() {
            require(!self.floor.muted || !turn.utterance.is_over(), Reason::Muted)?;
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
        let is_older = |other: &&Turn| other.seq < self.turns[slot].seq;
        let reply = self.replying().map(|reply| &self.turns[reply]);
        // A question whose transcript is still on its way is about to get a reply.
        let mut questions =
            self.floor.listening.iter().rev().filter_map(|id| self.turns.named(Some(id)));
        if let Some(under) = reply.filter(is_older).or_else(|| questions.find(is_older)) {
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

    pub(crate) fn user_speech_started(&mut self, slot: Slot) -> Acceptance {
        if self.turns[slot].may_be_added_to() {
            require(!self.floor.muted, Reason::Muted)?;
            self.turns.edit(slot).utterance =
                Utterance { stage: UtteranceStage::Talking, ..Utterance::default() };
            self.pause_for_addition(slot);
            return Ok(());
        }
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

    pub(crate) fn user_partial(&mut self, slot: Slot, text: &str) -> Acceptance {
        let turn = &self.turns[slot];
        let (is_blank, is_noise) = (is_blank(text), self.is_noise(slot, text));
        let has_content = !is_blank && !is_noise && self.backchannel(slot, text) == Match::No;
        // Recognizers repeat a partial after its final, which must neither reopen the utterance nor end its hold.
        if turn.utterance.is_held() {
            let is_repeat = turn.partial_text.as_ref().is_some_and(|held| same_words(held, text));
            require(has_content && !is_repeat, Reason::WrongPhase)?;
        }
        require(has_content || turn.awaits_words(), Reason::WrongPhase)?;
        self.talk_on(slot)?;

        let (turn, Cx { options, at, .. }) = (self.turns.edit(slot), &self.cx);
        turn.partial_text = (!is_noise).then(|| text.into());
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

    /// Makes a listening turn the one that is answered, unless a newer turn already is.
    /// The caller moves it out of `listening`.
    pub(crate) fn take_floor(&mut self, slot: Slot) -> bool {
        if self.is_superseded(slot) {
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

    /// A newer turn has been answered, so this one gets no reply.
    pub(crate) fn is_superseded(&self, slot: Slot) -> bool {
        self.answered().is_some_and(|answered| self.turns[answered].seq > self.turns[slot].seq)
    }

    pub(crate) fn stop_listening(&mut self, slot: Slot) {
        let turn = self.turns.edit(slot);
        turn.partial_text = None;
        turn.utterance = Utterance::default();
        self.floor.listening.retain(|id| *id != turn.id);
    }
}

impl Turn {
    /// Its reply is live, and its recognizer may yet send a further segment. The reply waits while the user says it.
    pub(crate) fn may_be_added_to(&self) -> bool {
        self.phase.is_replying() && !self.segment_ids.is_empty() && !self.self_played
    }

    pub(crate) fn user_speech_ended(
        &mut self,
        silent_ms: Option<Millis>,
        segment: Option<&Id>,
        cx: &mut Cx,
    ) -> Acceptance {
        let is_talking = self.utterance.stage == UtteranceStage::Talking;
        if is_talking && self.may_be_added_to() {
            // The reply waits `resumeMs` more, for the segment's words.
            self.utterance = Utterance {
                talks_until: cx.options.resume_ms.after(cx.at),
                ..Utterance::default()
            };
            return Ok(());
        }
        require(self.awaits_words() && !self.utterance.is_held(), Reason::WrongPhase)?;
        if is_talking {
            self.utterance.stage = UtteranceStage::Transcribing;
        }
        cx.options.listening_ms.restart(&mut self.deadline, cx.at);
        self.speech_ended_at =
            cx.at.map(|at| at.plus(-silent_ms.map_or(0.0, Millis::get).max(0.0)));
        self.utterance.silent_since = self.speech_ended_at;
        self.utterance.awaited_segment = segment.cloned();
        self.utterance.hold_ms = None;
        Ok(())
    }
}
