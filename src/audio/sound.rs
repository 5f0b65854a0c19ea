//! The kinds of sound that spelling predicts and three frequency bands can tell apart.
//!
//! The figures in this module's folder were fitted to two synthetic English voices, clean and degraded.

/// Loudness above 2.5 kHz, from there down to 500 Hz, and below. 0 is the recording's floor, and 1 its peak.
pub(super) type Bands = [f32; 3];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// The space between two words, which is silent and often takes no time.
    Gap,
    Vowel,
    /// s, z, sh, ch
    Hiss,
    /// p, t, k, f
    Voiceless,
    /// b, d, g, v, th
    Voiced,
    /// m, n
    Nasal,
    /// l, r, w
    Glide,
    /// Speech whose sound the spelling does not give: digits, signs and other scripts.
    Unknown,
}

/// One expected stretch of the audio.
#[derive(Clone, Copy)]
pub(super) struct Sound {
    pub kind: Kind,
    /// How long it should last, beside the others. A gap has a length only at punctuation.
    pub length: f32,
    /// On a gap, the end offset of the word before it.
    pub after_word: Option<u32>,
}

impl Sound {
    pub fn new(kind: Kind, length: f32, after_word: Option<u32>) -> Self {
        Self { kind, length, after_word }
    }
}

/// What a kind of sound is like.
pub(super) struct Profile {
    bands: Bands,
    /// How much a difference in each band counts.
    weights: Bands,
    /// The mismatch of a frame that fits perfectly, so that a vague kind does not take every frame.
    base: f32,
    /// Its usual length, beside the other kinds.
    pub length: f32,
    /// How strongly it keeps to that length.
    pub stiffness: f32,
}

const fn profile(bands: Bands, weights: Bands, base: f32, length: f32, stiffness: f32) -> Profile {
    Profile { bands, weights, base, length, stiffness }
}

impl Kind {
    pub fn profile(self) -> &'static Profile {
        match self {
            Self::Gap => &const { profile([0.17, 0.0, 0.05], [7.84, 5.6, 4.0], 0.09, 1.34, 1.0) },
            Self::Vowel => &const { profile([0.51, 0.82, 0.84], [2.0, 4.0, 4.0], 0.05, 1.34, 3.0) },
            Self::Hiss => &const { profile([0.78, 0.38, 0.3], [2.86, 2.0, 3.92], 0.01, 1.4, 4.0) },
            Self::Voiceless => {
                &const { profile([0.4, 0.36, 0.3], [0.71, 2.14, 3.0], 0.23, 1.1, 3.0) }
            }
            Self::Voiced => &const { profile([0.4, 0.5, 0.3], [2.8, 3.0, 3.0], 0.22, 0.71, 3.0) },
            Self::Nasal => {
                &const { profile([0.39, 0.65, 0.85], [1.53, 2.04, 4.0], 0.09, 0.9, 3.0) }
            }
            Self::Glide => &const { profile([0.3, 0.74, 0.88], [2.0, 2.04, 2.04], 0.09, 0.7, 3.0) },
            Self::Unknown => {
                &const { profile([0.64, 0.7, 0.74], [0.5, 0.5, 0.5], 0.15, 1.0, 2.86) }
            }
        }
    }
}

impl Profile {
    /// How unlike this kind of sound a frame is.
    pub fn mismatch(&self, frame: &Bands) -> f32 {
        let mut sum = self.base;
        for ((heard, expected), weight) in frame.iter().zip(&self.bands).zip(&self.weights) {
            sum += weight * (heard - expected) * (heard - expected);
        }
        sum
    }
}
