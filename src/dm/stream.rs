//! A reply that is shown while the model writes it. No text is released before moderation has
//! approved it, and whatever ends the reply early cuts it at exactly the released text.

use super::apply::{Change, Transition};
use super::tools::{Approval, ToolCall};
use super::{Effect, HandoffReason, History, Reason, State};
use crate::error::require;
use crate::prose::sentence::{Flow, next_piece};
use crate::prose::speakable;
use crate::text::{MAX_TEXT_UNITS, is_blank, units};
use crate::wire::{is_default, is_false, is_zero};
use crate::{Id, Millis};
use serde::{Deserialize, Serialize};
use std::mem::take;

/// How much released text a review also gets, so that a phrase split over two sentences is seen whole.
const TAIL_UNITS: usize = 2000;

/// How much of the text that it has read the filter for speech may look back on.
const LOOK_BACK_UNITS: usize = 400;

/// The model's text on its way through the filter that makes it fit to speak.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
pub struct SpeechFilter {
    /// The end of what the filter has read.
    pub read: String,
    /// What it cannot judge yet, such as an unclosed link.
    pub unread: String,
}

/// Whether more text will come from the model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum ModelFlow {
    #[default]
    Streaming,
    /// The model is silent for now, so a sentence that looks finished need not wait for the next.
    Paused,
    Complete,
}

/// The text that moderation is judging.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
pub struct Review {
    /// What an approval releases.
    pub text: String,
    /// It holds the reply's end, and the arguments that the user will be shown.
    #[serde(default, skip_serializing_if = "is_false")]
    pub last: bool,
    /// When it times out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Millis>,
}

/// The output of one model request, from its first piece until all of it is released. The released
/// text itself is in the host's transcript, so this does not grow with the reply.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
pub struct Writing {
    /// How many UTF-16 units the model has written.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub received: u32,
    /// Present if the reply is spoken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speech: Option<SpeechFilter>,
    /// How many UTF-16 units the user has been shown.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub released: u32,
    /// The end of the released text, for the next review. A host that can read it from its transcript may shorten it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub tail: String,
    /// The review in flight.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<Review>,
    /// What waits for a sentence end, or for the review in flight.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub held: String,
    /// Whether more text will come.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flow: ModelFlow,
    /// The app has no moderation, so text is released as it comes.
    #[serde(default, skip_serializing_if = "is_false")]
    pub unmoderated: bool,
    /// The calls that follow the text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
}

/// A part of a stored message's text, in UTF-16 units.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct Excerpt {
    pub message_id: String,
    pub from: u32,
    pub to: u32,
}

/// How a streamed reply ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Ending {
    Whole,
    Cut,
}

/// What one event did to the message of a streamed reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Written {
    /// The message.
    pub message_id: String,
    /// The epoch under which it is written.
    pub epoch: u32,
    /// The user's message that it answers.
    pub reply_to_message_id: Id,
    /// The label to store with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<History>,
    /// Its length before this event, in UTF-16 units. At zero the message is new.
    pub offset: u32,
    /// The text to append, which is empty if the event only ended the message.
    pub text: String,
    /// Present if nothing more will be added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<Ending>,
    /// It is spoken, so agents may get only what an outcome's `heard` covers. That also ends it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub spoken: bool,
}

impl Writing {
    /// Adds the model's text to what is held, in a call as it will be said.
    fn hold(&mut self, text: &str) {
        let Some(SpeechFilter { read, unread }) = &mut self.speech else {
            return self.held.push_str(text);
        };
        let utf16 = |parts: [&str; 3]| parts.concat().encode_utf16().collect::<Vec<u16>>();
        let in_review = self.review.as_ref().map_or("", |review| &review.text);
        let mut said = utf16([&self.tail, in_review, &self.held]);
        let (written, before) = (utf16([read, unread, text]), said.len());
        let is_complete = self.flow == ModelFlow::Complete;
        let at = speakable::extend(&mut said, &written, units(read), 0, is_complete);
        self.held.push_str(&String::from_utf16_lossy(&said[before..]));
        *read = String::from_utf16_lossy(&written[..at]);
        *unread = String::from_utf16_lossy(&written[at..]);
        keep_end(read, LOOK_BACK_UNITS);
    }

    fn has_text(&self) -> bool {
        self.released > 0 || self.review.is_some() || !is_blank(&self.held)
    }

    /// Takes as much of the held text as may go on now.
    fn take_ready(&mut self) -> String {
        let flow = match self.flow {
            ModelFlow::Streaming => Flow::Streaming,
            ModelFlow::Paused => Flow::Paused,
            ModelFlow::Complete => Flow::Complete,
        };
        // Blank text must not begin a message, and is not worth a review.
        let goes_as_it_comes = self.unmoderated && self.speech.is_none();
        if is_blank(&self.held) && (self.released == 0 || !goes_as_it_comes) {
            return String::new();
        }
        if goes_as_it_comes || flow == Flow::Complete {
            return take(&mut self.held);
        }
        let held: Vec<u16> = self.held.encode_utf16().collect();
        // With no review to wait for, a voice can begin at the first clause.
        let early_clause = self.unmoderated && self.released == 0;
        let mut end = 0;
        while let Some(piece) = next_piece(&held, end, end, flow, early_clause) {
            end = piece.end;
        }
        let sentences = String::from_utf16_lossy(&held[..end]);
        self.held = String::from_utf16_lossy(&held[end..]);
        sentences
    }

