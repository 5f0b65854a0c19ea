//! What recognizers invent for a sound that has no words: a tag, a phantom sentence or a runaway repeat.
//!
//! No list of phrases is used, since people do say "Thank you". A tag is known by its brackets, and the rest by
//! the evidence that comes with the final. An unknown reading is NaN, so every comparison with it is false.

use crate::text::{is_blank, is_space, is_unspaced, trim};
use crate::voice::event::Evidence;

/// The fastest speech has about 25 letters a second, and a detector misses some of it.
const LETTERS_PER_SECOND: f64 = 32.0;
const SPARE_LETTERS: f64 = 5.0;
/// In longer speech than this, too many words mean a poor measurement more often than a phantom.
const SHORT_SOUND_MS: f64 = 1_000.0;
/// A loop has at least this many copies, each of at most this many characters.
const LOOP_COPIES: usize = 4;
const MAX_LOOP_PERIOD: usize = 200;
/// Bounds the work on one final.
const MAX_LOOPS: usize = 4;

/// The words of a final that were really said, trimmed. They may be none.
pub(crate) fn real_words(text: &str, evidence: &Evidence) -> String {
    let mut words = without_tags(text);
    for _ in 0..MAX_LOOPS {
        let Some(shorter) = is_too_long(&words, evidence).then(|| without_loop(&words)).flatten()
        else {
            break;
        };
        words = shorter;
    }
    // On a sound, Whisper also writes a lone full stop.
    let is_wordless =
        !has_letters(&words) && (*evidence != Evidence::default() || words != trim(text));
    if is_wordless || is_phantom(&words, evidence) { String::new() } else { words }
}

pub(crate) fn is_only_tags(text: &str) -> bool {
    text.chars().any(|c| closer_of(c).is_some())
        && !is_blank(text)
        && real_words(text, &Evidence::default()).is_empty()
}

fn has_letters(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}

fn is_phantom(words: &str, evidence: &Evidence) -> bool {
    let Evidence { speech_ms, voicing, no_speech, log_prob, confidence } = *evidence;
    let is_short = speech_ms.0 < SHORT_SOUND_MS;
    // Whisper's own rule for a silent segment.
    let is_silence = no_speech.0 > 0.6 && log_prob.0 < -1.0;
    // Whisper can be sure of the "you" that it writes for a noise. Either doubt alone also meets real, faint speech.
    let is_doubted_twice = no_speech.0 > 0.5 && voicing.0 < 0.8;
    is_silence
        || (is_short && (is_too_long(words, evidence) || is_doubted_twice || confidence.0 < 0.2))
}

/// Whether nobody could say these words in the time that the user spoke.
fn is_too_long(words: &str, evidence: &Evidence) -> bool {
    // A character of a script without spaces is a whole syllable.
    let weight = |c: char| if is_unspaced(c) { 2 } else { 1 };
    let letters: usize = words.chars().filter(|c| c.is_alphanumeric()).map(weight).sum();
    letters as f64 > SPARE_LETTERS + LETTERS_PER_SECOND * evidence.speech_ms.0 / 1_000.0
}

/// The text with one copy in place of its longest run of repeats, if it has such a run.
fn without_loop(text: &str) -> Option<String> {
    let chars: Vec<char> = text.chars().collect();
    let mut longest = 0..0;
    for period in 1..=MAX_LOOP_PERIOD.min(chars.len() / LOOP_COPIES) {
        let mut repeated = 0;
        for at in period..chars.len() {
            repeated = if chars[at] == chars[at - period] { repeated + 1 } else { 0 };
            let surplus = repeated - repeated % period;
            if surplus >= (LOOP_COPIES - 1) * period && surplus > longest.len() {
                longest = at + 1 - surplus..at + 1;
            }
        }
    }
    (!longest.is_empty())
        .then(|| chars[..longest.start].iter().chain(&chars[longest.end..]).collect())
}

fn closer_of(opener: char) -> Option<char> {
    Some(match opener {
        '[' => ']',
        '<' => '>',
        '【' => '】',
        '(' => ')',
        '（' => '）',
        '*' | '♪' | '♫' => opener,
        _ => return None,
    })
}

/// Nobody dictates square brackets, so they hold a tag wherever a word could stand. Round ones may hold an aside,
/// so they and asterisks hold a tag only where a sentence could start.
fn may_open_tag(opener: char, before: &str) -> bool {
    let starts_word =
        before.chars().next_back().is_none_or(|last| is_space(last) || is_unspaced(last));
    let starts_sentence =
        || trim(before).chars().next_back().is_none_or(|last| ".!?…。！？".contains(last));
    starts_word && (!"(（*".contains(opener) || starts_sentence())
}

/// The longest tag, in characters. It keeps a text full of open brackets from costing quadratic time.
const MAX_TAG_CHARS: usize = 200;

fn without_tags(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((at, opener, closer)) =
        rest.char_indices().find_map(|(at, c)| Some((at, c, closer_of(c)?)))
    {
        kept.push_str(&rest[..at]);
        rest = &rest[at + opener.len_utf8()..];
        let end =
            rest.char_indices().take(MAX_TAG_CHARS).find(|&(_, c)| c == closer).map(|(end, _)| end);
        // "(555)" and "(b)" were said.
        let names_sound =
            |end: &usize| rest[..*end].chars().filter(|c| c.is_alphabetic()).nth(1).is_some();
        match end.filter(names_sound).filter(|_| may_open_tag(opener, &kept)) {
            Some(end) => rest = rest[end + closer.len_utf8()..].trim_start_matches(is_space),
            None if "♪♫".contains(opener) => {}
            None => kept.push(opener),
        }
    }
    kept.push_str(rest);
    trim(&kept).into()
}
