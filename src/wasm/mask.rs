//! A redacted log holds a reply as its mask: a text of the same length with no letter, digit or
//! symbol of the original, which the splitter cuts in the same places and `speakable` lets through at once.

use crate::prose::marks::{Mark, is_digit, is_letter, run_start};
use crate::prose::sentence::{dot_may_end, sentence_opened_by};
use crate::prose::speakable::may_name_call;
use crate::text::is_unspaced;
use crate::utf16::{as_char, decode, is_high_surrogate};

/// The mask of a DM's reply, past its first `known` units.
#[cfg(feature = "wasm-dm")]
#[wasm_bindgen::prelude::wasm_bindgen(js_name = maskReply)]
pub fn mask_reply(text: &str, known: usize) -> String {
    mask(&text.encode_utf16().collect::<Vec<_>>(), known)
}

/// The mask of `text` past its first `known` units.
pub(super) fn mask(text: &[u16], known: usize) -> String {
    decode(&(known..text.len()).map(|at| mask_unit(text, at)).collect::<Vec<_>>())
}

fn mask_unit(text: &[u16], at: usize) -> u16 {
    let follows_letter = |back| text.get(at.wrapping_sub(back)).is_some_and(|&u| is_letter(u));
    let unit = text[at];
    let masked = match (Mark::of(unit), as_char(unit)) {
        // A surrogate pair stays a pair, of a Chinese character or of an emoji.
        (Mark::Letter, char::REPLACEMENT_CHARACTER) => return 0xd840,
        _ if unit & 0xf800 == 0xd800 => return if unit < 0xdc00 { 0xd83d } else { 0xde36 },
        (Mark::Letter, c) if is_unspaced(c) => '口',
        (Mark::Letter, _) if needs_capital(text, at) => 'X',
        // `speakable` would hold back a small ASCII letter here.
        (Mark::Letter, _) if may_name_call(&text[..at]) => 'ẋ',
        (Mark::Letter, _) => 'x',
        (Mark::Space, _) => ' ',
        // The mask hides why a dot ends nothing, so such a dot becomes a symbol.
        (_, '.') if !dot_may_end(text, at) && follows_letter(1) => '%',
        (_, '.') if !dot_may_end(text, at) => '.',
        // Like a dot after a digit, an ellipsis ends a sentence but never looks finished.
        (_, '.') if follows_letter(1) && is_digit(text[at - 1]) => '…',
        // `speakable` would hold back a "!" here, as the start of an image.
        (_, '.' | '!') if !follows_letter(1) => '‼',
        // One letter and a dot would be an initial.
        (_, '.') if !follows_letter(2) => '!',
        (_, '*' | ']') => ')',
        (Mark::Symbol, c) if is_unspaced(c) => '〒',
        (Mark::Symbol, c) if c != char::REPLACEMENT_CHARACTER => '%',
        _ => return unit,
    };
    masked as u16
}

/// A sentence's first letter is a capital. So is the mask's first `x`, because only in a text with
/// capitals does a small letter keep a sentence going.
fn needs_capital(text: &[u16], letter: usize) -> bool {
    let is_not_x = |unit| !is_letter(unit) || is_high_surrogate(unit) || is_unspaced(as_char(unit));
    run_start(text, letter, is_not_x) == 0 || sentence_opened_by(text, letter).is_some()
}
