//! Handing a draft out for playback, and the evidence of what was heard.

use crate::Id;
use crate::error::require;
use crate::prose::sentence::{Flow, ends_sentence, has_words, next_piece};
use crate::prose::words::whole_words;
use crate::text::trim;
use crate::utf16::{as_char, decode, is_blank, is_high_surrogate};
use crate::voice::effect::{Effect, LatencyName, Reason};
use crate::voice::options::InterruptedPolicy;
use crate::voice::state::reply::{Cue, Reply, Span};
use crate::voice::state::turn::{DeliveredVia, Phase, Turn};
use crate::voice::state::utterance::Utterance;
use crate::voice::step::{Acceptance, Cx};

/// The first piece of a held reply, and the one that must follow it with no gap. More would be wasted if the user goes on.
const PREPARED_PIECES: usize = 2;

/// The playback time allowed on top of `speechMs`.
///
/// A Chinese or Japanese character is a whole syllable. Such text is known by its stops.
/// Only its end is read, so that a long reply costs no more.
fn playback_ms(text: &[u16]) -> f64 {
    let is_syllabic =
        text.iter().rev().take(200).any(|&unit| matches!(as_char(unit), '。' | '！' | '？'));
    text.len() as f64 * if is_syllabic { 300.0 } else { 150.0 }
}

impl Turn {
    /// Emits a `SPEAK` for each piece that is now whole. The splitter has read the first `seen` units.
    pub(crate) fn hand_out(&mut self, seen: usize, flow: Flow, cx: &mut Cx) {
        if self.utterance.is_held() {
            return self.prepare_pieces(seen, flow, cx);
        }
        let before = self.reply.handed_out;
        if !self.phase.is_replying() || !self.speak_pieces(seen, flow, cx) {
            return;
        }
        if before == 0 {
            self.begin_speech(cx);
            return;
        }
        self.reply.streamed = true;
        match self.reply.cue {
            // More text must not hide that the piece in hand has stalled.
            Cue::Queued | Cue::Playing => return,
            Cue::Drained => {
                (self.reply.cue, self.reply.cue_end) = (Cue::Queued, self.reply.handed_out)
            }
            Cue::Unknown => {}
        }
        self.await_speech(cx);
    }

    fn piece_after(&self, end: u32, seen: usize, flow: Flow, cx: &Cx) -> Option<Span> {
        let may_end_at_clause = cx.options.early_clause && !self.self_played;
        let flow = if self.reply.ends_piece { Flow::Complete } else { flow };
        let piece = next_piece(self.draft(), end as usize, seen, flow, may_end_at_clause)?;
        Some(Span { start: piece.start as u32, end: piece.end as u32 })
    }

    fn text_of(&self, Span { start, end }: Span) -> String {
        decode(&self.draft()[start as usize..end as usize])
    }

    /// Has the first pieces of a held reply synthesized.
    fn prepare_pieces(&mut self, seen: usize, flow: Flow, cx: &mut Cx) {
        while self.reply.prepared.len() < PREPARED_PIECES
            && let Some(request_id) = self.request_id.clone()
            && let Some(piece) = self.piece_after(
                self.reply.prepared.last().map_or(0, |last| last.end),
                seen,
                flow,
                cx,
            )
        {
            let (turn_id, text) = (self.id.clone(), self.text_of(piece));
            cx.effects.push(Effect::PrepareSpeech {
                turn_id,
                request_id,
                text,
                start: piece.start,
            });
            self.reply.prepared.push(piece);
        }
    }

    /// Says whether any piece went out. Those that were prepared go first, with the same bounds.
    pub(crate) fn speak_pieces(&mut self, seen: usize, flow: Flow, cx: &mut Cx) -> bool {
        let before = self.reply.handed_out;
        let mut prepared = std::mem::take(&mut self.reply.prepared).into_iter();
        while let Some(piece) =
            prepared.next().or_else(|| self.piece_after(self.reply.handed_out, seen, flow, cx))
            && let Some(request_id) = self.request_id.clone()
        {
            let (turn_id, text, Span { start, end }) =
                (self.id.clone(), self.text_of(piece), piece);
            cx.effects.push(Effect::Speak { turn_id, request_id, text, start, end });
            self.reply.handed_out = end;
        }
        self.reply.handed_out > before
    }

