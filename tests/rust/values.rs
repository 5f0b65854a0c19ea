//! Ids, instants, timeouts and text.

use crate::native::read;
use crate::portable_test;
use floorkeeper::{ErrorCode, Id, Millis, Timeout, Utf16, dm, voice};
use serde_json::json;
use std::hash::{BuildHasher, RandomState};

#[portable_test]
fn an_id_has_1_to_256_utf16_units() {
    assert_eq!(Id::new(&"😀".repeat(128)).unwrap().to_string(), "😀".repeat(128));
    assert!(Id::new(&"x".repeat(256)).is_ok());
    assert_eq!(Id::new(&"😀".repeat(129)).unwrap_err().code, ErrorCode::LimitExceeded);
    assert_eq!(Id::new(&"x".repeat(257)).unwrap_err().code, ErrorCode::LimitExceeded);
    let empty = Id::new("").unwrap_err();
    assert_eq!(
        (empty.code, empty.to_string().as_str()),
        (ErrorCode::InvalidEvent, "id must not be empty")
    );
}

#[portable_test]
fn an_instant_is_finite_and_has_one_zero() {
    assert!([f64::NAN, f64::INFINITY, -8.65e15].iter().all(|&bad| Millis::new(bad).is_err()));
    assert_eq!(Millis::new(2.5).unwrap().get(), 2.5);
    let hasher = RandomState::new();
    let hash = |millis| hasher.hash_one(Millis::new(millis).unwrap());
    assert_eq!(hash(-0.0), hash(0.0));
    assert_ne!(hash(1.0), hash(0.0));
}

#[portable_test]
fn a_deadline_before_1970_is_kept() {
    let mut dm = dm::State::new(Id::new("dm").unwrap(), Default::default());
    dm.apply_at(dm::Event::RequestHuman, Millis::new(-200_000.0).unwrap()).unwrap();
    assert_eq!(dm.next_deadline().map(Millis::get), Some(-80_000.0));
}

#[portable_test]
fn a_timeout_is_positive_or_off() {
    assert_eq!(read(&json!(false)), Ok(Timeout::OFF));
    assert_eq!(read(&json!(1)), Ok(Timeout::ms(0)));
    for bad in [json!(0), json!(-0.5), json!(9e15), json!(true), json!("1"), json!(null)] {
        assert!(read::<Timeout>(&bad).unwrap_err().starts_with("must be a positive"), "{bad}");
    }
}

#[portable_test]
fn a_lone_surrogate_shows_as_a_replacement_character() {
    assert_eq!(Utf16::from(vec![0x61, 0xd83d]).to_string(), "a\u{fffd}");
}

#[portable_test]
fn a_value_of_the_wrong_type_says_what_was_expected() {
    assert!(read::<Id>(&json!(1)).unwrap_err().ends_with("expected an id"));
    assert!(read::<Utf16>(&json!(1)).unwrap_err().ends_with("expected a string"));
    assert!(read::<Timeout>(&json!([])).unwrap_err().ends_with("a number or a string"));
    let system = read::<voice::ContextOptions>(&json!({ "system": true }));
    assert_eq!(system.unwrap_err(), "must be a string or false");
}
