//! A stored session that breaks an invariant is refused, with the field at fault.

use crate::cases::Target;
use crate::native::Voice;
use crate::portable_test;
use crate::stored::{assert_refusals, patched};
use serde_json::{Value, json};

/// A session whose one turn, `t`, has these fields.
fn session(turn: Value) -> Value {
    let is_listening = turn["phase"] == "listening";
    json!({
        "format": 1,
        "options": {},
        "floor": if is_listening { json!({ "listening": ["t"] }) } else { json!({ "answered": "t" }) },
        "order": ["t"],
        "turns": { "t": patched(json!({ "id": "t", "seq": 0 }), &turn) },
    })
}

#[track_caller]
fn assert_turn_refusals(turn: Value, rows: &[(Value, &str)]) {
    for (patch, field) in rows {
        let wanted = if *field == "valid" { "valid".into() } else { format!("turns.t.{field} ") };
        let row = (json!({ "turns": { "t": patch } }), wanted.as_str());
        assert_refusals(&Voice, &session(turn.clone()), &[row]);
    }
}

fn call(status: &str, round: u32) -> Value {
    json!({ "callId": format!("c{round}"), "name": "book", "arguments": "{}", "status": status, "round": round })
}

#[portable_test]
fn a_session_must_agree_with_its_order_and_floor() {
    let second = |phase| json!({ "u": { "id": "u", "seq": 1, "phase": phase } });
    assert_refusals(
        &Voice,
        &session(json!({ "phase": "thinking", "userText": "Hi" })),
        &[
            (json!({ "format": 0 }), "must be 1"),
            (json!({ "format": 3 }), "is newer"),
            (json!({ "order": ["t", "u"] }), "turns.u is missing"),
            (json!({ "order": [] }), "turns holds"),
            (json!({ "turns": { "t": { "seq": null } } }), "missing field `seq`"),
            (json!({ "options": { "bargIn": "pause" } }), "unknown field `bargIn`"),
            (json!({ "turns": { "t": { "ownField": [1] } } }), "valid"),
            (
                json!({ "turns": { "t": { "utterance": { "stage": "talking" } } } }),
                "turns.t.utterance ",
            ),
            (
                json!({ "turns": { "t": { "utterance": { "stage": "dismissed" } } } }),
                "turns.t.utterance ",
            ),
            (json!({ "turns": { "t": { "id": "u" } } }), "turns.t.id "),
            (json!({ "turns": { "t": { "seq": 1 } } }), "turns.t.seq "),
            (json!({ "order": ["u", "t"], "turns": second("aborted") }), "order disagrees"),
            (json!({ "floor": { "answered": null } }), "turns.t.phase "),
            (json!({ "floor": { "listening": ["t"] } }), "turns.t.phase "),
            (json!({ "floor": { "left": true } }), "turns.t.phase "),
            (json!({ "floor": { "disconnected": true } }), "turns.t.phase "),
            (json!({ "floor": { "listening": ["u"] } }), "floor.listening must"),
            (json!({ "floor": { "listening": vec!["u"; 1001] } }), "floor.listening is too long"),
            (
                json!({ "floor": { "answered": "u" }, "turns": { "t": { "phase": "aborted" } } }),
                "floor.answered must",
            ),
            (
                json!({ "floor": { "answered": null }, "turns": { "t": { "phase": "aborted" } } }),
                "floor.answered is older",
            ),
            (
                json!({ "history": [{ "role": "user", "content": "x".repeat(100_001) }] }),
                "history is longer",
            ),
        ],
    );
    assert_refusals(
        &Voice,
        &session(json!({ "phase": "listening" })),
        &[
            (json!({ "floor": { "listening": ["t", "t"] } }), "floor.listening must"),
            (json!({ "floor": { "answered": "t" } }), "floor.answered must"),
            (
                json!({ "order": ["t", "u"], "turns": second("listening"), "floor": { "listening": ["u", "t"] } }),
                "floor.listening must",
            ),
        ],
    );
}

#[portable_test]
fn a_dismissed_utterance_holds_nothing() {
    let mut valid = session(json!({ "phase": "aborted", "utterance": { "stage": "dismissed" } }));
    valid["floor"] = json!({});
    let patches = [
        json!({ "requestId": "r" }),
        json!({ "calls": [call("dropped", 0)] }),
        json!({ "rounds": ["Hi"] }),
        json!({ "userText": "Hi" }),
        json!({ "awaitsFinal": true }),
    ];
    let rows = patches.map(|patch| (json!({ "turns": { "t": patch } }), "turns.t.utterance "));
    assert_refusals(&Voice, &valid, &rows);
}

