//! Finals: which of their words count, and how they are committed.

use super::invented::real_words;
use super::no_content::echo;
use crate::Id;
use crate::error::require;
use crate::prose::words::{Match, append_piece, same_words};
use crate::text::{MAX_TEXT_UNITS, exceeds, is_blank, trim};
use crate::voice::effect::{LatencyName, Reason};
use crate::voice::event::Event;
use crate::voice::options::Options;
use crate::voice::state::turn::{Phase, Turn};
use crate::voice::state::utterance::Utterance;
use crate::voice::state::{Session, Slot, Turns};
use crate::voice::step::{Acceptance, Cx, NotApplied, Step, has_room};

/// A `USER_FINAL`, without what its recognizer invented.
pub(crate) struct Final<'a> {
    turn_id: &'a Id,
    segment: Option<&'a Id>,
    pub words: String,
    /// Its text was blank as it came.
    is_blank: bool,
    is_typed: bool,
    is_early: bool,
}

impl<'a> Final<'a> {
    pub fn of(event: &'a Event) -> Option<Self> {
        let Event::UserFinal { turn_id, text, segment_id, typed, early, evidence } = event else {
            return None;
        };
        Some(Self {
            turn_id,
            segment: segment_id.as_ref(),
            words: if *typed { trim(text).into() } else { real_words(text, evidence) },
            is_blank: is_blank(text),
            is_typed: *typed,
            is_early: *early && !typed,
        })
    }

    /// Its words, unless they only repeat the audio that this turn began over.
    fn own_words(&self, turn: &Turn, turns: &Turns, options: &Options) -> &str {
        let is_echo = !self.is_typed && echo(&self.words, turn, turns, options) == Match::Whole;
        if is_echo { "" } else { &self.words }
    }
}

impl Session {
    /// The words with which this final would end its turn, if they may answer a call with `TOOL_ANSWERED`.
    /// Early words wait for `ANSWER_DUE` instead.
    pub fn spoken_answer(&self, event: &Event) -> Option<String> {
        let said = Final::of(event).filter(|said| !said.is_early && !said.is_blank)?;
        let turn = self.turn(said.turn_id)?;
        self.floor.call_answerable_by(turn, &self.turns)?;
        let words = turn
            .utterance
            .words_with(said.segment, said.own_words(turn, &self.turns, &self.options));
        (!words.is_empty()).then_some(words)
    }
}

