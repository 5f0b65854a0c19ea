//! What a host tells the reducer beside an event: who sent it, and what its transcript holds.

use crate::dm::{agent, apply, conversation, owned, send};
use crate::portable_test;
use floorkeeper::Id;
use floorkeeper::dm::{Party, Reason, State};
use serde_json::{Value, json};

fn rejection(state: &State, event: &Value) -> Option<Reason> {
    send(&mut state.clone(), event.clone()).rejected.map(|rejection| rejection.reason)
}

#[portable_test]
fn a_message_that_the_transcript_holds_is_a_duplicate() {
    let mut event = json!({ "type": "USER_MESSAGE", "messageId": "old", "requiresHuman": false });
    assert_eq!(rejection(&owned(), &event), None);
    event["stored"] = json!({ "position": 0, "author": "user" });
    assert_eq!(rejection(&owned(), &event), Some(Reason::Duplicate));
}

#[portable_test]
fn an_agent_is_offered_exactly_what_is_accepted() {
    let mut waiting = owned();
    apply(&mut waiting, "HUMAN_REQUEUED", json!({ "agentId": "a" })).unwrap();
    let mut ended = owned();
    apply(&mut ended, "END", json!({})).unwrap();
    let agents = [
        json!({ "role": "agent", "agentId": "a" }),
        json!({ "role": "agent", "agentId": "b" }),
        json!({ "role": "agent", "agentId": "s", "supervisor": true }),
        json!({ "role": "agent", "agentId": "s", "supervisor": true, "queues": ["legal"] }),
    ];
    for state in [conversation(), owned(), waiting, ended] {
        for by in &agents {
            let offered = json!(state.view_for(&agent(by.clone())).actions.agent);
            for (action, kind) in [
                ("claim", "HUMAN_CLAIMED"),
                ("reply", "HUMAN_MESSAGE"),
                ("transfer", "HUMAN_TRANSFERRED"),
                ("release", "HUMAN_RELEASED"),
                ("requeue", "HUMAN_REQUEUED"),
                ("end", "END"),
                ("note", "NOTE_ADDED"),
            ] {
                let event = json!({
                    "type": kind, "by": by, "agentId": by["agentId"], "epoch": state.epoch(),
                    "messageId": "new", "toAgentId": "z",
                });
                let is_offered = offered.as_array().unwrap().contains(&json!(action));
                assert_eq!(rejection(&state, &event).is_none(), is_offered, "{event}");
            }
        }
    }
}

#[portable_test]
fn a_party_sends_only_its_own_events_under_its_own_name() {
    let (user, other) = (json!({ "role": "user" }), json!({ "role": "agent", "agentId": "b" }));
    for event in [
        json!({ "type": "HUMAN_RELEASED", "by": user }),
        json!({ "type": "RECOVERED", "by": user }),
        json!({ "type": "SUPERVISOR_ENDED", "agentId": "b", "epoch": 0, "by": other }),
        json!({ "type": "TOOL_CONFIRMED", "callId": "c", "by": other }),
        json!({ "type": "HUMAN_RELEASED", "agentId": "a", "by": other }),
    ] {
        assert_eq!(rejection(&owned(), &event), Some(Reason::Forbidden), "{event}");
    }
    assert!(Party::User.may_send("REQUEST_HUMAN") && !Party::User.may_send("AI_DRAFTED"));
}

#[portable_test]
fn an_alias_hides_the_owners_id() {
    let mut state = owned();
    state.hide_agent_id(Id::new("alias").unwrap());
    assert_eq!(json!(state)["agentId"], "alias");
}
