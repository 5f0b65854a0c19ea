//! Emoji. Most only decorate and are dropped, but a cross or a tick can be the whole answer.

use super::cursor::{Cursor, Rewrite};
use crate::case::is_small;
use crate::prose::language::Language;
use crate::prose::marks::{Mark, last_mark};

const JOINER: u16 = 0x200d;
/// Follows a sign to have it drawn as an emoji.
const AS_PICTURE: char = '\u{fe0f}';

/// What becomes of a character outside ASCII.
pub(super) fn rewrite(cursor: &Cursor, draft: &[u16]) -> Option<Rewrite> {
    let c = cursor.peek(0)?;
    let follows_number = last_mark(draft).is_ascii_digit();
    if let Some(sign) = arithmetic(c).filter(|_| follows_number)
        && next_mark(cursor, 1)?.is_ascii_digit()
    {
        return Some(Rewrite::Say(1, sign.into()));
    }
    match (c, cursor.rest()) {
        ('❌' | '❎' | '✖' | '✗' | '✘' | '☒' | '⛔', _) => cross(cursor, 1, draft),
        ('✅' | '✓' | '✔' | '☑', _) => tick(cursor, draft),
        (_, [0xd83d]) if !cursor.complete => None,
        // 🚫
        (_, [0xd83d, 0xdeab, ..]) => cross(cursor, 2, draft),
        _ => Some(if is_pictured(cursor) { Rewrite::Drop(1) } else { Rewrite::Keep(1) }),
    }
}

fn arithmetic(emoji: char) -> Option<char> {
    match emoji {
        '➕' => Some('+'),
        '➖' => Some('−'),
        '✖' | '✕' => Some('×'),
        '➗' => Some('÷'),
        _ => None,
    }
}

/// The first character from `ahead` on that is neither a space, emphasis, nor more of the same sign.
fn next_mark(cursor: &Cursor, ahead: usize) -> Option<char> {
    let sign = cursor.peek(0)?;
    cursor.peek(cursor.skip(ahead, &|c| c == sign || matches!(c, ' ' | '*' | AS_PICTURE))?)
}

/// Says "no", since many voices pass over the sign, and "Refundable" alone means the opposite.
fn cross(cursor: &Cursor, length: usize, draft: &[u16]) -> Option<Rewrite> {
    let (sign, before) = (&cursor.rest()[..length], &cursor.written[..cursor.at]);
    if before.strip_suffix(&[AS_PICTURE as u16]).unwrap_or(before).ends_with(sign) {
        return Some(Rewrite::Drop(length));
    }
    let (last, next) = (last_mark(draft), next_mark(cursor, length)?);
    let no = Language::of(draft).no;
    let follows_word = matches!(Mark::of(last as u16), Mark::Letter | Mark::Closer);
    let heads_words = Mark::of(next as u16) == Mark::Letter && !(follows_word && is_small(next));
    let text = match last {
        _ if heads_words => format!("{no}: "),
        _ if follows_word => format!("({no})"),
        // The sentence before it has said all: "That failed. ❌"
        '.' | '!' | '。' => String::new(),
        _ => no.into(),
    };
    Some(Rewrite::Say(length, text))
}

/// Says "yes" where the tick is all of a table's cell or of an answer. Beside words it adds nothing.
fn tick(cursor: &Cursor, draft: &[u16]) -> Option<Rewrite> {
    let opening = last_mark(&cursor.written[..cursor.at]);
    let is_answer = matches!(opening, '|' | ':' | '：' | '?' | '？')
        && matches!(next_mark(cursor, 1)?, '|' | ',' | '.' | '\r' | '\n');
    Some(if is_answer { Rewrite::Say(1, Language::of(draft).yes.into()) } else { Rewrite::Drop(1) })
}

/// Whether the unit at the cursor is part of an emoji.
fn is_pictured(cursor: &Cursor) -> bool {
    let unit = |back: usize| cursor.written.get(cursor.at.wrapping_sub(back)).copied().unwrap_or(0);
    // A joiner also shapes the letters of Persian and Hindi, so what stands before it decides.
    let back = usize::from(unit(0) == JOINER);
    let is_second_half = unit(back) & 0xfc00 == 0xdc00;
    matches!(unit(back + usize::from(is_second_half)),
        0x20e3 | 0x231a | 0x231b | 0x23e9..=0x23fa | 0x25b6 | 0x2600..=0x266c | 0x2670..=0x27bf
        | 0x2b00..=0x2bff | 0xd83c..=0xd83e | 0xdb40 | 0xfe0f)
}
