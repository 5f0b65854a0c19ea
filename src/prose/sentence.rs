//! Cutting a reply into sentences, which are the pieces that a voice speaks and a chat releases.
//!
//! Each cut is made when the first letter after it arrives, from that letter and the text before
//! it. So the pieces cannot depend on how the stream was cut, and a delta costs only its own length.
//! A missed cut only makes a piece longer, while a false one can be heard, so in doubt there is none.

use super::language::Language;
use super::marks::{
    Mark, char_before, is_digit, is_letter, is_listed, last_word_end, run_start, word_before,
};
use crate::case::{is_capital, is_small};
use crate::text::is_unspaced;
use crate::utf16::{as_char, floor_to_char, is_space, leading_space};
use std::ops::Range;

/// A sentence that is too long is cut into pieces of at least this length.
const MIN_PART: usize = 60;
/// The strictest voices, such as Groq's, refuse more than this.
const MAX_PIECE: usize = 200;
/// The most units that a piece holds before its first letter. Any more are skipped.
const MAX_LEAD: usize = 150;

/// An early clause needs this many words, or this many characters of a script without spaces.
const EARLY_WORDS: usize = 4;
const EARLY_UNSPACED: usize = 8;

/// Titles and abbreviations that a capital may follow. Others need no entry, because a small letter
/// or a number after the dot already shows that the sentence goes on.
const ABBREVIATIONS: &str = "dr mr mrs ms prof st mt sr jr vs v approx cf rev gen sen rep gov capt \
    lt sgt col messrs sept hr hrn fr nr ca bzw vgl ggf evtl inkl zzgl sog bspw dipl ing z d u mme mlle \
    ste av bd sra srta dra ud uds lic avda dña sig dott avv egr exmo dhr mevr mw drs ir bijv np ul \
    inż mgr tzw г т ул им проф см";

/// After these words a number with a dot is an ordinal, whatever the rest of the text: "am 14. März".
const BEFORE_ORDINALS: &str = "am im vom zum zur beim der die das dem den des ab bis seit und \
    montag dienstag mittwoch donnerstag freitag samstag sonntag";
/// After these it is not, even in German: "auf Gleis 7. Bitte steigen Sie ein."
const BEFORE_CARDINALS: &str = "gleis bahnsteig nummer seite linie tor gate terminal schalter um";

/// A reply with no capital in this many units is taken to be written without them.
const CAPITAL_WITHIN: usize = 400;

/// Whether more of the draft is on its way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    Streaming,
    /// The model is silent or calls a tool, so a sentence that looks finished goes out.
    Paused,
    Complete,
}

/// What ends between two words.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Break {
    Word,
    Clause,
    UnspacedClause,
    Sentence,
}

/// The next piece after `handed_out`. An earlier call has searched the first `seen` units for cuts.
pub(crate) fn next_piece(
    draft: &[u16],
    handed_out: usize,
    seen: usize,
    flow: Flow,
    early_clause: bool,
) -> Option<Range<usize>> {
    if flow == Flow::Streaming {
        next_letter(draft, seen.max(handed_out))?;
    }
    let first = next_letter(draft, handed_out)?;
    let start = handed_out.max(floor_to_char(draft, first.saturating_sub(MAX_LEAD)));
    let limit = floor_to_char(draft, draft.len().min(start + MAX_PIECE));
    let is_early = early_clause && handed_out == 0;

    let mut from = seen.max(first + 1);
    while let Some(letter) = next_letter(draft, from) {
        let cut = break_before(draft, letter).filter(|&(end, kind)| match kind {
            Break::Sentence => true,
            Break::Word => false,
            Break::Clause => is_early && has_early_words(&draft[..end]),
            Break::UnspacedClause => is_early && end > EARLY_UNSPACED,
        });
        if let Some((end, _)) = cut {
            return Some(start..end.min(limit));
        }
        if letter >= limit {
            let end = last_break(draft, (start + MIN_PART).max(first + 1), letter);
            return Some(start..end.map_or(limit, |end| end.min(limit)));
        }
        from = letter + 1;
    }
    let is_over = flow == Flow::Complete || (flow == Flow::Paused && looks_finished(draft));
    is_over.then_some(start..limit)
}

