//! The stand-in for a reply in a redacted log.

use super::mark::{Mark, is_letter, run_start};
use super::{Break, break_before, dot};
use crate::prose::words::UNSPACED_FILLER;
use crate::text::is_unspaced;
use crate::utf16::{as_char, is_high_surrogate};

/// What stands for the unit at `at`. The stand-ins keep no letter, digit or symbol. They are cut as
/// the draft is, into pieces and into words, and `speakable` lets them through at once.
pub(crate) fn stand_in(draft: &[u16], at: usize) -> u16 {
    let follows_letter = |back| draft.get(at.wrapping_sub(back)).is_some_and(|&u| is_letter(u));
    let unit = draft[at];
    let stand_in = match (Mark::of(unit), as_char(unit)) {
        // A cut never falls inside a pair, so pairs stay pairs.
        (Mark::Letter, char::REPLACEMENT_CHARACTER) => return 0xd840,
        _ if unit & 0xf800 == 0xd800 => return if unit < 0xdc00 { 0xd83d } else { 0xde36 },
        (Mark::Letter, c) if is_unspaced(c) => UNSPACED_FILLER,
        (Mark::Letter, _) if opens_sentence(draft, at) => 'X',
        // A small letter overrules the stop before it.
        (Mark::Letter, _) => 'x',
        (Mark::Space, _) => ' ',
        (_, '.') if !dot::may_end(draft, at) && follows_letter(1) => '%',
        (_, '.') if !dot::may_end(draft, at) => '.',
        // Silence finishes neither a dot after a digit nor an ellipsis.
        (_, '.') if follows_letter(1) && dot::is_digit(draft[at - 1]) => '…',
        // `speakable` would hold a "!" back here, as the start of an image.
        (_, '.' | '!') if !follows_letter(1) => '‼',
        // One letter and a dot would be an initial.
        (_, '.') if !follows_letter(2) => '!',
        (_, '*' | ']') => ')',
        (Mark::Symbol, c) if !is_unspaced(c) && c != char::REPLACEMENT_CHARACTER => '%',
        _ => return unit,
    };
    stand_in as u16
}

/// The stand-in's first `x` is a capital too, so that small letters count.
fn opens_sentence(draft: &[u16], letter: usize) -> bool {
    let is_not_x = |unit| !is_letter(unit) || is_high_surrogate(unit) || is_unspaced(as_char(unit));
    run_start(draft, letter, is_not_x) == 0
        || matches!(break_before(draft, letter), Some((_, Break::Sentence)))
}
