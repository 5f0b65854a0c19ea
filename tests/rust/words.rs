//! Matching what the user said: backchannels, echoes, and whole words of a cut reply.

use crate::native::read;
use crate::portable_test;
use floorkeeper::voice::{Phase, Session, Turn};
use serde_json::{Value, json};

fn apply(session: &mut Session, event: Value) {
    assert_eq!(session.apply(read(&event).unwrap()).unwrap().rejected, None, "{event}");
}

/// A session in which `reply` is playing, and the user has begun the turn "over".
fn talking_over(reply: &str) -> Session {
    let backchannels = ["mm-hm", "mm", "uh", "uh huh", "yeah", "OK", "I see", "so", "up", "はい"];
    let options = json!({ "bargeIn": "pause", "ignoreEcho": true, "backchannels": backchannels });
    let mut session = Session::new(serde_json::from_value(options).unwrap()).unwrap();
    for event in [
        json!({ "type": "USER_FINAL", "turnId": "t", "text": "Hi" }),
        json!({ "type": "MODEL_STARTED", "turnId": "t", "requestId": "r" }),
        json!({ "type": "MODEL_COMPLETED", "turnId": "t", "requestId": "r", "text": reply }),
        json!({ "type": "TURN_OPENED", "turnId": "over" }),
    ] {
        apply(&mut session, event);
    }
    session
}

/// Whether each of `said` cuts the reply as a partial, and as a final.
fn assert_cuts(reply: &str, said: &[&str], wanted: [bool; 2]) {
    for text in said {
        let cuts = ["USER_PARTIAL", "USER_FINAL"].map(|kind| {
            let mut session = talking_over(reply);
            apply(&mut session, json!({ "type": kind, "turnId": "over", "text": text }));
            session.turns()[0].phase == Phase::Aborted
        });
        assert_eq!(cuts, wanted, "{text}");
    }
}

const NO_CONTENT: [bool; 2] = [false, false];
const ONLY_AS_A_FINAL: [bool; 2] = [false, true];
const CONTENT: [bool; 2] = [true, true];

#[portable_test]
fn backchannels_match_in_runs_and_in_any_spelling() {
    let said =
        ["Mhm.", "mm hmm", "Mmm-hmmm", "Uh-huh", "yeah, ok, I see!", "Uh, uh huh", "はいはい。"];
    assert_cuts("Fine.", &said, NO_CONTENT);
    assert_cuts("Fine.", &["I", "yeah I", "ye", "は"], ONLY_AS_A_FINAL);
    assert_cuts("Fine.", &["yeah but", "soup", "see", "okapi", &"yeah ".repeat(300)], CONTENT);
}

#[portable_test]
fn a_grunt_that_means_no_is_never_a_backchannel() {
    assert_cuts("Fine.", &["Uh-uh", "uh uh", "Mm-mm.", "yeah, uh-uh"], CONTENT);
}

#[portable_test]
fn an_echo_repeats_four_whole_words_in_a_row() {
    let reply = "There's a train at 11 tonight. It costs sixteen euros. 九時に電車があります。";
    let echoes =
        ["there's a train at", "At 11 tonight it costs", "at 11 to night", "時に電車がありま"];
    assert_cuts(reply, &echoes, NO_CONTENT);
    let on_the_way = ["there's a train", "a train at 1", "tonight it costs six", "時に電車があり"];
    assert_cuts(reply, &on_the_way, ONLY_AS_A_FINAL);
    assert_cuts(
        reply,
        &["a train at 11 please", "rain at 11 tonight", "a train it costs"],
        CONTENT,
    );
}

/// The turn of a reply that was interrupted where its `|` stands.
fn interrupted(reply: &str) -> Turn {
    let heard = reply.encode_utf16().position(|unit| unit == u16::from(b'|'));
    let mut session = talking_over(&reply.replace('|', ""));
    let progress =
        json!({ "type": "SPEECH_PROGRESS", "turnId": "t", "requestId": "r", "heard": heard });
    apply(&mut session, progress);
    apply(&mut session, json!({ "type": "INTERRUPTED", "turnId": "t" }));
    session.turns()[0].clone()
}

#[portable_test]
fn a_word_that_was_heard_in_part_is_not_committed() {
    for (reply, committed) in [
        ("It costs $2|4.50 now.", Some("It costs")),
        ("It costs $24|.50 now.", Some("It costs")),
        ("It costs $24.50| now.", Some("It costs $24.50")),
        ("At nine|, or ten.", Some("At nine")),
        ("At nine|—or ten.", Some("At nine")),
        ("Unfor|tunately not.", None),
        ("价格是2|4元。", Some("价格是")),
        ("九時に|電車です。", Some("九時に")),
    ] {
        assert_eq!(interrupted(reply).delivered_assistant_text.as_deref(), committed, "{reply}");
    }
}

#[portable_test]
fn a_reply_is_marked_as_cut_only_inside_a_sentence() {
    for reply in ["See you|", "Done!| 🎉", "One.| Two."] {
        assert!(!interrupted(reply).cut, "{reply}");
    }
    for reply in ["See| you", "Done| 🎉!", "...| 5 are left."] {
        assert!(interrupted(reply).cut, "{reply}");
    }
}
