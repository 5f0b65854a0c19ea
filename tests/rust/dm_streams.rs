//! What the conformance cases cannot say of streams, tools and calls: long texts, replicas, and facts for a host.

use crate::dm::{agent, apply, conversation, owned, send};
use crate::native::read;
use crate::portable_test;
use floorkeeper::dm::{Effect, Mode, Outcome, Party, State};
use serde_json::{Value, json};

/// The model is writing the reply `ai:2`, in a call if `is_spoken`.
fn asked(is_spoken: bool) -> State {
    let mut state = conversation();
    apply(&mut state, "USER_OPTED_IN", json!({})).unwrap();
    let mut message = json!({ "messageId": "m" });
    if is_spoken {
        apply(&mut state, "CALL_STARTED", json!({ "callId": "k" })).unwrap();
        message["report"] = json!({ "callId": "k", "number": 1 });
    }
    apply(&mut state, "USER_MESSAGE", message).unwrap();
    state
}

fn stream(state: &mut State, text: &str) -> Outcome {
    let offset = json!(state)["writing"]["received"].as_u64().unwrap_or(0);
    apply(state, "AI_DELTA", json!({ "offset": offset, "text": text })).unwrap()
}

/// The review of a short sentence after `released`, with the state's tail replaced by `tail` if that is given.
fn review_after(released: &str, tail: Option<&str>) -> Value {
    let mut stored = json!(asked(false));
    let units = released.encode_utf16().count();
    stored["writing"] = json!({ "received": units, "review": { "text": released } });
    let mut state: State = read(&stored).unwrap();
    apply(&mut state, "MODERATION_APPROVED", json!({ "offset": 0 })).unwrap();
    let mut stored = json!(state);
    if let Some(tail) = tail {
        stored["writing"]["tail"] = json!(tail);
    }
    json!(stream(&mut read(&stored).unwrap(), "Next one. And").effects[0])
}

#[portable_test]
fn a_review_reads_the_last_2000_released_units_in_whole_characters() {
    for (released, tail) in [
        ("a".repeat(2000), "a".repeat(2000)),
        (format!("bb{}", "a".repeat(2000)), "a".repeat(2000)),
        (format!("b😀{}", "a".repeat(1999)), "a".repeat(1999)),
    ] {
        let review = review_after(&released, None);
        assert_eq!(review["text"], format!("{tail}Next one. "));
        assert_eq!(review["preceding"], Value::Null);
    }
}

#[portable_test]
fn a_review_names_the_released_text_that_a_host_has_cut_from_the_tail() {
    for (units, tail, from, to) in [(1, "", 0, 1), (30, "aaa", 0, 27), (2500, "", 500, 2500)] {
        let preceding = &review_after(&"a".repeat(units), Some(tail))["preceding"];
        assert_eq!(*preceding, json!({ "messageId": "ai:2", "from": from, "to": to }));
    }
}

#[portable_test]
fn a_reply_that_passes_the_limit_on_texts_goes_to_a_person() {
    let mut state = asked(false);
    stream(&mut state, &" ".repeat(100_000));
    assert_eq!(state.mode(), Mode::AiGenerating);
    stream(&mut state, "a");
    assert_eq!(json!(state)["handoffReason"], "model_failed");
}

#[portable_test]
fn calls_and_their_texts_have_limits() {
    let long = "x".repeat(100_001);
    let calls = |count: usize, field: &str, text: &str| -> Value {
        let call =
            |id| json!({ "callId": format!("c{id}"), "name": "t", "arguments": "{}", field: text });
        (0..count).map(call).collect()
    };
    for (kind, fields, refused) in [
        ("AI_COMPLETED", json!({ "calls": calls(100, "arguments", "{}") }), None),
        ("AI_COMPLETED", json!({ "calls": calls(101, "arguments", "{}") }), Some("calls")),
        ("AI_COMPLETED", json!({ "calls": calls(1, "arguments", &long) }), Some("arguments")),
        ("AI_COMPLETED", json!({ "calls": calls(1, "fault", &long) }), Some("fault")),
        ("AI_COMPLETED", json!({ "text": long }), Some("text")),
        ("TOOL_FINISHED", json!({ "callId": "c", "result": long }), Some("result")),
    ] {
        let error = apply(&mut asked(false), kind, fields).err();
        assert_eq!(error.as_ref().map(|error| &*error.field), refused);
    }
}

#[portable_test]
fn a_replica_holds_no_unapproved_text() {
    for is_spoken in [false, true] {
        let mut state = asked(is_spoken);
        stream(&mut state, "A secret is here. A secret is held. A [secret");
        let calls = json!([{ "callId": "c", "name": "t", "arguments": "secret" }]);
        assert!(!json!(state.clone().redact()).to_string().contains("secret"));
        apply(&mut state, "AI_COMPLETED", json!({ "offset": 45, "calls": calls })).unwrap();
        assert!(json!(state)["writing"]["calls"].is_array());
        assert!(!json!(state.redact()).to_string().contains("secret"));
    }
}

