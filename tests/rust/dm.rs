//! The parts of the DM API that the conformance cases cannot reach, and its limits.

use crate::native::read;
use crate::portable_test;
use floorkeeper::dm::{self, Author, Authority, ContextMessage, Outcome, Party, Reason, State};
use floorkeeper::{Error, ErrorCode, Id};
use serde_json::{Value, json};

pub fn conversation() -> State {
    State::new(Id::new("dm").unwrap(), Default::default())
}

/// Applies an event at the current epoch, to the turn of the message `m` unless it names another.
pub fn apply(state: &mut State, kind: &str, fields: Value) -> Result<Outcome, Error> {
    let mut event =
        json!({ "type": kind, "epoch": state.epoch(), "turnId": "turn:m", "requiresHuman": false });
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    state.apply(read(&event).unwrap())
}

/// Applies an event with its `at`, `by` and `stored`.
pub fn send(state: &mut State, event: Value) -> Outcome {
    state.apply_with(&read(&event).unwrap(), &read(&event).unwrap()).unwrap()
}

#[portable_test]
fn only_a_change_of_authority_has_a_notice() {
    let mut state = conversation();
    for (kind, notice) in [
        ("USER_OPTED_OUT", None),
        ("USER_OPTED_IN", Some("ai_on")),
        ("USER_OPTED_OUT", Some("ai_off")),
        ("REQUEST_HUMAN", Some("person_requested")),
        ("HUMAN_CLAIMED", Some("person_joined")),
        ("LEASE_RENEWED", None),
        ("HUMAN_RELEASED", Some("person_left")),
        ("END", Some("ended")),
        ("REOPENED", Some("consent_required")),
    ] {
        let outcome = apply(&mut state, kind, json!({ "agentId": "a" })).unwrap();
        assert_eq!(json!(outcome.notice)["code"].as_str(), notice, "{kind}");
    }
}

#[portable_test]
fn the_outcome_says_how_a_send_ended() {
    let mut sending = conversation();
    apply(&mut sending, "USER_OPTED_IN", json!({})).unwrap();
    apply(&mut sending, "USER_MESSAGE", json!({ "messageId": "m" })).unwrap();
    apply(&mut sending, "AI_DRAFTED", json!({ "text": "Hello" })).unwrap();
    apply(&mut sending, "MODERATION_APPROVED", json!({})).unwrap();
    assert!(!json!(sending.clone().redact()).to_string().contains("Hello"));

    for (kinds, delivery) in [
        (&["BOT_DELIVERED"][..], Some(dm::Delivery::Delivered)),
        (&["BOT_SEND_FAILED"], Some(dm::Delivery::Failed)),
        (&["RECOVERED"; 3], None),
        (&["RECOVERED"; 4], Some(dm::Delivery::Unknown)),
    ] {
        let mut state = sending.clone();
        let outcomes: Vec<_> = kinds
            .iter()
            .map(|kind| apply(&mut state, kind, json!({ "retryable": false })).unwrap())
            .collect();
        assert_eq!(outcomes.last().unwrap().delivery, delivery);
    }
}

#[portable_test]
fn a_null_is_no_way_past_the_check_of_an_owner_or_an_epoch() {
    for field in ["agentId", "epoch"] {
        let released = read::<dm::Event>(&json!({ "type": "HUMAN_RELEASED", field: null }));
        assert!(released.is_err(), "{field}");
    }
}

#[portable_test]
fn new_options_hide_a_deadline() {
    let mut state = conversation();
    state.apply_at(dm::Event::RequestHuman, 0.into()).unwrap();
    state.set_options(read(&json!({ "waitMs": false })).unwrap());
    assert!(matches!(state.authority(), Authority::HandoffPending { .. }));
    assert_eq!(state.next_deadline(), None);
}

#[portable_test]
fn the_last_128_message_ids_are_remembered() {
    let mut state = conversation();
    let mut send = |number: u32| {
        let outcome = apply(&mut state, "USER_MESSAGE", json!({ "messageId": number.to_string() }));
        outcome.unwrap().rejected.map(|rejection| rejection.reason)
    };
    assert!((0..=128).all(|number| send(number).is_none()));
    assert_eq!([send(1), send(0)], [Some(Reason::Duplicate), None]);
    assert_eq!(read(&json!(state)), Ok(state));
}

#[portable_test]
fn every_text_and_the_epoch_have_a_limit() {
    let long = "x".repeat(100_001);
    for (kind, field) in [
        ("AI_DRAFTED", "text"),
        ("AI_ATTACHED", "text"),
        ("AI_HANDED_OFF", "say"),
        ("AI_HANDED_OFF", "summary"),
        ("HUMAN_CLAIMED", "agentLabel"),
    ] {
        let error =
            apply(&mut conversation(), kind, json!({ field: long, "agentId": "a" })).unwrap_err();
        assert_eq!((error.code, error.field.as_str()), (ErrorCode::LimitExceeded, field));
    }
    let mut worn = json!(conversation());
    worn["epoch"] = json!(u32::MAX);
    assert_eq!(apply(&mut read(&worn).unwrap(), "END", json!({})).unwrap_err().field, "epoch");
}

