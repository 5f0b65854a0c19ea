//! Checks the audio that comes in, and brings it to one rate.

use super::SAMPLE_RATE;
use super::detector::{FRAME, Frame};
use crate::{Error, ErrorCode};
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{
    Async, FixedAsync, Resampler, SincInterpolationParameters, SincInterpolationType,
    WindowFunction,
};
use std::collections::VecDeque;
use std::ops::RangeInclusive;

const RATES: RangeInclusive<f64> = 8_000.0..=384_000.0;
/// A gain stage may overshoot 1, and that is clipped. Far more means integers that nobody scaled.
const LOUDEST: f32 = 16.0;
/// A third of one step of 16-bit audio. A working microphone's own noise is above it.
const FAINTEST: f32 = 1e-5;
const SILENT_SECONDS: f64 = 10.0;
/// The resampler's filter, in samples of the slower rate.
const FILTER_LENGTH: f64 = 32.0;

#[derive(Default)]
pub(super) struct Input {
    converter: Option<Converter>,
    unread: VecDeque<f32>,
    seconds: f64,
    /// Silence counts only until the first sound, because some headsets send zeros between words.
    has_sounded: bool,
}

impl Input {
    pub fn push(&mut self, samples: &[f32], rate: f64) -> Result<(), Error> {
        let refuse = |field, problem| Err(Error::new(ErrorCode::InvalidEvent, field, problem));
        if !RATES.contains(&rate) {
            return refuse("sampleRate", "must be a number from 8000 to 384000");
        }
        if !samples.iter().all(|sample| sample.abs() <= LOUDEST) {
            return refuse("samples", "must be numbers from -1 to 1. Divide 16-bit ones by 32768");
        }

        self.seconds += samples.len() as f64 / rate;
        self.has_sounded = self.has_sounded || samples.iter().any(|sample| sample.abs() > FAINTEST);
        if self.converter.as_ref().is_none_or(|converter| converter.rate != rate) {
            self.converter = Converter::new(rate);
        }
        let mut keep = |samples: &[f32]| {
            self.unread.extend(samples.iter().map(|sample| sample.clamp(-1.0, 1.0)));
        };
        match &mut self.converter {
            Some(converter) => converter.convert(samples, keep),
            None => keep(samples),
        }
        Ok(())
    }

    pub fn is_silent(&self) -> bool {
        !self.has_sounded && self.seconds >= SILENT_SECONDS
    }

    pub fn next_frame(&mut self) -> Option<Frame> {
        let is_whole = self.unread.len() >= FRAME;
        is_whole.then(|| std::array::from_fn(|_| self.unread.pop_front().unwrap_or_default()))
    }

    pub fn take_all(&mut self) -> Vec<f32> {
        std::mem::take(&mut self.unread).into()
    }
}

/// Resamples a frame at a time, and keeps what does not yet fill one.
struct Converter {
    rate: f64,
    resampler: Async<f32>,
    waiting: Vec<f32>,
}

impl Converter {
    /// Gives none for audio that needs none.
    fn new(rate: f64) -> Option<Self> {
        let ratio = SAMPLE_RATE as f64 / rate;
        if ratio == 1.0 {
            return None;
        }
        let length = (FILTER_LENGTH / ratio.min(1.0)) as usize;
        let filter = SincInterpolationParameters::new(length, WindowFunction::Hann2)
            .interpolation(SincInterpolationType::Nearest);
        let resampler = Async::new_sinc(ratio, 1.0, &filter, FRAME, 1, FixedAsync::Output).ok()?;
        Some(Self { rate, resampler, waiting: Vec::new() })
    }

    fn convert(&mut self, samples: &[f32], mut keep: impl FnMut(&[f32])) {
        self.waiting.extend_from_slice(samples);
        let (mut used, mut frame) = (0, [0.0; FRAME]);
        while let Some(taken) = fill(&mut self.resampler, &self.waiting[used..], &mut frame) {
            keep(&frame);
            used += taken;
        }
        self.waiting.drain(..used);
    }
}

/// Says how many samples went into the frame, or nothing if they are too few for one.
fn fill(resampler: &mut Async<f32>, samples: &[f32], frame: &mut Frame) -> Option<usize> {
    let input = InterleavedSlice::new(samples, 1, resampler.input_frames_next()).ok()?;
    let mut output = InterleavedSlice::new_mut(frame, 1, FRAME).ok()?;
    resampler.process_into_buffer(&input, &mut output, None).ok().map(|(taken, _)| taken)
}
