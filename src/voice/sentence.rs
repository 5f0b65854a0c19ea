//! Where sentences start.
//!
//! Each decision rests on one unit and the text before it, so the split cannot depend on how a
//! stream was cut, and a delta costs only its own length.

use crate::utf16::{as_char, is_space, leading_space};

const ABBREVIATIONS: [&str; 14] =
    ["Dr", "Mr", "Mrs", "Ms", "Prof", "St", "Mt", "Sr", "Jr", "vs", "e.g", "i.e", "approx", "cf"];

/// Ends a sentence with no space after it.
fn is_firm_stop(c: char) -> bool {
    matches!(c, '。' | '！' | '？' | '।' | '॥' | '؟')
}

fn is_stop(c: char) -> bool {
    matches!(c, '.' | '!' | '?') || is_firm_stop(c)
}

fn is_closer(c: char) -> bool {
    matches!(c, '"' | '\'' | ')' | ']' | '*' | '’' | '”' | '»' | '」' | '』' | '）')
}

/// `units` without the characters at its end that match.
fn without_last(mut units: &[u16], matches: fn(char) -> bool) -> &[u16] {
    while let [rest @ .., last] = units
        && matches(as_char(*last))
    {
        units = rest;
    }
    units
}

/// Whether a sentence other than the first starts at `offset`.
pub(super) fn starts_sentence(draft: &[u16], offset: usize) -> bool {
    let Some((before, [first, ..])) = draft.split_at_checked(offset) else { return false };
    if is_space(*first) {
        return false;
    }
    let written = without_last(before, crate::text::is_space);
    let gap = &before[written.len()..];
    let first = as_char(*first);
    if written.is_empty() || (gap.is_empty() && (is_stop(first) || is_closer(first))) {
        return false;
    }
    if gap.iter().any(|&unit| as_char(unit) == '\n') {
        return true;
    }
    let Some((&stop, body)) = without_last(written, is_closer).split_last() else { return false };
    match as_char(stop) {
        '.' => !gap.is_empty() && !takes_a_dot(body),
        '!' | '?' => !gap.is_empty(),
        other => is_firm_stop(other),
    }
}

/// Whether the text before a dot ends in an abbreviation, an initial or the number of a list item.
fn takes_a_dot(body: &[u16]) -> bool {
    let before_word = without_last(body, |c| c.is_ascii_alphanumeric() || c == '.');
    let word = &body[before_word.len()..];
    let previous = before_word.last().map_or('\n', |&unit| as_char(unit));
    if !(crate::text::is_space(previous) || previous.is_ascii_punctuation()) {
        return false;
    }
    let is_initial = matches!(word, [letter] if matches!(as_char(*letter), 'A'..='H' | 'J'..='Z'));
    let is_list_number = previous == '\n'
        && matches!(word.len(), 1 | 2)
        && without_last(word, |c| c.is_ascii_digit()).is_empty();
    let spells = |known: &&str| known.bytes().map(u16::from).eq(word.iter().copied());
    is_initial || is_list_number || ABBREVIATIONS.iter().any(spells)
}

/// Whether the text up to `offset`, which was handed out, is whole sentences.
pub(super) fn ends_sentence(draft: &[u16], offset: usize) -> bool {
    let next = offset + leading_space(&draft[offset..]);
    next == draft.len() || starts_sentence(draft, next)
}

/// A stand-in of the same length that splits at the same offsets, and keeps no letter or word length.
#[cfg(feature = "wasm-voice")]
pub(crate) fn mask(draft: &[u16]) -> Vec<u16> {
    const HIDDEN: u16 = b'x' as u16;
    let mut masked = Vec::new();
    for (offset, &unit) in draft.iter().enumerate() {
        let shapes_the_split = match as_char(unit) {
            '\n' => true,
            '.' => !takes_a_dot(&draft[offset.saturating_sub(16)..offset]),
            _ if is_space(unit) => masked.last() != Some(&HIDDEN),
            c => is_stop(c) || is_closer(c),
        };
        masked.push(if shapes_the_split { unit } else { HIDDEN });
    }
    masked
}
