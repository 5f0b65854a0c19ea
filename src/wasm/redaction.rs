//! What a redacted log of a voice session needs from the rules about text. The recorder asks after each event.

use super::Thrown;
use super::mask::mask;
use super::voice::{VoiceStore, read_voice_event};
use crate::prose::words::{self, Match};
use crate::text::is_blank;
use crate::voice::user::finals::Final;
use crate::voice::user::no_content::audio_under;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
impl VoiceStore {
    /// The mask of a turn's draft, past its first `known` units.
    #[wasm_bindgen(js_name = maskedDraft, unchecked_return_type = "string")]
    pub fn masked_draft(&self, turn_id: &str, known: usize) -> JsValue {
        let session = &self.0.borrow().session;
        let draft = session.turn(turn_id).map_or(&[][..], |turn| turn.draft());
        mask(draft, known).into()
    }

    /// How far an utterance is a backchannel: 0 not at all, 1 its start, 2 wholly.
    #[wasm_bindgen(js_name = backchannelMatch)]
    pub fn backchannel_match(&self, utterance: &str) -> u8 {
        words::backchannel(utterance, &self.0.borrow().session.options.backchannels) as u8
    }

    /// Likewise, how far the words that a turn just passed over were an echo.
    #[wasm_bindgen(js_name = echoMatch)]
    pub fn echo_match(&self, turn_id: &str, utterance: &str) -> u8 {
        let session = &self.0.borrow().session;
        let turn = session.turn(turn_id).filter(|turn| turn.partial_text.is_none());
        let audio = turn.map(|turn| audio_under(turn, &session.turns));
        audio.map_or(Match::No, |audio| words::echo(utterance, &audio.0)) as u8
    }
}

/// The form in which two utterances are compared, or nothing for a blank one.
#[wasm_bindgen(js_name = spokenForm)]
pub fn spoken_form(utterance: &str) -> JsValue {
    if is_blank(utterance) { JsValue::UNDEFINED } else { words::spoken_form(utterance).into() }
}

/// The words of a `USER_FINAL`, without what its recognizer invented.
#[wasm_bindgen(js_name = realWords)]
pub fn real_words(event: &JsValue) -> Thrown<Option<String>> {
    let (event, _) = read_voice_event(event, &JsValue::UNDEFINED)?;
    Ok(Final::of(&event).map(|said| said.words))
}
