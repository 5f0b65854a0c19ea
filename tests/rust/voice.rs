//! The parts of the voice API that the conformance cases cannot reach, and its limits.

use crate::native::read;
use crate::portable_test;
use floorkeeper::voice::{ContextOptions, Event, LatencyName, Message, Outcome, Session};
use floorkeeper::{Error, ErrorCode, Id};
use serde_json::{Value, json};

/// Applies an event, to the turn `t` and the request `r` unless it names others.
fn apply(session: &mut Session, kind: &str, fields: Value) -> Result<Outcome, Error> {
    let mut event =
        json!({ "type": kind, "turnId": "t", "requestId": "r", "callId": "c", "name": "book" });
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    session.apply(read(&event).unwrap())
}

#[track_caller]
fn accept(session: &mut Session, kind: &str, fields: Value) {
    assert_eq!(apply(session, kind, fields).unwrap().rejected, None);
}

#[track_caller]
fn assert_past_limit(session: &mut Session, kind: &str, fields: Value, field: &str) {
    let before = session.clone();
    let error = apply(session, kind, fields).unwrap_err();
    assert_eq!((error.code, error.field.as_str()), (ErrorCode::LimitExceeded, field));
    assert!(*session == before, "an error changes nothing");
}

fn empty() -> Session {
    Session::new(Default::default()).unwrap()
}

fn thinking() -> Session {
    let mut session = empty();
    accept(&mut session, "USER_FINAL", json!({ "text": "Hi" }));
    accept(&mut session, "MODEL_STARTED", json!({}));
    session
}

fn id(number: usize) -> Id {
    Id::new(&format!("{number:06}")).unwrap()
}

#[portable_test]
fn a_transcript_joins_the_rounds_that_were_heard() {
    let mut session = thinking();
    assert_eq!(session.turns()[0].transcript().assistant_text, None);
    accept(&mut session, "TOOL_REQUESTED", json!({ "arguments": "{}" }));
    accept(&mut session, "MODEL_COMPLETED", json!({ "text": "One moment. " }));
    accept(&mut session, "SPEECH_FINISHED", json!({}));
    accept(&mut session, "TOOL_DECLINED", json!({}));
    accept(&mut session, "MODEL_STARTED", json!({ "requestId": "r2" }));
    accept(&mut session, "MODEL_COMPLETED", json!({ "requestId": "r2", "text": "Not booked." }));
    accept(&mut session, "SPEECH_PROGRESS", json!({ "requestId": "r2", "heard": 3 }));
    accept(&mut session, "INTERRUPTED", json!({}));
    assert_eq!(
        json!(session.turn("t").unwrap().transcript()),
        json!({ "id": "t", "seq": 0, "phase": "aborted", "userText": "Hi", "assistantText": "One moment. Not", "cut": true, "forgotten": false })
    );
}

#[portable_test]
fn an_outcome_lists_the_latencies_that_it_ended() {
    let mut session = empty();
    session.apply(Event::TurnOpened { turn_id: id(0), by: None }).unwrap();
    let ended = Event::UserSpeechEnded { turn_id: id(0), silent_ms: None, segment_id: None };
    session.apply_at(ended, 100.into()).unwrap();
    let outcome = session.apply_at(Event::user_final(id(0), "Hi"), 350.into());
    let [latency] = &outcome.unwrap().latencies[..] else { panic!("one latency") };
    assert_eq!((latency.name, latency.ms.get()), (LatencyName::Recognition, 250.0));
}

#[portable_test]
fn new_options_hide_a_deadline_and_keep_the_history() {
    let options = json!({ "history": [{ "role": "user", "content": "Earlier" }] });
    let mut session = Session::new(read(&options).unwrap()).unwrap();
    session.apply_at(Event::TurnOpened { turn_id: id(0), by: None }, 0.into()).unwrap();
    session.set_options(read(&json!({ "listeningMs": false })).unwrap()).unwrap();
    assert_eq!(session.next_deadline(), None);

    let options: ContextOptions = read(&json!({ "system": "Be brief." })).unwrap();
    assert_eq!(
        session.compile_context(&options),
        [
            Message::System { content: "Be brief.".into() },
            Message::User { content: "Earlier".into() }
        ]
    );
}

#[portable_test]
fn a_reused_call_id_takes_the_number_of_its_turn() {
    let mut session = empty();
    for turn in (0..=120).map(id) {
        accept(&mut session, "USER_FINAL", json!({ "turnId": turn, "text": "Hi" }));
        accept(&mut session, "MODEL_STARTED", json!({ "turnId": turn }));
        accept(&mut session, "TOOL_REQUESTED", json!({ "turnId": turn, "arguments": "{}" }));
        accept(&mut session, "TOOL_DECLINED", json!({ "turnId": turn }));
    }
    let context = json!(session.compile_context(&Default::default()));
    for turn in [1, 9, 10, 120] {
        assert_eq!(context[3 * turn + 3]["tool_call_id"], format!("c_{turn}"));
    }
}

