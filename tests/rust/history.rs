//! Which stored messages the model may read, under each history policy.

use crate::native::read;
use crate::portable_test;
use floorkeeper::Id;
use floorkeeper::dm::History::{Conversation, WithAgents};
use floorkeeper::dm::{Author, Consent, Event, History, Provenance, State};
use serde_json::json;

/// The label of a message that the user writes after these events.
fn label_after(history: &str, kinds: &[&str]) -> Option<History> {
    let options = read(&json!({ "history": history })).unwrap();
    let mut state = State::new(Id::new("dm").unwrap(), options);
    for kind in kinds {
        let outcome = state.apply(read(&json!({ "type": kind, "agentId": "a" })).unwrap());
        assert_eq!(outcome.unwrap().rejected, None, "{kind}");
    }
    let message = Event::user_message(Id::new("m").unwrap());
    state.apply(message).unwrap().history
}

#[portable_test]
fn a_message_is_labelled_only_for_a_history_that_was_on_when_it_was_written() {
    for (kinds, labels) in [
        (&[][..], [None, None, None]),
        (&["REQUEST_HUMAN"], [None, None, Some(WithAgents)]),
        (&["REQUEST_HUMAN", "HUMAN_CLAIMED"], [None, None, Some(WithAgents)]),
        (&["USER_OPTED_IN"], [None, Some(Conversation), Some(Conversation)]),
        (&["USER_OPTED_IN", "USER_OPTED_OUT", "REQUEST_HUMAN"], [None, None, None]),
    ] {
        let found = ["consent", "conversation", "with_agents"].map(|name| label_after(name, kinds));
        assert_eq!(found, labels, "after {kinds:?}");
    }
}

/// Whether the model may read it under each history, given an opt-in at epoch 5 that named `asked`.
fn readable(message: &Provenance) -> [bool; 3] {
    let consent = Consent { epoch: 5, message_id: Some(Id::new("asked").unwrap()) };
    assert!(!message.is_consented(None, WithAgents));
    [History::Consent, Conversation, WithAgents]
        .map(|history| message.is_consented(Some(&consent), history))
}

#[portable_test]
fn the_model_reads_what_the_consent_or_the_history_covers() {
    for (id, author, epoch, label, expected) in [
        ("m", Author::User, 5, None, [true; 3]),
        ("m", Author::Ai, 6, None, [true; 3]),
        ("m", Author::User, 4, None, [false; 3]),
        ("asked", Author::User, 4, None, [true; 3]),
        ("m", Author::Ai, 4, Some(Conversation), [false, true, true]),
        ("m", Author::User, 4, Some(WithAgents), [false, false, true]),
        ("m", Author::Human, 4, Some(WithAgents), [false, false, true]),
        ("m", Author::Human, 5, None, [false; 3]),
        ("m", Author::System, 5, Some(Conversation), [false; 3]),
    ] {
        let message = Provenance::new(id, author, epoch, label);
        assert_eq!(readable(&message), expected, "{message:?}");
    }
}

#[portable_test]
fn the_model_never_reads_a_note() {
    let mut note = Provenance::new("m", Author::Human, 4, Some(WithAgents));
    note.note = true;
    assert_eq!(readable(&note), [false; 3]);
}
