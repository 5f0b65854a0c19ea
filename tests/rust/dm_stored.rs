//! A stored conversation that breaks an invariant is refused, with the field at fault.

use crate::cases::Target;
use crate::native::Dm;
use crate::portable_test;
use crate::stored::{assert_refusals, patched};
use serde_json::{Value, json};

fn conversation(fields: Value) -> Value {
    patched(json!({ "format": 1, "conversationId": "dm", "options": {}, "epoch": 2 }), &fields)
}

fn send(epoch: u32) -> Value {
    json!({ "epoch": epoch, "turnId": "turn:m", "sends": 1 })
}

#[portable_test]
fn a_conversation_holds_only_the_fields_of_its_mode() {
    assert_refusals(
        &Dm,
        &conversation(json!({ "mode": "consent_required" })),
        &[
            (json!({ "format": 3 }), "is newer"),
            (json!({ "mode": "ai_generating" }), "turnId is missing"),
            (json!({ "mode": "ai_generating", "turnId": "m" }), "turnId names"),
            (json!({ "mode": "ai_generating", "turnId": "" }), "must not be empty"),
            (json!({ "mode": "moderating", "turnId": "turn:m" }), "draft is missing"),
            (json!({ "mode": "human_active" }), "agentId is missing"),
            (json!({ "mode": "handoff_pending" }), "handoffReason is missing"),
            (
                json!({ "mode": "handoff_pending", "handoffReason": "rule", "pendingAgentLabel": "A" }),
                "pendingAgentLabel ",
            ),
            (json!({ "turnId": "turn:m" }), "turnId "),
            (json!({ "agentId": "a" }), "agentId "),
            (json!({ "consent": { "epoch": 1 } }), "consent "),
            (json!({ "personNeeded": true }), "personNeeded "),
            (json!({ "deadline": 1 }), "deadline "),
            (json!({ "queuedMessageId": "m", "send": send(1) }), "queuedMessageId "),
            (json!({ "mode": "ai_ready", "queuedMessageId": "m" }), "queuedMessageId "),
            (json!({ "userMessageIds": vec!["m"; 129] }), "userMessageIds "),
            (json!({ "agentMessageIds": vec!["m"; 129] }), "agentMessageIds "),
        ],
    );
}

#[portable_test]
fn a_send_in_flight_must_fit_the_mode() {
    let draft = json!({ "turnId": "turn:m", "text": "Hello" });
    let sending =
        json!({ "mode": "bot_sending", "turnId": "turn:m", "draft": draft, "send": send(2) });
    assert_refusals(
        &Dm,
        &conversation(sending),
        &[
            (json!({ "draft": { "turnId": "turn:n" } }), "draft.turnId "),
            (json!({ "closing": { "reason": "model_recommended" } }), "valid"),
            (
                json!({ "closing": { "reason": "model_recommended" }, "queuedMessageId": "n" }),
                "closing ",
            ),
            (json!({ "draft": { "text": "x".repeat(100_001) } }), "draft.text "),
            (json!({ "send": null }), "send "),
            (json!({ "send": { "epoch": 1 } }), "send "),
            (json!({ "send": { "turnId": "turn:n" } }), "send "),
            (json!({ "send": { "sends": 0 } }), "send "),
            (json!({ "send": { "sends": 4 } }), "send "),
            (json!({ "send": { "lookups": 1 } }), "send "),
            (json!({ "mode": "delivery_unknown" }), "send "),
            (json!({ "mode": "delivery_unknown", "send": { "lookups": 4 } }), "send "),
            (json!({ "mode": "moderating", "send": { "epoch": 1 } }), "send "),
        ],
    );
    let parked = json!({ "mode": "handoff_pending", "handoffReason": "rule", "pendingAgentId": "a", "send": send(1) });
    assert_refusals(
        &Dm,
        &conversation(parked),
        &[
            (json!({ "send": null }), "send "),
            (json!({ "send": { "epoch": 2 } }), "send "),
            (json!({ "deadline": 1 }), "deadline "),
        ],
    );
}

#[portable_test]
fn a_stream_and_its_calls_must_fit_the_mode() {
    let call = |status| json!({ "callId": "c", "name": "t", "arguments": "", "approval": "user", "status": status });
    let spoken = |heard| {
        let reply = json!({ "messageId": "ai:2", "released": 5, "heard": heard });
        json!({ "call": { "callId": "k", "epoch": 1, "replies": [reply] } })
    };
    let closing = json!({ "reason": "model_recommended" });
    assert_refusals(
        &Dm,
        &conversation(json!({ "mode": "ai_generating", "turnId": "turn:m" })),
        &[
            (json!({ "mode": "ai_ready", "turnId": null, "writing": {} }), "writing "),
            (json!({ "writing": {}, "closing": closing }), "closing "),
            (json!({ "writing": {}, "calls": [call("running")] }), "calls "),
            (json!({ "writing": {}, "calls": [call("unconfirmed")] }), "calls "),
            (json!({ "mode": "ended", "turnId": null, "calls": [call("unconfirmed")] }), "calls "),
            (json!({ "calls": [call("finished")] }), "calls "),
            (json!({ "calls": vec![call("running"); 101] }), "calls is too long"),
            (spoken(5), "valid"),
            (spoken(6), "call.replies "),
            (
                json!({ "readMarks": vec![json!({ "messageId": "m", "position": 0 }); 65] }),
                "readMarks ",
            ),
            (json!({ "agentTypingUntil": 1 }), "agentTypingUntil "),
            (json!({ "optedOut": true }), "optedOut "),
            (json!({ "summary": "" }), "summary "),
        ],
    );
}

#[portable_test]
fn format_1_keeps_the_defaults_of_its_day() {
    let restored = Dm.restore(&conversation(json!({ "mode": "ended" }))).unwrap();
    let options = &restored["options"];
    assert_eq!([&options["reopenOnMessage"], &options["maxReplies"]], [false, false]);
}
