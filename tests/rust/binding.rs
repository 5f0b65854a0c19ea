//! The bindings, called with real JavaScript values.

use crate::cases::{LONE_SURROGATE, Outcome, Stepped, Target, matches};
use crate::conformance::assert_conforms;
use floorkeeper::wasm::debug::{log_rejection, mark_latency};
use floorkeeper::wasm::dm::DmStore;
use floorkeeper::wasm::voice::VoiceStore;
use js_sys::JSON;
use serde_json::{Value, json};
use wasm_bindgen::JsValue;
use wasm_bindgen_test::wasm_bindgen_test;

const ABSENT: JsValue = JsValue::UNDEFINED;

fn to_js(value: &Value) -> JsValue {
    JSON::parse(&value.to_string().replace(LONE_SURROGATE, "\\u")).unwrap()
}

fn from_js(value: impl Into<JsValue>) -> Value {
    let text = JSON::stringify(&value.into()).unwrap().as_string();
    text.map_or(Value::Null, |text| serde_json::from_str(&text).unwrap())
}

fn code(thrown: impl Into<JsValue>) -> String {
    from_js(thrown)["code"].as_str().expect("an error has a code").into()
}

fn eval(source: &str) -> JsValue {
    js_sys::eval(source).unwrap()
}

struct Voice;

impl Voice {
    fn load(state: &Value) -> Result<VoiceStore, String> {
        VoiceStore::restore(&to_js(state), &ABSENT, None).map_err(code)
    }

    fn snapshot(store: &VoiceStore) -> Value {
        let mut session = from_js(store.header());
        let turns: Vec<Value> = store.turns().iter().map(from_js).collect();
        let id = |turn: &Value| turn["id"].as_str().unwrap().to_owned();
        session["history"] = from_js(store.history());
        session["order"] = turns.iter().map(id).collect();
        session["turns"] = turns.into_iter().map(|turn| (id(&turn), turn)).collect();
        session
    }
}

impl Target for Voice {
    fn start(&self, _: &Value, options: &Value) -> Value {
        Self::snapshot(&VoiceStore::create(&to_js(options)).map_err(code).unwrap())
    }

    fn step(&self, state: &Value, event: &Value) -> Stepped {
        let store = Self::load(state)?;
        let applied = from_js(store.dispatch(&to_js(event), &ABSENT, false).map_err(code)?);
        let after = Self::snapshot(&store);

        // The pure step, which loads only some of the turns, must agree with the store.
        let pure = from_js(VoiceStore::step(&to_js(state), &to_js(event), false).map_err(code)?);
        let mut merged = state.clone();
        for turn in pure[2].as_array().unwrap() {
            merged["turns"][turn["id"].as_str().unwrap()] = turn.clone();
        }
        assert_eq!(
            [&pure[0], &pure[1], &merged["turns"]],
            [&applied, &after["floor"], &after["turns"]]
        );
        Ok(Outcome { state: after, applied })
    }

    fn restore(&self, state: &Value) -> Result<Value, String> {
        Ok(Self::snapshot(&Self::load(state)?))
    }

    fn view(&self, state: &Value) -> Value {
        from_js(VoiceStore::window(&to_js(state)).map_err(code).unwrap().view(0))
    }

    fn context(&self, state: &Value, options: &Value) -> Value {
        let store = Self::load(state).unwrap();
        from_js(store.context(&to_js(options), &ABSENT).map_err(code).unwrap())
    }
}

struct Dm;

impl Dm {
    fn load(state: &Value) -> Result<DmStore, String> {
        DmStore::restore(&to_js(state), &ABSENT).map_err(code)
    }
}

impl Target for Dm {
    fn start(&self, conversation_id: &Value, options: &Value) -> Value {
        let store = DmStore::create(&to_js(conversation_id), &to_js(options), None);
        from_js(store.map_err(code).unwrap().snapshot())
    }

    fn step(&self, state: &Value, event: &Value) -> Stepped {
        let store = Self::load(state)?;
        let applied = from_js(store.dispatch(&to_js(event), &ABSENT).map_err(code)?);
        Ok(Outcome { state: from_js(store.snapshot()), applied })
    }

    fn restore(&self, state: &Value) -> Result<Value, String> {
        Ok(from_js(Self::load(state)?.snapshot()))
    }

    fn view(&self, state: &Value) -> Value {
        from_js(Self::load(state).unwrap().view())
    }
}

#[wasm_bindgen_test]
fn the_voice_binding_conforms() {
    assert_conforms("voice", &Voice);
}

#[wasm_bindgen_test]
fn the_dm_binding_conforms() {
    assert_conforms("dm", &Dm);
}

#[wasm_bindgen_test]
fn a_throwing_getter_is_an_error_that_names_its_field() {
    let store = VoiceStore::create(&ABSENT).map_err(code).unwrap();
    let event =
        eval("({ type: 'USER_FINAL', turnId: 't1', get text() { throw Error('secret') } })");
    let error = from_js(store.dispatch(&event, &ABSENT, false).err().unwrap());
    matches(&error, &json!({ "code": "invalid_event", "field": "text" }), "error").unwrap();
    assert!(!error.to_string().contains("secret"));
    assert_eq!(store.turns().length(), 0);
}

#[wasm_bindgen_test]
fn debug_mode_warns_of_a_rejection() {
    eval(
        "globalThis.realWarn = console.warn; console.warn = (...all) => { globalThis.warned = all }",
    );
    log_rejection(&"floorkeeper".into(), &to_js(&json!({ "reason": "stale" })));
    let warned = from_js(eval("console.warn = realWarn; warned"));
    assert_eq!(warned, json!(["floorkeeper", { "reason": "stale" }]));
}

#[wasm_bindgen_test]
fn debug_mode_puts_a_latency_on_the_timeline() {
    let span = to_js(&json!({ "start": 5, "duration": 120 }));
    mark_latency(&eval("performance"), "stage", &span);
    let entries = from_js(eval("performance.getEntriesByName('stage')"));
    let wanted = json!([{ "entryType": "measure", "duration": 120 }, { "entryType": "mark" }]);
    matches(&entries, &wanted, "timeline").unwrap();

    // A platform with no timeline loses only the marks.
    mark_latency(&ABSENT, "stage", &span);
}
