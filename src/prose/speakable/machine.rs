//! Text that a model meant for a machine: its thoughts, its control tokens, and tool calls that the
//! server left in the reply.

use super::cursor::Cursor;
use crate::prose::marks::{Mark, last_mark};
use crate::text::is_space;
use crate::utf16::{as_char, decode};

/// What opens and closes a hidden span in the chat formats of open models. The first match counts.
const SPANS: [(&str, &str); 28] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("[THINK]", "[/THINK]"),
    ("<tool_call>", "</tool_call>"),
    ("<tool_calls>", "</tool_calls>"),
    ("<tool_use>", "</tool_use>"),
    ("<tool_code>", "</tool_code>"),
    ("<tool_response>", "</tool_response>"),
    ("<TOOLCALL>", "</TOOLCALL>"),
    ("<minimax:tool_call>", "</minimax:tool_call>"),
    ("<function_call>", "</function_call>"),
    ("<function_calls>", "</function_calls>"),
    ("<function=", "</function>"),
    ("<invoke name=", "</invoke>"),
    ("<start_function_call>", "<end_function_call>"),
    ("[TOOL_CALLS]", "[/TOOL_CALLS]"),
    ("[TOOL_REQUEST]", "[END_TOOL_REQUEST]"),
    ("<|python_tag|>", "<|eom_id|>"),
    ("<|tool_call>", "<tool_call|>"),
    ("<|tool_call_start|>", "<|tool_call_end|>"),
    ("<|tool_calls_section_begin|>", "<|tool_calls_section_end|>"),
    ("<｜tool▁calls▁begin｜>", "<｜tool▁calls▁end｜>"),
    ("<|start|>assistant", ""),
    ("<|channel|>analysis", "<|end|>"),
    ("<|channel|>commentary to=", "<|call|>"),
    ("<|channel|>", "<|message|>"),
];

/// What some models write before a tool's name.
const NAMESPACES: [&str; 4] = ["functions.", "to=functions.", "tools.", "default_api."];

/// A JSON object is a call if it has one key of each kind.
const NAME_KEYS: [&str; 6] = ["name", "tool", "tool_name", "function", "action", "recipient_name"];
const ARGUMENT_KEYS: [&str; 5] = ["arguments", "parameters", "args", "input", "action_input"];

/// How far brackets are matched. They are matched anew at each delta, so this bounds its cost.
const MAX_BRACKETED: usize = 2_000;

/// The length of the machine's text that starts at the cursor, or 0.
pub(super) fn length(cursor: &Cursor, draft: &[u16]) -> Option<usize> {
    let before = cursor.before(1);
    match cursor.peek(0)? {
        // Inline code only mentions the thing.
        _ if before == '`' => Some(0),
        '<' => match span(cursor)? {
            0 => control_token(cursor),
            length => Some(length),
        },
        '[' => match span(cursor)? {
            0 => call_list(cursor, draft),
            length => Some(length),
        },
        '{' => json_call(cursor, 0),
        // The name has been said already, since it stood where no word is held back.
        '(' if is_in_name(before) && opens_object(cursor, 1)? => lone_call(cursor, 0),
        'a'..='z' if may_name_call(draft) => named_call(cursor),
        _ => Some(0),
    }
}

/// Whether a word with a small first letter is held back here until it is known to name no call.
/// To hold back every word would delay every piece.
pub(crate) fn may_name_call(draft: &[u16]) -> bool {
    let last = last_mark(draft);
    last == ':' || matches!(Mark::of(last as u16), Mark::LineBreak | Mark::Stop | Mark::FirmStop)
}

/// A span up to its closing mark or the reply's end, or a closing mark that stands alone.
fn span(cursor: &Cursor) -> Option<usize> {
    for (open, close) in SPANS {
        let (opened, closed) = (open.chars().count(), close.chars().count());
        if cursor.spells(0, open)? {
            // "Wrap it in a <think> tag."
            let is_mentioned = cursor.before(1) == ' '
                && cursor.before(2).is_ascii_lowercase()
                && cursor.peek(opened)? == ' '
                && cursor.peek(opened + 1)?.is_ascii_lowercase();
            if is_mentioned {
                return Some(0);
            }
            let end = cursor.search(opened, &|place| cursor.spells(place, close))?;
            return Some(cursor.at_most(end + closed));
        }
        if closed > 0 && cursor.spells(0, close)? {
            return Some(closed);
        }
    }
    Some(0)
}

/// A token such as `<|im_end|>`.
fn control_token(cursor: &Cursor) -> Option<usize> {
    let bar = cursor.peek(1)?;
    if !matches!(bar, '|' | '｜') {
        return Some(0);
    }
    let end = cursor.skip(2, &|c| is_in_name(c) || c == '▁')?;
    Some(if cursor.peek(end)? == bar && cursor.peek(end + 1)? == '>' { end + 2 } else { 0 })
}

/// `[{"name": …}]` or `[find(city="Rome")]`.
fn call_list(cursor: &Cursor, draft: &[u16]) -> Option<usize> {
    let first = cursor.skip(1, &is_space)?;
    if cursor.peek(first)? == '{' {
        return json_call(cursor, first);
    }
    if !may_name_call(draft) {
        return Some(0);
    }
    let open = name_end(cursor, first)?;
    if looks_called(cursor, first, open)? { lone_call(cursor, 0) } else { Some(0) }
}

