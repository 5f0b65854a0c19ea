//! `scenario.mjs`, for a crate that depends on floorkeeper.

use floorkeeper::{Error, Id, dm, voice};
use serde_json::{Value, from_value, json};

fn interrupted_turn() -> Result<Value, Error> {
    let mut session = voice::Session::new(voice::Options::default())?;
    let (turn_id, request_id) = (Id::new("t1")?, Id::new("r1")?);
    let heard = "The 九時 train 𠮷 is on time. Shall I";
    for event in [
        json!({ "type": "USER_FINAL", "text": "Any trains?" }),
        json!({ "type": "MODEL_STARTED" }),
        json!({ "type": "MODEL_COMPLETED", "text": format!("{heard} book it?") }),
        json!({ "type": "SPEECH_PROGRESS", "heard": heard.encode_utf16().count() }),
    ] {
        let mut event = event;
        (event["turnId"], event["requestId"]) = (json!(turn_id), json!(request_id));
        session.apply(from_value(event).unwrap())?;
    }
    session.apply(voice::Event::Interrupted { turn_id })?;
    let context = session.compile_context(&voice::ContextOptions::default());
    Ok(context[1..].iter().map(|message| json!(message)["content"].take()).collect())
}

fn main() -> Result<(), Error> {
    let mut state = dm::State::new(Id::new("dm-1")?, dm::Options::default());
    let mut apply = |event: Value| state.apply(from_value(event).unwrap());
    apply(json!({ "type": "USER_OPTED_IN" }))?;
    let asked =
        apply(json!({ "type": "USER_MESSAGE", "messageId": "m1", "requiresHuman": false }))?;
    let mut late = json!(asked.effects[0]);
    (late["type"], late["text"]) = (json!("AI_DRAFTED"), json!("Too late."));
    apply(json!({ "type": "REQUEST_HUMAN" }))?;
    apply(json!({ "type": "HUMAN_CLAIMED", "agentId": "desk" }))?;
    let late_draft = apply(late)?.rejected.map(|rejection| rejection.reason);
    let status = state.view().status.text;
    println!(
        "{}",
        json!({ "context": interrupted_turn()?, "status": status, "lateDraft": late_draft })
    );
    Ok(())
}
