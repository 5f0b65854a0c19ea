//! Reads of a caller's values. A getter or a proxy may throw in any of them.

use std::cell::RefCell;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type Indexed;

    #[wasm_bindgen(method, catch, indexing_getter)]
    fn get(this: &Indexed, key: &JsValue) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_namespace = Array, js_name = isArray)]
    pub fn is_array(value: &JsValue) -> Result<bool, JsValue>;

    #[wasm_bindgen(catch, js_namespace = Object)]
    pub fn keys(object: &JsValue) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_namespace = Object, js_name = getOwnPropertyDescriptor)]
    pub fn own_property(object: &JsValue, key: &JsValue) -> Result<JsValue, JsValue>;
}

pub fn get(object: &JsValue, key: &JsValue) -> Result<JsValue, JsValue> {
    object.unchecked_ref::<Indexed>().get(key)
}

/// A field name as a JavaScript string, which is made once.
pub fn key(name: &'static str) -> &'static JsValue {
    type Entry = ((usize, usize), &'static JsValue);
    thread_local! {
        static KEYS: RefCell<Vec<Entry>> = const { RefCell::new(Vec::new()) };
    }
    let address = (name.as_ptr() as usize, name.len());
    KEYS.with_borrow_mut(|keys| {
        match keys.binary_search_by_key(&address, |(address, _)| *address) {
            Ok(index) => keys[index].1,
            Err(index) => {
                let key: &JsValue = Box::leak(Box::new(JsValue::from_str(name)));
                keys.insert(index, (address, key));
                key
            }
        }
    })
}
