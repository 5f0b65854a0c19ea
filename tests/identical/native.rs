//! The native twin of `replay.mjs`: reads a run from each line of input, and prints its outcomes.

use floorkeeper::{dm, voice};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const STATE_EVERY: usize = 20;

fn read<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).expect("the run is well formed")
}

/// The reducers have the same methods, but no common trait.
macro_rules! replay {
    ($state:expr, $events:expr) => {{
        let mut state = $state;
        let outcomes = $events.iter().enumerate().map(|(index, event)| {
            let applied = state.apply_at(read(event), read(&event["at"])).expect("within limits");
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
            replay!(voice::Session::new(read(options)).expect("the options are valid"), events)
        } else {
            replay!(dm::State::new(read(&json!("dm:1")), read(options)), events)
        };
        println!("{outcomes}");
    }
}
