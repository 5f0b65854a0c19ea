//! The native twin of `replay.mjs`: reads a run from each line of input, and prints its outcomes.

use floorkeeper::{Error, dm, voice};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const STATE_EVERY: usize = 20;

fn read<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).expect("the run is well formed")
}

fn apply_voice(session: &mut voice::Session, event: &Value) -> Result<voice::Outcome, Error> {
    session.apply_at(read(event), read(&event["at"]))
}

fn apply_dm(state: &mut dm::State, event: &Value) -> Result<dm::Outcome, Error> {
    state.apply_with(&read(event), &read(event))
}

/// The reducers have the same methods, but no common trait.
macro_rules! replay {
    ($state:expr, $events:expr, $apply:ident) => {{
        let mut state = $state;
        let outcomes = $events.iter().enumerate().map(|(index, event)| {
            let applied = $apply(&mut state, event).expect("within limits");
            let mut outcome = json!({ "effects": applied.effects, "view": state.view() });
            if let Some(rejected) = applied.rejected {
                outcome["rejected"] = json!(rejected);
            }
            if (index + 1) % STATE_EVERY == 0 {
                outcome["state"] = json!(state);
            }
            outcome
        });
        outcomes.collect::<Value>()
    }};
}

fn main() {
    for line in std::io::stdin().lines() {
        let run: Value =
            serde_json::from_str(&line.expect("input is text")).expect("a line is JSON");
        let (options, events) = (&run["options"], read::<Vec<Value>>(&run["events"]));
        let outcomes = if run["reducer"] == "voice" {
            replay!(
                voice::Session::new(read(options)).expect("the options are valid"),
                events,
                apply_voice
            )
        } else {
            replay!(dm::State::new(read(&json!("dm:1")), read(options)), events, apply_dm)
        };
        println!("{outcomes}");
    }
}