#[portable_test]
fn the_model_reads_the_newest_consented_messages() {
    let messages = [
        ("old", Author::User, true),
        ("question", Author::User, true),
        ("private", Author::User, false),
        ("agent", Author::Human, true),
        ("notice", Author::System, true),
        ("answer", Author::Ai, true),
    ]
    .map(|(text, author, consented_for_ai)| ContextMessage {
        message_id: Id::new(text).unwrap(),
        author,
        text: text.into(),
        consented_for_ai,
    });
    let texts = |maximum| -> Vec<&str> {
        dm::compile_ai_context(&messages, maximum)
            .iter()
            .map(|message| message.text.as_str())
            .collect()
    };
    assert_eq!(texts(9), ["old", "question", "answer"]);
    assert_eq!(texts(2), ["question", "answer"]);
    assert!(texts(0).is_empty());
}

fn requires_human(message: Value, rules: Value) -> Result<bool, Error> {
    dm::requires_human(&read(&message).unwrap(), &read(&rules).unwrap())
}

#[portable_test]
fn a_phrase_matches_from_the_start_of_a_word() {
    for (phrase, text, matches) in [
        ("refund", "REFUNDS, please", true),
        ("refund", "a (refund)", true),
        ("sue", "an issue", false),
        ("sue", "an issue, so I sue", true),
        ("ber", "über", false),
        (" real  person ", "a real\u{a0}\nperson", true),
        ("real person", "realperson", false),
        ("no no", "piano no no", true),
        ("STRASSE", "Straße", true),
        ("返金", "iPhone返 金して", true),
        ("iphone 返金 ok", "iPhone返金OK", true),
        ("استرداد", "والاسترداد", true),
        ("can't log in", "I can’t log in", true),
        ("can’t", "I can`t", true),
        ("réclamation", "une RECLAMATION", true),
        ("reclamation", "une re\u{301}clamation", true),
        ("hoan tien", "hoàn tiền", true),
        ("zwrot pieniedzy", "ZWROT PIENIĘDZY", true),
        ("επιστροφη", "Επιστροφή", true),
        ("επιστροφη", "Επιστροφά", false),
        ("счёт", "мой сче\u{308}т", true),
    ] {
        let matched = requires_human(json!({ "text": text }), json!({ "phrases": [phrase] }));
        assert_eq!(matched, Ok(matches), "{phrase:?} in {text:?}");
    }
}

#[portable_test]
fn a_word_matches_only_whole() {
    for (word, text, matches) in [
        ("person", "a PERSON, please", true),
        ("person", "person", true),
        ("person", "person🙏", true),
        ("person", "my personal details", false),
        ("person", "a salesperson", false),
        ("real person", "a real  person!", true),
        ("real person", "real personal", false),
        ("agent", "agenté", false),
        ("человек", "Нужен человек.", true),
        ("человек", "человеческий", false),
        ("人工", "转人工客服", true),
    ] {
        let rules: dm::EscalationRules = read(&json!({ "words": [word] })).unwrap();
        let matched = dm::requires_human(&read(&json!({ "text": text })).unwrap(), &rules);
        assert_eq!(matched, Ok(matches), "{word:?} in {text:?}");
    }
}

#[portable_test]
fn a_tag_matches_whole() {
    let tagged =
        |tag| requires_human(json!({ "text": "vip", "tags": [tag] }), json!({ "tags": ["VIP"] }));
    assert_eq!([tagged(" vip"), tagged("vips")], [Ok(true), Ok(false)]);
}

#[portable_test]
fn rules_are_checked() {
    let code = |rules| requires_human(json!({ "text": "" }), rules).map_err(|error| error.code);
    assert_eq!(code(json!({ "phrases": [" "] })), Err(ErrorCode::InvalidOptions));
    assert_eq!(code(json!({ "tags": vec!["a"; 10_000] })), Ok(false));
    assert_eq!(code(json!({ "tags": vec!["a"; 10_001] })), Err(ErrorCode::LimitExceeded));
}

/// A conversation in the queue `billing`, with a summary, that the agent `a` owns.
pub fn owned() -> State {
    let mut state = conversation();
    apply(&mut state, "USER_OPTED_IN", json!({})).unwrap();
    apply(&mut state, "USER_MESSAGE", json!({ "messageId": "m" })).unwrap();
    apply(&mut state, "AI_HANDED_OFF", json!({ "summary": "secret", "queue": "billing" })).unwrap();
    apply(&mut state, "HUMAN_CLAIMED", json!({ "agentId": "a" })).unwrap();
    state
}

pub fn agent(fields: Value) -> Party {
    Party::Agent(read(&fields).unwrap())
}

