//! Decides where speech begins and pauses, from the score that `earshot` gives each frame.
//!
//! The thresholds were chosen on half of the speakers that `bench/listen.mjs` replays.

use super::SAMPLES_PER_MS;
use super::fragment::Stretch;

/// The 16 ms that `earshot` scores at a time.
pub(super) const FRAME: usize = 256;
pub(super) type Frame = [f32; FRAME];
const FRAME_MS: u32 = (FRAME / SAMPLES_PER_MS) as u32;

/// Speech begins with this many frames in a row at this score. A click is shorter.
const ONSET_FRAMES: usize = 4;
const ONSET_SCORE: f32 = 0.65;
/// Once it has begun, a frame at this score is speech. At 0.5, rain would draw each turn out.
const SPEECH_SCORE: f32 = 0.6;
const PAUSE_MS: u32 = 200;
/// Audio from before the onset is transcribed too, since a word may begin with a sound that scores low.
const LEAD_IN: usize = 400 * SAMPLES_PER_MS;
/// Speech with no pause is cut at its first unvoiced frame after the first length, and anywhere at the second.
const LONG_STRETCH: usize = 15_000 * SAMPLES_PER_MS;
const LONGEST_STRETCH: usize = 20_000 * SAMPLES_PER_MS;

/// What begins and ends a stretch of speech.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// The sound of a voice.
    Voice,
    /// The host, as for push-to-talk. No audio from outside a stretch is kept.
    Host,
}

/// What a listener has just heard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "wasm-listen", wasm_bindgen::prelude::wasm_bindgen)]
pub enum Cue {
    /// The user began to talk, or went on after a pause.
    Onset,
    /// The user paused. Transcribe the fragment.
    Pause,
    /// The user talks on, but the fragment is full. Transcribe it.
    Cut,
}

enum State {
    /// With the scores of the latest frames in a row that may be an onset.
    Waiting(Vec<f32>),
    Talking,
}

pub(super) struct Detector {
    model: Box<earshot::Detector>,
    trigger: Trigger,
    state: State,
    /// While waiting, this holds only the lead-in.
    stretch: Stretch,
    /// The frames since the last voiced one, and the sum of their scores.
    unvoiced: (u32, f32),
}

impl Detector {
    pub fn new(trigger: Trigger) -> Self {
        Self {
            model: earshot::Detector::default_boxed(),
            trigger,
            state: State::Waiting(Vec::new()),
            stretch: Stretch::default(),
            unvoiced: (0, 0.0),
        }
    }

    pub fn hear(&mut self, frame: &Frame) -> Option<Cue> {
        let score = self.model.predict_f32(frame);
        match &mut self.state {
            State::Waiting(_) if self.trigger == Trigger::Host => None,
            State::Waiting(run) => {
                let samples = &mut self.stretch.samples;
                samples.extend_from_slice(frame);
                samples.drain(..samples.len().saturating_sub(LEAD_IN + ONSET_FRAMES * FRAME));
                if score < ONSET_SCORE {
                    run.clear();
                    return None;
                }
                run.push(score);
                if run.len() < ONSET_FRAMES {
                    return None;
                }
                let run = std::mem::take(run);
                self.begin();
                run.into_iter().for_each(|score| self.count(score));
                Some(Cue::Onset)
            }
            State::Talking => {
                self.stretch.samples.extend_from_slice(frame);
                self.count(score);
                self.end_or_cut()
            }
        }
    }

    fn count(&mut self, score: f32) {
        let (frames, sum) = (self.unvoiced.0 + 1, self.unvoiced.1 + score);
        self.unvoiced = if score < SPEECH_SCORE {
            (frames, sum)
        } else {
            // A gap counts toward the mean score only when it lies between two voiced frames.
            let (frames, sum) =
                if self.stretch.speech_ms == 0 { (1, score) } else { (frames, sum) };
            self.stretch.speech_ms += FRAME_MS;
            self.stretch.scored_frames += frames;
            self.stretch.score_sum += sum;
            (0, 0.0)
        };
    }

    fn end_or_cut(&mut self) -> Option<Cue> {
        if self.silent_ms() >= PAUSE_MS {
            self.end();
            return Some(Cue::Pause);
        }
        let limit = if self.unvoiced.0 > 0 { LONG_STRETCH } else { LONGEST_STRETCH };
        (self.stretch.samples.len() >= limit).then_some(Cue::Cut)
    }

    /// Says whether it was waiting.
    pub fn begin(&mut self) -> bool {
        let was_waiting = matches!(self.state, State::Waiting(_));
        if was_waiting {
            (self.state, self.unvoiced) = (State::Talking, (0, 0.0));
        }
        was_waiting
    }

    /// Says whether the user was talking.
    pub fn end(&mut self) -> bool {
        matches!(std::mem::replace(&mut self.state, State::Waiting(Vec::new())), State::Talking)
    }

    pub fn take_stretch(&mut self) -> Stretch {
        std::mem::take(&mut self.stretch)
    }

    /// A user who holds the button has not paused, however silent.
    pub fn silent_ms(&self) -> u32 {
        if self.trigger == Trigger::Host { 0 } else { self.unvoiced.0 * FRAME_MS }
    }
}
