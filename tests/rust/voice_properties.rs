//! Seeded random runs of the voice reducer. A failure prints its seed.

use crate::laws::voice_step;
use crate::native::read;
use crate::portable_test;
use crate::random::Random;
use floorkeeper::{Id, Millis, voice};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const SEEDS: u64 = 80;
const STEPS: usize = 80;

/// The events that are likely to apply in each phase, with rarer ones below.
const LISTENING: &str = "USER_PARTIAL USER_PARTIAL USER_FINAL USER_FINAL USER_SPEECH_STARTED USER_SPEECH_ENDED \
    USER_SAID_NOTHING SPECULATION_STARTED SPECULATION_STARTED MODEL_DELTA TURN_HOLD TICK";
const THINKING: &str = "MODEL_DELTA MODEL_COMPLETED MODEL_COMPLETED MODEL_ACTIVE MODEL_SILENT TOOL_REQUESTED TOOL_INVALID";
const SPEAKING: &str = "MODEL_COMPLETED SPEECH_QUEUED SPEECH_PLAYING SPEECH_STARTED SPEECH_PROGRESS \
    SPEECH_FINISHED FAILED TURN_OPENED";
const CALLING: &str = "TOOL_CONFIRMED TOOL_DECLINED TOOL_FINISHED TURN_OPENED";
const ENDED: &str = "TURN_OPENED SPEECH_STOPPED RETRY_MODEL RETRY_SPEECH TEXT_DELIVERED RECONNECTED UNMUTED \
    TURN_OPENED CONTINUE_REPLY TELL_RESULT LINE_STARTED RECOGNITION_RESTARTED USER_PARTIAL";
const RARE: &str = "USER_FINAL MODEL_STARTED TOOL_REQUESTED INTERRUPTED FAILED FORGET TICK TICK MUTED DISCONNECTED RECOVERED \
    RECOGNITION_FAILED";

/// An event with every field of every type. Those that its type lacks are never read.
fn voice_event(session: &voice::Session, random: &mut Random, now: u32) -> Value {
    let (turns, view) = (session.turns(), session.view());
    if let (Some(turn), [call, ..], true) =
        (view.listening.last(), &view.confirmations[..], random.one_in(2))
    {
        let confirmed = random.one_in(2);
        return json!({ "type": "TOOL_ANSWERED", "turnId": turn, "callId": call.call_id, "confirmed": confirmed });
    }
    let answered = view.turn_id.and_then(|id| session.turn(&id));
    let turn = answered
        .filter(|turn| if turn.phase.is_open() { !random.one_in(5) } else { random.one_in(3) })
        .or_else(|| turns.iter().rev().nth(random.pick(&[0, 0, 0, 0, 1, 2])));
    let is_open = |call: &&voice::Call| {
        matches!(call.status, voice::CallStatus::Unconfirmed | voice::CallStatus::Running)
    };
    let open_call = turn.and_then(|turn| turn.calls.iter().find(is_open));
    let kind = match turn.map(|turn| turn.phase) {
        _ if random.one_in(300) => "LEFT",
        _ if random.one_in(6) => random.word(RARE),
        _ if open_call.is_some() && random.one_in(2) => random.word(CALLING),
        Some(voice::Phase::Listening) => random.word(LISTENING),
        Some(voice::Phase::Thinking) if turn.is_some_and(|turn| turn.request_id.is_none()) => {
            "MODEL_STARTED"
        }
        Some(voice::Phase::Thinking) => random.word(THINKING),
        Some(voice::Phase::Speaking) => random.word(SPEAKING),
        _ => random.word(ENDED),
    };
    let fresh = Id::new(&format!("n{now}")).unwrap();
    let mints_request = matches!(kind, "MODEL_STARTED" | "SPECULATION_STARTED" | "RETRY_SPEECH");
    let request = turn.and_then(|turn| turn.request_id.as_ref()).filter(|_| !mints_request);
    json!({
        "type": kind,
        "turnId": turn.filter(|_| !matches!(kind, "TURN_OPENED" | "TELL_RESULT" | "LINE_STARTED")).map_or(&fresh, |turn| &turn.id),
        "requestId": request.unwrap_or(&fresh),
        "by": if random.one_in(8) { "assistant" } else { "user" },
        "text": random.pick(&["Any trains?", "any trains", "mm-hm", " ", "[Music]", "One at nine. Two 😀 at ten. ", "**Book** it?"]),
        "segmentId": random.word("s1 s2 s3"),
        "early": random.one_in(2),
        "holdMs": random.pick(&[0, 50, 2_000]),
        "interruptible": random.one_in(2),
        "unpausable": random.one_in(4),
        "heard": random.below(30),
        "end": 999,
        "callId": open_call.filter(|_| !matches!(kind, "TOOL_REQUESTED" | "TOOL_INVALID")).map_or(random.word("c1 c2"), |call| &call.call_id),
        "name": random.word("book look_up"),
        "arguments": "{}",
        "problem": "unknown_tool",
        "result": "done",
        "reason": "model_error",
        "at": now,
    })
}

/// The view offers a way on from a failure exactly when the reducer accepts it.
fn assert_offers_are_true(session: &voice::Session) {
    use voice::{Action, Event};
    let view = session.view();
    let Some(turn_id) = view.turn_id else { return };
    let fresh = Id::new("fresh").unwrap();
    let request_id = view.request_id.unwrap_or(fresh.clone());
    for (action, event) in [
        (Action::Interrupt, Event::Interrupted { turn_id: turn_id.clone() }),
        (Action::RetryModel, Event::RetryModel { turn_id: turn_id.clone() }),
        (Action::ContinueReply, Event::ContinueReply { turn_id: turn_id.clone() }),
        (Action::RetrySpeech, Event::RetrySpeech { turn_id: turn_id.clone(), request_id: fresh }),
        (Action::ShowText, Event::TextDelivered { turn_id, request_id }),
    ] {
        let is_accepted = session.clone().apply(event).unwrap().rejected.is_none();
        assert_eq!(view.actions.contains(&action), is_accepted, "{action:?}");
    }
}

#[portable_test]
fn random_voice_runs_keep_the_laws() {
    let mut accepted = BTreeSet::new();
    for seed in 0..SEEDS {
        let mut random = Random::seeded(seed);
        let options = json!({
            "bargeIn": random.word("final interrupt pause pause"),
            "interrupted": random.word("heard heard none"),
            "backchannels": ["mm-hm"],
            "readOnlyTools": ["look_up"],
            "speakable": random.one_in(2),
            "earlyClause": random.one_in(2),
            "ignoreEcho": random.one_in(2),
            "tellLateResults": true,
            "maxToolRounds": random.below(4),
            "heldReplyMs": random.pick(&[50, 120_000]),
        });
        let mut session = voice::Session::new(read(&options).unwrap()).unwrap();
        let mut now = 0;
        for _ in 0..STEPS {
            now += random.pick(&[1, 10, 100, 5_000]);
            let event: voice::Event = read(&voice_event(&session, &mut random, now)).unwrap();
            let at = (!random.one_in(10)).then(|| Millis::from(now));
            if voice_step(&mut session, &event, at).is_some() {
                accepted.insert(event.type_name());
                assert_offers_are_true(&session);
            }
        }
    }
    assert_eq!(accepted.len(), 43, "every type of event applies at least once: {accepted:?}");
}
