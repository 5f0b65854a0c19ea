//! Markdown: the marks of lines, code, tables, emphasis and links, and web addresses.

use super::cursor::{Cursor, Rewrite};
use crate::text::{is_space, is_unspaced};
use crate::utf16::as_char;

/// How far a rule or a table's row is read.
const MAX_LINE: usize = 500;
/// How far apart the two marks of emphasis, or the brackets of a link, may be.
const MAX_SPAN: usize = 200;

/// The length of the heading, bullet, quote mark or rule at the start of a line, or 0.
pub(super) fn line_mark(cursor: &Cursor) -> Option<usize> {
    let mark = cursor.peek(0)?;
    if let length @ 1.. = rule(cursor)? {
        return Some(length);
    }
    let end = match mark {
        '#' | '>' => cursor.run_end(0, mark)?,
        '-' | '*' | '+' | '•' => 1,
        '[' if cursor.spells(1, " ]")? || cursor.spells(1, "x]")? => 3,
        _ => return Some(0),
    };
    Some(if cursor.peek(end)? == ' ' { end } else { 0 })
}

/// The length of a line that only rules off, also under a heading or a table's head, or 0.
fn rule(cursor: &Cursor) -> Option<usize> {
    let (mut length, mut strokes) = (0, 0);
    while length < MAX_LINE {
        match cursor.peek(length)? {
            '-' | '*' | '_' | '=' | '|' => strokes += 1,
            ' ' | ':' | '\r' if length > 0 => {}
            '\n' => break,
            _ => return Some(0),
        }
        length += 1;
    }
    Some(if strokes >= 3 { length } else { 0 })
}

/// Drops a fenced block, the marks of inline code, and struck text, which the writer has taken back.
pub(super) fn code(cursor: &Cursor) -> Option<Rewrite> {
    let mark = cursor.peek(0)?;
    let fence = cursor.run_end(0, mark)?;
    if mark == '~' && fence == 1 {
        return Some(Rewrite::Keep(1));
    }
    if mark == '~' && fence == 2 && !is_space(cursor.peek(fence)?) {
        for place in fence..MAX_SPAN {
            if cursor.spells(place, "~~")? {
                return Some(Rewrite::Drop(place + fence));
            } else if cursor.peek(place)? == '\n' {
                break;
            }
        }
    }
    let is_mentioned = cursor.before(1) == ' ' && cursor.peek(fence)? == ' ';
    if fence < 3 || is_mentioned {
        return Some(Rewrite::Drop(fence));
    }
    let closes = |place| {
        for index in place..place + fence {
            if cursor.peek(index)? != mark {
                return Some(false);
            }
        }
        Some(true)
    };
    Some(Rewrite::Drop(cursor.at_most(cursor.search(fence, &closes)? + fence)))
}

/// Reads a table's row as a list.
pub(super) fn table(cursor: &Cursor, draft: &[u16]) -> Option<Rewrite> {
    let mut first = cursor.peek(0)?;
    for c in (1..MAX_LINE).map(|back| cursor.before(back)).take_while(|&c| c != '\n') {
        if c != ' ' {
            first = c;
        }
    }
    if first != '|' {
        return Some(Rewrite::Keep(1));
    }
    let follows_cell = draft.last().is_some_and(|&unit| !matches!(as_char(unit), '\n' | ' '));
    let border = cursor.run_end(0, ' ')?;
    if border > 0 {
        let pads_cell = !follows_cell || cursor.peek(border)? == '|';
        return Some(if pads_cell { Rewrite::Drop(border) } else { Rewrite::Keep(border) });
    }
    let ends_row = matches!(cursor.peek(cursor.run_end(1, ' ')?)?, '\n' | '\r' | '|');

    let parts_cells = follows_cell && !ends_row;
    Some(if parts_cells { Rewrite::Say(1, ", ".into()) } else { Rewrite::Drop(1) })
}

fn drop_if(is_mark: bool, length: usize) -> Option<Rewrite> {
    Some(if is_mark { Rewrite::Drop(length) } else { Rewrite::Keep(length) })
}

