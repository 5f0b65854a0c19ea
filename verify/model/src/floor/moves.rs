//! What can happen next, and the events that the host sends for it.

use super::{Ending, Over, Reply, Sound, Stage, Utterance, World, Writing};
use crate::voice::named;
use floorkeeper::Id;
use floorkeeper::voice::{Action, Effect, Event};

pub const FIRST_SENTENCE: &str = "Pay $24.50 for one seat. ";
/// It cuts the price after its first digit.
const MID_WORD: u64 = 6;
pub const LATE_WORDS: &str = "Stop.";

/// A number is that of an utterance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Begin(Sound),
    Partial(usize),
    FallSilent(usize),
    Settle(usize),
    Write(Writing),
    Play,
    HearPartOfWord,
    FinishPiece,
    Recover(Action),
    // The upsets.
    TalkAgain(usize),
    LateFinal(usize),
    ReplyFails,
    RecognizerFails,
    Timeout,
}

use Move::*;

impl Sound {
    /// Its partial and its final.
    pub(super) fn words(self) -> [&'static str; 2] {
        match self {
            Self::Refusal => ["uh", "Uh-uh."],
            Self::Backchannel => ["yeah, mm", "Yeah, Mhm."],
            Self::Echo => ["pay", "pay $24.50 for one"],
            Self::Cough | Self::Misfire => ["", ""],
        }
    }
}

impl World {
    pub(super) fn offer(&self) -> Vec<Move> {
        let (mut moves, mut upsets) = (Vec::new(), Vec::new());
        let is_quiet = self.utterances.iter().all(|utterance| utterance.stage != Stage::Talking);
        if is_quiet && self.utterances.len() <= self.bounds.utterances.into() {
            moves.extend(
                [Sound::Refusal, Sound::Backchannel, Sound::Cough, Sound::Misfire].map(Begin),
            );
            moves.extend(self.reply.is_playing.then_some(Begin(Sound::Echo)));
        }
        for (index, utterance) in self.utterances.iter().enumerate() {
            // Finals come in the order of their utterances.
            let is_oldest = !self.utterances[..index].iter().any(Utterance::is_open);
            match utterance.stage {
                Stage::Talking => {
                    moves.push(FallSilent(index));
                    moves.extend((!self.is_batch).then_some(Partial(index)));
                }
                Stage::Transcribing => {
                    moves.extend(is_oldest.then_some(Settle(index)));
                    let may_resume = self.is_batch && index + 1 == self.utterances.len();
                    upsets.extend(may_resume.then_some(TalkAgain(index)));
                }
                Stage::Empty | Stage::Lost => upsets.push(LateFinal(index)),
                Stage::Answering | Stage::Committed(_) => {}
            }
        }
        // A later reply matters only while the user may yet talk over it.
        let has_audience = self.utterances.len() <= self.bounds.utterances.into()
            || self.utterances.iter().any(Utterance::is_open);
        if self.reply.ending.is_none() && (self.reply.is_first() || has_audience) {
            self.reply.offer(&mut moves);
            upsets.extend(self.reply.is_first().then_some(ReplyFails));
        }
        let is_way_back = |action: &Action| {
            matches!(action, Action::RetryModel | Action::RetrySpeech | Action::ContinueReply)
        };
        moves.extend(self.reducer.view().actions.into_iter().filter(is_way_back).map(Recover));
        upsets.extend(self.utterances.iter().any(Utterance::is_open).then_some(RecognizerFails));
        upsets.extend(self.reducer.next_deadline().filter(|_| has_audience).map(|_| Timeout));
        if self.upsets < self.bounds.upsets {
            moves.extend(upsets);
        }
        moves
    }

    pub(super) fn ask_first_question(&mut self) {
        let (sound, stage) = (Sound::Refusal, Stage::Committed("Hi"));
        self.utterances.push(Utterance { sound, stage, over: Over::Nothing, has_lapsed: false });
        self.say(0, "Hi");
    }

