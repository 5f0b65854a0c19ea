//! Seeded random runs of the DM reducer. A failure prints its seed.

use crate::jobs::{assert_standings, jobs_of};
use crate::laws::dm_step;
use crate::native::read;
use crate::portable_test;
use crate::random::Random;
use floorkeeper::{Id, Millis, dm};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const SEEDS: u64 = 100;
const STEPS: usize = 80;

const DRAFTING: &str = "AI_DRAFTED AI_DRAFTED MODERATION_APPROVED MODERATION_APPROVED USER_MESSAGE";
const SENDING: &str =
    "BOT_DELIVERED BOT_SEND_FAILED BOT_DELIVERY_UNKNOWN DELIVERY_RECONCILED HUMAN_CLAIMED";
const RESTING: &str =
    "USER_OPTED_IN USER_MESSAGE HUMAN_CLAIMED HUMAN_RELEASED USER_CANCELLED_REQUEST REOPENED";
const ANY_TIME: &str = "USER_OPTED_OUT USER_CANCELLED_REPLY REQUEST_HUMAN AI_FAILED AI_RECOMMENDED_HUMAN \
    MODERATION_REJECTED HUMAN_MESSAGE LEASE_RENEWED HUMAN_TRANSFERRED RECOVERED END TICK TICK";

const STREAMING: &str = "AI_DELTA AI_DELTA AI_COMPLETED AI_COMPLETED AI_HANDED_OFF AI_ACTIVE AI_STARTED \
    MODERATION_APPROVED MODERATION_APPROVED MODERATION_APPROVED CALL_REPORTED USER_MESSAGE";
const CALLING_TOOLS: &str = "TOOL_CONFIRMED TOOL_CONFIRMED TOOL_DECLINED TOOL_FINISHED TOOL_LOST";
const IN_A_CALL: &str = "CALL_STARTED CALL_REPORTED CALL_REPORTED CALL_ENDED";

/// What the call's device, or one that it has replaced, might report.
fn report(stored: &Value, random: &mut Random, now: u32) -> Value {
    let call = &stored["call"];
    let played = call["replies"].as_array().into_iter().flatten().map(|reply| {
        json!({ "messageId": reply["messageId"], "heard": random.pick(&[0, 3, 99]), "over": random.one_in(2) })
    });
    let played: Vec<Value> = played.collect();
    let ended_turn = stored.get("spokenTurn").filter(|_| random.one_in(2));
    let call_id = call["callId"].as_str().unwrap_or("c0");
    json!({ "callId": call_id, "number": now, "played": played, "endedTurn": ended_turn })
}

fn dm_event(state: &dm::State, random: &mut Random, now: u32, streams: bool) -> Value {
    let stored = json!(state);
    let kinds = match state.mode() {
        _ if random.one_in(if streams { 12 } else { 4 }) => ANY_TIME,
        _ if streams && random.one_in(12) => IN_A_CALL,
        _ if stored["calls"].is_array() && !random.one_in(3) => CALLING_TOOLS,
        dm::Mode::AiGenerating if streams => STREAMING,
        dm::Mode::AiGenerating | dm::Mode::Moderating => DRAFTING,
        dm::Mode::AiReady if random.one_in(2) => "USER_MESSAGE",
        _ if stored["send"].is_object() && !random.one_in(3) => SENDING,
        _ => RESTING,
    };
    let reply = stored.get("send").filter(|_| kinds == SENDING).unwrap_or(&stored);
    let kind = random.word(kinds);
    let approval = random.word("user user_or_person read_only granted");
    let call = json!({ "callId": format!("t{now}"), "name": "refund", "arguments": "{}", "approval": approval });
    let offset =
        &stored["writing"][if kind == "MODERATION_APPROVED" { "released" } else { "received" }];
    let mut event = json!({
        "type": kind,
        "offset": offset.as_u64().unwrap_or(0),
        "unmoderated": random.one_in(2),
        "calls": vec![call; random.below(2)],
        "callId": stored["calls"][0]["callId"].as_str().map_or(format!("c{}", now % 3), Into::into),
        "result": "Done.",
        "epoch": if random.one_in(10) { &stored["restarts"] } else { &reply["epoch"] }.as_u64().unwrap_or(0),
        "turnId": reply["turnId"].as_str().unwrap_or("turn:none"),
        "messageId": stored["unansweredMessageId"].as_str().filter(|_| random.one_in(2)).map_or(format!("m{now}"), Into::into),
        "requiresHuman": random.one_in(10),
        "text": random.pick(&["It ships on Monday.", "It ships today.", "It shipped.", " "]),
        "reason": random.word("blocked unavailable"),
        "retryable": random.one_in(2),
        "delivered": random.pick(&[Some(true), Some(false), None, None]),
        "agentId": random.word("a a a b"),
        "toAgentId": random.word("a b"),
        "takeover": random.one_in(3),
        "at": now,
    });
    if kind.starts_with("CALL_") || (stored["call"].is_object() && !random.one_in(4)) {
        event["report"] = report(&stored, random, now);
        event["revision"] = json!(now);
    }
    event
}

#[portable_test]
fn random_dm_runs_keep_the_laws() {
    let mut accepted = BTreeSet::new();
    for seed in 0..SEEDS {
        let mut random = Random::seeded(seed);
        let options = json!({ "fenced": random.one_in(2), "maxRestarts": random.below(3) });
        let mut state = dm::State::new(Id::new("dm").unwrap(), read(&options).unwrap());
        let mut jobs = Vec::new();
        let mut now = 0;
        for _ in 0..STEPS {
            now += random.pick(&[1, 100, 8_000, 50_000]);
            let mut event = dm_event(&state, &mut random, now, seed % 2 == 1);
            if event["type"] == "USER_OPTED_IN" && random.one_in(2) {
                event.as_object_mut().unwrap().remove("messageId");
            }
            let event: dm::Event = read(&event).unwrap();
            let at = (!random.one_in(10)).then(|| Millis::from(now));
            if let Some(effects) = dm_step(&mut state, &event, at) {
                accepted.insert(event.type_name());
                jobs.extend(jobs_of(&effects, &state));
                assert_standings(&jobs[jobs.len().saturating_sub(6)..], &state);
            }
        }
    }
    assert_eq!(accepted.len(), 36, "every type of event applies at least once: {accepted:?}");
}