    /// The first pieces have gone out, and none can have made a sound yet.
    pub(crate) fn begin_speech(&mut self, cx: &Cx) {
        self.phase = Phase::Speaking;
        let reply = &mut self.reply;
        (reply.silent, reply.started, reply.cue, reply.cue_end) = (true, false, Cue::Unknown, 0);
        (reply.streamed, reply.handed_out_at, reply.started_at) = (false, cx.at, None);
        self.await_speech(cx);
    }

    /// What is left to hear of the piece in hand, or of all pieces if the host does not name one.
    fn unheard(&self) -> &[u16] {
        let reply = &self.reply;
        let end = if reply.cue == Cue::Unknown { reply.handed_out } else { reply.cue_end };
        self.draft().get(reply.heard as usize..end as usize).unwrap_or_default()
    }

    /// Every piece that went out has been played.
    pub(crate) fn is_played_out(&self) -> bool {
        let cue = self.reply.cue;
        self.has_speech()
            && (cue == Cue::Drained || (cue == Cue::Unknown && is_blank(self.unheard())))
    }

    /// Gives playback its full time again, or none while it has nothing to play.
    pub(crate) fn await_speech(&mut self, cx: &Cx) {
        if self.reply.paused_by.is_some() {
            return;
        }
        if !self.reply.completed && self.is_played_out() {
            self.reply.deadline = None;
        } else {
            let played_by = cx.at.map(|at| at.plus(playback_ms(self.unheard())));
            cx.options.speech_ms.restart(&mut self.reply.deadline, played_by);
        }
    }

    fn require_speech(&self, request: &Id) -> Acceptance {
        require(self.phase == Phase::Speaking, Reason::WrongPhase)?;
        self.require_request(request)?;
        require(self.has_speech(), Reason::Duplicate.into())
    }

    pub(crate) fn speech_queued(
        &mut self,
        request: &Id,
        end: u64,
        unpausable: bool,
        cx: &mut Cx,
    ) -> Acceptance {
        self.require_speech(request)?;
        let reply = &mut self.reply;
        // Until now its audio was only assumed.
        reply.silent |= reply.cue == Cue::Unknown && !reply.started;
        reply.unpausable = unpausable;
        (reply.cue, reply.cue_end) = (Cue::Queued, end.min(reply.handed_out.into()) as u32);
        self.await_speech(cx);
        Ok(())
    }

    pub(crate) fn speech_playing(&mut self, request: &Id, cx: &mut Cx) -> Acceptance {
        self.require_speech(request)?;
        let is_cued = matches!(self.reply.cue, Cue::Queued | Cue::Playing);
        require(is_cued && self.reply.paused_by.is_none(), Reason::WrongPhase)?;
        self.reply.cue = Cue::Playing;
        self.may_sound(cx);
        Ok(())
    }

    fn may_sound(&mut self, cx: &Cx) {
        self.reply.silent = false;
        self.await_speech(cx);
    }

    pub(crate) fn speech_started(&mut self, request: &Id, cx: &mut Cx) -> Acceptance {
        self.require_speech(request)?;
        (self.reply.started, self.reply.silent) = (true, false);
        self.reply.started_at = self.reply.started_at.or(cx.at);
        let handed_out_at = self.reply.handed_out_at.take();
        self.measure(LatencyName::Synthesis, handed_out_at, cx);
        self.await_speech(cx);
        Ok(())
    }

    pub(crate) fn speech_progress(
        &mut self,
        request: &Id,
        heard: u64,
        estimated: bool,
        cx: &mut Cx,
    ) -> Acceptance {
        self.require_speech(request)?;
        if !estimated || cx.options.commit_estimated {
            self.hear(heard);
        }
        self.may_sound(cx);
        Ok(())
    }

