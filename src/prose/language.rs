//! A guess at the language of a reply, for the few rules that need one.

use super::marks::{is_letter, is_listed};
use crate::utf16::as_char;
use std::ops::RangeInclusive;

/// The guess reads this far back, so that it costs the same anywhere in a long reply.
const MAX_UNITS: usize = 200;
const MAX_WORDS: usize = 20;

pub(super) struct Language {
    sign: Sign,
    pub yes: &'static str,
    pub no: &'static str,
    /// It writes "2." for "second", and a capital often follows.
    pub has_dotted_ordinals: bool,
}

/// What shows that a text is in a language.
enum Sign {
    /// Common words, and letters, that the other languages here do not have.
    Words(&'static str, &'static str),
    Script(RangeInclusive<char>),
}

const fn language(sign: Sign, yes: &'static str, no: &'static str) -> Language {
    Language { sign, yes, no, has_dotted_ordinals: false }
}

const fn dotted(sign: Sign, yes: &'static str, no: &'static str) -> Language {
    Language { sign, yes, no, has_dotted_ordinals: true }
}

/// A tie goes to the earlier one, so a text with no sign at all counts as English.
#[rustfmt::skip]
static LANGUAGES: [Language; 17] = [
    language(Sign::Words("the is are you your it of and to for that this with from has at", ""), "Yes", "No"),
    dotted(Sign::Words("der die das den dem ein eine einen einem einer ist sind und oder sie ich wir ihr \
        ihre mit für von nach auf aus bei zum zur im nicht nur auch als hier gibt kostet", "äß"), "Ja", "Nein"),
    language(Sign::Words("le les est sont vous votre une et du pour avec dans pas voici", "êœ"), "Oui", "Non"),
    language(Sign::Words("el los las su usted y del hay puede", "ñ"), "Sí", "No"),
    language(Sign::Words("os uma você seu sua com em tem é", "ãõ"), "Sim", "Não"),
    language(Sign::Words("il gli di che sono è della suo ecco", "ò"), "Sì", "No"),
    language(Sign::Words("het een uw van voor niet zijn naar", ""), "Ja", "Nee"),
    language(Sign::Words("jest się na nie dla oraz", "ąęłńśż"), "Tak", "Nie"),
    dotted(Sign::Words("og på til ikke med jeg", "æø"), "Ja", "Nej"),
    dotted(Sign::Words("bir ve bu için ile", "ğış"), "Evet", "Hayır"),
    language(Sign::Script('а'..='я'), "Да", "Нет"),
    language(Sign::Script('α'..='ω'), "Ναι", "Όχι"),
    language(Sign::Script('\u{620}'..='\u{64a}'), "نعم", "لا"),
    language(Sign::Script('\u{900}'..='\u{97f}'), "हाँ", "नहीं"),
    language(Sign::Script('\u{3040}'..='\u{30ff}'), "はい", "いいえ"),
    language(Sign::Script('\u{4e00}'..='\u{9fff}'), "是", "否"),
    language(Sign::Script('\u{ac00}'..='\u{d7af}'), "예", "아니요"),
];

impl Language {
    /// The language that most of the last words of `text` point to.
    pub fn of(text: &[u16]) -> &'static Self {
        let recent = &text[text.len().saturating_sub(MAX_UNITS)..];
        let words = recent.rsplit(|&unit| !is_letter(unit)).filter(|word| !word.is_empty());
        let mut votes = [0; LANGUAGES.len()];
        for word in words.take(MAX_WORDS) {
            if let Some(index) = LANGUAGES.iter().position(|language| language.claims(word)) {
                votes[index] += 1;
            }
        }
        let winner = (0..votes.len()).rev().max_by_key(|&index| votes[index]);
        &LANGUAGES[winner.unwrap_or(0)]
    }

    fn claims(&self, word: &[u16]) -> bool {
        let mut letters = word.iter().map(|&unit| as_char(unit));
        match &self.sign {
            Sign::Words(words, own) => {
                letters.any(|c| !c.is_ascii() && own.contains(c)) || is_listed(words, word)
            }
            Sign::Script(script) => letters.any(|c| script.contains(&c)),
        }
    }
}