#[portable_test]
fn a_stored_utterance_cannot_commit_blank_words() {
    let holding =
        |text| json!({ "utterance": { "stage": "held", "segments": [{ "text": text }] } });
    assert_turn_refusals(
        json!({ "phase": "listening", "partialText": "Hi" }),
        &[
            (holding("Hi"), "valid"),
            (holding(" "), "utterance"),
            (json!({ "utterance": { "stage": "asked" } }), "utterance"),
        ],
    );
    let blank = json!({ "phase": "listening", "utterance": { "segments": [{ "text": " " }] } });
    let ended = Voice.step(&session(blank), &json!({ "type": "USER_SAID_NOTHING", "turnId": "t" }));
    assert_eq!(ended.unwrap().state["turns"]["t"]["userText"], Value::Null);
}

#[portable_test]
fn a_listening_turn_holds_nothing_committed() {
    assert_turn_refusals(
        json!({ "phase": "listening", "partialText": "hi" }),
        &[
            (json!({ "userText": "Hi" }), "userText"),
            (json!({ "requestId": "r" }), "reply.speculatedOn"),
            (json!({ "assistantDraft": "Hello" }), "requestId"),
            (json!({ "reply": { "completed": true } }), "requestId"),
            (json!({ "rounds": ["Hello"] }), "rounds"),
            (json!({ "calls": [call("running", 0)] }), "calls"),
            (json!({ "forgotten": true }), "forgotten"),
        ],
    );
}

#[portable_test]
fn a_reply_needs_evidence_for_what_it_committed() {
    let cut = json!({
        "phase": "aborted", "userText": "Hi", "requestId": "r", "assistantDraft": "Hello there",
        "deliveredAssistantText": "Hello", "reply": { "handedOut": 11, "heard": 5 },
    });
    assert_turn_refusals(
        cut,
        &[
            (json!({ "partialText": "hi" }), "partialText"),
            (json!({ "userText": " " }), "userText"),
            (json!({ "userText": "x".repeat(100_001) }), "userText"),
            (json!({ "awaitsFinal": true }), "userText"),
            (json!({ "failureReason": "model_error" }), "failureReason"),
            (json!({ "phase": "failed" }), "failureReason"),
            (json!({ "phase": "thinking" }), "reply"),
            (json!({ "phase": "complete" }), "reply"),
            (json!({ "phase": "speaking", "reply": { "handedOut": 0, "heard": 0 } }), "reply"),
            (json!({ "reply": { "speculatedOn": "hi" } }), "reply.speculatedOn"),
            (json!({ "reply": { "halfPair": 0xde00 } }), "reply.halfPair"),
            (json!({ "reply": { "handedOut": 12 } }), "reply"),
            (json!({ "reply": { "handedOut": 4 } }), "reply"),
            (json!({ "reply": { "heard": 4 } }), "deliveredAssistantText"),
            (json!({ "deliveredAssistantText": "" }), "deliveredAssistantText"),
            (
                json!({ "deliveredAssistantText": null, "deliveredVia": "audio" }),
                "deliveredAssistantText",
            ),
            (
                json!({ "deliveredAssistantText": "Hello there", "deliveredVia": "audio" }),
                "deliveredAssistantText",
            ),
            (json!({ "phase": "complete", "deliveredVia": "audio" }), "deliveredAssistantText"),
            (
                json!({ "phase": "complete", "deliveredVia": "text", "assistantDraft": " ", "deliveredAssistantText": " ", "reply": null }),
                "deliveredAssistantText",
            ),
        ],
    );
}

#[portable_test]
fn calls_must_fit_their_rounds_and_statuses() {
    assert_turn_refusals(
        json!({ "phase": "aborted", "rounds": [""] }),
        &[
            (json!({ "calls": [call("declined", 0), call("dropped", 1)] }), "valid"),
            (json!({ "calls": [call("declined", 1), call("declined", 0)] }), "calls"),
            (json!({ "calls": [call("declined", 2)] }), "calls"),
            (json!({ "calls": [call("held", 0)] }), "calls"),
            (json!({ "calls": [call("unconfirmed", 0)] }), "calls"),
            (json!({ "calls": [call("finished", 0)] }), "calls"),
        ],
    );
}

#[portable_test]
fn a_forgotten_turn_holds_no_text() {
    assert_turn_refusals(
        json!({ "phase": "aborted", "forgotten": true }),
        &[
            (json!({ "userText": "Hi" }), "forgotten"),
            (json!({ "requestId": "r" }), "forgotten"),
            (json!({ "rounds": ["Hello"] }), "forgotten"),
            (json!({ "calls": [call("declined", 0)] }), "forgotten"),
        ],
    );
}
