//! Finds when each word of a text is said in its synthesized audio.
//!
//! The spelling gives a rough row of sounds (vowel, hiss, stop and so on), and the audio a row of 10 ms frames. The
//! two are matched so that each sound gets frames that resemble it, for about as long as it should last.

mod frames;
mod matching;
mod sound;
mod spelling;

use crate::Utf16;
use frames::Meter;
use matching::Matching;
use sound::Sound;

/// When a word has been said.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WordTime {
    /// The UTF-16 offset where the word ends, with the punctuation that touches it.
    pub end: u32,
    /// When its sound ends, in milliseconds from the start of the audio.
    pub at_ms: u32,
}

/// Gives a time for each word of `text`, in order. Chinese, Japanese and Thai go by character.
///
/// `samples` is mono audio at any volume, in which all of `text` is spoken. Where the audio is silent, or far too short
/// for the text, every word gets the time of its end. A sample that is not finite counts as silence.
///
/// ```
/// let tone = (0..8_000).map(|at| (at as f32 * 0.2).sin());
/// let samples: Vec<f32> = tone.clone().chain([0.0; 8_000]).chain(tone).collect();
/// let words = floorkeeper::audio::align_words(&"No, no".into(), &samples, 16_000);
/// assert_eq!(words[0].end, 3);
/// assert!(words[0].at_ms.abs_diff(500) < 50);
/// ```
pub fn align_words(text: &Utf16, samples: &[f32], sample_rate: u32) -> Vec<WordTime> {
    let mut aligner = Aligner::new(&text.0, sample_rate);
    aligner.hear(samples);
    while aligner.step() {}
    aligner.words()
}

/// Does the work of [`align_words`] in small steps, for a host that must not hold its thread for long.
pub(crate) struct Aligner {
    sounds: Vec<Sound>,
    sample_rate: u32,
    meter: Meter,
    /// Absent until the first step.
    matching: Option<Matching>,
}

impl Aligner {
    pub fn new(text: &[u16], sample_rate: u32) -> Self {
        let (sounds, meter) = (spelling::sounds_of(text), Meter::new(sample_rate));
        Self { sounds, sample_rate, meter, matching: None }
    }

    /// Takes the next part of the audio. All of it comes before the first step.
    pub fn hear(&mut self, samples: &[f32]) {
        self.meter.hear(samples);
    }

    /// Does a little of the matching, and says whether to call it again.
    pub fn step(&mut self) -> bool {
        if let Some(matching) = &mut self.matching {
            return matching.step(&self.sounds);
        }
        self.matching = Some(Matching::new(&self.sounds, self.meter.finish()));
        true
    }

    /// The result, once every step is done.
    pub fn words(&self) -> Vec<WordTime> {
        let starts = self.matching.as_ref().and_then(Matching::starts).unwrap_or_default();
        let mut words = Vec::new();
        for (index, sound) in self.sounds.iter().enumerate() {
            if let Some(end) = sound.after_word {
                let sample = starts.get(index).unwrap_or(&self.meter.samples);
                let at_ms = *sample as f64 * 1000.0 / f64::from(self.sample_rate.max(1));
                words.push(WordTime { end, at_ms: at_ms as u32 });
            }
        }
        words
    }
}

/// The words of `text`, each with the time by which even a very slow voice has said it. It needs no audio.
#[cfg(feature = "wasm-audio")]
pub(crate) fn slowest_times(text: &[u16]) -> Vec<WordTime> {
    const LEAD_IN_MS: f32 = 200.0;
    const MS_FOR_LENGTH: f32 = 120.0;
    const GAP_MS: f32 = 100.0;
    let mut ms = LEAD_IN_MS;
    let mut words = Vec::new();
    for sound in spelling::sounds_of(text) {
        ms += sound.length * MS_FOR_LENGTH;
        if let Some(end) = sound.after_word {
            ms += GAP_MS;
            words.push(WordTime { end, at_ms: ms as u32 });
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    // The npm package refuses such input, so only a native caller can bring it.
    #[test]
    fn broken_samples_are_silence_and_no_rate_panics() {
        let speech = |gap: f32| -> Vec<f32> {
            (0..24_000)
                .map(|at| if at / 8_000 == 1 { gap } else { (at as f32 * 0.2).sin() })
                .collect()
        };
        let text = "Oh, no".into();
        for broken in [f32::NAN, f32::INFINITY] {
            assert_eq!(
                align_words(&text, &speech(broken), 16_000),
                align_words(&text, &speech(0.0), 16_000)
            );
        }
        for rate in [0, 1, u32::MAX] {
            assert_eq!(align_words(&text, &speech(0.0), rate).len(), 2);
        }
    }
}
