//! The marks with which a model cites its sources.
//!
//! A bare number in brackets can also be part of the answer, as in "press [1]" or "array[1]". To lose
//! that is worse than to say a citation, so the words around it decide, and in doubt it stays.

use super::cursor::Cursor;
use super::markdown::{label_end, target_end};
use crate::prose::marks::{
    Mark, char_before, is_digit, is_listed, last_mark, last_word_end, word_before,
};
use crate::utf16::{as_char, decode};

/// A label that starts with one of these and goes on with a number or a colon: `[doc2]`, `[Source: a.pdf]`.
const SOURCE_WORDS: &str = "cite citation citations source sources doc document ref reference web \
    oaicite quelle fuente fonte bron źródło источник 来源 出典 출처";

/// After these words a number in brackets is a choice, a value or an index.
const BEFORE_VALUES: &str = "press dial call type enter choose select pick option key button \
    is are be equals gives returns to or and between in of like as interval range set vector \
    array arr list matrix grid row col column table data item items value values args argv nums \
    numbers index result results buffer str string name names \
    sie taste ist sur touche est pulse marque opción es premi tasto pressione toets нажмите 按 请按";

/// How far back the words before a mark are read, and the longest label of one.
const MAX_CONTEXT: usize = 200;
const MAX_LABEL: usize = 100;

/// What the text between two brackets is.
#[derive(PartialEq)]
enum Label {
    /// It can only be a citation: `^1`, `4:0†source` or `doc2`.
    Source,
    /// `1`, `1, 3` or `2-4`.
    Numbers,
    Other,
}

/// The length of the citation that starts at the cursor, or 0.
pub(super) fn length(cursor: &Cursor, draft: &[u16]) -> Option<usize> {
    let follows_punctuation =
        || !matches!(Mark::of(last_mark(draft) as u16), Mark::Letter | Mark::Closer | Mark::Symbol);
    match cursor.peek(0)? {
        '[' | '【' | '［' => bracketed(cursor, &draft[draft.len().saturating_sub(MAX_CONTEXT)..]),
        '(' if cursor.spells(1, "[")? => linked_site(cursor),
        // After a word these are powers, as in "m²".
        '¹' | '²' | '³' | '⁰' | '⁴'..='⁹' => Some(follows_punctuation().into()),
        '<' if cursor.spells(1, "sup>")? && (follows_punctuation() || cursor.spells(5, "[")?) => {
            through(cursor, "</sup>")
        }
        // The words between these two tags are the answer.
        '<' if cursor.spells(1, "cite ")? || cursor.spells(1, "cite>")? => through(cursor, ">"),
        '<' if cursor.spells(1, "/cite>")? => through(cursor, ">"),
        // OpenAI's models put a citation between two private characters.
        '\u{e200}' => through(cursor, "\u{e201}"),
        _ => Some(0),
    }
}

/// The length up to the end of `close`, or 0 if that is not near and on this line.
fn through(cursor: &Cursor, close: &str) -> Option<usize> {
    for place in 1..MAX_LABEL {
        if cursor.spells(place, close)? {
            return Some(place + close.chars().count());
        } else if cursor.peek(place)? == '\n' {
            break;
        }
    }
    Some(0)
}

/// `([example.com](https://example.com/page))`, which a model with web search puts after a claim.
fn linked_site(cursor: &Cursor) -> Option<usize> {
    let close = label_end(cursor, 1)?;
    let label = decode(cursor.rest().get(2..close).unwrap_or_default());
    if !label.contains('.') || label.contains(' ') {
        return Some(0);
    }
    let end = close + target_end(&Cursor { at: cursor.at + close, ..*cursor })?;
    Some(if cursor.peek(end)? == ')' { end + 1 } else { 0 })
}