#[portable_test]
fn an_utterance_may_answer_a_waiting_call_unless_it_is_an_echo() {
    let mut session = Session::new(read(&json!({ "ignoreEcho": true })).unwrap()).unwrap();
    accept(&mut session, "USER_FINAL", json!({ "text": "Book it" }));
    accept(&mut session, "MODEL_STARTED", json!({}));
    accept(&mut session, "MODEL_DELTA", json!({ "text": "Say yes to book the train." }));
    accept(&mut session, "TOOL_REQUESTED", json!({ "arguments": "{}" }));
    accept(&mut session, "TURN_OPENED", json!({ "turnId": "u" }));
    let answer = |text| session.spoken_answer(&Event::user_final(Id::new("u").unwrap(), text));
    assert_eq!([answer("yes"), answer("say yes to book")], [Some("yes".into()), None]);
}

/// A session whose reply asks a question, over which the turn `u` has opened.
fn talked_over() -> Session {
    let options = json!({ "bargeIn": "pause", "backchannels": ["ok"] });
    let mut session = Session::new(read(&options).unwrap()).unwrap();
    accept(&mut session, "USER_FINAL", json!({ "text": "Any trains?" }));
    accept(&mut session, "MODEL_STARTED", json!({}));
    accept(&mut session, "MODEL_COMPLETED", json!({ "text": "Shall I book it?" }));
    let opened = read(&json!({ "type": "TURN_OPENED", "turnId": "u" })).unwrap();
    session.apply_at(opened, 0.into()).unwrap();
    session
}

/// The session as it opens when it was stored without this field of the turn `u`.
fn restored_without(session: &Session, field: &str) -> Session {
    let mut stored = json!(session);
    stored["turns"]["u"].as_object_mut().unwrap().remove(field).unwrap();
    read(&stored).unwrap()
}

#[portable_test]
fn a_pause_that_was_stored_without_its_utterance_keeps_its_time_to_resume() {
    let mut session = restored_without(&talked_over(), "utterance");
    accept(&mut session, "UNMUTED", json!({}));
    assert_eq!(session.next_deadline(), Some(2000.into()));
}

#[portable_test]
fn an_answer_whose_words_were_not_stored_commits_nothing() {
    let mut session = talked_over();
    accept(&mut session, "USER_FINAL", json!({ "turnId": "u", "text": "ok" }));
    let mut session = restored_without(&session, "partialText");
    accept(&mut session, "SPEECH_FINISHED", json!({}));
    assert_eq!(json!(session)["turns"]["u"]["phase"], "aborted");
}

#[portable_test]
fn a_run_of_backchannels_has_content_past_1000_letters() {
    for (count, has_content) in [(500, false), (501, true)] {
        let mut session = talked_over();
        accept(&mut session, "USER_FINAL", json!({ "turnId": "u", "text": "ok ".repeat(count) }));
        assert_eq!(session.turn("u").unwrap().user_text.is_some(), has_content);
    }
}

#[portable_test]
fn every_text_has_a_limit() {
    let long = "x".repeat(100_001);
    for (kind, field) in [
        ("USER_PARTIAL", "text"),
        ("USER_FINAL", "text"),
        ("MODEL_DELTA", "text"),
        ("MODEL_COMPLETED", "text"),
        ("TOOL_REQUESTED", "arguments"),
        ("TOOL_FINISHED", "result"),
        ("FAILED", "reason"),
    ] {
        assert_past_limit(&mut thinking(), kind, json!({ field: long }), field);
    }
    let error = Session::new(read(&json!({ "backchannels": [long] })).unwrap()).unwrap_err();
    assert_eq!(error.field, "backchannels");
}

#[portable_test]
fn text_that_adds_up_has_the_same_limit() {
    let mut session = thinking();
    accept(&mut session, "MODEL_DELTA", json!({ "text": "x".repeat(99_998) }));
    accept(&mut session, "MODEL_DELTA", json!({ "text": "xx" }));
    assert_past_limit(&mut session, "MODEL_DELTA", json!({ "text": "x" }), "text");

    accept(&mut session, "USER_FINAL", json!({ "text": "x".repeat(99_997), "segmentId": "s1" }));
    assert_past_limit(
        &mut session,
        "USER_FINAL",
        json!({ "text": "x", "segmentId": "s2" }),
        "text",
    );
}

#[portable_test]
fn a_turn_holds_1000_calls() {
    let mut session = thinking();
    for call_id in (0..1_000).map(id) {
        accept(&mut session, "TOOL_REQUESTED", json!({ "callId": call_id, "arguments": "{}" }));
    }
    assert_past_limit(&mut session, "TOOL_REQUESTED", json!({ "arguments": "{}" }), "turnId");
}

#[portable_test]
fn a_session_holds_1000_listening_turns() {
    let mut session = empty();
    for turn_id in (0..1_000).map(id) {
        session.apply(Event::TurnOpened { turn_id, by: None }).unwrap();
    }
    assert_past_limit(&mut session, "TURN_OPENED", json!({}), "turnId");
}

#[portable_test]
fn a_session_holds_100_000_turns_beside_its_misfires() {
    let mut session = empty();
    for turn_id in (100_000..100_010).map(id) {
        session.apply(Event::TurnOpened { turn_id: turn_id.clone(), by: None }).unwrap();
        session.apply(Event::UserSaidNothing { turn_id }).unwrap();
    }
    for turn_id in (0..100_000).map(id) {
        session.apply(Event::user_final(turn_id, "Hi")).unwrap();
    }
    let error = apply(&mut session, "TURN_OPENED", json!({})).unwrap_err();
    assert_eq!(error.code, ErrorCode::LimitExceeded);
}
