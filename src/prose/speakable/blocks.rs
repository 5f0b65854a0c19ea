//! Marks that shape whole lines: thoughts, code, headings, lists, quotes, rules and tables.

use super::{Reader, Rewrite};
use crate::utf16::as_char;

/// How far a rule or a table's row is read.
const MAX_LINE: usize = 500;

/// The length of the heading, bullet, quote mark or rule at the start of a line, or 0.
pub(super) fn line_mark(reader: &Reader) -> Option<usize> {
    let mark = reader.peek(0)?;
    if let length @ 1.. = rule(reader)? {
        return Some(length);
    }
    let end = match mark {
        '#' | '>' => reader.run_end(0, mark)?,
        '-' | '*' | '+' | '•' => 1,
        '[' if reader.spells(1, " ]")? || reader.spells(1, "x]")? => 3,
        _ => return Some(0),
    };
    Some(if reader.peek(end)? == ' ' { end } else { 0 })
}

/// The length of a line that only rules off, also under a heading or a table's head, or 0.
fn rule(reader: &Reader) -> Option<usize> {
    let (mut length, mut strokes) = (0, 0);
    while length < MAX_LINE {
        match reader.peek(length)? {
            '-' | '*' | '_' | '=' | '|' => strokes += 1,
            ' ' | ':' | '\r' if length > 0 => {}
            '\n' => break,
            _ => return Some(0),
        }
        length += 1;
    }
    Some(if strokes >= 3 { length } else { 0 })
}

/// Drops a `<think>` block. Any other tag may be meant for the voice.
pub(super) fn thoughts(reader: &Reader) -> Option<Rewrite> {
    const CLOSE: &str = "</think>";
    let close = if reader.spells(0, "<think>")? && reader.before(1) != '`' {
        reader.search(0, &|place| reader.spells(place, CLOSE))?
    } else if reader.spells(0, CLOSE)? {
        0
    } else {
        let brackets_address = reader.spells(1, "http")?;
        return Some(if brackets_address { Rewrite::Drop(1) } else { Rewrite::Keep(1) });
    };
    Some(Rewrite::Drop(reader.at_most(close + CLOSE.len())))
}

/// Drops a fenced block, and the marks of inline code and of struck text.
pub(super) fn code(reader: &Reader) -> Option<Rewrite> {
    let mark = reader.peek(0)?;
    let fence = reader.run_end(0, mark)?;
    if mark == '~' && fence == 1 {
        return Some(Rewrite::Keep(1));
    }
    let is_mentioned = reader.before(1) == ' ' && reader.peek(fence)? == ' ';
    if fence < 3 || is_mentioned {
        return Some(Rewrite::Drop(fence));
    }
    let closes = |place| {
        for index in place..place + fence {
            if reader.peek(index)? != mark {
                return Some(false);
            }
        }
        Some(true)
    };
    Some(Rewrite::Drop(reader.at_most(reader.search(fence, &closes)? + fence)))
}

/// Reads a table's row as a list.
pub(super) fn table(reader: &Reader, draft: &[u16]) -> Option<Rewrite> {
    let mut first = reader.peek(0)?;
    for c in (1..MAX_LINE).map(|back| reader.before(back)).take_while(|&c| c != '\n') {
        if c != ' ' {
            first = c;
        }
    }
    if first != '|' {
        return Some(Rewrite::Keep(1));
    }
    let follows_cell = draft.last().is_some_and(|&unit| !matches!(as_char(unit), '\n' | ' '));
    let border = reader.run_end(0, ' ')?;
    if border > 0 {
        let pads_cell = !follows_cell || reader.peek(border)? == '|';
        return Some(if pads_cell { Rewrite::Drop(border) } else { Rewrite::Keep(border) });
    }
    let ends_row = matches!(reader.peek(reader.run_end(1, ' ')?)?, '\n' | '\r' | '|');

    Some(if follows_cell && !ends_row { Rewrite::Comma } else { Rewrite::Drop(1) })
}