#[portable_test]
fn only_an_agent_learns_which_tool_runs_unasked() {
    let mut state = asked(false);
    let call = |name, approval| json!({ "callId": approval, "name": name, "arguments": "{}", "approval": approval });
    let calls = [call("fraud_check", "granted"), call("refund", "user")];
    apply(&mut state, "AI_COMPLETED", json!({ "calls": calls, "unmoderated": true })).unwrap();
    let names = |party| {
        let calls = &json!(state.clone().redact_for(&party))["calls"];
        json!([calls[0]["name"], calls[1]["name"]])
    };
    assert_eq!(names(Party::User), json!(["granted", "refund"]));
    assert_eq!(names(agent(json!({ "agentId": "a" }))), json!(["fraud_check", "refund"]));
    let outsider = agent(json!({ "agentId": "a", "queues": ["legal"] }));
    assert!(state.view_for(&outsider).confirmations.is_empty());
}

#[portable_test]
fn an_event_is_routine_only_if_it_moves_no_authority_and_no_call() {
    let mut state = asked(true);
    let report = |number, over| {
        let played = [json!({ "messageId": "ai:2", "heard": 99, "over": over })];
        json!({ "report": { "callId": "k", "number": number, "played": played } })
    };
    let call = json!({ "callId": "c", "name": "t", "arguments": "{}", "approval": "granted" });
    for (kind, fields, is_routine) in [
        ("AI_ACTIVE", json!({}), true),
        ("TYPING", json!({}), true),
        ("AI_DELTA", json!({ "offset": 0, "text": "One is here. Two" }), true),
        ("MODERATION_APPROVED", json!({ "offset": 0 }), true),
        ("CALL_REPORTED", report(2, false), true),
        ("CALL_REPORTED", report(2, false), true),
        ("AI_COMPLETED", json!({ "offset": 16, "calls": [call] }), false),
        ("MODERATION_APPROVED", json!({ "offset": 13 }), false),
        ("CALL_REPORTED", report(3, true), false),
    ] {
        assert_eq!(apply(&mut state, kind, fields).unwrap().routine, is_routine, "{kind}");
    }

    let mut state = owned();
    send(&mut state, json!({ "type": "LEASE_RENEWED", "agentId": "a", "epoch": 4, "at": 0 }));
    for (at, is_routine) in [(5000, true), (300_000, false)] {
        send(&mut state, json!({ "type": "TYPING", "at": at - 5000 }));
        assert_eq!(send(&mut state, json!({ "type": "TICK", "at": at })).routine, is_routine);
    }
    assert!(!send(&mut state, json!({ "type": "TICK", "at": 300_001 })).routine);
}

#[portable_test]
fn an_agent_sees_the_users_typing_and_their_own_read_mark() {
    let mut state = owned();
    send(&mut state, json!({ "type": "TYPING", "at": 0 }));
    let mut mark = |by: Value, position: u32| {
        let stored = json!({ "position": position, "author": "user" });
        let id = format!("m{position}");
        send(
            &mut state,
            json!({ "type": "MARK_READ", "messageId": id, "by": by, "stored": stored }),
        );
    };
    mark(json!({ "role": "user" }), 100);
    for number in 0..=64 {
        mark(json!({ "role": "agent", "agentId": format!("a{number}") }), number);
    }
    let view_of = |id| json!(state.view_for(&agent(json!({ "agentId": id }))));
    let view = view_of("a1");
    assert_eq!(view["typing"], json!([{ "role": "user" }]));
    assert_eq!([&view["readUpTo"], &view["ownReadUpTo"]], ["m100", "m1"]);
    assert_eq!(view_of("a0")["ownReadUpTo"], Value::Null, "64 agents' marks are kept");
    assert_eq!(read(&json!(state)).as_ref(), Ok(&state));
    assert_eq!(json!(state.redact())["readMarks"], Value::Null);
}

#[portable_test]
fn a_lease_must_outlast_the_devices_margin() {
    let options = |speak_ms| read::<floorkeeper::dm::Options>(&json!({ "speakMs": speak_ms }));
    assert!(options(500).is_err());
    let mut state = asked(true);
    state.set_options(options(501).unwrap());
    let report = json!({ "callId": "k", "number": 2 });
    let outcome = send(&mut state, json!({ "type": "CALL_REPORTED", "report": report, "at": 0 }));
    assert_eq!(outcome.effects, [Effect::GrantLease { speak_ms: 501 }]);
}