/// An opening mark goes at once, so that emphasis never holds speech back.
pub(super) fn emphasis(cursor: &Cursor) -> Option<Rewrite> {
    let mark = cursor.peek(0)?;
    let length = cursor.run_end(0, mark)?;
    let (before, after) = (cursor.before(1), cursor.peek(length)?);
    if length > 1 {
        let joins = if mark == '_' { char::is_ascii_alphanumeric } else { char::is_ascii_digit };
        let stands_alone = is_space(before) && is_space(after);
        return drop_if(!(stands_alone || (joins(&before) && joins(&after))), length);
    }
    let was_opened = || {
        (2..MAX_SPAN).take_while(|&back| cursor.before(back) != '\n').any(|back| {
            let before = cursor.before(back + 1);
            cursor.before(back) == mark && before != mark && opens(before, cursor.before(back - 1))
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
pub(super) fn link(cursor: &Cursor) -> Option<Rewrite> {
    match cursor.peek(0)? {
        // After a word it ends a sentence, which must not wait for more text.
        '!' if !is_space(cursor.before(1)) && cursor.before(1) != '[' => Some(Rewrite::Keep(1)),
        '!' => drop_if(cursor.spells(1, "[")? && label_end(cursor, 1)? > 0, 1),
        '[' => match label_end(cursor, 0)? {
            end @ 1.. if cursor.before(1) == '!' => Some(Rewrite::Drop(end)),
            end => drop_if(end > 0, 1),
        },
        _ if cursor.spells(1, "(")? => target_end(cursor).map(Rewrite::Drop),
        _ => Some(Rewrite::Keep(1)),
    }
}

/// The place of the "](" that belongs to the "[" at `open`, or 0 if that opens no link.
pub(super) fn label_end(cursor: &Cursor, open: usize) -> Option<usize> {
    let mut depth = 0;
    for place in open..open + MAX_SPAN {
        match cursor.peek(place)? {
            '[' => depth += 1,
            ']' if depth > 1 => depth -= 1,
            ']' if cursor.spells(place + 1, "(")? => return Some(place),
            ']' | '\n' => break,
            _ => {}
        }
    }
    Some(0)
}

/// The length of `](target "title")`. A target that never closes ends at the next space.
pub(super) fn target_end(cursor: &Cursor) -> Option<usize> {
    let (mut depth, mut has_title) = (0, false);
    for place in 1..MAX_SPAN {
        match cursor.peek(place)? {
            '(' => depth += 1,
            ')' if depth > 1 => depth -= 1,
            ')' => return Some(place + 1),
            ' ' if has_title || cursor.spells(place + 1, "\"")? => has_title = true,
            ' ' | '\n' => return Some(place),
            _ => {}
        }
    }
    let end =
        cursor.search(MAX_SPAN, &|place| Some(matches!(cursor.peek(place)?, ')' | ' ' | '\n')))?;
    Some(end + usize::from(cursor.peek(end)? == ')'))
}

/// Says only the host of a web address. An address in a tag's attribute stays whole, for the voice.
pub(super) fn address(cursor: &Cursor) -> Option<Rewrite> {
    let is_word_start = !cursor.before(1).is_ascii_alphanumeric() && cursor.before(2) != '=';
    let mut host = match () {
        () if is_word_start && cursor.spells(0, "https://")? => 8,
        () if is_word_start && cursor.spells(0, "http://")? => 7,
        () => return Some(Rewrite::Keep(1)),
    };
    let mut length = cursor.search(host, &|place| {
        let c = cursor.peek(place)?;
        let is_mark =
            matches!(c, '<' | '>' | '"' | ']' | '`' | '|' | '”' | char::REPLACEMENT_CHARACTER);
        Some(is_mark || is_space(c) || is_unspaced(c))
    })?;
    let is_bracketed = cursor.peek(length)? == '>';
    while matches!(cursor.peek(length - 1)?, '.' | ',' | ';' | ':' | '!' | '?' | ')' | '*' | '_') {
        length -= 1;
    }
    let mut end = host;
    while end < length && !matches!(cursor.peek(end)?, '/' | '?' | '#') {
        end += 1;
        // What stands before an "@" is a user's name and password.
        if cursor.peek(end - 1)? == '@' {
            host = end;
        }
    }
    Some(Rewrite::Shorten { length: length + usize::from(is_bracketed), part: host..end })
}

/// Says an escaped mark without its backslash.
pub(super) fn escape(cursor: &Cursor) -> Option<Rewrite> {
    let escapes = matches!(cursor.peek(1)?, '*' | '_' | '#' | '[' | ']' | '|' | '`');
    Some(if escapes { Rewrite::Shorten { length: 2, part: 1..2 } } else { Rewrite::Keep(1) })
}