    fn hear(&mut self, offset: u64) {
        let mut offset = offset.min(self.reply.handed_out.into()) as u32;
        if self.draft()[..offset as usize].last().is_some_and(|&unit| is_high_surrogate(unit)) {
            offset -= 1;
        }
        self.reply.heard = self.reply.heard.max(offset);
    }

    pub(crate) fn speech_finished(
        &mut self,
        request: &Id,
        end: Option<u64>,
        cx: &mut Cx,
    ) -> Acceptance {
        self.require_speech(request)?;
        // Without `end`, the end of the first sentences could pass for the end of the reply.
        let covers_all =
            end.map_or(!self.reply.streamed, |end| end >= self.reply.handed_out.into());
        require(covers_all, Reason::WrongPhase)?;
        if self.reply.completed {
            self.finish_speech(cx);
            return Ok(());
        }
        // The model still writes. The reply ends at its completion, unless that brings more to say.
        let handed_out = self.reply.handed_out;
        if self.reply.cue == Cue::Unknown {
            require(!has_words(&self.draft()[handed_out as usize..]), Reason::WrongPhase)?;
        } else {
            self.reply.cue = Cue::Drained;
        }
        self.reply.heard = handed_out;
        self.may_sound(cx);
        Ok(())
    }

    pub(crate) fn finish_speech(&mut self, cx: &mut Cx) {
        self.measure(LatencyName::Playback, self.reply.started_at, cx);
        self.deliver(DeliveredVia::Audio, cx);
        self.next_round_if_ready(cx);
    }

    /// Commits the whole draft. That completes the turn, unless it waits for tools.
    pub(crate) fn deliver(&mut self, via: DeliveredVia, cx: &mut Cx) {
        cx.context_changed = true;
        self.delivered_assistant_text = Some(decode(self.draft()));
        self.delivered_via = Some(via);
        self.cut = false;
        self.failure_reason = None;
        self.reply = Reply::default();
        if self.made_calls() {
            self.reply.completed = true;
            self.reply.handed_out = self.draft().len() as u32;
            self.reply.heard = self.reply.handed_out;
        } else {
            self.phase = Phase::Complete;
            self.utterance = Utterance::default();
        }
    }

    pub(crate) fn speech_stopped(
        &mut self,
        request: &Id,
        heard: Option<u64>,
        cx: &mut Cx,
    ) -> Acceptance {
        let index = self.stopping.iter().position(|stopping| stopping.request_id == *request);
        let is_last_request = self.request_id.as_ref() == Some(request);
        let index =
            index.ok_or(if is_last_request { Reason::WrongPhase } else { Reason::StaleRequest })?;
        let cancelled_at = self.stopping.remove(index).at;
        self.measure(LatencyName::Stop, cancelled_at, cx);
        if let Some(heard) = heard.filter(|_| is_last_request) {
            self.hear(heard);
            self.commit_heard(cx);
        }
        Ok(())
    }

    /// Where the last word ends that was heard whole.
    pub(crate) fn heard_words(&self) -> usize {
        let Reply { heard, handed_out, .. } = self.reply;
        if heard < handed_out { whole_words(self.draft(), heard as usize) } else { heard as usize }
    }

    /// Commits the whole words that were heard of a reply that was not delivered whole.
    pub(crate) fn commit_heard(&mut self, cx: &mut Cx) {
        if self.delivered_via.is_some() || cx.options.interrupted == InterruptedPolicy::None {
            return;
        }
        let end = self.heard_words();
        let heard = decode(&self.draft()[..end]);
        let heard = trim(&heard);
        if !heard.is_empty()
            && self.delivered_assistant_text.as_ref().is_none_or(|text| text.len() < heard.len())
        {
            cx.context_changed = true;
            self.delivered_assistant_text = Some(heard.into());
            self.cut = !ends_sentence(self.draft(), end);
        }
    }
}
