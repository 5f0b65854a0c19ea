//! Marks within a line: emphasis, links, images, addresses, escapes and emoji.

use super::{Reader, Rewrite};
use crate::text::{is_space, is_unspaced};

/// How far apart the two marks of emphasis, or the brackets of a link, may be.
const MAX_SPAN: usize = 200;

fn drop_if(is_mark: bool, length: usize) -> Option<Rewrite> {
    Some(if is_mark { Rewrite::Drop(length) } else { Rewrite::Keep(length) })
}

/// An opening mark goes at once, so that emphasis never holds speech back.
pub(super) fn emphasis(reader: &Reader) -> Option<Rewrite> {
    let mark = reader.peek(0)?;
    let length = reader.run_end(0, mark)?;
    let (before, after) = (reader.before(1), reader.peek(length)?);
    if length > 1 {
        let joins = if mark == '_' { char::is_ascii_alphanumeric } else { char::is_ascii_digit };
        let stands_alone = is_space(before) && is_space(after);
        return drop_if(!(stands_alone || (joins(&before) && joins(&after))), length);
    }
    let was_opened = || {
        (2..MAX_SPAN).take_while(|&back| reader.before(back) != '\n').any(|back| {
            let before = reader.before(back + 1);
            reader.before(back) == mark && before != mark && opens(before, reader.before(back - 1))
        })
    };
    let closes = !is_space(before) && !after.is_ascii_alphanumeric() && was_opened();
    drop_if(closes || opens(before, after), 1)
}

/// Whether a single mark between these two starts emphasis, unlike those in "2*3" and "*.txt".
fn opens(before: char, after: char) -> bool {
    let starts_word = is_space(before)
        || is_unspaced(before)
        || matches!(before, '(' | '[' | '"' | '“' | '*' | '_' | '|' | '—');
    starts_word && !is_space(after) && after != '.'
}

/// Keeps only the words of a link, and nothing of an image. Other brackets may be meant for the voice.
pub(super) fn link(reader: &Reader) -> Option<Rewrite> {
    match reader.peek(0)? {
        // After a word it ends a sentence, which must not wait for more text.
        '!' if !is_space(reader.before(1)) && reader.before(1) != '[' => Some(Rewrite::Keep(1)),
        '!' => drop_if(reader.spells(1, "[")? && label_end(reader, 1)? > 0, 1),
        '[' => match label_end(reader, 0)? {
            end @ 1.. if reader.before(1) == '!' => Some(Rewrite::Drop(end)),
            end => drop_if(end > 0, 1),
        },
        _ if reader.spells(1, "(")? => target_end(reader).map(Rewrite::Drop),
        _ => Some(Rewrite::Keep(1)),
    }
}

/// Where the "](" of the link stands that opens at `open`, or 0 if that is no link.
fn label_end(reader: &Reader, open: usize) -> Option<usize> {
    let mut depth = 0;
    for place in open..open + MAX_SPAN {
        match reader.peek(place)? {
            '[' => depth += 1,
            ']' if depth > 1 => depth -= 1,
            ']' if reader.spells(place + 1, "(")? => return Some(place),
            ']' | '\n' => break,
            _ => {}
        }
    }
    Some(0)
}

/// The length of `](target "title")`. One that never closes ends with its word.
fn target_end(reader: &Reader) -> Option<usize> {
    let (mut depth, mut has_title) = (0, false);
    for place in 1..MAX_SPAN {
        match reader.peek(place)? {
            '(' => depth += 1,
            ')' if depth > 1 => depth -= 1,
            ')' => return Some(place + 1),
            ' ' if has_title || reader.spells(place + 1, "\"")? => has_title = true,
            ' ' | '\n' => return Some(place),
            _ => {}
        }
    }
    let end =
        reader.search(MAX_SPAN, &|place| Some(matches!(reader.peek(place)?, ')' | ' ' | '\n')))?;
    Some(end + usize::from(reader.peek(end)? == ')'))
}

/// Says only the host of a web address. One in a tag's attribute is meant for the voice.
pub(super) fn address(reader: &Reader) -> Option<Rewrite> {
    let is_word_start = !reader.before(1).is_ascii_alphanumeric() && reader.before(2) != '=';
    let mut host = match () {
        () if is_word_start && reader.spells(0, "https://")? => 8,
        () if is_word_start && reader.spells(0, "http://")? => 7,
        () => return Some(Rewrite::Keep(1)),
    };
    let mut length = reader.search(host, &|place| {
        let c = reader.peek(place)?;
        let is_mark =
            matches!(c, '<' | '>' | '"' | ']' | '`' | '|' | '”' | char::REPLACEMENT_CHARACTER);
        Some(is_mark || is_space(c) || is_unspaced(c))
    })?;
    let is_bracketed = reader.peek(length)? == '>';
    while matches!(reader.peek(length - 1)?, '.' | ',' | ';' | ':' | '!' | '?' | ')' | '*' | '_') {
        length -= 1;
    }
    let mut end = host;
    while end < length && !matches!(reader.peek(end)?, '/' | '?' | '#') {
        end += 1;
        // What stands before an "@" is a user's name and password.
        if reader.peek(end - 1)? == '@' {
            host = end;
        }
    }
    Some(Rewrite::Shorten { length: length + usize::from(is_bracketed), part: host..end })
}

pub(super) fn escape(reader: &Reader) -> Option<Rewrite> {
    let escapes = matches!(reader.peek(1)?, '*' | '_' | '#' | '[' | ']' | '|' | '`');
    Some(if escapes { Rewrite::Shorten { length: 2, part: 1..2 } } else { Rewrite::Keep(1) })
}

pub(super) fn emoji(reader: &Reader) -> Rewrite {
    const JOINER: u16 = 0x200d;
    let unit = |back: usize| reader.written.get(reader.at.wrapping_sub(back)).copied().unwrap_or(0);
    let is_pictured = |back: usize| {
        let is_second_half = unit(back) & 0xfc00 == 0xdc00;
        matches!(unit(back + usize::from(is_second_half)),
            0x20e3 | 0x231a | 0x231b | 0x23e9..=0x23fa | 0x25b6 | 0x2600..=0x266c | 0x2670..=0x27bf
            | 0x2b00..=0x2bff | 0xd83c..=0xd83e | 0xdb40 | 0xfe0f)
    };
    // A joiner also shapes the letters of Persian and Hindi.
    if is_pictured(usize::from(unit(0) == JOINER)) { Rewrite::Drop(1) } else { Rewrite::Keep(1) }
}
