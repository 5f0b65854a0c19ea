//! What both reducers mean by blank and long.

use crate::Error;

pub(crate) const MAX_TEXT_UNITS: usize = 100_000;
pub(crate) const TEXT_TOO_LONG: &str = "is longer than 100,000 UTF-16 units";

/// JavaScript and Rust disagree on what `trim` strips, so this is the one definition.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}' || c == '\u{200b}'
}

pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

pub(crate) fn is_blank(text: &str) -> bool {
    text.chars().all(is_space)
}

pub(crate) fn units(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

pub(crate) fn exceeds(text: &str, max_units: usize) -> bool {
    text.len() > max_units && units(text) > max_units
}

pub(crate) fn check_length(field: &str, text: &str) -> Result<(), Error> {
    if exceeds(text, MAX_TEXT_UNITS) { Err(Error::limit(field, TEXT_TOO_LONG)) } else { Ok(()) }
}

/// Han, Kana, Thai, Lao, Burmese and Khmer, with their punctuation, put no space between words.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0e00}'..='\u{0eff}'
        | '\u{1000}'..='\u{109f}'
        | '\u{1780}'..='\u{17ff}'
        | '\u{3001}'..='\u{30ff}'
        | '\u{31f0}'..='\u{31ff}'
        | '\u{3400}'..='\u{9fff}'
        | '\u{f900}'..='\u{faff}'
        | '！' | '，' | '？'
        | '\u{ff61}'..='\u{ff9f}'
        | '\u{20000}'..='\u{323af}')
}
