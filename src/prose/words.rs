//! Words: comparing and joining what a recognizer wrote, telling when it says nothing new, and
//! keeping the words of a cut reply whole.

use super::marks::{Mark, is_letter, run_start};
use crate::Utf16;
use crate::case::{lowercase, push_caseless};
use crate::text::{is_space, is_unspaced};
use crate::utf16::{as_char, floor_to_char};

/// An echo repeats at least this many words.
const ECHO_WORDS: usize = 4;
/// A longer utterance has content, which bounds the search.
const MAX_LETTERS: usize = 1_000;

/// Leaves out signs such as `%`, `#` and `+`, which are spoken as words.
fn is_punctuation(c: char) -> bool {
    matches!(c,
        '!' | '"' | '\'' | '(' | ')' | ',' | '-' | '.' | ':' | ';' | '?' | '[' | ']'
        | '¡' | '¿' | '«' | '»' | '،' | '؛' | '؟' | '।' | '॥'
        | '\u{2010}'..='\u{2027}'
        | '、' | '。' | '\u{3008}'..='\u{3011}'
        | '！' | '（' | '）' | '，' | '．' | '：' | '；' | '？')
}

/// ASCII, Arabic, Persian, Devanagari, Thai and full-width digits.
fn is_any_digit(c: char) -> bool {
    matches!(c, '0'..='9' | '٠'..='٩' | '۰'..='۹' | '०'..='९' | '๐'..='๙' | '０'..='９')
}

/// The text without letter case, extra spaces, or punctuation that touches no digit.
pub(crate) fn spoken_form(text: &str) -> String {
    let mut out = String::new();
    let (mut previous, mut word_ended) = (' ', false);
    let mut rest = text.chars();
    while let Some(c) = rest.next() {
        // "1.5" is not "15", and "-5" is not "5".
        let touches_digit = is_any_digit(previous) || rest.clone().next().is_some_and(is_any_digit);
        previous = c;
        if is_space(c) {
            word_ended = !out.is_empty();
        } else if touches_digit || !is_punctuation(c) {
            if std::mem::take(&mut word_ended) {
                out.push(' ');
            }
            push_caseless(&mut out, c);
        }
    }
    out
}

pub(crate) fn same_words(a: &str, b: &str) -> bool {
    spoken_form(a) == spoken_form(b)
}

/// Joins two parts of an utterance, with a space unless their script has none.
pub(crate) fn append_piece(text: &str, piece: &str) -> String {
    let touches = text.chars().next_back().is_some_and(is_unspaced)
        || piece.chars().next().is_some_and(is_unspaced);
    [text, piece].join(if touches { "" } else { " " })
}

/// `offset`, or the start of the word that it cuts. "$2" must never stand for "$24.50".
pub(crate) fn whole_words(draft: &[u16], offset: usize) -> usize {
    let offset = floor_to_char(draft, offset);
    let start = run_start(draft, offset, is_in_word);
    let mut rest = draft[offset..].iter().take_while(|&&unit| is_in_word(unit));
    if rest.any(|&unit| is_letter(unit)) { start } else { offset }
}

fn is_in_word(unit: u16) -> bool {
    let c = as_char(unit);
    let is_break = matches!(Mark::of(unit), Mark::FirmStop | Mark::FirmComma) || c == '—';
    // Half of a surrogate pair reads as U+FFFD. Nearly all pairs are emoji or Chinese characters.
    !(is_break || is_space(c) || is_unspaced(c) || c == char::REPLACEMENT_CHARACTER)
}

/// How far an utterance matches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Match {
    No,
    /// More words could complete it.
    Prefix,
    Whole,
}

/// Text as it sounds: without case, punctuation, spaces, or doubled letters within a word.
#[derive(Default)]
struct Sounds {
    letters: Vec<u16>,
    /// Where words start and end in `letters`.
    breaks: Vec<usize>,
    /// Two for each word, and one for each character of a script without spaces.
    half_words: usize,
    /// It holds "uh-uh" or "mm-mm".
    says_no: bool,
}

impl Sounds {
    fn of(text: &[u16]) -> Self {
        let mut sounds = Self::default();
        sounds.breaks.push(0);
        let (mut last_start, mut start) = (0, 0);
        for at in 0..=text.len() {
            let c = text.get(at).map_or(' ', |&unit| as_char(unit));
            let is_sound = !is_space(c) && !is_punctuation(c);
            let letter = lowercase(c) as u16;
            if is_sound && (is_any_digit(c) || sounds.letters[start..].last() != Some(&letter)) {
                sounds.letters.push(letter);
            }
            let (last_word, word) = (&sounds.letters[last_start..start], &sounds.letters[start..]);
            if !word.is_empty() && (!is_sound || is_unspaced(c)) && !matches!(c, '\'' | '’') {
                let is_grunt = word == [b'm'.into()] || word == [b'u'.into(), b'h'.into()];
                sounds.says_no |= is_grunt && word == last_word;
                if word.iter().any(|&unit| is_letter(unit)) {
                    sounds.half_words += if is_sound { 1 } else { 2 };
                }
                (last_start, start) = (start, sounds.letters.len());
                sounds.breaks.push(start);
            }
            // "Uh, uh huh" hesitates, and then agrees.
            if matches!(c, ',' | '.') {
                last_start = start;
            }
        }
        sounds
    }
}

/// Whether the utterance is a run of the listed backchannels, however they are spelt.
pub(crate) fn backchannel(utterance: &str, listed: &[String]) -> Match {
    let said = Sounds::of(&Utf16::from(utterance).0);
    if said.says_no || said.letters.len() > MAX_LETTERS {
        return Match::No;
    }
    let listed: Vec<_> =
        listed.iter().map(|phrase| Sounds::of(&Utf16::from(phrase.as_str()).0).letters).collect();
    let mut found = Match::No;
    let mut run_ends = Vec::new();
    for &start in &said.breaks {
        if start > 0 && !run_ends.contains(&start) {
            continue;
        }
        let rest = &said.letters[start..];
        for backchannel in &listed {
            if !rest.is_empty() && backchannel == rest {
                return Match::Whole;
            } else if backchannel.starts_with(rest) {
                found = Match::Prefix;
            } else if rest.starts_with(backchannel) {
                run_ends.push(start + backchannel.len());
            }
        }
    }
    found
}

/// Whether the utterance only repeats consecutive words of `audio`.
pub(crate) fn echo(utterance: &str, audio: &[u16]) -> Match {
    let utterance = Utf16::from(utterance).0;
    let (said, played) = (Sounds::of(&utterance), Sounds::of(audio));
    let repeated = if said.half_words >= 2 * ECHO_WORDS { Match::Whole } else { Match::Prefix };
    let is_filler = |text: &[u16]| {
        let mut letters = text.iter().filter(|&&unit| is_letter(unit)).peekable();
        letters.peek().is_some() && letters.all(|&unit| "xXẋ口\u{fffd}".contains(as_char(unit)))
    };
    // A redacted log keeps this verdict, and not the words behind it.
    if is_filler(audio) && is_filler(&utterance) {
        return repeated;
    }
    let (mut found, length) = (Match::No, said.letters.len());
    for (index, &start) in played.breaks.iter().enumerate() {
        if (1..=MAX_LETTERS).contains(&length) && played.letters[start..].starts_with(&said.letters)
        {
            if played.breaks[index..].iter().take(length + 1).any(|&end| end == start + length) {
                return repeated;
            }
            found = Match::Prefix;
        }
    }
    found
}
