//! The role of each UTF-16 unit in a sentence, and ways to read back from a place in a text.

use crate::case::lowercase;
use crate::text::is_space;
use crate::utf16::as_char;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    /// A letter or digit of any script.
    Letter,
    Space,
    LineBreak,
    /// Ends a sentence if a space follows.
    Stop,
    /// Ends a sentence with no space after it.
    FirmStop,
    /// Ends a clause if a space follows.
    Comma,
    /// Ends a clause with no space after it.
    FirmComma,
    /// A closing quote or bracket.
    Closer,
    Symbol,
}

impl Mark {
    /// Whatever is not listed is a letter, which spares the wasm Unicode's tables.
    pub(crate) fn of(unit: u16) -> Self {
        match as_char(unit) {
            'a'..='z' | 'A'..='Z' | '0'..='9' => Self::Letter,
            '\n' => Self::LineBreak,
            c if is_space(c) => Self::Space,
            '.' | '!' | '?' | '…' | '‼' | '\u{37e}' => Self::Stop,
            '。' | '！' | '？' | '｡' | '।' | '॥' | '؟' | '۔' | '։' | '።' | '፧' | '။' => {
                Self::FirmStop
            }
            ',' | ';' | ':' | '–' | '—' | '،' | '؛' => Self::Comma,
            '，' | '、' | '；' | '：' => Self::FirmComma,
            '"' | '\'' | ')' | ']' | '*' | '’' | '”' | '»' | '」' | '』' | '）' => {
                Self::Closer
            }
            _ => match unit {
                0..=0xbf
                | 0x2000..=0x2bff
                | 0x3008..=0x301f
                // Emoji, and the second half of any pair.
                | 0xd83c..=0xd83e
                | 0xdc00..=0xdfff
                | 0xfe00..=0xfe6f
                | 0xff02..=0xff0f
                | 0xff5b..=0xff65
                | 0xfffd => Self::Symbol,
                _ => Self::Letter,
            },
        }
    }
}

pub(crate) fn is_letter(unit: u16) -> bool {
    Mark::of(unit) == Mark::Letter
}

pub(crate) fn is_digit(unit: u16) -> bool {
    as_char(unit).is_ascii_digit()
}

/// The start of the run of matching units that ends at `end`.
pub(crate) fn run_start(text: &[u16], end: usize, matches: fn(u16) -> bool) -> usize {
    text[..end].iter().rposition(|&unit| !matches(unit)).map_or(0, |last| last + 1)
}

/// The character before `offset`. The start of a text counts as the start of a line.
pub(crate) fn char_before(text: &[u16], offset: usize) -> char {
    text.get(offset.wrapping_sub(1)).map_or('\n', |&unit| as_char(unit))
}

/// The last character of `text` that is not a space or a tab. It looks only as far as lines are indented.
pub(super) fn last_mark(text: &[u16]) -> char {
    const MAX_INDENT: usize = 16;
    let mut last = text.iter().rev().map(|&unit| as_char(unit)).chain(['\n']).take(MAX_INDENT);
    last.find(|c| !matches!(c, ' ' | '\t')).unwrap_or(' ')
}

/// Where the last word before `offset` ends, or 0 if there is none.
pub(super) fn last_word_end(text: &[u16], offset: usize) -> usize {
    run_start(text, offset, |unit| !is_letter(unit))
}

/// The word that ends at `end`. It is empty if no letter stands there.
pub(super) fn word_before(text: &[u16], end: usize) -> &[u16] {
    &text[run_start(text, end, is_letter)..end]
}

/// Whether `word`, in any letter case, is in a list of lower-case words with spaces between them.
pub(super) fn is_listed(list: &str, word: &[u16]) -> bool {
    let word: String = word.iter().map(|&unit| lowercase(as_char(unit))).collect();
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed == word.as_bytes())
}
