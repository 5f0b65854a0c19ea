//! Decides which audio is transcribed together.
//!
//! A recognizer mishears a few words that come with no context, so each pause sends the fragment again from its
//! start. To keep the cost in line with the turn's length, a fragment is closed after a few pauses or seconds.

use super::SAMPLES_PER_MS;

/// No sample is sent more often than this.
const MOST_STRETCHES: u32 = 6;
/// With the longest stretch on top, a fragment still fits into Whisper's 30 seconds.
const FULL_LENGTH: usize = 10_000 * SAMPLES_PER_MS;

/// Speech from an onset to a pause, with some audio on both sides.
#[derive(Default)]
pub(super) struct Stretch {
    pub samples: Vec<f32>,
    pub speech_ms: u32,
    /// From the first voiced frame to the last.
    pub scored_frames: u32,
    pub score_sum: f32,
}

/// The latest stretches of a turn, which are transcribed as one.
#[derive(Default)]
pub struct Fragment {
    index: u32,
    stretches: u32,
    joined: Stretch,
}

impl Fragment {
    pub(super) fn add(&mut self, stretch: Stretch) {
        if self.stretches == MOST_STRETCHES || self.joined.samples.len() >= FULL_LENGTH {
            *self = Self { index: self.index + 1, ..Self::default() };
        }
        self.stretches += 1;
        self.joined.samples.extend(stretch.samples);
        self.joined.speech_ms += stretch.speech_ms;
        self.joined.scored_frames += stretch.scored_frames;
        self.joined.score_sum += stretch.score_sum;
    }

    /// Its place in the turn, from 0. Its transcript replaces an earlier one with the same index.
    pub fn index(&self) -> u32 {
        self.index
    }

    /// Its audio. There is none if it holds no speech, because a recognizer would make some up.
    pub fn samples(&self) -> &[f32] {
        if self.joined.speech_ms == 0 { &[] } else { &self.joined.samples }
    }

    /// How much of it is voiced.
    pub fn speech_ms(&self) -> u32 {
        self.joined.speech_ms
    }

    /// The built-in detector's mean score of its speech, from 0 to 1.
    pub fn voicing(&self) -> Option<f32> {
        let Stretch { scored_frames, score_sum, .. } = self.joined;
        (scored_frames > 0).then(|| score_sum / scored_frames as f32)
    }
}
