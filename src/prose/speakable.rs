//! Turning what a model writes into what a voice should say, as the stream arrives.
//!
//! The filter stands at one offset of the model's text. It decides what starts there once it has
//! read far enough, and waits until then, so the result cannot depend on how the stream was cut.

mod blocks;
mod inline;
mod reader;

use crate::text::is_space;
use crate::utf16::{self, as_char};
use reader::Reader;
use std::ops::Range;

/// What becomes of the text at the reader. Lengths and ranges count from there.
enum Rewrite {
    Keep(usize),
    Drop(usize),
    /// Says only `part` of the next `length` units.
    Shorten {
        length: usize,
        part: Range<usize>,
    },
    /// A border between two cells of a table.
    Comma,
}

/// Appends to `draft` what can now be said of `written[read..]`, and gives the new `read`.
/// `seen` is the length that `written` had at the last call.
pub(crate) fn extend(
    draft: &mut Vec<u16>,
    written: &[u16],
    read: usize,
    seen: usize,
    complete: bool,
) -> usize {
    let mut reader = Reader { written, at: read, seen, complete };
    while reader.at < written.len()
        && let Some(rewrite) = rewrite(&reader, draft)
    {
        let rest = &written[reader.at..];
        let (length, said) = match rewrite {
            Rewrite::Keep(length) => (length, &rest[..length]),
            Rewrite::Drop(length) => (length, &[][..]),
            Rewrite::Shorten { length, part } => (length, &rest[part]),
            Rewrite::Comma => (1, &[b',' as u16, b' ' as u16][..]),
        };
        draft.extend_from_slice(said);
        reader.at += length;
        reader.seen = 0;
    }
    reader.at
}

/// Gives nothing while more text must arrive first.
fn rewrite(reader: &Reader, draft: &[u16]) -> Option<Rewrite> {
    let c = reader.peek(0)?;
    if starts_line(draft)
        && let length @ 1.. = blocks::line_mark(reader)?
    {
        return Some(Rewrite::Drop(length));
    }
    match c {
        '<' => blocks::thoughts(reader),
        '`' | '~' => blocks::code(reader),
        '*' | '_' => inline::emphasis(reader),
        '!' | '[' | ']' => inline::link(reader),
        'h' => inline::address(reader),
        '\\' => inline::escape(reader),
        _ if is_space(c) && is_left_over(reader, draft) => Some(Rewrite::Drop(1)),
        ' ' | '|' => blocks::table(reader, draft),
        _ => Some(inline::emoji(reader)),
    }
}

/// Whether nothing but indentation has been said on this line.
fn starts_line(draft: &[u16]) -> bool {
    const MAX_INDENT: usize = 16;
    let mut last = draft.iter().rev().map(|&unit| as_char(unit)).chain(['\n']).take(MAX_INDENT);
    last.find(|c| !matches!(c, ' ' | '\t')) == Some('\n')
}

/// Whether the white space at the reader only set off something that was dropped.
fn is_left_over(reader: &Reader, draft: &[u16]) -> bool {
    match draft.last() {
        None => reader.at > 0,
        Some(&last) => {
            utf16::is_space(last) && reader.peek(0) == Some(' ') && !is_space(reader.before(1))
        }
    }
}
