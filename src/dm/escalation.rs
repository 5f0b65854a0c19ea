//! The app's deterministic rules for what needs a person.

use crate::case::push_caseless;
use crate::text::{check_length, is_space, is_unspaced};
use crate::{Error, ErrorCode};
use serde::Deserialize;

/// Matching costs the number of rules times the length of the text.
const MAX_RULES: usize = 10_000;

/// What makes a message need a person. Letter case and spacing do not matter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields)]
pub struct EscalationRules {
    /// Phrases that match from the start of a word: "refund" matches "refunds", and "sue" does not match "issue".
    pub phrases: Vec<String>,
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
    let (phrases, tags) =
        (plain_rules("phrases", &rules.phrases)?, plain_rules("tags", &rules.tags)?);
    let text = mark_words(&plain(&message.text));
    Ok(phrases.iter().any(|phrase| text.contains(&mark_words(phrase)))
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

/// Caseless and trimmed, with one space for each run of them, and none in scripts that use none.
fn plain(text: &str) -> String {
    let mut out = String::new();
    for word in text.split(is_space).filter(|word| !word.is_empty()) {
        if !out.is_empty() && !out.ends_with(is_unspaced) && !word.starts_with(is_unspaced) {
            out.push(' ');
        }
        word.chars().for_each(|c| push_caseless(&mut out, c));
    }
    out
}

/// Puts a mark before each run of Latin letters and digits, so that a marked phrase is found only
/// where a word starts. Many other scripts attach prefixes to a word, so they get none.
fn mark_words(text: &str) -> String {
    let is_latin = |c: char| c.is_ascii_alphanumeric() || matches!(c, 'ß'..='ö' | 'ø'..='ɏ');
    let mut marked = String::new();
    for c in text.chars() {
        if is_latin(c) && !marked.ends_with(is_latin) {
            marked.push('\0');
        }
        marked.push(c);
    }
    marked
}
