//! Words: comparing and joining what a recognizer wrote, and keeping those of a reply whole.

mod no_content;

use super::sentence::has_words;
use super::sentence::mark::{Mark, is_letter, run_start};
use crate::case::push_caseless;
use crate::text::{is_space, is_unspaced, joined};
use crate::utf16::{as_char, floor_to_char};
pub(crate) use no_content::{Match, backchannel, echo};

/// Leaves out signs such as `%`, `#` and `+`, which are spoken as words.
fn is_punctuation(c: char) -> bool {
    matches!(c,
        '!' | '"' | '\'' | '(' | ')' | ',' | '-' | '.' | ':' | ';' | '?' | '[' | ']'
        | '¡' | '¿' | '«' | '»' | '،' | '؛' | '؟' | '।' | '॥'
        | '\u{2010}'..='\u{2027}'
        | '、' | '。' | '\u{3008}'..='\u{3011}'
        | '！' | '（' | '）' | '，' | '．' | '：' | '；' | '？')
}

/// ASCII, Arabic, Persian, Devanagari, Thai and full-width digits.
fn is_digit(c: char) -> bool {
    matches!(c, '0'..='9' | '٠'..='٩' | '۰'..='۹' | '०'..='९' | '๐'..='๙' | '０'..='９')
}

pub(crate) fn spoken_form(text: &str) -> String {
    let mut out = String::new();
    let (mut previous, mut word_ended) = (' ', false);
    let mut rest = text.chars();
    while let Some(c) = rest.next() {
        // "1.5" is not "15", and "-5" is not "5".
        let touches_digit = is_digit(previous) || rest.clone().next().is_some_and(is_digit);
        previous = c;
        if is_space(c) {
            word_ended = !out.is_empty();
        } else if touches_digit || !is_punctuation(c) {
            if std::mem::take(&mut word_ended) {
                out.push(' ');
            }
            push_caseless(&mut out, c);
        }
    }
    out
}

/// The same words, apart from letter case and punctuation that touches no digit.
pub(crate) fn same_words(a: &str, b: &str) -> bool {
    spoken_form(a) == spoken_form(b)
}

pub(crate) fn append_piece(text: &str, piece: &str) -> String {
    let touches = text.chars().next_back().is_some_and(is_unspaced)
        || piece.chars().next().is_some_and(is_unspaced);
    joined(&[text, if touches { "" } else { " " }, piece])
}

/// `offset`, or the start of the word that it cuts. "$2" must never stand for "$24.50".
pub(crate) fn whole_words(draft: &[u16], offset: usize) -> usize {
    let offset = floor_to_char(draft, offset);
    let start = run_start(draft, offset, is_in_word);
    let mut rest = draft[offset..].iter().take_while(|&&unit| is_in_word(unit));
    // The first release's redacted logs hide spaces too behind a small x, so their words are unknown.
    if rest.any(|&unit| is_letter(unit)) && !has_only_letters(draft, &['x']) {
        start
    } else {
        offset
    }
}

fn is_in_word(unit: u16) -> bool {
    let c = as_char(unit);
    let is_break = matches!(Mark::of(unit), Mark::FirmStop | Mark::FirmComma) || c == '—';
    // Nearly all pairs are emoji or Chinese characters.
    !(is_break || is_space(c) || is_unspaced(c) || c == char::REPLACEMENT_CHARACTER)
}

/// What a redacted log writes for a letter of a script without spaces. For others it writes an x.
pub(crate) const UNSPACED_FILLER: char = '口';

/// Whether this is a redacted log's stand-in.
fn is_filler(text: &[u16]) -> bool {
    has_words(text)
        && has_only_letters(text, &['x', 'X', UNSPACED_FILLER, char::REPLACEMENT_CHARACTER])
}

fn has_only_letters(text: &[u16], letters: &[char]) -> bool {
    text.iter().all(|&unit| !is_letter(unit) || letters.contains(&as_char(unit)))
}
