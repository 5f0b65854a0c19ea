//! The DM reducer for JavaScript.

use super::reader::{self, ReadError, Reader};
use super::{Thrown, read_event, read_options, write};
use crate::dm::context::newest_consented;
use crate::dm::event::EventByType;
use crate::dm::job::{Job, SendReport, StateOutline};
use crate::dm::state::StateFields;
use crate::dm::{
    Author, Consent, Envelope, EscalationRules, Event, History, Outcome, Party, Provenance, State,
};
use crate::prose::sentence::{Flow, has_words, next_piece};
use crate::prose::words::whole_words;
use crate::utf16::is_space;
use crate::{ErrorCode, Id, Millis};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;

fn read_state(state: &JsValue) -> Thrown<State> {
    Ok(reader::parse::<StateFields>(ErrorCode::InvalidState, "state", state)?.load()?)
}

fn read_job(job: &JsValue) -> Thrown<Job> {
    reader::parse(ErrorCode::InvalidState, "job", job)
}

fn read_party(party: &JsValue) -> Thrown<Party> {
    reader::parse(ErrorCode::InvalidOptions, "party", party)
}

fn read_agent_id(agent_id: &JsValue) -> Thrown<Id> {
    reader::parse(ErrorCode::InvalidOptions, "agentId", agent_id)
}

fn read_dm_event(event: &JsValue, now: &JsValue) -> Thrown<(Event, Envelope)> {
    let (parsed, at) = read_event(event, now, |reader| EventByType::deserialize(reader))?;
    reader::run(ErrorCode::InvalidEvent, "event", event, |reader| {
        let (by, stored) = (reader.field("by")?, reader.field("stored")?);
        Ok((parsed, Envelope { at, by, stored, position: reader.field("position")? }))
    })
}

/// A conversation whose state stays in wasm. The pure functions use one for a single call.
#[wasm_bindgen]
pub struct DmStore(
    // Borrowed only after all reading, because a getter may call back into this store.
    RefCell<State>,
);

#[wasm_bindgen]
impl DmStore {
    pub fn create(
        conversation_id: &JsValue,
        options: &JsValue,
        opted_out: Option<bool>,
    ) -> Thrown<DmStore> {
        let id = reader::parse(ErrorCode::InvalidOptions, "conversationId", conversation_id)?;
        let create = if opted_out == Some(true) { State::opted_out } else { State::new };
        Ok(Self(create(id, read_options(options)?).into()))
    }

    /// Validates a stored state. `options`, if given, replace its own.
    pub fn restore(state: &JsValue, options: &JsValue) -> Thrown<DmStore> {
        let mut state = read_state(state)?;
        if !options.is_undefined() {
            state.set_options(read_options(options)?);
        }
        Ok(Self(state.into()))
    }

    /// Applies an event, at `now` unless it has a time of its own.
    #[wasm_bindgen(unchecked_return_type = "EventOutcome")]
    pub fn dispatch(&self, event: &JsValue, now: &JsValue) -> Thrown<JsValue> {
        let (event, envelope) = read_dm_event(event, now)?;
        let outcome: Outcome = self.0.borrow_mut().apply_with(&event, &envelope)?;
        Ok(write(&outcome))
    }

    #[wasm_bindgen(js_name = isWaiting)]
    pub fn is_waiting(&self) -> bool {
        self.0.borrow().is_waiting()
    }

    pub fn admits(&self, party: &JsValue) -> Thrown<bool> {
        let party = read_party(party)?;
        Ok(self.0.borrow().admits(&party))
    }

    #[wasm_bindgen(js_name = mayDeliver)]
    pub fn may_deliver(&self, author: &JsValue, epoch: &JsValue) -> Thrown<bool> {
        let author = reader::parse(ErrorCode::InvalidEvent, "author", author)?;
        let epoch = reader::parse(ErrorCode::InvalidEvent, "epoch", epoch)?;
        Ok(self.0.borrow().may_deliver(author, epoch))
    }

    #[wasm_bindgen(js_name = renewalDue)]
    pub fn renewal_due(&self, agent_id: &JsValue) -> Thrown<f64> {
        let agent_id = read_agent_id(agent_id)?;
        Ok(self.0.borrow().renewal_due(&agent_id).map_or(f64::INFINITY, Millis::get))
    }

    #[wasm_bindgen(unchecked_return_type = "Standing")]
    pub fn standing(&self, job: &JsValue) -> Thrown<JsValue> {
        let job = read_job(job)?;
        Ok(write(&job.standing(&StateOutline::from(&*self.0.borrow()))))
    }

    #[wasm_bindgen(js_name = nextDeadline)]
    pub fn next_deadline(&self) -> f64 {
        self.0.borrow().next_deadline().map_or(f64::INFINITY, Millis::get)
    }

    #[wasm_bindgen(unchecked_return_type = "View")]
    pub fn view(&self) -> JsValue {
        write(&self.0.borrow().view())
    }

    #[wasm_bindgen(unchecked_return_type = "StateFields & Authority")]
    pub fn snapshot(&self) -> JsValue {
        write(&*self.0.borrow())
    }