    pub(super) fn redact(&mut self) {
        (self.tail, self.held, self.calls) = Default::default();
        if let Some(review) = &mut self.review {
            review.text = String::new();
        }
        if let Some(speech) = &mut self.speech {
            *speech = SpeechFilter::default();
        }
    }
}

fn keep_end(text: &mut String, most_units: usize) {
    let mut kept = 0;
    let dropped = text.char_indices().rfind(|(_, c)| {
        kept += c.len_utf16();
        kept > most_units
    });
    if let Some((at, c)) = dropped {
        text.drain(..at + c.len_utf8());
    }
}

impl State {
    pub(super) fn has_model_finished(&self) -> bool {
        self.writing.as_ref().is_some_and(|writing| writing.flow == ModelFlow::Complete)
    }

    pub(super) fn has_released_text(&self) -> bool {
        self.writing.as_ref().is_some_and(|writing| writing.released > 0)
    }

    pub(super) fn is_writing_for_speech(&self) -> bool {
        self.writing.as_ref().is_some_and(|writing| writing.speech.is_some())
    }

    /// The model has finished, and moderation too. Only in a call does a reply then wait.
    pub(super) fn is_all_released(&self) -> bool {
        self.has_model_finished() && self.review().is_none()
    }

    /// Each model request has an epoch of its own, which names its message.
    fn reply_id(&self) -> String {
        format!("ai:{}", self.epoch)
    }

    pub(super) fn review(&self) -> Option<&Review> {
        self.writing.as_ref()?.review.as_ref()
    }
}

