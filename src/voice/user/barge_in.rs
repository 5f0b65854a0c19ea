//! The user and a reply want the floor at once: the reply waits, is paused or is cut.

use crate::Millis;
use crate::voice::effect::Effect;
use crate::voice::options::{BargeIn, Options};
use crate::voice::state::Slot;
use crate::voice::state::reply::Cue;
use crate::voice::state::turn::{Phase, Turn};
use crate::voice::state::utterance::UtteranceStage;
use crate::voice::step::{Cx, Step};
use crate::wire::is_default;

impl Step<'_> {
    /// The sounding reply that the listening turn at `slot` speaks over, and what speech does to it.
    fn sound_under(&self, slot: Slot) -> Option<(Slot, BargeIn)> {
        let under = self.replying()?;
        let reply = &self.turns[under];
        (reply.has_sounded() && reply.seq < self.turns[slot].seq)
            .then(|| (under, reply.barge_in(self.cx.options)))
    }

    /// The user began to talk.
    pub(crate) fn barge_in(&mut self, slot: Slot) {
        match self.sound_under(slot) {
            Some((reply, BargeIn::Interrupt)) => self.talk_over(reply),
            Some((reply, BargeIn::Pause)) => self.wait_for_user(reply),
            _ => {}
        }
    }

    /// A partial showed that the user has something to say. If that may answer a call, the reply only stays paused.
    pub(crate) fn barge_in_with_words(&mut self, slot: Slot) {
        if let Some((reply, BargeIn::Pause)) = self.sound_under(slot)
            && !self.may_answer_call(slot)
        {
            self.talk_over(reply);
        }
    }

    /// The user goes on with the turn that this reply answers. Only their words cut it.
    pub(crate) fn pause_for_addition(&mut self, slot: Slot) {
        let turn = &self.turns[slot];
        if turn.has_sounded()
            && !turn.reply.unpausable
            && self.cx.options.barge_in != BargeIn::Final
        {
            self.wait_for_user(slot);
        }
    }

    /// Cuts a reply so that it can be continued, should the user's speech come to nothing.
    pub(crate) fn talk_over(&mut self, reply: Slot) {
        self.abort(reply);
        let turn = self.turns.edit(reply);
        turn.reply.talked_over = turn.request_id.is_some();
    }

    /// Runs after every event, so that no reply starts or resumes over the user.
    pub(crate) fn hold_or_release(&mut self) {
        let Some(slot) = self.replying().filter(|&slot| self.turns[slot].has_speech()) else {
            return;
        };
        let reply = &self.turns[slot].reply;
        if reply.silent || reply.paused_by.is_some() {
            self.wait_for_user(slot);
        }
        // A host that does not say which piece plays may start at any moment.
        let reply = &self.turns[slot].reply;
        if reply.silent && reply.cue == Cue::Unknown && reply.paused_by.is_none() {
            self.turns.edit(slot).reply.silent = false;
        }
    }

    /// The newest utterance for which this reply must wait. It may be more of the reply's own turn.
    fn holder_of(&self, turn: &Turn) -> Option<&Turn> {
        if turn.self_played
            || turn.uninterruptible
            || self.cx.options.held_reply_ms.is_spent_by(turn.reply.waited)
        {
            return None;
        }
        let newest_first = self.floor.listening.iter().rev().chain([&turn.id]);
        newest_first
            .filter_map(|id| self.turns.named(Some(id)))
            .find(|other| other.utterance.holds_reply(other.seq > turn.seq, self.cx.at))
    }

    /// Pauses the reply for the utterance that holds it, or resumes it if none does.
    fn wait_for_user(&mut self, slot: Slot) {
        let reply = &self.turns[slot].reply;
        let Some(holder) = self.holder_of(&self.turns[slot]) else {
            if reply.paused_by.is_some() {
                self.turns.edit(slot).resume(&mut self.cx);
            }
            return;
        };
        let is_same_holder = reply.paused_by.as_ref() == Some(&holder.id);
        // A stored listening turn has no utterance, so only the reply knows when its wait ends.
        let stored = reply.deadline.filter(|_| is_same_holder && is_default(&holder.utterance));
        let (since, resumes_at) =
            (reply.paused_at.or(self.cx.at), holder.utterance.talks_until.or(stored));
        if is_same_holder && (since, resumes_at) == (reply.paused_at, reply.deadline) {
            return;
        }
        let holder = holder.id.clone();
        let turn = self.turns.edit(slot);
        if turn.reply.paused_by.replace(holder).is_none() {
            turn.emit(
                |turn_id, request_id| Effect::PauseSpeech { turn_id, request_id },
                &mut self.cx,
            );
        }
        (turn.reply.paused_at, turn.reply.deadline) = (since, resumes_at);
    }

    /// The utterance that paused this reply has given no sign of life for `resumeMs`.
    pub(crate) fn talk_lapsed(&mut self, reply: Slot) {
        // An earlier deadline of the same tick may have ended its turn.
        if let Some(slot) =
            self.turns[reply].reply.paused_by.as_ref().and_then(|id| self.turns.find(id))
            && self.turns[slot].phase == Phase::Listening
            && self.turns[slot].utterance.stage == UtteranceStage::Presumed
        {
            self.turns.edit(slot).utterance.stage = UtteranceStage::Lapsed;
        }
        self.wait_for_user(reply);
    }
}

impl Turn {
    /// What speech does to this reply once it sounds.
    fn barge_in(&self, options: &Options) -> BargeIn {
        match options.barge_in {
            _ if self.uninterruptible => BargeIn::Final,
            BargeIn::Pause if self.self_played || self.reply.unpausable => BargeIn::Final,
            policy => policy,
        }
    }

    /// The reply has waited for `heldReplyMs`, and waits no more.
    pub(crate) fn lose_patience(&mut self, cx: &mut Cx) {
        self.resume(cx);
        self.reply.waited = Some(Millis::MAX);
    }

    fn resume(&mut self, cx: &mut Cx) {
        if let (Some(since), Some(at)) = (self.reply.paused_at, cx.at) {
            self.reply.waited =
                Some(at.since(since).plus(self.reply.waited.map_or(0.0, Millis::get)));
        }
        self.reply.unpause();
        self.await_speech(cx);
        self.emit(|turn_id, request_id| Effect::ResumeSpeech { turn_id, request_id }, cx);
    }
}
