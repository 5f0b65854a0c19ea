//! A place in a text that is still being written. `None` always means "not written yet".

use crate::utf16::as_char;

pub(super) struct Reader<'a> {
    pub written: &'a [u16],
    pub at: usize,
    /// The length of the text when the filter last waited at this place, or 0.
    pub seen: usize,
    pub complete: bool,
}

/// The longest run of one mark that is read at once.
const MAX_RUN: usize = 64;

impl Reader<'_> {
    /// The character `ahead` units on. A complete text ends with a line break.
    pub fn peek(&self, ahead: usize) -> Option<char> {
        let unit = self.written.get(self.at + ahead);
        unit.map(|&unit| as_char(unit)).or(self.complete.then_some('\n'))
    }

    /// The character `back` units earlier. A text starts after a line break.
    pub fn before(&self, back: usize) -> char {
        self.written.get(self.at.wrapping_sub(back)).map_or('\n', |&unit| as_char(unit))
    }

    pub fn spells(&self, ahead: usize, word: &str) -> Option<bool> {
        for (index, byte) in word.bytes().enumerate() {
            if self.peek(ahead + index)? != char::from(byte) {
                return Some(false);
            }
        }
        Some(true)
    }

    /// Where the run of `mark` ends that starts `ahead`.
    pub fn run_end(&self, ahead: usize, mark: char) -> Option<usize> {
        let mut end = ahead;
        while end < MAX_RUN && self.peek(end)? == mark {
            end += 1;
        }
        Some(end)
    }

    /// The first place from `ahead` on that `ends`, or the end of a complete text. `ends` may look
    /// `MAX_RUN` units ahead. What was searched at the last call is not searched again.
    pub fn search(&self, ahead: usize, ends: &dyn Fn(usize) -> Option<bool>) -> Option<usize> {
        let length = self.written.len() - self.at;
        for place in ahead.max(self.seen.saturating_sub(self.at + MAX_RUN))..length {
            if ends(place)? {
                return Some(place);
            }
        }
        self.complete.then_some(length)
    }

    /// `length`, or as much of it as has been written.
    pub fn at_most(&self, length: usize) -> usize {
        length.min(self.written.len() - self.at)
    }
}
