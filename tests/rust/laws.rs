//! What must hold of every step, from any valid state. The property tests and the fuzzers share it.

use floorkeeper::{Millis, dm, voice};
use serde::{Serialize, de::DeserializeOwned};
use std::fmt::Debug;

fn assert_restores<T: Serialize + DeserializeOwned + PartialEq + Debug>(state: &T) {
    let stored = serde_json::to_string(state).unwrap();
    match serde_json::from_str::<T>(&stored) {
        Ok(restored) => assert_eq!(&restored, state),
        Err(error) => panic!("{error}: {stored}"),
    }
}

/// Applies an event and checks the laws. Gives the effects, unless it was rejected or an error.
pub fn voice_step(
    session: &mut voice::Session,
    event: &voice::Event,
    at: Option<Millis>,
) -> Option<Vec<voice::Effect>> {
    let before = session.clone();
    let applied = match at {
        Some(at) => session.apply_at(event.clone(), at),
        None => session.apply(event.clone()),
    };
    let outcome = match applied {
        Ok(outcome) if outcome.rejected.is_none() => outcome,
        refused => {
            assert_eq!(*session, before, "a refusal changes nothing");
            assert!(refused.iter().all(|outcome| outcome.effects.is_empty()));
            return None;
        }
    };
    assert_restores(session);
    if let voice::Event::Tick { at } = event {
        assert!(session.next_deadline().is_none_or(|deadline| deadline > *at), "nothing stays due");
    }
    for turn in session.turns() {
        let earlier = before.turn(&turn.id);
        let listed: Vec<_> =
            outcome.changes.iter().filter(|change| change.turn_id == turn.id).collect();
        match listed[..] {
            [] => assert_eq!(earlier, Some(turn), "a changed turn is listed"),
            [change] => {
                assert_eq!((change.from, change.to), (earlier.map(|turn| turn.phase), turn.phase))
            }
            _ => panic!("a turn is listed once"),
        }
    }
    session.view();
    assert_well_formed_context(session);
    Some(outcome.effects)
}

/// No message is blank, and each call has one result, in order, under an id of its own.
fn assert_well_formed_context(session: &voice::Session) {
    let (mut called, mut answered) = (Vec::new(), Vec::new());
    for message in session.compile_context(&Default::default()) {
        match message {
            voice::Message::Assistant { content, tool_calls } => {
                assert!(content.map_or(!tool_calls.is_empty(), |text| !text.trim().is_empty()));
                for voice::ToolCall::Function { id, .. } in tool_calls {
                    assert!(!called.contains(&id));
                    called.push(id);
                }
            }
            voice::Message::Tool { tool_call_id, .. } => answered.push(tool_call_id),
            voice::Message::System { content } | voice::Message::User { content } => {
                assert!(!content.trim().is_empty() && called == answered);
            }
        }
    }
    assert_eq!(called, answered);
}

/// Applies an event and checks the laws. Gives the effects, unless it was rejected or an error.
pub fn dm_step(
    state: &mut dm::State,
    event: &dm::Event,
    at: Option<Millis>,
) -> Option<Vec<dm::Effect>> {
    let apply = |state: &mut dm::State| match at {
        Some(at) => state.apply_at(event.clone(), at),
        None => state.apply(event.clone()),
    };
    let before = state.clone();
    let outcome = match apply(state) {
        Ok(outcome) if outcome.rejected.is_none() => outcome,
        refused => {
            assert_eq!(*state, before, "a refusal changes nothing");
            assert!(refused.iter().all(|outcome| outcome.effects.is_empty()));
            return None;
        }
    };
    assert_restores(state);
    if let dm::Event::Tick { at } = event {
        assert!(state.next_deadline().is_none_or(|deadline| deadline > *at), "nothing stays due");
    }
    assert!(state.epoch() - before.epoch() <= 1, "the epoch rises by at most one");
    let keeps_epoch = state.epoch() == before.epoch();
    assert!(!keeps_epoch || state.view().responder == before.view().responder);

    // A replica lacks a stream's unapproved text and calls, so it cannot follow the events that release them.
    let may_release = matches!(
        event.type_name(),
        "AI_DELTA" | "AI_COMPLETED" | "AI_HANDED_OFF" | "MODERATION_APPROVED" | "CALL_REPORTED"
    );
    if !(may_release && serde_json::json!(before)["writing"].is_object()) {
        let mut replica = before.redact();
        apply(&mut replica).unwrap();
        assert_eq!(replica.redact(), state.clone().redact(), "a replica follows {event:?}");
    }
    Some(outcome.effects)
}
