//! Turns audio into 10 ms frames of loudness in three bands, whatever its volume and its rate.

use super::sound::Bands;

const FRAMES_A_SECOND: u32 = 100;
/// Speech has little above half of this rate, so faster audio is read in strides.
const ENOUGH_RATE: u32 = 22_050;
/// The lower edge of each band. The last keeps out hum and any constant offset.
const EDGES_HZ: Bands = [2500.0, 500.0, 60.0];
/// A band's floor lies this far under its peak, in doublings of power. Noise raises it.
const WIDEST_RANGE: f32 = 13.0;
/// A band that holds only steady noise is not stretched to look like speech.
const NARROWEST_RANGE: f32 = 4.0;
/// Anything fainter is rounding error.
const LOWEST_FLOOR: f32 = -44.0;
/// A frame is quiet if no band is louder than this.
const QUIET: f32 = 0.22;
/// A pause keeps only this many frames, so that its length does not upset the pace.
const PAUSE_FRAMES: usize = 12;
/// Levels are counted in eighths of a doubling, from -64 to 64.
const LEVELS: usize = 1024;

pub(super) struct Frame {
    pub bands: Bands,
    /// The index of the sample after it.
    pub end: usize,
}

/// Measures audio as it is handed over, in parts of any length.
pub(super) struct Meter {
    gains: Bands,
    stride: usize,
    frame_length: usize,
    filters: [[f32; 2]; 3],
    /// The power so far of the frame that is under way.
    power: Bands,
    /// Each whole frame's power in each band, in doublings.
    frames: Vec<Frame>,
    pub samples: usize,
}

impl Meter {
    pub fn new(sample_rate: u32) -> Self {
        let stride = (sample_rate / ENOUGH_RATE).max(1);
        let rate = sample_rate / stride;
        Self {
            gains: EDGES_HZ.map(|hz| hz / (hz + rate as f32 / std::f32::consts::TAU)),
            stride: stride as usize,
            frame_length: ((rate / FRAMES_A_SECOND).max(1) * stride) as usize,
            filters: Default::default(),
            power: Default::default(),
            frames: Vec::new(),
            samples: 0,
        }
    }

    pub fn hear(&mut self, mut samples: &[f32]) {
        while !samples.is_empty() {
            let room = self.frame_length - self.samples % self.frame_length;
            let (part, rest) = samples.split_at(room.min(samples.len()));
            self.filter(part, room % self.stride);
            self.samples += part.len();
            if part.len() == room {
                self.end_frame(self.frame_length);
            }
            samples = rest;
        }
    }

    /// Each edge splits the sound: what lies above it is filtered once more and measured, and the rest goes on.
    /// It begins at `at`, and keeps its state in locals, since this is the aligner's hottest loop.
    fn filter(&mut self, samples: &[f32], mut at: usize) {
        let ([mut high, mut middle, mut low], mut power) = (self.filters, self.power);
        while let Some(&sample) = samples.get(at) {
            // The offset keeps the filters away from subnormal numbers, which are slow.
            let sample = if sample.abs() < 1e9 { sample + 1e-9 } else { 1e-9 };
            power[0] += split(&mut high, self.gains[0], sample);
            power[1] += split(&mut middle, self.gains[1], high[0]);
            power[2] += split(&mut low, self.gains[2], middle[0]);
            at += self.stride;
        }
        (self.filters, self.power) = ([high, middle, low], power);
    }

    fn end_frame(&mut self, length: usize) {
        let count = length.div_ceil(self.stride) as f32;
        let bands = std::mem::take(&mut self.power).map(|sum| rough_log2(sum / count));
        self.frames.push(Frame { bands, end: self.samples });
    }

    /// Takes the frames from the first sound on, with each pause shortened.
    pub fn finish(&mut self) -> Vec<Frame> {
        if let rest @ 1.. = self.samples % self.frame_length {
            self.end_frame(rest);
        }
        let mut frames = std::mem::take(&mut self.frames);
        for band in 0..EDGES_HZ.len() {
            let [floor, peak] = percentiles(&frames, band, [0.04, 0.95]);
            let floor = floor.max(peak - WIDEST_RANGE).max(LOWEST_FLOOR);
            let range = (peak - floor).max(NARROWEST_RANGE);
            for frame in &mut frames {
                frame.bands[band] = ((frame.bands[band] - floor) / range).clamp(0.0, 1.0);
            }
        }
        let mut quiet_frames = PAUSE_FRAMES;
        frames.retain(|frame| {
            quiet_frames =
                if frame.bands.iter().all(|&level| level < QUIET) { quiet_frames + 1 } else { 0 };
            quiet_frames <= PAUSE_FRAMES
        });
        frames
    }
}

/// Feeds one edge's two filters, and gives the power above the edge. What lies below is left in the first.
#[inline(always)]
fn split([below, second]: &mut [f32; 2], gain: f32, sample: f32) -> f32 {
    *below += gain * (sample - *below);
    let above = sample - *below;
    *second += gain * (above - *second);
    (above - *second) * (above - *second)
}

/// Reads the logarithm off the float's bits. It is within 0.1, and the same on every platform.
fn rough_log2(value: f32) -> f32 {
    value.to_bits() as f32 / (1 << 23) as f32 - 127.0
}

/// The levels in one band that these shares of the frames stay under.
fn percentiles(frames: &[Frame], band: usize, shares: [f32; 2]) -> [f32; 2] {
    let mut counts = [0_u32; LEVELS];
    for frame in frames {
        counts[(((frame.bands[band] + 64.0) * 8.0) as usize).min(LEVELS - 1)] += 1;
    }
    shares.map(|share| {
        let wanted = (share * frames.len() as f32) as u32;
        let mut under = 0;
        let level = counts.iter().position(|count| {
            under += count;
            under > wanted
        });
        (level.unwrap_or(0) as f32 + 0.5) / 8.0 - 64.0
    })
}
