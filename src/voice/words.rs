//! Comparing and joining what a recognizer wrote.

use crate::case::push_caseless;
use crate::text::{is_space, is_unspaced, joined};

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
pub(super) fn same_words(a: &str, b: &str) -> bool {
    spoken_form(a) == spoken_form(b)
}

pub(super) fn append_piece(text: &str, piece: &str) -> String {
    let touches = text.chars().next_back().is_some_and(is_unspaced)
        || piece.chars().next().is_some_and(is_unspaced);
    joined(&[text, if touches { "" } else { " " }, piece])
}
