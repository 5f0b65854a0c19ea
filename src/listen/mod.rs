//! Finds the user's speech in a microphone's audio, and says what to transcribe at each pause.
//!
//! A *stretch* is speech from an onset to the next pause. A *fragment* is the stretches of one turn that are
//! transcribed together. Time is told by the samples alone. When a turn is over is for [`crate::voice`] to say.
//!
//! ```
//! use floorkeeper::listen::{Cue, Listener, Trigger};
//!
//! let mut listener = Listener::new(Trigger::Voice);
//! listener.push(&[0.0; 4_800], 48_000.0)?;
//! while let Some(cue) = listener.next_cue() {
//!     match cue {
//!         Cue::Onset => println!("The user talks"),
//!         Cue::Pause | Cue::Cut => println!("Transcribe {} samples", listener.fragment().samples().len()),
//!     }
//! }
//! # Ok::<(), floorkeeper::Error>(())
//! ```

mod detector;
mod fragment;
mod input;

use crate::Error;
use detector::Detector;
pub use detector::{Cue, Trigger};
pub use fragment::Fragment;
use fragment::Stretch;
use input::Input;

/// The rate of all audio that a [`Listener`] gives.
pub const SAMPLE_RATE: usize = 16_000;
const SAMPLES_PER_MS: usize = SAMPLE_RATE / 1_000;

/// Listens to one stream of audio. It holds at most half a minute of it, beside what was pushed and not yet read.
pub struct Listener {
    input: Input,
    detector: Detector,
    fragment: Fragment,
}

impl Listener {
    /// A listener that has heard nothing.
    pub fn new(trigger: Trigger) -> Self {
        Self {
            input: Input::default(),
            detector: Detector::new(trigger),
            fragment: Fragment::default(),
        }
    }

    /// Takes mono audio of any length. Read it with [`Self::next_cue`] or [`Self::take_audio`].
    ///
    /// # Errors
    /// If a sample is not a number of about -1 to 1, or the rate is not from 8,000 to 384,000. Nothing is taken then.
    pub fn push(&mut self, samples: &[f32], sample_rate: f64) -> Result<(), Error> {
        self.input.push(samples, sample_rate)
    }

    /// Whether ten seconds have come with no sound at all, not even a microphone's own noise.
    pub fn is_silent(&self) -> bool {
        self.input.is_silent()
    }

    /// Gives the unread audio, for a host that finds the speech in another way.
    pub fn take_audio(&mut self) -> Vec<f32> {
        self.input.take_all()
    }

    /// Reads on until something happens, or the audio runs out.
    pub fn next_cue(&mut self) -> Option<Cue> {
        loop {
            if let Some(cue) = self.detector.hear(&self.input.next_frame()?) {
                if cue != Cue::Onset {
                    self.fragment.add(self.detector.take_stretch());
                }
                return Some(cue);
            }
        }
    }

    /// Begins a stretch now, unless one is under way.
    pub fn begin_stretch(&mut self) -> Option<Cue> {
        self.detector.begin().then_some(Cue::Onset)
    }

    /// Ends the stretch that is under way, as when the button is released or the microphone closes.
    pub fn end_stretch(&mut self) -> Option<Cue> {
        self.detector.end().then(|| {
            self.fragment.add(self.detector.take_stretch());
            Cue::Pause
        })
    }

    /// Takes a stretch that another detector found, at [`SAMPLE_RATE`], of which `speech_ms` are speech.
    pub fn add_stretch(&mut self, samples: Vec<f32>, speech_ms: u32) {
        self.fragment.add(Stretch { samples, speech_ms, ..Stretch::default() });
    }

    /// Forgets the earlier stretches, because their turn is over.
    pub fn begin_turn(&mut self) {
        self.fragment = Fragment::default();
    }

    /// What to transcribe after a [`Cue::Pause`] or a [`Cue::Cut`].
    pub fn fragment(&self) -> &Fragment {
        &self.fragment
    }

    /// How long the user had been silent at the last pause.
    pub fn silent_ms(&self) -> u32 {
        self.detector.silent_ms()
    }
}
