//! The binding of `floorkeeper/audio`. It takes typed arrays only, so this wasm needs no reader and stays small.

use crate::audio::{self, WordTime};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Aligner(audio::Aligner);

#[wasm_bindgen]
impl Aligner {
    #[wasm_bindgen(constructor)]
    pub fn new(text: &[u16], sample_rate: u32) -> Self {
        Self(audio::Aligner::new(text, sample_rate))
    }

    pub fn hear(&mut self, samples: &[f32]) {
        self.0.hear(samples);
    }

    pub fn step(&mut self) -> bool {
        self.0.step()
    }

    pub fn words(&self) -> Vec<u32> {
        flatten(&self.0.words())
    }
}

#[wasm_bindgen(js_name = slowestTimes)]
pub fn slowest_times(text: &[u16]) -> Vec<u32> {
    flatten(&audio::slowest_times(text))
}

/// Each word's end offset, then its time in milliseconds.
fn flatten(words: &[WordTime]) -> Vec<u32> {
    words.iter().flat_map(|word| [word.end, word.at_ms]).collect()
}
