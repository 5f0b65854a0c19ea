//! Turning what a model writes into what a voice should say, as the stream arrives.
//!
//! The filter stands at one offset of the model's text. It decides what starts there once it has
//! read far enough, and waits until then, so the result cannot depend on how the stream was cut.

mod citation;
mod cursor;
mod emoji;
mod machine;
mod markdown;

use super::marks::last_mark;
use crate::text::is_space;
use crate::utf16;
use cursor::{Cursor, Rewrite};
#[cfg(feature = "wasm")]
pub(crate) use machine::may_name_call;

/// Appends to `draft` what can now be said of `written[read..]`, and gives the new `read`.
/// `seen` is the length that `written` had at the last call.
pub(crate) fn extend(
    draft: &mut Vec<u16>,
    written: &[u16],
    read: usize,
    seen: usize,
    complete: bool,
) -> usize {
    let mut cursor = Cursor { written, at: read, seen, complete };
    while cursor.at < written.len()
        && let Some(rewrite) = rewrite(&cursor, draft)
    {
        let (Rewrite::Keep(length)
        | Rewrite::Drop(length)
        | Rewrite::Shorten { length, .. }
        | Rewrite::Say(length, _)) = rewrite;
        match rewrite {
            Rewrite::Keep(_) => draft.extend_from_slice(&cursor.rest()[..length]),
            Rewrite::Drop(_) => {}
            Rewrite::Shorten { part, .. } => draft.extend_from_slice(&cursor.rest()[part]),
            Rewrite::Say(_, text) => draft.extend(text.encode_utf16()),
        }
        cursor.at += length;
        cursor.seen = 0;
    }
    cursor.at
}

fn rewrite(cursor: &Cursor, draft: &[u16]) -> Option<Rewrite> {
    let c = cursor.peek(0)?;
    if last_mark(draft) == '\n'
        && let length @ 1.. = markdown::line_mark(cursor)?
    {
        return Some(Rewrite::Drop(length));
    }
    if let length @ 1.. = machine::length(cursor, draft)? {
        return Some(Rewrite::Drop(length));
    }
    if let length @ 1.. = citation::length(cursor, draft)? {
        return Some(Rewrite::Drop(length));
    }
    match c {
        '<' if cursor.spells(1, "http")? => Some(Rewrite::Drop(1)),
        '`' | '~' => markdown::code(cursor),
        '*' | '_' => markdown::emphasis(cursor),
        '!' | '[' | ']' => markdown::link(cursor),
        'h' => markdown::address(cursor),
        '\\' => markdown::escape(cursor),
        _ if is_space(c) && is_left_over(cursor, draft) => Some(Rewrite::Drop(1)),
        ' ' | '|' => markdown::table(cursor, draft),
        'a'..='z' | 'A'..='Z' => Some(Rewrite::Keep(letters(cursor))),
        _ if c.is_ascii() => Some(Rewrite::Keep(1)),
        _ => emoji::rewrite(cursor, draft),
    }
}

/// How many ASCII letters stand at the cursor. No rule starts inside a word, so they are kept in one step.
fn letters(cursor: &Cursor) -> usize {
    cursor.rest().iter().take_while(|&&unit| utf16::as_char(unit).is_ascii_alphabetic()).count()
}

/// Whether the white space at the cursor only set off something that was dropped.
fn is_left_over(cursor: &Cursor, draft: &[u16]) -> bool {
    match draft.last() {
        None => cursor.at > 0,
        Some(&last) => {
            utf16::is_space(last) && cursor.peek(0) == Some(' ') && !is_space(cursor.before(1))
        }
    }
}