impl Change<'_> {
    pub(super) fn open_writing(&mut self, unmoderated: bool) -> &mut Writing {
        let speech = self.state.speaks().then(SpeechFilter::default);
        self.state.writing.get_or_insert_with(|| Writing {
            unmoderated,
            speech,
            ..Writing::default()
        })
    }

    /// Adds a piece to the held text. Gives nothing if the reply has thereby passed the limit on texts.
    fn receive(
        &mut self,
        offset: u32,
        text: &str,
        unmoderated: bool,
    ) -> Result<Option<&mut Writing>, Reason> {
        self.require_model_at_work()?;
        let received = self.state.writing.as_ref().map_or(0, |writing| writing.received);
        require(offset == received, Reason::Stale)?;
        let length = (received as usize).saturating_add(units(text));
        if length > MAX_TEXT_UNITS {
            return Ok(None);
        }
        let writing = self.open_writing(unmoderated);
        writing.received = length as u32;
        writing.hold(text);
        Ok(Some(writing))
    }

    pub(super) fn ai_delta(&mut self, offset: u32, text: &str, unmoderated: bool) -> Transition {
        let Some(writing) = self.receive(offset, text, unmoderated)? else {
            return self.ai_failed();
        };
        writing.flow = if text.is_empty() { ModelFlow::Paused } else { ModelFlow::Streaming };
        if !text.is_empty() {
            self.state.options.model_ms.restart(&mut self.state.deadline, self.at);
        }
        self.outcome.routine = true;
        self.pass_on();
        Ok(())
    }

    pub(super) fn ai_completed(
        &mut self,
        offset: u32,
        text: &str,
        calls: &[ToolCall],
        silent: bool,
        unmoderated: bool,
    ) -> Transition {
        self.require_new_ids(calls)?;
        let is_allowed = calls.is_empty() || !self.state.has_used_up_tools();
        let Some(writing) = self.receive(offset, text, unmoderated)?.filter(|_| is_allowed) else {
            return self.ai_failed();
        };
        if silent && calls.is_empty() && !writing.has_text() {
            self.state.writing = None;
            self.mark_answered();
            self.finish_reply();
        } else {
            writing.calls = calls.to_vec();
            self.complete_writing("");
        }
        Ok(())
    }

    /// The model has finished, with `last_line` after what it streamed.
    pub(super) fn complete_writing(&mut self, last_line: &str) {
        let Some(writing) = &mut self.state.writing else { return };
        if !is_blank(last_line) {
            let gap = if writing.has_text() { "\n\n" } else { "" };
            writing.hold(&[gap, last_line].concat());
        }
        writing.flow = ModelFlow::Complete;
        writing.hold("");
        self.state.deadline = None;
        self.pass_on();
    }

    /// Sends the text that is ready to moderation, or with none to the user. One review is in flight at a time.
    fn pass_on(&mut self) {
        let Some(turn_id) = self.state.authority.turn_id().cloned() else { return };
        let Some(writing) = self.state.writing.as_mut().filter(|writing| writing.review.is_none())
        else {
            return;
        };
        let (text, last) = (writing.take_ready(), writing.flow == ModelFlow::Complete);
        let shown = writing.calls.iter().filter(|call| call.needs_the_user());
        let arguments: Vec<&str> = shown.map(|call| call.arguments.as_str()).collect();
        if writing.unmoderated || (text.is_empty() && arguments.is_empty()) {
            return self.release(&text, last);
        }
        let mut judged = format!("{}{text}", writing.tail);
        for arguments in arguments {
            judged.extend([if judged.is_empty() { "" } else { "\n" }, arguments]);
        }
        let deadline = self.state.options.moderation_ms.after(self.at);
        writing.review = Some(Review { text, last, deadline });
        let (epoch, offset) = (self.state.epoch, Some(writing.released));
        let from = writing.released.saturating_sub(TAIL_UNITS as u32);
        let to = writing.released.saturating_sub(units(&writing.tail) as u32);
        // A full tail may be one unit short, because it never starts inside a surrogate pair.
        let is_shortened = to > from + u32::from(from > 0);
        let preceding =
            is_shortened.then(|| Excerpt { message_id: self.state.reply_id(), from, to });
        self.emit(Effect::Moderate { epoch, turn_id, text: judged, offset, preceding });
    }

    /// The offset names the review, so that a repeated approval cannot release the next one's text.
    pub(super) fn review_approved(&mut self, offset: Option<u32>) -> Transition {
        let writing = self.state.writing.as_mut().ok_or(Reason::WrongMode)?;
        let is_named = offset == Some(writing.released);
        let Review { text, last, .. } =
            writing.review.take_if(|_| is_named).ok_or(Reason::Stale)?;
        self.outcome.routine = true;
        self.release(&text, last);
        if !last {
            self.pass_on();
        }
        Ok(())
    }

    fn release(&mut self, text: &str, is_last: bool) {
        if !text.is_empty() {
            self.append(text);
        }
        if is_last {
            if let Some(reply) = self.spoken_reply(&self.state.reply_id()) {
                reply.whole = true;
            }
            self.outcome.routine = false;
            self.conclude_writing();
        }
    }

    fn append(&mut self, text: &str) {
        if !self.state.has_released_text() {
            self.mark_answered();
            self.count_reply();
        }
        if let Some(written) = self.written() {
            written.text.push_str(text);
        }
        let Some(writing) = &mut self.state.writing else { return };
        let released = writing.released.saturating_add(units(text) as u32);
        writing.released = released;
        if !writing.unmoderated || writing.speech.is_some() {
            writing.tail.push_str(text);
            keep_end(&mut writing.tail, TAIL_UNITS);
        }
        if writing.speech.is_some() {
            self.release_for_speech(self.state.reply_id(), released);
        }
    }

    /// In a call, nothing follows a reply before the user's turn is over. Only calls that are
    /// read-only, or that wait for the user, follow before its words were heard.
    fn waits_for_device(&self, writing: &Writing) -> bool {
        let runs_unasked = |call: &ToolCall| call.approval == Approval::Granted;
        let follows_words = writing.calls.is_empty() || writing.calls.iter().any(runs_unasked);
        let is_playing = !self.state.spoken_replies().is_empty();
        let acts = !writing.calls.is_empty() || self.state.closing.is_some();
        writing.speech.is_some()
            && ((acts && self.state.is_turn_open()) || (follows_words && is_playing))
    }

    /// Goes on from a reply whose text is all released, unless it waits for the call's device.
    pub(super) fn conclude_writing(&mut self) {
        let is_due = |writing| self.state.is_all_released() && !self.waits_for_device(writing);
        if !self.state.writing.as_ref().is_some_and(is_due) {
            return;
        }
        let Some(writing) = self.end_writing(Ending::Whole) else { return };
        // A reply may hold nothing that a voice can say, such as one emoji.
        let has_answered =
            writing.released > 0 || (writing.speech.is_some_and(|speech| !is_blank(&speech.read)));
        if self.state.closing.is_some() {
            self.hand_off(HandoffReason::ModelRecommended);
        } else if !has_answered && writing.calls.is_empty() {
            self.hand_off(HandoffReason::ModelFailed);
        } else if writing.calls.is_empty() || self.state.queued_message_id.is_some() {
            // The model made its calls without having read the queued message, so they are dropped.
            self.finish_reply();
        } else {
            self.open_calls(writing.calls);
        }
    }

    /// Ends the streamed reply, if there is one. One that released nothing leaves no message.
    pub(super) fn end_writing(&mut self, ending: Ending) -> Option<Writing> {
        if self.state.is_writing_for_speech() {
            if let Some(reply) = self.spoken_reply(&self.state.reply_id()) {
                reply.stopped |= ending == Ending::Cut;
            }
        } else if self.state.has_released_text() {
            self.written()?.end = Some(ending);
        }
        self.state.writing.take()
    }

    /// This event's change to the reply's message.
    fn written(&mut self) -> Option<&mut Written> {
        let state = &self.state;
        let reply_to_message_id = state.authority.question()?;
        let offset = state.writing.as_ref()?.released;
        Some(self.outcome.written.get_or_insert_with(|| Written {
            message_id: state.reply_id(),
            epoch: state.epoch,
            reply_to_message_id,
            history: state.history_label(),
            offset,
            text: String::new(),
            end: None,
            spoken: state.is_writing_for_speech(),
        }))
    }
}
