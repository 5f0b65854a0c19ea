//! The app's deterministic rules for what needs a person.

use super::accents::unaccented;
use crate::case::push_caseless;
use crate::text::{check_length, is_space, is_unspaced};
use crate::{Error, ErrorCode};
use serde::Deserialize;

/// Matching costs the number of rules times the length of the text.
const MAX_RULES: usize = 10_000;

/// What makes a message need a person. Letter case, spacing, accents and the kind of apostrophe do not matter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields, rename(deserialize = "closed EscalationRules"))]
pub struct EscalationRules {
    /// Phrases that match from the start of a word: "refund" matches "refunds", and "sue" does not match "issue".
    pub phrases: Vec<String>,
    /// Words or phrases that match only whole: "person" does not match "personal".
    pub words: Vec<String>,
    /// Tags that match a tag of the message.
    pub tags: Vec<String>,
}

/// A user's message as the rules see it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
pub struct IncomingMessage {
    /// What the user wrote.
    pub text: String,
    /// Labels from the app's own classifiers or forms.
    #[serde(default)]
    pub tags: Vec<String>,
}

/// Whether any rule matches the message. A blank rule, which would match everything, is an error.
pub fn requires_human(message: &IncomingMessage, rules: &EscalationRules) -> Result<bool, Error> {
    check_length("text", &message.text)?;
    let phrases = plain_rules("phrases", &rules.phrases)?;
    let words = plain_rules("words", &rules.words)?;
    let tags = plain_rules("tags", &rules.tags)?;
    let text = plain(&message.text);
    let holds_any = |rules: &[String], edges| {
        let text = marked(&text, edges);
        rules.iter().any(|rule| text.contains(&marked(rule, edges)))
    };
    Ok(holds_any(&phrases, Edges::LatinStarts)
        || holds_any(&words, Edges::Both)
        || message.tags.iter().any(|tag| tags.contains(&plain(tag))))
}

fn plain_rules(field: &str, rules: &[String]) -> Result<Vec<String>, Error> {
    if rules.len() > MAX_RULES {
        return Err(Error::limit(field, "holds more than 10,000 rules"));
    }
    let rules: Vec<String> = rules.iter().map(|rule| plain(rule)).collect();
    if rules.iter().any(String::is_empty) {
        return Err(Error::new(ErrorCode::InvalidOptions, field, "holds a blank rule"));
    }
    Ok(rules)
}

/// Without letter case or accents, and trimmed. Each run of spaces becomes one, or none in scripts
/// that use none.
fn plain(text: &str) -> String {
    let mut caseless = String::new();
    text.chars().for_each(|c| push_caseless(&mut caseless, c));
    let mut out = String::new();
    let (mut last, mut is_after_space) = (None, false);
    for c in caseless.chars().filter_map(unaccented) {
        if is_space(c) {
            is_after_space = true;
            continue;
        }
        if is_after_space && last.is_some_and(|last| !is_unspaced(last)) && !is_unspaced(c) {
            out.push(' ');
        }
        out.push(c);
        (last, is_after_space) = (Some(c), false);
    }
    out
}

#[derive(Clone, Copy, PartialEq)]
enum Edges {
    /// Many other scripts attach prefixes to a word, so a phrase in them matches anywhere.
    LatinStarts,
    Both,
}

/// Puts marks at the edges of words, so that a marked rule is found only at the same edges.
fn marked(text: &str, edges: Edges) -> String {
    let mut marked = String::new();
    let mut was_in_word = false;
    for c in text.chars() {
        let is_in_word = is_word_part(c) && (edges == Edges::Both || c <= 'ɏ');
        if is_in_word != was_in_word && (is_in_word || edges == Edges::Both) {
            marked.push('\0');
        }
        marked.push(c);
        was_in_word = is_in_word;
    }
    if was_in_word && edges == Edges::Both {
        marked.push('\0');
    }
    marked
}

/// A digit, or a letter of a script that puts spaces between words. It lists the punctuation and
/// the symbols, because a table of letters would add kilobytes to the wasm.
fn is_word_part(c: char) -> bool {
    let is_sign = matches!(c,
        '\0'..='¿' | '×' | '÷' | '։' | '،' | '؛' | '؟' | '۔' | '।' | '॥'
        | '\u{2000}'..='\u{2e7f}'
        | '\u{fe00}'..='\u{fe6f}'
        | '\u{ff00}'..='\u{ff20}'
        | '\u{1f000}'..='\u{1faff}');
    c.is_ascii_alphanumeric() || !(is_sign || is_unspaced(c))
}
