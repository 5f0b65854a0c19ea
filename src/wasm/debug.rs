//! The opt-in debug log. These hold nothing, so a console that throws leaks nothing.

use wasm_bindgen::prelude::*;

/// Writes a rejection, which holds no text, to the console.
#[wasm_bindgen(js_name = logRejection)]
pub fn log_rejection(label: &JsValue, rejection: &JsValue) {
    web_sys::console::warn_2(label, rejection);
}

/// Marks the end of a stage on the performance timeline, with a measure that spans it.
#[cfg(feature = "wasm-voice")]
#[wasm_bindgen(js_name = markLatency)]
pub fn mark_latency(performance: &JsValue, name: &str, span: &JsValue) {
    #[wasm_bindgen]
    extern "C" {
        // web-sys has this overload only behind a compiler flag.
        type Timeline;

        #[wasm_bindgen(method, catch)]
        fn measure(this: &Timeline, name: &str, span: &JsValue) -> Result<(), JsValue>;
    }
    // A platform with no timeline loses only the marks.
    let _ = performance.unchecked_ref::<web_sys::Performance>().mark(name);
    let _ = performance.unchecked_ref::<Timeline>().measure(name, span);
}
