//! The binding of `floorkeeper/listen`. It takes typed arrays and numbers only, so this wasm needs no reader.

use crate::listen::{self, Cue, Trigger};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Listener(listen::Listener);

#[wasm_bindgen]
impl Listener {
    #[wasm_bindgen(constructor)]
    pub fn new(push_to_talk: bool) -> Self {
        Self(listen::Listener::new(if push_to_talk { Trigger::Host } else { Trigger::Voice }))
    }

    /// Gives the reason, if the audio is refused.
    pub fn push(&mut self, samples: &[f32], sample_rate: f64) -> Option<String> {
        self.0.push(samples, sample_rate).err().map(|error| error.field + " " + &error.problem)
    }

    #[wasm_bindgen(js_name = isSilent)]
    pub fn is_silent(&self) -> bool {
        self.0.is_silent()
    }

    #[wasm_bindgen(js_name = takeAudio)]
    pub fn take_audio(&mut self) -> Vec<f32> {
        self.0.take_audio()
    }

    #[wasm_bindgen(js_name = nextCue)]
    pub fn next_cue(&mut self) -> Option<Cue> {
        self.0.next_cue()
    }

    #[wasm_bindgen(js_name = beginStretch)]
    pub fn begin_stretch(&mut self) -> Option<Cue> {
        self.0.begin_stretch()
    }

    #[wasm_bindgen(js_name = endStretch)]
    pub fn end_stretch(&mut self) -> Option<Cue> {
        self.0.end_stretch()
    }

    #[wasm_bindgen(js_name = addStretch)]
    pub fn add_stretch(&mut self, samples: Vec<f32>, speech_ms: u32) {
        self.0.add_stretch(samples, speech_ms);
    }

    #[wasm_bindgen(js_name = beginTurn)]
    pub fn begin_turn(&mut self) {
        self.0.begin_turn();
    }

    #[wasm_bindgen(js_name = silentMs)]
    pub fn silent_ms(&self) -> u32 {
        self.0.silent_ms()
    }

    #[wasm_bindgen(js_name = fragmentIndex)]
    pub fn fragment_index(&self) -> u32 {
        self.0.fragment().index()
    }

    #[wasm_bindgen(js_name = fragmentSamples)]
    pub fn fragment_samples(&self) -> Vec<f32> {
        self.0.fragment().samples().into()
    }

    #[wasm_bindgen(js_name = speechMs)]
    pub fn speech_ms(&self) -> u32 {
        self.0.fragment().speech_ms()
    }

    pub fn voicing(&self) -> Option<f32> {
        self.0.fragment().voicing()
    }
}
