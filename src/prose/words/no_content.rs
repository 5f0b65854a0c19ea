//! Utterances that say nothing new: backchannels, and the echo of a reply.

use super::{is_digit, is_filler, is_punctuation};
use crate::Utf16;
use crate::case::lowercase;
use crate::prose::sentence::has_words;
use crate::text::{is_space, is_unspaced};
use crate::utf16::as_char;

/// An echo repeats at least this many words.
const ECHO_WORDS: usize = 4;
/// A longer utterance has content, which bounds the search.
const MAX_LETTERS: usize = 1_000;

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
            if is_sound && (is_digit(c) || sounds.letters[start..].last() != Some(&letter)) {
                sounds.letters.push(letter);
            }
            let (last_word, word) = (&sounds.letters[last_start..start], &sounds.letters[start..]);
            if !word.is_empty() && (!is_sound || is_unspaced(c)) && !matches!(c, '\'' | '’') {
                let is_grunt = word == [b'm'.into()] || word == [b'u'.into(), b'h'.into()];
                sounds.says_no |= is_grunt && word == last_word;
                if has_words(word) {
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
    let mut found = Match::No;
    let mut run_ends = Vec::new();
    for &start in &said.breaks {
        if start > 0 && !run_ends.contains(&start) {
            continue;
        }
        let rest = &said.letters[start..];
        for backchannel in listed {
            let backchannel = Sounds::of(&Utf16::from(backchannel.as_str()).0).letters;
            if !rest.is_empty() && backchannel == rest {
                return Match::Whole;
            } else if backchannel.starts_with(rest) {
                found = Match::Prefix;
            } else if rest.starts_with(&backchannel) {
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