/// The last end of a clause from `from` up to the letter at `letter`, or else the last end of a word.
fn last_break(draft: &[u16], from: usize, letter: usize) -> Option<usize> {
    let letters = (from..=letter).rev().filter(|&at| is_letter(draft[at]));
    let mut breaks =
        letters.filter_map(|at| break_before(draft, at)).filter(|&(end, _)| end >= from);
    let clause = breaks.clone().find(|&(_, kind)| kind != Break::Word);
    clause.or_else(|| breaks.next()).map(|(end, _)| end)
}

/// Whether the text has a letter or digit, so that a voice has something to say.
pub(crate) fn has_words(text: &[u16]) -> bool {
    next_letter(text, 0).is_some()
}

/// Where the sentence starts that holds `offset`.
pub(crate) fn sentence_start(draft: &[u16], offset: usize) -> usize {
    let last = next_letter(draft, offset).map_or(draft.len(), |letter| letter + 1);
    let letters = (0..last).rev().filter(|&at| is_letter(draft[at]));
    letters.filter_map(|at| sentence_opened_by(draft, at)).find(|&at| at <= offset).unwrap_or(0)
}

/// Where a new sentence starts, if the letter at `letter` is its first.
pub(crate) fn sentence_opened_by(draft: &[u16], letter: usize) -> Option<usize> {
    break_before(draft, letter).filter(|&(_, kind)| kind == Break::Sentence).map(|(start, _)| start)
}

/// Whether the text up to `offset`, which was handed out, is whole sentences.
pub(crate) fn ends_sentence(draft: &[u16], offset: usize) -> bool {
    let next = offset + leading_space(&draft[offset..]);
    if has_words(&draft[next..]) {
        return sentence_start(draft, next) == next;
    }
    next == draft.len() || looks_finished(&draft[..offset])
}

/// Where the last sentence starts, if it is a question.
pub(crate) fn closing_question(draft: &[u16]) -> Option<usize> {
    let asks = |&unit: &u16| matches!(as_char(unit), '?' | '？' | '؟' | '\u{37e}' | '፧');
    let ending = &draft[last_word_end(draft, draft.len())..];
    ending.iter().any(asks).then(|| sentence_start(draft, draft.len()))
}

fn next_letter(draft: &[u16], from: usize) -> Option<usize> {
    (from..draft.len()).find(|&at| is_letter(draft[at]))
}

fn has_early_words(text: &[u16]) -> bool {
    let word_ends = (1..text.len()).filter(|&at| is_space(text[at]) && !is_space(text[at - 1]));
    word_ends.take(EARLY_WORDS).count() == EARLY_WORDS
}

/// Whether the draft would end a sentence if a capital came next. More may follow "$24." or "so…".
fn looks_finished(draft: &[u16]) -> bool {
    let end = last_word_end(draft, draft.len());
    let gap = Gap::read(draft, end..draft.len());
    let trails_off = |at: usize| match as_char(draft[at]) {
        '.' => char_before(draft, at).is_ascii_digit(),
        other => other == '…',
    };
    gap.stop.is_some_and(|at| !trails_off(at))
}

/// Where the text may be cut between the letter at `letter` and the word before it.
fn break_before(draft: &[u16], letter: usize) -> Option<(usize, Break)> {
    let end = last_word_end(draft, letter);
    if end == 0 || end == letter {
        return None;
    }
    // Nearly every gap is one space.
    if end + 1 == letter && as_char(draft[end]) == ' ' {
        return Some((letter, Break::Word));
    }
    let gap = Gap::read(draft, end..letter + 1);
    if let (Some(stop), Some(start)) = (gap.stop, gap.next_sentence)
        && (Mark::of(draft[stop]) != Mark::Stop || !goes_on(draft, end, letter))
    {
        return Some((start, Break::Sentence));
    }
    let (mut found, mut has_comma) = (None, false);
    for (at, &unit) in (end..).zip(&draft[end..letter]) {
        let kind = match Mark::of(unit) {
            Mark::FirmComma => Break::UnspacedClause,
            Mark::Space if has_comma => Break::Clause,
            Mark::Space if found.is_none() => Break::Word,
            mark => {
                has_comma |= mark == Mark::Comma;
                continue;
            }
        };
        found = Some((at + 1, kind));
    }
    found
}

/// What the marks between two words say about the end of a sentence.
#[derive(Default)]
struct Gap {
    /// The stop or line break that ends one.
    stop: Option<usize>,
    next_sentence: Option<usize>,
}

