use crate::cases::{Target, failures, parse};
use crate::{native, portable_test};
use serde_json::json;

/// A browser cannot list a folder, so the files are named here.
macro_rules! case_files {
    ($($name:literal,)*) => {
        const FILES: &[(&str, &str)] =
            &[$(($name, include_str!(concat!("../conformance/", $name, ".json"))),)*];
    };
}

case_files! {
    "dm",
    "dm-agents",
    "dm-call",
"dm-consent",
    "dm-delivery",
    "dm-desk",
    "dm-messages",
"dm-policies",
    "dm-reply",
    "dm-stream",
"dm-time",
"dm-tools",
    "dm-view",
    "voice",
    "voice-barge-in",
    "voice-context",
    "voice-early",
    "voice-forget",
    "voice-invented",
    "voice-lines",
    "voice-recovery",
    "voice-sentences",
    "voice-speculation",
    "voice-speech",
    "voice-time",
    "voice-tools",
    "voice-turn-taking",
    "voice-turns",
    "voice-view",
}

/// Runs every case of one reducer.
pub fn assert_conforms(reducer: &str, target: &dyn Target) {
    let files = FILES.iter().filter(|(name, _)| name.starts_with(reducer));
    let failed: Vec<_> = files.flat_map(|(_, file)| failures(&parse(file), target)).collect();
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}

#[portable_test]
fn voice_conforms() {
    assert_conforms("voice", &native::Voice);
}

#[portable_test]
fn dm_conforms() {
    assert_conforms("dm", &native::Dm);
}

#[portable_test]
fn each_kind_of_expectation_can_fail() {
    let event = json!({ "type": "USER_FINAL", "turnId": "t1", "text": "Hello" });
    for wrong in [
        json!({ "throws": "invalid_event" }),
        json!({ "rejected": true }),
        json!({ "effects": [] }),
        json!({ "effects": [{ "turnId": "t2" }] }),
        json!({ "state": { "turns": { "t1": { "userText": null } } } }),
        json!({ "outcome": { "written": {} } }),
        json!({ "view": { "floor": "user" } }),
        json!({ "erased": "Hello" }),
        json!({ "context": [["user", "Goodbye"]] }),
    ] {
        let file = json!({ "cases": [{ "name": "wrong", "steps": [[event, wrong]] }] });
        assert_eq!(failures(&file, &native::Voice).len(), 1, "{wrong}");
    }
}

#[cfg(not(target_arch = "wasm32"))]
#[test]
fn every_case_file_is_listed() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance");
    for entry in std::fs::read_dir(folder).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let Some(name) = file.strip_suffix(".json") else { continue };
        assert!(FILES.iter().any(|(listed, _)| *listed == name), "add {name} to `case_files!`");
    }
}
