//! A place in a text that is still being written, and what a rule decides there.
//!
//! In every rule of the filter, `None` means that more text must arrive first.

use crate::utf16::as_char;
use std::ops::Range;

/// What becomes of the text at the cursor. Lengths and ranges count from there.
pub(super) enum Rewrite {
    Keep(usize),
    Drop(usize),
    /// Says only `part` of the next `length` units.
    Shorten {
        length: usize,
        part: Range<usize>,
    },
    /// Says this text in place of so many units.
    Say(usize, String),
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub written: &'a [u16],
    pub at: usize,
    /// The length of the text when the filter last waited at this place, or 0.
    pub seen: usize,
    pub complete: bool,
}

/// The longest run of one kind of character that is read at once.
const MAX_RUN: usize = 64;

impl<'a> Cursor<'a> {
    /// The character `ahead` units on. A complete text ends with a line break.
    pub fn peek(&self, ahead: usize) -> Option<char> {
        let unit = self.written.get(self.at + ahead);
        unit.map(|&unit| as_char(unit)).or(self.complete.then_some('\n'))
    }

    /// The character `back` units earlier. A text starts after a line break.
    pub fn before(&self, back: usize) -> char {
        self.written.get(self.at.wrapping_sub(back)).map_or('\n', |&unit| as_char(unit))
    }

    /// What has been written from here on.
    pub fn rest(&self) -> &'a [u16] {
        &self.written[self.at..]
    }

    pub fn spells(&self, ahead: usize, word: &str) -> Option<bool> {
        for (index, c) in word.chars().enumerate() {
            if self.peek(ahead + index)? != c {
                return Some(false);
            }
        }
        Some(true)
    }

    /// Where the run of `mark` ends that starts `ahead`.
    pub fn run_end(&self, ahead: usize, mark: char) -> Option<usize> {
        self.skip(ahead, &|c| c == mark)
    }

    /// The first place from `ahead` on whose character does not match, within `MAX_RUN` units.
    pub fn skip(&self, ahead: usize, matches: &dyn Fn(char) -> bool) -> Option<usize> {
        let mut end = ahead;
        while end < ahead + MAX_RUN && end <= self.rest().len() && matches(self.peek(end)?) {
            end += 1;
        }
        Some(self.at_most(end))
    }

    /// The first place from `ahead` on that `ends`, or the end of a complete text. `ends` may look
    /// `MAX_RUN` units ahead. What was searched at the last call is not searched again.
    pub fn search(&self, ahead: usize, ends: &dyn Fn(usize) -> Option<bool>) -> Option<usize> {
        let length = self.rest().len();
        for place in ahead.max(self.seen.saturating_sub(self.at + MAX_RUN))..length {
            if ends(place)? {
                return Some(place);
            }
        }
        self.complete.then_some(length)
    }

    /// `length`, or as much of it as has been written.
    pub fn at_most(&self, length: usize) -> usize {
        length.min(self.rest().len())
    }
}
