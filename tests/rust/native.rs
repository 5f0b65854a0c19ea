//! The reducers as a Rust program uses them, behind JSON.

use crate::cases::{LONE_SURROGATE, Outcome, Stepped, Target};
use floorkeeper::{Error, Millis, dm, voice};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub fn read<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    T::deserialize(value).map_err(|error| error.to_string())
}

/// An event and its time. A text with a lone surrogate becomes the list of its units.
fn read_event<Event: DeserializeOwned>(event: &Value) -> Result<(Event, Option<Millis>), String> {
    let mut event = event.clone();
    for field in event.as_object_mut().expect("an event is an object").values_mut() {
        let Some((first, rest)) = field.as_str().and_then(|text| text.split_once(LONE_SURROGATE))
        else {
            continue;
        };
        let mut units: Vec<u16> = first.encode_utf16().collect();
        for piece in rest.split(LONE_SURROGATE) {
            units.push(u16::from_str_radix(&piece[..4], 16).expect("four hex digits"));
            units.extend(piece[4..].encode_utf16());
        }
        *field = json!(units);
    }
    read(&event).ok().zip(read(&event["at"]).ok()).ok_or("invalid_event".into())
}

fn code(error: Error) -> String {
    json!(error.code).as_str().expect("a code is a string").into()
}

pub struct Voice;

impl Target for Voice {
    fn start(&self, _: &Value, options: &Value) -> Value {
        json!(voice::Session::new(read(options).unwrap()).unwrap())
    }

    fn step(&self, state: &Value, event: &Value) -> Stepped {
        let mut session: voice::Session = read(state)?;
        let applied = match read_event(event)? {
            (event, Some(at)) => session.apply_at(event, at),
            (event, None) => session.apply(event),
        };
        let voice::Outcome { effects, rejected, .. } = applied.map_err(code)?;
        let applied = json!({ "effects": effects, "rejected": rejected });
        Ok(Outcome { state: json!(session), applied })
    }

    fn restore(&self, state: &Value) -> Result<Value, String> {
        Ok(json!(read::<voice::Session>(state)?))
    }

    fn view(&self, state: &Value) -> Value {
        json!(read::<voice::Session>(state).unwrap().view())
    }

    fn context(&self, state: &Value, options: &Value) -> Value {
        json!(read::<voice::Session>(state).unwrap().compile_context(&read(options).unwrap()))
    }
}

pub struct Dm;

impl Target for Dm {
    fn start(&self, conversation_id: &Value, options: &Value) -> Value {
        json!(dm::State::new(read(conversation_id).unwrap(), read(options).unwrap()))
    }

    fn step(&self, state: &Value, event: &Value) -> Stepped {
        let mut state: dm::State = read(state)?;
        let applied = state.apply_with(&read_event(event)?.0, &read(event)?).map_err(code)?;
        Ok(Outcome { state: json!(state), applied: json!(applied) })
    }

    fn restore(&self, state: &Value) -> Result<Value, String> {
        Ok(json!(read::<dm::State>(state)?))
    }

    fn view(&self, state: &Value) -> Value {
        json!(read::<dm::State>(state).unwrap().view())
    }
}