fn bracketed(cursor: &Cursor, draft: &[u16]) -> Option<usize> {
    let (label, end) = read_label(cursor)?;
    if label == Label::Other {
        return Some(0);
    }
    let (next, starts_line) = (cursor.peek(end)?, last_mark(draft) == '\n');
    // "[1]: https://…" says where a source is.
    if starts_line && next == ':' {
        return cursor.search(end, &|place| cursor.spells(place, "\n"));
    }
    let is_citation = label == Label::Source
        || (!starts_line && (cursor.peek(0)? == '【' || cites_by_number(cursor, draft, end)?));
    // The rule for links drops a target along with the bracket before it.
    let is_link = next == '(' && cursor.peek(end - 1)? == ']';
    Some(if is_citation { end - usize::from(is_link) } else { 0 })
}

/// What the brackets at the cursor hold, and where they end. `[[1]]` counts as `[1]`.
fn read_label(cursor: &Cursor) -> Option<(Label, usize)> {
    let (start, close) = match cursor.peek(0)? {
        '【' => (1, "】"),
        '［' => (1, "］"),
        _ if cursor.spells(1, "[")? => (2, "]]"),
        _ => (1, "]"),
    };
    let end = through(cursor, close)?;
    let text = cursor.rest().get(start..end.saturating_sub(start)).unwrap_or_default();
    Some((classify(text), end))
}

fn classify(text: &[u16]) -> Label {
    let is_in_word = |&&unit: &&u16| Mark::of(unit) == Mark::Letter && !is_digit(unit);
    let (word, rest) = text.split_at(text.iter().take_while(is_in_word).count());
    let rest = decode(rest);
    let goes_on = |c: char| c.is_ascii_digit() || matches!(c, ':' | '：' | '_' | '#');
    let is_named =
        is_listed(SOURCE_WORDS, word) && rest.trim_start_matches([' ', '.']).starts_with(goes_on);
    // "[^a-z]" is a pattern.
    let is_footnote = word.is_empty()
        && rest.strip_prefix('^').is_some_and(|name| {
            name.starts_with(|c: char| c.is_ascii_alphanumeric())
                && name.as_bytes().get(1) != Some(&b'-')
        });
    // Sources are few, and count from 1.
    let counts_source = |number: &str| {
        matches!(number.trim_matches(' ').as_bytes(), [b'1'..=b'9'] | [b'1'..=b'9', b'0'..=b'9'])
    };
    if is_named || is_footnote || rest.contains('†') {
        Label::Source
    } else if word.is_empty() && rest.split([',', '，', ';', '-', '–']).all(counts_source) {
        Label::Numbers
    } else {
        Label::Other
    }
}

/// Whether the numbers in brackets from the cursor to `end` are a citation.
fn cites_by_number(cursor: &Cursor, draft: &[u16], end: usize) -> Option<bool> {
    let word_end = last_word_end(draft, draft.len());
    let (word, gap) = (word_before(draft, word_end), &draft[word_end..]);
    let is_stop =
        |&unit: &u16| matches!(Mark::of(unit), Mark::Stop | Mark::FirmStop | Mark::LineBreak);
    if gap.iter().any(is_stop) {
        return Some(true);
    }
    // Once a sentence has kept one pair of brackets, it keeps the others: "[1] sales, [2] support".
    let sentence = draft.rsplit(is_stop).next().unwrap_or_default();
    let has_kept = sentence.windows(2).any(|pair| is_digit(pair[0]) && as_char(pair[1]) == ']');
    let is_operand = gap.iter().any(|&unit| matches!(as_char(unit), '=' | ':' | '+' | '[' | '∈'));
    if has_kept || is_operand || cursor.before(1) == '`' || is_listed(BEFORE_VALUES, word) {
        return Some(false);
    }
    if !cursor.before(1).is_ascii_alphabetic() {
        return Some(true);
    }
    // "at nine[1]." cites, while "seats[1] is free" and "seatRow[1]." index.
    let is_plain_word = word.len() > 2
        && word[1..].iter().all(|&unit| !as_char(unit).is_ascii_uppercase())
        && !matches!(char_before(draft, word_end - word.len()), '_' | '.');
    let after = cursor.skip(end, &|c| c.is_ascii_digit() || matches!(c, '[' | ']'))?;
    let ends_clause =
        matches!(cursor.peek(after)?, '.' | ',' | ';' | '!' | '?' | '(' | '\r' | '\n');
    Some(is_plain_word && ends_clause)
}
