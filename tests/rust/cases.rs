//! Reads and runs a file of tests/conformance, whose README gives the format.

use serde_json::{Value, json};

/// What an event did, or the code of its error.
pub type Stepped = Result<Outcome, String>;

pub struct Outcome {
    pub state: Value,
    /// The effects, any rejection, and what else the reducer says of the event.
    pub applied: Value,
}

/// One way into one reducer, with JSON on both sides.
pub trait Target {
    fn start(&self, conversation_id: &Value, options: &Value) -> Value;
    fn step(&self, state: &Value, event: &Value) -> Stepped;
    /// The state as it is read back, or why it is refused.
    fn restore(&self, state: &Value) -> Result<Value, String>;
    fn view(&self, state: &Value) -> Value;
    fn context(&self, _state: &Value, _options: &Value) -> Value {
        unimplemented!("only voice cases have a context")
    }
}

/// A Rust string cannot hold a lone surrogate, so this private-use character stands before its
/// four hex digits.
pub const LONE_SURROGATE: char = '\u{e000}';

pub fn parse(file: &str) -> Value {
    let marked = file.replace("\\ud", &format!("{LONE_SURROGATE}d"));
    serde_json::from_str(&marked).expect("the case file is JSON")
}

/// Runs every case of a parsed file, and gives the failures.
pub fn failures(file: &Value, target: &dyn Target) -> Vec<String> {
    assert!(!list(&file["cases"]).is_empty(), "the file has no cases");
    let failure = |case| run_case(file, case, target).err();
    list(&file["cases"]).iter().filter_map(failure).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn run_case(file: &Value, case: &Value, target: &dyn Target) -> Result<(), String> {
    let conversation_id = case.get("conversationId").cloned().unwrap_or(json!("dm"));
    let mut state = target.start(&conversation_id, case.get("options").unwrap_or(&json!({})));
    let prelude = case["given"].as_str().map_or(&[][..], |name| list(&file["preludes"][name]));
    for (number, step) in
        (1 - prelude.len() as i64..).zip(prelude.iter().chain(list(&case["steps"])))
    {
        state = run_step(target, state, &step[0], &step[1]).map_err(|problem| {
            format!("{}, step {number} ({}): {problem}", case["name"], step[0]["type"])
        })?;
    }
    Ok(())
}

fn run_step(
    target: &dyn Target,
    before: Value,
    event: &Value,
    wanted: &Value,
) -> Result<Value, String> {
    let stepped = target.step(&before, event);
    if let Some(code) = wanted.get("throws") {
        return matches(&json!(stepped.err()), code, "error").map(|()| before);
    }
    let Outcome { state, applied } = stepped?;
    let (effects, rejected) = (json!(list(&applied["effects"])), &applied["rejected"]);
    expect(target.restore(&state)? == state, "the state does not restore to itself")?;
    let is_rejected = rejected.is_object();
    expect(is_rejected == wanted.get("rejected").is_some(), &format!("rejected is {rejected}"))?;
    if is_rejected {
        expect(state == before && list(&effects).is_empty(), "a rejection must change nothing")?;
        matches(&rejected["eventType"], &event["type"], "rejected.eventType")?;
    }
    if wanted["rejected"].is_object() {
        matches(rejected, &wanted["rejected"], "rejected")?;
    }
    if let Some(wanted) = wanted.get("effects") {
        let typed = |effect: &Value| match effect {
            Value::String(name) => json!({ "type": name }),
            _ => effect.clone(),
        };
        matches(&effects, &list(wanted).iter().map(typed).collect(), "effects")?;
    }
    if let Some(wanted) = wanted.get("outcome") {
        matches(&applied, wanted, "outcome")?;
    }
    if let Some(wanted) = wanted.get("state") {
        matches(&state, wanted, "state")?;
    }
    if let Some(wanted) = wanted.get("view") {
        matches(&target.view(&state), wanted, "view")?;
    }
    if let Some(erased) = wanted["erased"].as_str() {
        expect(!state.to_string().contains(erased), &format!("the state still holds {erased}"))?;
    }
    if let Some(context) = wanted.get("context") {
        let options = wanted.get("contextOptions").cloned().unwrap_or(json!({}));
        let system = (options["system"] != false).then(|| json!({ "role": "system" }));
        let messages = list(context).iter().map(|message| match list(message) {
            [role, content] => json!({ "role": role, "content": content }),
            _ => message.clone(),
        });
        let wanted = system.into_iter().chain(messages).collect();
        matches(&target.context(&state, &options), &wanted, "context")?;
    }
    Ok(state)
}

fn expect(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// `wanted` is a subset of `actual`; arrays match in length, and null means absent.
pub fn matches(actual: &Value, wanted: &Value, path: &str) -> Result<(), String> {
    match (actual, wanted) {
        (Value::Object(_), Value::Object(fields)) => fields
            .iter()
            .try_for_each(|(key, field)| matches(&actual[key], field, &format!("{path}.{key}"))),
        (Value::Array(actual), Value::Array(items)) if actual.len() == items.len() => (0..items
            .len())
            .try_for_each(|at| matches(&actual[at], &items[at], &format!("{path}.{at}"))),
        (Value::Number(actual), Value::Number(wanted)) if actual.as_f64() == wanted.as_f64() => {
            Ok(())
        }
        _ if actual == wanted => Ok(()),
        _ => Err(format!("{path}: expected {wanted}, got {actual}")),
    }
}
