//! What is known of an utterance before it is committed: whether the user still talks, over what, and their early words.

use crate::prose::words::append_piece;
use crate::wire::is_zero;
use crate::{Id, Millis};
use serde::{Deserialize, Serialize};

/// How far an utterance has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum UtteranceStage {
    /// The recognizer does not say when the user talks, so they count as talking until `talksUntil`.
    #[default]
    Presumed,
    /// That time ran out while a reply waited.
    Lapsed,
    /// Between `USER_SPEECH_STARTED` and `USER_SPEECH_ENDED`.
    Talking,
    /// After those two, with the final still to come.
    Transcribing,
    /// Its early words are in, and the user has yet to be silent for the whole hold.
    Held,
    /// As `held`, and the model has been asked.
    Asked,
    /// The hold is over, and the host has been offered the words as the answer to a call.
    Offered,
    /// Its words, kept as the partial, wait for the end of a closing question or of an uninterruptible line.
    Answering,
    /// It had no content, and its turn is aborted. Real words under the same id reopen it.
    Dismissed,
}

/// The reducer's own record of an utterance that has committed nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct Utterance {
    /// How far it has come.
    pub stage: UtteranceStage,
    /// When a `presumed` utterance stops counting as talk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub talks_until: Option<Millis>,
    /// The turn whose reply was live, or about to be asked for, when it began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub over_turn: Option<Id>,
    /// The request over whose audio it began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub over_audio: Option<Id>,
    /// The offset that this audio had reached.
    #[serde(skip_serializing_if = "is_zero")]
    pub over_offset: u32,
    /// The words of its finals so far.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub segments: Vec<Segment>,
    /// When the user's latest pause began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub silent_since: Option<Millis>,
    /// The segment whose final belongs to that pause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub awaited_segment: Option<Id>,
    /// Replaces `turnPauseMs` for that pause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold_ms: Option<Millis>,
}

/// The words of one final. A later final with the same id replaces them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
pub struct Segment {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<Id>,
    pub text: String,
}

impl Utterance {
    /// Its last final has come, and has committed nothing.
    pub(crate) fn is_over(&self) -> bool {
        matches!(self.stage, UtteranceStage::Answering | UtteranceStage::Dismissed)
    }

    pub(crate) fn is_held(&self) -> bool {
        matches!(self.stage, UtteranceStage::Held | UtteranceStage::Asked | UtteranceStage::Offered)
    }

    /// Its settled words.
    pub(crate) fn words(&self) -> String {
        join(self.segments.iter().map(|segment| &*segment.text))
    }

    /// What those would be with `text` as the words of the segment `id`.
    pub(crate) fn words_with(&self, id: Option<&Id>, text: &str) -> String {
        let is_replaced = |segment: &Segment| segment.id.as_ref() == id;
        let known = self
            .segments
            .iter()
            .map(|segment| if is_replaced(segment) { text } else { &segment.text });
        join(known.chain((!self.segments.iter().any(is_replaced)).then_some(text)))
    }

    pub(crate) fn set_segment(&mut self, id: Option<&Id>, text: &str) {
        match self.segments.iter_mut().find(|segment| segment.id.as_ref() == id) {
            Some(segment) => segment.text = text.into(),
            None => self.segments.push(Segment { id: id.cloned(), text: text.into() }),
        }
        self.segments.retain(|segment| !segment.text.is_empty());
    }

    /// Whether a reply must wait for it. An utterance that is older than the reply gets no answer, so the
    /// reply waits while the user talks, but not for their final.
    pub(crate) fn holds_reply(&self, is_newer: bool, at: Option<Millis>) -> bool {
        match (self.stage, self.talks_until) {
            (UtteranceStage::Talking, _) => true,
            (UtteranceStage::Presumed, Some(until)) => at < Some(until),
            (UtteranceStage::Presumed | UtteranceStage::Transcribing, _) => is_newer,
            _ => self.is_held() && is_newer,
        }
    }
}

fn join<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let mut texts = texts.filter(|text| !text.is_empty());
    let first = texts.next().unwrap_or_default().into();
    texts.fold(first, |all: String, text| append_piece(&all, text))
}
