//! Dots that end no sentence. A missed cut is harmless and a false one is audible, so in doubt a
//! dot ends nothing.

use super::mark::{Mark, char_before, is_letter, run_start};
use crate::case::{is_capital, is_small};
use crate::prose::words::spoken_form;
use crate::text::{is_space, is_unspaced};
use crate::utf16::{as_char, decode};

/// Titles and abbreviations that a capital may follow. One before a small letter or, if it is
/// short, before a number needs no entry.
const ABBREVIATIONS: &str = "dr mr mrs ms prof st mt sr jr vs v approx cf rev gen sen rep gov capt \
    lt sgt col messrs sept hr hrn fr nr ca bzw vgl ggf evtl inkl zzgl sog bspw dipl ing z d u mme mlle \
    ste av bd sra srta dra ud uds lic avda dña sig dott avv egr exmo dhr mevr mw drs ir bijv np ul \
    inż mgr tzw г т ул им проф см";

/// The words after which German and Danish write an ordinal, as in "am 14. März".
const BEFORE_ORDINALS: &str = "am im vom zum zur beim der die das dem den des ab bis seit und \
    montag dienstag mittwoch donnerstag freitag samstag sonntag";

/// How far into a reply a capital shows that the model uses them.
const CAPITAL_WITHIN: usize = 400;

/// Whether the text before the dot at `dot` lets it end a sentence.
pub(super) fn may_end(draft: &[u16], dot: usize) -> bool {
    let start = run_start(draft, dot, is_letter);
    let word = &draft[start..dot];
    let before = char_before(draft, start);
    let before_space = char_before(draft, start.saturating_sub(1));
    let follows_dot = before == '.' || (is_space(before) && before_space == '.');
    match word {
        // A dot that stands apart from other marks is part of a spaced ellipsis.
        [] => {
            !is_space(before) || !matches!(Mark::of(before_space as u16), Mark::Stop | Mark::Symbol)
        }
        // This is the end of a longer word, as in "isn't" or "20 °C".
        _ if matches!(before, '\'' | '’' | '°') => true,
        [_] | [_, _] if word.iter().all(|&unit| is_digit(unit)) => {
            !is_space(before) || (before != '\n' && counts_something(draft, start - 1))
        }
        &[letter] if follows_dot || (is_capital(as_char(letter)) && as_char(letter) != 'I') => {
            false
        }
        _ => !is_listed(ABBREVIATIONS, word),
    }
}

/// Whether the number after the space at `space` is neither an ordinal nor the number of a list item.
fn counts_something(draft: &[u16], space: usize) -> bool {
    let word = &draft[run_start(draft, space, is_letter)..space];
    !word.is_empty() && !is_listed(BEFORE_ORDINALS, word)
}

/// Whether the word at `next` goes on with the sentence, though a stop follows the word that ends at `end`.
pub(super) fn goes_on(draft: &[u16], end: usize, next: usize) -> bool {
    if is_digit(draft[next]) {
        // "Jan. 5", "No. 7" and "p. 12".
        let is_short = end - run_start(draft, end, is_letter) <= 3;
        let is_word = !is_digit(draft[end - 1]) && !is_unspaced(as_char(draft[end - 1]));
        return is_short && is_word && as_char(draft[end]) == '.';
    }
    let opening = &draft[..end.min(CAPITAL_WITHIN)];
    is_small(as_char(draft[next])) && opening.iter().any(|&unit| is_capital(as_char(unit)))
}

pub(super) fn is_digit(unit: u16) -> bool {
    as_char(unit).is_ascii_digit()
}

fn is_listed(list: &str, word: &[u16]) -> bool {
    let word = spoken_form(&decode(word));
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed == word.as_bytes())
}
