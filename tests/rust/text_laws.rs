//! What holds of every reply, however its stream is cut. The fuzzer checks this too.

use floorkeeper::voice::{Effect, Event, Options, Session, Speaker};
use floorkeeper::{Id, Utf16};

/// The draft that a reply leaves, and the pieces that go out.
#[derive(Debug, PartialEq)]
pub struct Spoken {
    pub draft: String,
    pub pieces: Vec<String>,
}

pub fn options(speakable: bool, early_clause: bool) -> Options {
    let mut options = Options::default();
    (options.speakable, options.early_clause) = (speakable, early_clause);
    options
}

/// Streams `reply` in deltas of the lengths in `cuts`, over and over, or whole if they are all 0.
pub fn speak(reply: &[u16], cuts: &[usize], options: &Options) -> Spoken {
    let id = || Id::new("id").unwrap();
    let mut events = vec![
        Event::TurnOpened { turn_id: id(), by: Some(Speaker::Assistant) },
        Event::ModelStarted { turn_id: id(), request_id: id(), early: false },
    ];
    let mut lengths = cuts.iter().filter(|&&length| length > 0).cycle();
    let mut rest = reply;
    while !rest.is_empty() {
        let (delta, later) =
            rest.split_at(lengths.next().map_or(rest.len(), |&n| n.min(rest.len())));
        let text = Utf16::from(delta.to_vec());
        events.push(Event::ModelDelta { whole: false, turn_id: id(), request_id: id(), text });
        rest = later;
    }
    events.push(Event::ModelCompleted { turn_id: id(), request_id: id(), text: None });

    let mut session = Session::new(options.clone()).unwrap();
    let effects: Vec<_> =
        events.into_iter().flat_map(|event| session.apply(event).unwrap().effects).collect();
    let draft = session.turns()[0].assistant_draft.clone().unwrap_or_default().to_string();
    let units: Vec<u16> = draft.encode_utf16().collect();
    let (mut pieces, mut offset) = (Vec::new(), 0);
    for effect in effects {
        if let Effect::Speak { text, start, end, .. } = effect {
            let (start, end) = (start as usize, end as usize);
            assert_eq!(text, String::from_utf16(&units[start..end]).unwrap());
            assert!(end - start <= 200 && !text.trim().is_empty(), "{text:?} is a piece");
            assert_skippable(&units[offset..start]);
            offset = end;
            pieces.push(text);
        }
    }
    assert_skippable(&units[offset..]);
    Spoken { draft, pieces }
}

fn assert_skippable(units: &[u16]) {
    let text = String::from_utf16(units).unwrap();
    assert!(!text.contains(|c: char| c.is_ascii_alphanumeric()), "{text:?} is never spoken");
}

/// The draft and its pieces do not depend on where the stream was cut.
pub fn assert_speaks_alike(reply: &[u16], cuts: &[usize], options: &Options) -> Spoken {
    let whole = speak(reply, &[], options);
    assert_eq!(speak(reply, cuts, options), whole, "{:?}", String::from_utf16_lossy(reply));
    whole
}
