//! The crate's tests. They run natively and, compiled to wasm, in a browser.

#[cfg(all(target_arch = "wasm32", feature = "wasm-voice", feature = "wasm-dm"))]
mod binding;
mod cases;
mod conformance;
mod dm;
mod dm_properties;
mod dm_stored;
mod dm_streams;
mod history;
mod hosts;
mod jobs;
mod laws;
mod native;
mod random;
mod stored;
mod text;
mod text_laws;
mod values;
mod voice;
mod voice_properties;
mod voice_stored;
mod words;

#[cfg(not(target_arch = "wasm32"))]
use core::prelude::v1::test as portable_test;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as portable_test;

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