    #[wasm_bindgen(js_name = viewFor, unchecked_return_type = "View")]
    pub fn view_for(&self, party: &JsValue) -> Thrown<JsValue> {
        let party = read_party(party)?;
        Ok(write(&self.0.borrow().view_for(&party)))
    }

    /// `alias`, if given, stands for the id of the agent who has the conversation.
    #[wasm_bindgen(unchecked_return_type = "StateFields & Authority")]
    pub fn redacted(&self, party: &JsValue, alias: &JsValue) -> Thrown<JsValue> {
        let party = read_party(party)?;
        let mut state = self.0.borrow().clone().redact_for(&party);
        if !alias.is_undefined() {
            state.hide_agent_id(read_agent_id(alias)?);
        }
        Ok(write(&state))
    }
}

#[wasm_bindgen(js_name = nextAttempt, unchecked_return_type = "NextAttempt")]
pub fn next_attempt(job: &JsValue, report: &JsValue) -> Thrown<JsValue> {
    let report: SendReport = reader::parse(ErrorCode::InvalidEvent, "report", report)?;
    Ok(write(&read_job(job)?.next_attempt(report)))
}

#[wasm_bindgen(js_name = placeOf)]
pub fn place_of(job: &JsValue, sequence: u32) -> Thrown<Option<u32>> {
    Ok(read_job(job)?.place(sequence))
}

#[wasm_bindgen(js_name = maySend)]
pub fn may_send(event_type: &str, party: &JsValue) -> Thrown<bool> {
    Ok(read_party(party)?.may_send(event_type))
}

#[wasm_bindgen(js_name = isBlank)]
pub fn is_blank(text: &str) -> bool {
    crate::text::is_blank(text)
}

/// Whether the start of a streamed reply holds enough to be released or reviewed.
#[wasm_bindgen(js_name = holdsSentence)]
pub fn holds_sentence(text: &str, early_clause: bool) -> bool {
    let text: Vec<u16> = text.encode_utf16().collect();
    next_piece(&text, 0, 0, Flow::Streaming, early_clause).is_some()
}

/// How much of a spoken reply counts as heard when its device claims `offset`: only whole words.
#[wasm_bindgen(js_name = heardUpTo)]
pub fn heard_up_to(text: &str, offset: usize) -> usize {
    let text: Vec<u16> = text.encode_utf16().collect();
    let end = whole_words(&text, offset.min(text.len()));
    match (has_words(&text[..end]), has_words(&text[end..])) {
        (true, true) => end - text[..end].iter().rev().take_while(|&&unit| is_space(unit)).count(),
        (false, true) => 0,
        (_, false) => text.len(),
    }
}

#[wasm_bindgen(js_name = isConsented)]
pub fn is_consented(message: &JsValue, view: &JsValue) -> Thrown<bool> {
    let message: Provenance = reader::parse(ErrorCode::InvalidState, "message", message)?;
    reader::run(ErrorCode::InvalidState, "view", view, |view| {
        let consent: Option<Consent> = view.field("consent")?;
        let history: Option<History> = view.field("history")?;
        Ok(message.is_consented(consent.as_ref(), history.unwrap_or_default()))
    })
}

#[wasm_bindgen(unchecked_return_type = "Standing")]
pub fn standing(job: &JsValue, state: &JsValue) -> Thrown<JsValue> {
    let job = read_job(job)?;
    let now: StateOutline = reader::parse(ErrorCode::InvalidState, "state", state)?;
    Ok(write(&job.standing(&now)))
}

#[wasm_bindgen(js_name = requiresHuman)]
pub fn requires_human(message: &JsValue, rules: &JsValue) -> Thrown<bool> {
    let message = reader::parse(ErrorCode::InvalidEvent, "message", message)?;
    let rules: EscalationRules = reader::parse(ErrorCode::InvalidOptions, "rules", rules)?;
    Ok(crate::dm::requires_human(&message, &rules)?)
}

/// The caller's own message objects, so that their other fields and their identity stay.
#[wasm_bindgen(js_name = compileAiContext, unchecked_return_type = "unknown[]")]
pub fn compile_ai_context(messages: &JsValue, maximum: &JsValue) -> Thrown<js_sys::Array> {
    let maximum: u64 = reader::parse(ErrorCode::InvalidOptions, "maximumMessages", maximum)?;
    reader::run(ErrorCode::InvalidEvent, "messages", messages, |list| {
        let mut error = None;
        let labelled = (0..list.length()?).filter_map(|index| {
            let located = |error: ReadError| error.within(&index.to_string()).within("messages");
            label(list, index).map_err(|found| error = Some(located(found))).ok()
        });
        let kept = newest_consented(labelled, usize::try_from(maximum).unwrap_or(usize::MAX));
        error.map_or_else(|| Ok(kept.iter().collect()), Err)
    })
}

/// An unknown author, or a consent that is not exactly `true`, keeps a message from the model.
fn label(list: Reader, index: u32) -> Thrown<(JsValue, Author, bool)> {
    let item = list.item(index)?;
    let message = list.at(&item);
    message.require_object()?;
    let author = message.at(&message.get("author")?).read("author").unwrap_or(Author::System);
    let consented = message.get("consentedForAi")?.as_bool() == Some(true);
    Ok((item, author, consented))
}
