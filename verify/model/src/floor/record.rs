//! Works out from the rules alone what each utterance must come to, and judges each move.

use super::moves::LATE_WORDS;
use super::moves::Move::{self, *};
use super::properties::{HELD_NOT_CUT, NEVER_OVER_THE_USER, WAY_BACK};
use super::{Ending, HELD_REPLY_MS, Over, Sound, Stage, UTTERANCE_MS, Utterance, World, Writing};
use floorkeeper::voice::{BargeIn, Phase};

impl Utterance {
    /// Its recognizer has yet to settle it.
    pub(super) fn is_open(&self) -> bool {
        matches!(self.stage, Stage::Talking | Stage::Transcribing)
    }
}

impl World {
    /// Records a move, before the reducer hears of it.
    pub(super) fn note(&mut self, chosen: Move) {
        match chosen {
            Begin(sound) => {
                let unsettled = self.utterances.iter().rposition(Utterance::is_open);
                let over = match &self.reply {
                    reply if reply.ending.is_some() => {
                        unsettled.map_or(Over::Nothing, Over::Utterance)
                    }
                    reply if reply.is_on_last_sentence() => Over::LastSentence(reply.request),
                    reply if reply.has_sounded => Over::Audio,
                    _ => Over::SilentReply,
                };
                self.utterances.push(Utterance {
                    sound,
                    stage: Stage::Talking,
                    over,
                    has_lapsed: false,
                });
            }
            Partial(index) => {
                let utterance = &mut self.utterances[index];
                utterance.has_lapsed &= utterance.sound.words()[0].is_empty();
            }
            FallSilent(index) => self.utterances[index].stage = Stage::Transcribing,
            TalkAgain(index) => self.utterances[index].stage = Stage::Talking,
            Settle(index) => self.utterances[index].stage = self.fate(&self.utterances[index]),
            LateFinal(index) if self.utterances[index].stage == Stage::Empty => {
                self.utterances[index].stage = Stage::Committed(LATE_WORDS);
            }
            Write(writing) => self.reply.writing = writing,
            RecognizerFails => {
                for utterance in self.utterances.iter_mut().filter(|utterance| utterance.is_open())
                {
                    utterance.stage = Stage::Lost;
                }
            }
            Timeout => {
                let due = self.reducer.next_deadline().map_or(0, |at| at.get() as u32);
                self.reply.timed_out_at = self.reply.timed_out_at.max(due);
                for utterance in &mut self.utterances {
                    utterance.has_lapsed = !self.is_batch && utterance.is_open();
                }
            }
            _ => {}
        }
    }

    fn fate(&self, &Utterance { sound, over, .. }: &Utterance) -> Stage {
        let committed = Stage::Committed(sound.words()[1]);
        let answers = over == Over::LastSentence(self.reply.request)
            && self.reply.writing == Writing::Question;
        match (sound, self.reply.ending) {
            (Sound::Misfire, _) => Stage::Lost,
            (Sound::Cough | Sound::Echo, _) => Stage::Empty,
            (Sound::Refusal, _) => committed,
            _ if self.barge_in == BargeIn::Interrupt || self.is_unprompted(over) => committed,
            (_, None) if answers => Stage::Answering,
            (_, Some(Ending::Delivered)) if answers => committed,
            _ => Stage::Empty,
        }
    }

    /// Whether it began over no reply, and over no words that went on to get one.
    fn is_unprompted(&self, over: Over) -> bool {
        match over {
            Over::Utterance(index) => !matches!(self.utterances[index].stage, Stage::Committed(_)),
            _ => over == Over::Nothing,
        }
    }

    /// The oldest answer counts. A second one is a backchannel to the reply that it gets.
    pub(super) fn note_delivery(&mut self) {
        if let Some(answer) = self.utterances.iter_mut().find(|each| each.stage == Stage::Answering)
        {
            answer.stage = Stage::Committed(answer.sound.words()[1]);
        }
    }

    pub(super) fn has_waited_enough(&self) -> bool {
        self.reply.timed_out_at >= HELD_REPLY_MS
    }

    /// Whether the reply must wait. An utterance older than it gets no answer, so only its sound matters.
    pub(super) fn must_wait(&self) -> bool {
        let holds = |(index, utterance): (usize, &Utterance)| {
            let is_awaited = utterance.stage == Stage::Transcribing && index > self.reply.turn;
            !utterance.has_lapsed && (utterance.stage == Stage::Talking || is_awaited)
        };
        !self.has_waited_enough() && self.utterances.iter().enumerate().any(holds)
    }

    /// Judges what a move did, and records what only the reducer can know: which deadline was due.
    pub(super) fn judge(&mut self, before: &Self, chosen: Move) {
        for (utterance, turn) in self.utterances.iter_mut().zip(self.reducer.turns()) {
            if utterance.is_open() && chosen == Timeout && turn.phase == Phase::Failed {
                let is_early = before.reducer.next_deadline() < Some(UTTERANCE_MS.into());
                if self.is_batch && utterance.stage == Stage::Talking && is_early {
                    self.broken = Some(NEVER_OVER_THE_USER);
                }
                utterance.stage = Stage::Lost;
            }
            let is_asked = utterance.over == Over::LastSentence(self.reply.request)
                && self.reply.ending.is_none();
            if utterance.stage == Stage::Answering && !is_asked {
                utterance.stage = Stage::Empty;
            }
        }
        let (was, now) = (&before.reply, &self.reply);
        let is_same = was.request == now.request;
        let starts = is_same && now.has_sounded && !was.has_sounded;
        let resumes = is_same && was.is_paused && !now.is_paused;
        let is_cut = was.ending.is_none() && (now.ending == Some(Ending::Cut) || !is_same);
        let was_answered = self.commits() > before.commits();
        let barges_in = match chosen {
            Begin(_) | TalkAgain(_) => self.barge_in == BargeIn::Interrupt,
            // Each partial could become a backchannel or an echo, if it began over a reply.
            Partial(index) => {
                self.barge_in == BargeIn::Pause && self.is_unprompted(self.utterances[index].over)
            }
            _ => false,
        };
        let may_cut = was.has_sounded && barges_in;
        if (starts || resumes) && self.must_wait() {
            self.broken = Some(NEVER_OVER_THE_USER);
        } else if chosen == RecognizerFails && was.ending != now.ending {
            self.broken = Some(WAY_BACK);
        } else if is_cut && !was_answered && !may_cut {
            self.broken = Some(HELD_NOT_CUT);
        }
    }

    fn commits(&self) -> usize {
        self.utterances
            .iter()
            .filter(|utterance| matches!(utterance.stage, Stage::Committed(_)))
            .count()
    }
}