impl Step<'_> {
    pub(crate) fn user_final(&mut self, slot: Option<Slot>, said: &Final) -> Acceptance {
        let is_listening = slot.is_some_and(|slot| self.turns[slot].awaits_words());
        // A recognizer says with a blank early final that its latest segment had no words.
        require(!said.is_blank || (said.is_early && is_listening), Reason::Blank)?;
        let slot = match slot {
            Some(slot) => slot,
            None if said.is_typed => self.open(said.turn_id)?,
            None => self.open_for_user(said.turn_id)?,
        };
        let turn = &self.turns[slot];
        if turn.user_text.is_some() || turn.awaits_final {
            require(!said.words.is_empty(), Reason::Blank)?;
            return self.add_to_committed(slot, said);
        }
        let own_words = said.own_words(turn, self.turns, self.cx.options);
        let words = turn.utterance.words_with(said.segment, own_words);
        require(!exceeds(&words, MAX_TEXT_UNITS), NotApplied::TextTooLong)?;
        has_room(turn.utterance.segments.len())?;
        self.listen_again(slot)?;

        let utterance = &mut self.turns.edit(slot).utterance;
        utterance.set_segment(said.segment, own_words);
        if said.is_typed {
            self.commit(slot, &words);
        } else if said.is_early {
            self.early_words(slot, said.segment, words);
        } else {
            self.last_words(slot, &words);
        }
        Ok(())
    }

    pub(crate) fn user_said_nothing(&mut self, slot: Slot) -> Acceptance {
        let turn = &self.turns[slot];
        require(turn.awaits_words(), Reason::WrongPhase)?;
        let words = turn.utterance.words();
        self.last_words(slot, &words);
        Ok(())
    }

    /// The recognizer itself has ended the turn, so there is no hold.
    fn last_words(&mut self, slot: Slot, words: &str) {
        self.turns.edit(slot).utterance.hold_ms = Some(0.into());
        if !self.set_aside(slot, words) {
            self.commit(slot, words);
        }
    }

    /// Ends the user's turn with these words, and asks for its reply.
    pub(crate) fn commit(&mut self, slot: Slot, words: &str) {
        // Words that an older turn still holds were said first, so the reply must read them.
        for older in self.listening().into_iter().take_while(|&other| other != slot) {
            if self.turns[older].utterance.is_held() && !self.is_superseded(slot) {
                let turn = self.turns.edit(older);
                turn.keep_segment_ids();
                turn.commit_text(&turn.utterance.words(), None, &mut self.cx);
                self.abort(older);
            }
        }
        self.turns.edit(slot).keep_segment_ids();
        let has_floor = self.take_floor(slot);
        let (turn, cx) = (self.turns.edit(slot), &mut self.cx);
        // What was heard of the reply that this turn cut is missing from a speculation's context.
        let is_speculation_stale = cx.context_changed;
        turn.commit_text(words, None, cx);
        if !has_floor {
            self.abort(slot);
        } else if !is_speculation_stale && turn.speculates_on(words) {
            turn.adopt_speculation(cx);
        } else {
            turn.abandon_request(cx);
            turn.generate(cx);
        }
    }

    /// The transcript of a reply that came ahead of it, or a further segment of a turn that has ended.
    fn add_to_committed(&mut self, slot: Slot, said: &Final) -> Acceptance {
        let is_answered = self.answered() == Some(slot);
        let (turn, cx) = (self.turns.edit(slot), &mut self.cx);
        let Some(earlier) = &turn.user_text else {
            turn.commit_text(&said.words, said.segment, cx);
            return Ok(());
        };
        require(said.segment.is_some_and(|id| !turn.segment_ids.contains(id)), Reason::Duplicate)?;
        has_room(turn.segment_ids.len())?;
        let text = append_piece(earlier, &said.words);
        require(!exceeds(&text, MAX_TEXT_UNITS), NotApplied::TextTooLong)?;
        turn.commit_text(&text, said.segment, cx);
        if is_answered && !self.floor.disconnected {
            turn.answer_again(cx);
        }
        Ok(())
    }
}

impl Turn {
    pub(crate) fn speculates_on(&self, words: &str) -> bool {
        self.reply.speculated_on.as_ref().is_some_and(|partial| same_words(partial, words))
    }

    /// So that a repeated delivery of one is known after the commit.
    fn keep_segment_ids(&mut self) {
        self.segment_ids
            .extend(self.utterance.segments.iter().filter_map(|segment| segment.id.clone()));
    }

    fn commit_text(&mut self, text: &str, segment: Option<&Id>, cx: &mut Cx) {
        self.user_text = Some(text.into());
        self.awaits_final = false;
        self.segment_ids.extend(segment.cloned());
        cx.context_changed = true;
        self.measure_recognition(cx);
    }

    pub(crate) fn measure_recognition(&mut self, cx: &mut Cx) {
        let speech_ended_at = self.speech_ended_at.take();
        self.measure(LatencyName::Recognition, speech_ended_at, cx);
    }

    /// The user's words have grown, so the reply starts over. What was heard of it, and the calls that ran, stay.
    fn answer_again(&mut self, cx: &mut Cx) {
        let went_public = self.reply.started || self.reply.heard > 0 || !self.calls.is_empty();
        if self.phase.is_replying() && !went_public {
            self.utterance = Utterance::default();
            self.abandon_request(cx);
            self.generate(cx);
        } else if !self.self_played && (self.phase.is_replying() || self.phase == Phase::Complete) {
            if self.phase.is_replying() {
                self.stop(None, cx);
            }
            self.amended = true;
            self.ask_again(cx);
        }
    }
}