#[portable_test]
fn each_party_is_offered_only_what_they_may_do() {
    let owned = owned();
    let mut waiting = owned.clone();
    apply(&mut waiting, "HUMAN_REQUEUED", json!({ "agentId": "a" })).unwrap();
    let supervisor = json!({ "agentId": "s", "supervisor": true });
    for (state, who, actions) in [
        (
            &owned,
            json!({ "agentId": "a", "queues": [] }),
            "reply transfer release end requeue note",
        ),
        (&owned, json!({ "agentId": "b", "queues": ["billing"] }), "note"),
        (&owned, supervisor.clone(), "transfer release end requeue note"),
        (&owned, json!({ "agentId": "s", "supervisor": true, "queues": ["legal"] }), ""),
        (&waiting, json!({ "agentId": "b" }), "claim note"),
        (&waiting, json!({ "agentId": "a", "queues": ["legal"] }), ""),
        (&waiting, supervisor.clone(), "claim end requeue note"),
        (&conversation(), supervisor, "take_over end note"),
        (&conversation(), json!({ "agentId": "b", "queues": ["billing"] }), ""),
    ] {
        let view = json!(state.view_for(&agent(who.clone())));
        let offered: Vec<_> = actions.split_whitespace().collect();
        assert_eq!(view["actions"], json!({ "user": [], "agent": offered }), "{who}");
    }
    let users = json!(owned.view_for(&Party::User).actions);
    assert_eq!(users, json!({ "user": ["send", "end"], "agent": [] }));
}

#[portable_test]
fn only_an_agent_who_is_admitted_gets_the_summary() {
    let state = owned();
    for (party, gets_it) in [
        (Party::User, false),
        (agent(json!({ "agentId": "b", "queues": ["legal"] })), false),
        (Party::Agent(dm::Agent::new(Id::new("b").unwrap())), true),
    ] {
        for shown in [json!(state.view_for(&party)), json!(state.clone().redact_for(&party))] {
            assert_eq!(shown.to_string().contains("secret"), gets_it, "{party:?}");
        }
    }
    assert_eq!(state.view_for(&Party::User).queue, None);
}

#[portable_test]
fn an_opt_out_outlives_its_conversation_under_implied_consent() {
    let implied = read(&json!({ "consent": "implied" })).unwrap();
    assert_eq!(State::opted_out(Id::new("dm").unwrap(), implied).mode(), dm::Mode::ConsentRequired);
}

#[portable_test]
fn turning_implied_consent_on_overrides_no_opt_out_that_went_unrecorded() {
    let implied = read(&json!({ "consent": "implied" })).unwrap();
    let mut visited = conversation();
    for kind in ["USER_OPTED_OUT", "REQUEST_HUMAN", "HUMAN_CLAIMED"] {
        apply(&mut visited, kind, json!({ "agentId": "a" })).unwrap();
    }
    visited.set_options(implied);
    apply(&mut visited, "HUMAN_RELEASED", json!({})).unwrap();
    assert_eq!(visited.mode(), dm::Mode::ConsentRequired);

    let mut untouched = conversation();
    untouched.set_options(implied);
    assert_eq!(untouched.mode(), dm::Mode::AiReady);
}

#[portable_test]
fn turning_implied_consent_on_leaves_an_opt_out_in_force() {
    let mut state = conversation();
    for kind in ["USER_OPTED_IN", "USER_OPTED_OUT"] {
        apply(&mut state, kind, json!({})).unwrap();
    }
    state.set_options(read(&json!({ "consent": "implied" })).unwrap());
    assert_eq!(state.mode(), dm::Mode::ConsentRequired);
}

#[portable_test]
fn options_that_turn_no_policy_on_record_no_opt_out() {
    for options in [json!({}), json!({ "consent": "implied" })] {
        let options = read(&options).unwrap();
        let mut state = State::new(Id::new("dm").unwrap(), options);
        apply(&mut state, "REQUEST_HUMAN", json!({})).unwrap();
        let before = state.clone();
        state.set_options(options);
        assert_eq!(state, before);
    }
}

#[portable_test]
fn a_lease_is_renewed_a_third_of_the_way_through() {
    let mut state = owned();
    let (owner, other) = (Id::new("a").unwrap(), Id::new("b").unwrap());
    let renewal = dm::Event::LeaseRenewed { agent_id: owner.clone(), epoch: state.epoch() };
    state.apply_at(renewal, 1000.into()).unwrap();
    assert_eq!(
        [state.renewal_due(&owner), state.renewal_due(&other)],
        [Some(101_000.into()), None]
    );
}

#[portable_test]
fn the_fence_holds_back_only_a_stale_reply_of_the_ai() {
    let state = owned();
    let now = state.epoch();
    let asked = [(Author::Ai, now), (Author::Ai, now - 1), (Author::Human, 0), (Author::System, 0)];
    assert_eq!(
        asked.map(|(author, epoch)| state.may_deliver(author, epoch)),
        [true, false, true, true]
    );
}