impl Gap {
    fn read(draft: &[u16], marks: Range<usize>) -> Self {
        let (mut gap, mut is_spaced) = (Self::default(), false);
        for at in marks {
            let stop = gap.stop.map(|stop| Mark::of(draft[stop]));
            match Mark::of(draft[at]) {
                Mark::Space => is_spaced = true,
                Mark::LineBreak if stop != Some(Mark::LineBreak) => {
                    (gap.stop, gap.next_sentence) = (Some(at), None);
                }
                Mark::LineBreak => {}
                _ if gap.next_sentence.is_some() => {}
                _ if stop == Some(Mark::LineBreak) => gap.next_sentence = Some(at),
                Mark::Stop | Mark::FirmStop => {
                    let ends = as_char(draft[at]) != '.' || dot_may_end(draft, at);
                    (gap.stop, is_spaced) = (ends.then_some(at), false);
                }
                Mark::Comma | Mark::FirmComma if !is_spaced => gap.stop = None,
                // French puts a space before a closing quote.
                Mark::Closer if !is_spaced || draft.get(at + 1).is_some_and(|&u| is_space(u)) => {}
                _ if stop == Some(Mark::FirmStop) || (stop.is_some() && is_spaced) => {
                    gap.next_sentence = Some(at);
                }
                _ => {}
            }
        }
        gap
    }
}

/// Whether the text before the dot at `dot` lets it end a sentence.
pub(crate) fn dot_may_end(draft: &[u16], dot: usize) -> bool {
    let word = word_before(draft, dot);
    let start = dot - word.len();
    let before = char_before(draft, start);
    let before_space = char_before(draft, start.saturating_sub(1));
    let follows_space = is_space(before as u16);
    let follows_dot = before == '.' || (follows_space && before_space == '.');
    match word {
        // A dot that stands apart from other marks is part of a spaced ellipsis.
        [] => !follows_space || !matches!(Mark::of(before_space as u16), Mark::Stop | Mark::Symbol),
        // This is the end of a longer word, as in "isn't" or "20 °C".
        _ if matches!(before, '\'' | '’' | '°') => true,
        _ if word.len() <= 3 && word.iter().all(|&unit| is_digit(unit)) => {
            !is_ordinal(draft, start..dot)
        }
        &[letter] if follows_dot || (is_capital(as_char(letter)) && as_char(letter) != 'I') => {
            false
        }
        _ => !is_listed(ABBREVIATIONS, word),
    }
}

/// Whether a short number before a dot is an ordinal or numbers a list's item. German capitalizes
/// the noun after an ordinal, so the next letter cannot tell, and the language has to.
fn is_ordinal(draft: &[u16], number: Range<usize>) -> bool {
    let in_such_language = || Language::of(&draft[..number.start]).has_dotted_ordinals;
    match char_before(draft, number.start) {
        '\n' | '(' | '*' | '„' => number.len() <= 2,
        // "1./2. Klasse" and "3.–5. Mai".
        '/' | '-' | '–' => char_before(draft, number.start - 1) == '.',
        before if is_space(before as u16) => {
            let word = word_before(draft, number.start - 1);
            // With one word before it, as in "Ticket 2. Klasse", the language is not known yet.
            let opens_line = char_before(draft, number.start - 1 - word.len()) == '\n';
            let is_likely = word.is_empty() || opens_line || is_listed(BEFORE_ORDINALS, word);
            !is_listed(BEFORE_CARDINALS, word)
                && ((is_likely && number.len() <= 2) || in_such_language())
        }
        _ => false,
    }
}

/// Whether the word at `next` goes on with the sentence, though a stop follows the word that ends at `end`.
fn goes_on(draft: &[u16], end: usize, next: usize) -> bool {
    if is_digit(draft[next]) {
        // "Jan. 5", "No. 7" and "p. 12".
        let is_short = end - run_start(draft, end, is_letter) <= 3;
        let is_word = !is_digit(draft[end - 1]) && !is_unspaced(as_char(draft[end - 1]));
        return is_short && is_word && as_char(draft[end]) == '.';
    }
    let opening = &draft[..end.min(CAPITAL_WITHIN)];
    is_small(as_char(draft[next])) && opening.iter().any(|&unit| is_capital(as_char(unit)))
}