/// `find({"city": "Rome"})`, `find_hotel {"city": "Rome"}` or `find(city="Rome")`.
fn named_call(cursor: &Cursor) -> Option<usize> {
    let end = name_end(cursor, 0)?;
    if cursor.peek(end)? == '(' && opens_object(cursor, end + 1)? {
        return call_end(cursor, end);
    }
    if looks_called(cursor, 0, end)? {
        return lone_call(cursor, end);
    }
    let is_code = is_code(&cursor.rest()[..end]);
    let object = if is_code { cursor.skip(end, &|c| matches!(c, ':' | ' ' | '\n'))? } else { end };
    if opens_object(cursor, object)? { call_end(cursor, object) } else { Some(0) }
}

/// The brackets at the cursor, if the object that they hold at `object` names a tool and its arguments.
fn json_call(cursor: &Cursor, object: usize) -> Option<usize> {
    if !opens_object(cursor, object)? {
        return Some(0);
    }
    // The keys that matter come first, so only the start of a long object is read.
    let (Bracketed::Ends(end) | Bracketed::Overruns(end)) = bracketed(cursor, 0, 300)?;
    let text = decode(&cursor.rest()[..end]);
    let has_any = |keys: &[&str]| text.split(['"', '\'']).any(|part| keys.contains(&part));
    if has_any(&NAME_KEYS) && has_any(&ARGUMENT_KEYS) { call_end(cursor, 0) } else { Some(0) }
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Whether a name is written as no word is: `find_ferry`, `findFerry` or `tools.find`.
fn is_code(name: &[u16]) -> bool {
    name.iter().skip(1).any(|&unit| matches!(as_char(unit), '_' | '.' | 'A'..='Z'))
}

fn name_end(cursor: &Cursor, start: usize) -> Option<usize> {
    for namespace in NAMESPACES {
        if cursor.spells(start, namespace)? && is_in_name(cursor.peek(start + namespace.len())?) {
            return cursor.skip(start + namespace.len(), &is_in_name);
        }
    }
    cursor.skip(start, &is_in_name)
}

fn opens_object(cursor: &Cursor, place: usize) -> Option<bool> {
    Some(
        cursor.peek(place)? == '{'
            && matches!(cursor.peek(cursor.skip(place + 1, &is_space)?)?, '"' | '\'' | '}'),
    )
}

/// Whether the name from `start` to `open` is followed by arguments as Python writes them.
fn looks_called(cursor: &Cursor, start: usize, open: usize) -> Option<bool> {
    if open == start || cursor.peek(open)? != '(' {
        return Some(false);
    }
    let first = cursor.skip(open + 1, &is_space)?;
    let keyword_end = cursor.skip(first, &is_in_name)?;
    Some(if keyword_end > first {
        matches!(cursor.peek(cursor.run_end(keyword_end, ' ')?)?, '=' | ':')
    } else {
        is_code(&cursor.rest()[start..open]) && matches!(cursor.peek(first)?, '"' | '\'' | ')')
    })
}

/// The end of the brackets at `open`, unless the sentence goes on after them, as in "f(x=2) is four".
fn lone_call(cursor: &Cursor, open: usize) -> Option<usize> {
    if let Bracketed::Ends(end) = bracketed(cursor, open, MAX_BRACKETED)? {
        let next = cursor.peek(cursor.run_end(end, ' ')?)?;
        let is_alone = matches!(next, '\n' | '\r' | '<' | 'A'..='Z');
        return Some(if is_alone { end } else { 0 });
    }
    call_end(cursor, open)
}

/// The end of the brackets at `open`. A call that is too long to match runs to the next blank line.
fn call_end(cursor: &Cursor, open: usize) -> Option<usize> {
    match bracketed(cursor, open, MAX_BRACKETED)? {
        Bracketed::Ends(end) => Some(end),
        Bracketed::Overruns(read) => cursor.search(read, &|place| cursor.spells(place, "\n\n")),
    }
}

enum Bracketed {
    /// The brackets close here, or their paragraph ends.
    Ends(usize),
    /// They are still open here, at the limit.
    Overruns(usize),
}

/// Matches the bracket at `open`. Brackets inside quotes do not count.
fn bracketed(cursor: &Cursor, open: usize, limit: usize) -> Option<Bracketed> {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    for place in open..open + limit {
        if cursor.spells(place, "\n\n")? {
            return Some(Bracketed::Ends(cursor.at_most(place)));
        }
        match (cursor.peek(place)?, quote) {
            _ if is_escaped => is_escaped = false,
            ('\\', Some(_)) => is_escaped = true,
            (c, Some(opened)) => quote = quote.filter(|_| c != opened),
            (c @ ('"' | '\''), None) => quote = Some(c),
            ('(' | '[' | '{', None) => depth += 1,
            (')' | ']' | '}', None) if depth == 1 => return Some(Bracketed::Ends(place + 1)),
            (')' | ']' | '}', None) => depth -= 1,
            _ => {}
        }
    }
    Some(Bracketed::Overruns(open + limit))
}
