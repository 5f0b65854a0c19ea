//! A call's device for JavaScript. It is part of the voice module, because it reads a session's state.

use super::voice::VoiceStore;
use super::{Thrown, reader, write};
use crate::call::{Device, Now};
use crate::{ErrorCode, Id, Millis};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

fn read<T: DeserializeOwned>(name: &str, value: &JsValue) -> Thrown<T> {
    reader::parse(ErrorCode::InvalidState, name, value)
}

fn write_if(value: Option<impl serde::Serialize>) -> JsValue {
    value.as_ref().map_or(JsValue::UNDEFINED, write)
}

/// Only the package calls it, with plain values.
#[wasm_bindgen]
pub struct CallDevice(Device);

#[wasm_bindgen]
impl CallDevice {
    pub fn create(
        #[wasm_bindgen(unchecked_param_type = "ChatView")] chat: &JsValue,
    ) -> Thrown<CallDevice> {
        Ok(Self(Device::new(read("chat", chat)?)))
    }

    pub fn start(&mut self, call_id: &str) -> Thrown<bool> {
        Ok(self.0.start(Id::new(call_id)?))
    }

    pub fn started(&mut self, call_id: &str, is_accepted: bool) -> Thrown<()> {
        self.0.started(&Id::new(call_id)?, is_accepted);
        Ok(())
    }

    pub fn stop(&mut self) {
        self.0.stop();
    }

    pub fn interrupt(&mut self) {
        self.0.interrupt();
    }

    pub fn typed(&mut self) {
        self.0.typed();
    }

    #[wasm_bindgen(js_name = chatChanged)]
    pub fn chat_changed(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "ChatView")] chat: &JsValue,
    ) -> Thrown<()> {
        self.0.chat_changed(read("chat", chat)?);
        Ok(())
    }

    #[wasm_bindgen(js_name = messageArrived)]
    pub fn message_arrived(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "ArrivedMessage")] message: &JsValue,
    ) -> Thrown<()> {
        self.0.message_arrived(read("message", message)?);
        Ok(())
    }

    #[wasm_bindgen(js_name = notSent)]
    pub fn not_sent(&mut self, cause: &str) {
        self.0.not_sent(cause);
    }

    #[wasm_bindgen(js_name = turnChanged)]
    pub fn turn_changed(&mut self, turn_id: &str) -> Thrown<()> {
        self.0.turn_changed(&Id::new(turn_id)?);
        Ok(())
    }

    pub fn judged(&mut self, turn_id: &str, confirmed: Option<bool>) -> Thrown<()> {
        self.0.judged(&Id::new(turn_id)?, confirmed);
        Ok(())
    }

    pub fn answered(&mut self, turn_id: &str, is_accepted: bool) -> Thrown<()> {
        self.0.answered(&Id::new(turn_id)?, is_accepted);
        Ok(())
    }

    pub fn granted(&mut self, call_id: &str, number: u32) -> Thrown<()> {
        self.0.granted(&Id::new(call_id)?, number);
        Ok(())
    }

    #[wasm_bindgen(js_name = finalReport, unchecked_return_type = "object | undefined")]
    pub fn final_report(&mut self, store: &VoiceStore) -> JsValue {
        write_if(self.0.final_report(&store.0.borrow().session))
    }

    #[wasm_bindgen(unchecked_return_type = "CallEffect | undefined")]
    pub fn poll(&mut self, store: &VoiceStore, monotonic: f64, wall: f64) -> Thrown<JsValue> {
        let now = Now { monotonic: Millis::new(monotonic)?, wall: Millis::new(wall)? };
        Ok(write_if(self.0.poll(&store.0.borrow().session, now)))
    }

    #[wasm_bindgen(js_name = nextDeadline)]
    pub fn next_deadline(&self) -> f64 {
        self.0.next_deadline().map_or(f64::INFINITY, Millis::get)
    }

    #[wasm_bindgen(unchecked_return_type = "CallOutline")]
    pub fn outline(&self, store: &VoiceStore) -> JsValue {
        write(&self.0.outline(&store.0.borrow().session))
    }
}
