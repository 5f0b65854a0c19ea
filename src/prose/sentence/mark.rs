//! What each unit of a reply means to the splitter.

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

/// Where the units before `end` that match begin.
pub(crate) fn run_start(text: &[u16], end: usize, matches: fn(u16) -> bool) -> usize {
    text[..end].iter().rposition(|&unit| !matches(unit)).map_or(0, |last| last + 1)
}

/// The character before `offset`. The start of a text counts as the start of a line.
pub(crate) fn char_before(text: &[u16], offset: usize) -> char {
    text.get(offset.wrapping_sub(1)).map_or('\n', |&unit| as_char(unit))
}