    pub(super) fn make(&mut self, chosen: Move) {
        let is_upset =
            matches!(chosen, TalkAgain(_) | LateFinal(_) | ReplyFails | RecognizerFails | Timeout);
        self.upsets += u8::from(is_upset);
        self.note(chosen);
        let (turn_id, request_id) = self.reply.ids();
        let event = match chosen {
            Begin(_) | TalkAgain(_) => {
                let turn_id = named(self.utterances.len() - 1);
                if self.is_batch {
                    Event::UserSpeechStarted { turn_id }
                } else {
                    Event::TurnOpened { turn_id, by: None }
                }
            }
            Partial(index) => {
                let text = self.utterances[index].sound.words()[0].into();
                Event::UserPartial { turn_id: named(index), text }
            }
            FallSilent(index) => {
                Event::UserSpeechEnded { turn_id: named(index), silent_ms: None, segment_id: None }
            }
            Settle(index) => match self.utterances[index].sound {
                Sound::Cough => Event::UserSaidNothing { turn_id: named(index) },
                Sound::Misfire => Event::Interrupted { turn_id: named(index) },
                sound => return self.say(index, sound.words()[1]),
            },
            LateFinal(index) => return self.say(index, LATE_WORDS),
            Write(Writing::FirstSentence) => Event::ModelDelta {
                turn_id,
                request_id,
                text: format!("{FIRST_SENTENCE}B").as_str().into(),
                whole: false,
            },
            Write(writing) => {
                let stop = if writing == Writing::Question { '?' } else { '.' };
                let text = Some(format!("{FIRST_SENTENCE}Book it{stop}"));
                Event::ModelCompleted { turn_id, request_id, text }
            }
            Play => {
                // The host asks even while it is held, so that the reducer's answer is checked.
                if self.send(Event::SpeechPlaying { turn_id, request_id }) {
                    (self.reply.is_playing, self.reply.has_sounded) = (true, true);
                }
                return;
            }
            HearPartOfWord => {
                Event::SpeechProgress { turn_id, request_id, heard: MID_WORD, estimated: false }
            }
            FinishPiece => return self.finish_piece(),
            Recover(Action::RetryModel) => Event::RetryModel { turn_id },
            Recover(Action::RetrySpeech) => {
                let Reply { turn, request, writing, .. } = self.reply;
                self.reply = Reply { turn, request: request + 1, writing, ..Reply::default() };
                Event::RetrySpeech { turn_id, request_id: self.reply.ids().1 }
            }
            Recover(_) => Event::ContinueReply { turn_id },
            ReplyFails => {
                Event::Failed { turn_id, reason: "error".into(), request_id: Some(request_id) }
            }
            RecognizerFails => Event::RecognitionFailed { reason: "recognition_error".into() },
            Timeout => Event::Tick { at: self.reducer.next_deadline().expect("it was offered") },
        };
        assert!(self.send(event) || self.broken.is_some(), "{chosen:?} is rejected in {self:#?}");
    }

    fn say(&mut self, index: usize, text: &str) {
        self.send(Event::user_final(named(index), text));
    }

    fn finish_piece(&mut self) {
        let (turn_id, request_id) = self.reply.ids();
        let end = u64::from(self.reply.queue.remove(0));
        self.reply.is_playing = false;
        if self.reply.queue.is_empty() {
            if self.reply.writing != Writing::FirstSentence {
                self.reply.ending = Some(Ending::Delivered);
                self.note_delivery();
            }
            self.send(Event::SpeechFinished { turn_id, request_id, end: Some(end) });
        } else {
            self.send(Event::SpeechProgress { turn_id, request_id, heard: end, estimated: false });
            self.cue_next_piece();
        }
    }

    fn cue_next_piece(&mut self) {
        let (turn_id, request_id) = self.reply.ids();
        self.send(Event::SpeechQueued {
            turn_id,
            request_id,
            end: self.reply.queue[0].into(),
            unpausable: false,
        });
    }

    /// Applies an event at instant 0, performs its effects, and says whether it was accepted.
    fn send(&mut self, event: Event) -> bool {
        let was_idle = self.reply.queue.is_empty();
        let outcome = self.reducer.apply_at(event, 0.into()).expect("no limit is near");
        for effect in outcome.effects {
            match effect {
                Effect::Generate { turn_id } => {
                    let turn = turn_id.parse().expect("an id of this world");
                    self.reply =
                        Reply { turn, request: self.reply.request + 1, ..Reply::default() };
                    let request_id = self.reply.ids().1;
                    self.send(Event::ModelStarted { turn_id, request_id, early: false });
                }
                Effect::Speak { end, .. } => self.reply.queue.push(end),
                Effect::PauseSpeech { .. } => self.reply.is_paused = true,
                Effect::ResumeSpeech { .. } => self.reply.is_paused = false,
                Effect::CancelModel { .. } | Effect::CancelSpeech { .. } => {
                    let is_failed = self.reducer.turns()[self.reply.turn].failure_reason.is_some();
                    self.reply.ending = Some(if is_failed { Ending::Failed } else { Ending::Cut });
                    (self.reply.queue, self.reply.is_playing) = (Vec::new(), false);
                }
                _ => {}
            }
        }
        if was_idle && !self.reply.queue.is_empty() {
            self.cue_next_piece();
        }
        outcome.rejected.is_none()
    }
}

impl Reply {
    pub(super) fn ids(&self) -> (Id, Id) {
        (named(self.turn), Id::new(&format!("r{}", self.request)).expect("a short name"))
    }

    fn is_first(&self) -> bool {
        self.request == 1
    }

    /// Only the first reply takes every course, which keeps the states few.
    fn offer(&self, moves: &mut Vec<Move>) {
        let writings: &[_] = match self.writing {
            Writing::Nothing if self.is_first() => {
                &[Writing::FirstSentence, Writing::Statement, Writing::Question]
            }
            Writing::Nothing => &[Writing::Question],
            Writing::FirstSentence => &[Writing::Statement, Writing::Question],
            Writing::Statement | Writing::Question => &[],
        };
        moves.extend(writings.iter().copied().map(Write));
        // A paused port may still finish the piece that it was on.
        if self.is_playing {
            moves.push(FinishPiece);
            moves
                .extend((self.is_first() && !self.is_on_last_sentence()).then_some(HearPartOfWord));
        } else if !self.queue.is_empty() {
            moves.push(Play);
        }
    }

    pub(super) fn is_on_last_sentence(&self) -> bool {
        self.is_playing && self.queue[0] as usize > FIRST_SENTENCE.len()
    }
}
