//! The committed conversation as messages for a model.

use super::options::{HistoryMessage, Speaker};
use super::state::Session;
use super::state::call::{Call, CallStatus};
use super::state::turn::{Phase, Turn};
use crate::prose::words::append_piece;
use crate::text::{is_blank, trim, units};
use crate::wire::Scalar;
use serde::{Deserialize, Deserializer, Serialize, de};
use std::collections::BTreeSet;

/// How to shape the context.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(
    default,
    deny_unknown_fields,
    rename(deserialize = "closed ContextOptions"),
    rename_all = "camelCase"
)]
#[non_exhaustive]
pub struct ContextOptions {
    /// The system message, or `false` for none. Default: one neutral sentence.
    #[serde(deserialize_with = "text_or_false")]
    #[cfg_attr(feature = "wasm-voice", tsify(type = "string | false"))]
    pub system: Option<String>,
    /// Keeps only the newest turns that have a message, and always the last.
    #[cfg_attr(feature = "wasm-voice", tsify(type = "number"))]
    pub max_turns: Option<u64>,
    /// Drops whole turns, oldest first and never the last, to fit this many UTF-16 units. Default 100,000; `false` for no bound.
    #[serde(deserialize_with = "count_or_false")]
    #[cfg_attr(feature = "wasm-voice", tsify(type = "number | false"))]
    pub max_chars: Option<u64>,
    /// Joins neighbouring messages of one role with a newline, for providers that demand alternation.
    pub merge_same_role: bool,
    /// Appended to a reply that was cut in mid-sentence. Default `…`.
    pub interruption_marker: String,
    /// The user message that ends a request to continue a reply. It is never history.
    pub continue_prompt: String,
    /// The user message that ends a request to tell a late result. It is never history.
    pub late_result_prompt: String,
    /// The user message that ends a request after the user added to a turn whose reply had begun. It is never history.
    pub amended_prompt: String,
}

impl Default for ContextOptions {
    fn default() -> Self {
        Self {
            system: Some("You are a helpful assistant in a spoken conversation.".into()),
            max_turns: None,
            max_chars: Some(100_000),
            merge_same_role: false,
            interruption_marker: "…".into(),
            continue_prompt: "(You were cut off. Go on from there, and do not repeat yourself.)"
                .into(),
            amended_prompt:
                "(I was still speaking when you began. Answer the whole of my last message.)".into(),
            late_result_prompt:
                "(An earlier tool call has now given its result, above. Tell me what it says.)"
                    .into(),
        }
    }
}

fn text_or_false<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match Scalar::deserialize(deserializer)? {
        Scalar::Text(text) => Ok(Some(text)),
        Scalar::Bool(false) => Ok(None),
        _ => Err(de::Error::custom("must be a string or false")),
    }
}

fn count_or_false<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    match Scalar::deserialize(deserializer)? {
        Scalar::Number(count) if count >= 0.0 && count.fract() == 0.0 => Ok(Some(count as u64)),
        Scalar::Bool(false) => Ok(None),
        _ => Err(de::Error::custom("must be a whole number, zero or more, or false")),
    }
}

/// A message in the shape of OpenAI's chat API.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(tag = "role", rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Message {
    System {
        content: String,
    },
    User {
        content: String,
    },
    Assistant {
        /// `null` if it only called tools.
        content: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<ToolCall>,
    },
    Tool {
        tool_call_id: String,
        content: String,
    },
}

/// A tool call in the shape of OpenAI's chat API.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(tag = "type", rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum ToolCall {
    Function { id: String, function: FunctionCall },
}

/// The tool and the JSON text of its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[allow(missing_docs)]
pub struct FunctionCall {
    pub name: String,
    pub arguments: String,
}

impl Session {
    /// The system message, the history, then what each turn committed.
    pub fn compile_context(&self, options: &ContextOptions) -> Vec<Message> {
        self.context_with(None, options)
    }

    /// With `speculating`, that turn's partial stands in for its final.
    pub(crate) fn context_with(
        &self,
        speculating: Option<&str>,
        options: &ContextOptions,
    ) -> Vec<Message> {
        let (history, turns) = self.newest_that_fit(speculating, options);
        let mut builder = ContextBuilder::new(options, speculating);
        if let Some(system) = &options.system {
            builder.messages.push(Message::System { content: system.clone() });
        }
        builder.history(history);
        for turn in turns {
            builder.turn(turn);
        }
        builder.messages
    }

    /// Walks back from the end, so a bounded context costs the same however long the session is.
    fn newest_that_fit(
        &self,
        speculating: Option<&str>,
        options: &ContextOptions,
    ) -> (&[HistoryMessage], &[Turn]) {
        if options.max_turns.is_none() && options.max_chars.is_none() {
            return (&self.history, &self.turns);
        }
        let (mut history_from, mut turns_from) = (self.history.len(), self.turns.len());
        let (mut kept, mut chars) = (0, 0);
        while history_from + turns_from > 0 {
            let mut trial = ContextBuilder::new(options, speculating);
            let mut next = (history_from, turns_from.saturating_sub(1));
            if turns_from > 0 {
                trial.turn(&self.turns[next.1]);
            } else {
                // In the history, a turn runs from one user message to the next.
                let earlier = &self.history[..history_from];
                next.0 =
                    earlier.iter().rposition(|message| message.role == Speaker::User).unwrap_or(0);
                trial.history(&earlier[next.0..]);
            }
            if !trial.messages.is_empty() {
                // Leaves room for the newline of a merge with the next turn.
                chars += trial.chars + u64::from(options.merge_same_role && kept > 0);
                kept += 1;
                let is_over = |limit: Option<u64>, used| limit.is_some_and(|limit| used > limit);
                if kept > 1
                    && (is_over(options.max_turns, kept) || is_over(options.max_chars, chars))
                {
                    break;
                }
            }
            (history_from, turns_from) = next;
        }
        (&self.history[history_from..], &self.turns()[turns_from..])
    }
}

struct ContextBuilder<'a> {
    options: &'a ContextOptions,
    speculating: Option<&'a str>,
    messages: Vec<Message>,
    chars: u64,
    call_ids: BTreeSet<String>,
}

impl<'a> ContextBuilder<'a> {
    fn new(options: &'a ContextOptions, speculating: Option<&'a str>) -> Self {
        Self { options, speculating, messages: Vec::new(), chars: 0, call_ids: BTreeSet::new() }
    }

    fn history(&mut self, history: &[HistoryMessage]) {
        for message in history {
            self.say(message.role, &message.content);
        }
    }

    fn turn(&mut self, turn: &Turn) {
        let is_speculating = self.speculating == Some(&turn.id);
        let said = if is_speculating { &turn.reply.speculated_on } else { &turn.user_text };
        self.say(Speaker::User, said.as_deref().unwrap_or_default());
        // A round that left no call in the context was continued, and joins the next in one message.
        let mut heard = String::new();
        for (round, text) in turn.rounds.iter().enumerate() {
            heard = continued(&heard, text);
            if turn.calls_of(round).iter().any(|call| result_of(call).is_some()) {
                self.reply(turn, round, &std::mem::take(&mut heard));
            }
        }
        heard = continued(&heard, turn.delivered_assistant_text.as_deref().unwrap_or_default());
        if turn.cut && !heard.is_empty() {
            heard.push_str(&self.options.interruption_marker);
        }
        self.reply(turn, turn.rounds.len(), &heard);

        if turn.phase == Phase::Thinking && !turn.made_calls() {
            if !heard.is_empty() {
                let ContextOptions { amended_prompt, continue_prompt, .. } = self.options;
                self.say(
                    Speaker::User,
                    if turn.amended { amended_prompt } else { continue_prompt },
                );
            } else if turn.tells_result && turn.calls.is_empty() {
                self.say(Speaker::User, &self.options.late_result_prompt);
            }
        }
    }

    fn say(&mut self, speaker: Speaker, text: &str) {
        if is_blank(text) {
            return;
        }
        self.chars += units(text) as u64;
        match (self.messages.last_mut().filter(|_| self.options.merge_same_role), speaker) {
            (Some(Message::User { content }), Speaker::User)
            | (Some(Message::Assistant { content: Some(content), .. }), Speaker::Assistant) => {
                self.chars += 1;
                content.push('\n');
                content.push_str(text);
            }
            (_, Speaker::User) => self.messages.push(Message::User { content: text.into() }),
            (_, Speaker::Assistant) => {
                self.messages.push(Message::Assistant {
                    content: Some(text.into()),
                    tool_calls: Vec::new(),
                });
            }
        }
    }

    /// One request's heard text, what the user said to its calls, those calls, then a `tool` message for each call.
    fn reply(&mut self, turn: &Turn, round: usize, heard: &str) {
        self.say(Speaker::Assistant, heard);
        let ran_or_declined = turn.calls_of(round).iter().filter(|call| result_of(call).is_some());
        for answer in ran_or_declined.filter_map(|call| call.answer.as_ref()) {
            self.say(Speaker::User, &answer.text);
        }
        let follows_assistant = matches!(self.messages.last(), Some(Message::Assistant { .. }));
        let has_message = follows_assistant && (!is_blank(heard) || self.options.merge_same_role);
        let caller = self.messages.len() - usize::from(has_message);
        for call in turn.calls_of(round) {
            let Some(result) = result_of(call) else { continue };
            if caller == self.messages.len() {
                self.messages.push(Message::Assistant { content: None, tool_calls: Vec::new() });
            }
            self.chars += (units(&call.arguments) + units(result)) as u64;
            let id = self.unique_call_id(&call.call_id, turn.seq);
            if let Some(Message::Assistant { tool_calls, .. }) = self.messages.get_mut(caller) {
                let function =
                    FunctionCall { name: (*call.name).into(), arguments: call.arguments.clone() };
                tool_calls.push(ToolCall::Function { id: id.clone(), function });
            }
            self.messages.push(Message::Tool { tool_call_id: id, content: result.into() });
        }
    }

    /// Some models reuse one id in every turn, and providers refuse a context that does.
    fn unique_call_id(&mut self, id: &str, seq: u32) -> String {
        let mut id = String::from(id);
        while !self.call_ids.insert(id.clone()) {
            id = format!("{id}_{seq}");
        }
        id
    }
}

fn continued(earlier: &str, text: &str) -> String {
    match (earlier.is_empty(), text.is_empty()) {
        (false, false) => append_piece(trim(earlier), trim(text)),
        _ => format!("{earlier}{text}"),
    }
}

/// What the model is told of a call, or nothing if the call stays out of the context.
fn result_of(call: &Call) -> Option<&str> {
    match call.status {
        CallStatus::Held
        | CallStatus::Unconfirmed
        | CallStatus::Confirmed
        | CallStatus::Dropped => None,
        CallStatus::Running => Some("The outcome of this call is unknown."),
        CallStatus::Declined => Some("The user declined this call, so it did not run."),
        CallStatus::Finished => Some(
            call.result
                .as_deref()
                .filter(|result| !is_blank(result))
                .unwrap_or("The call gave no output."),
        ),
    }
}
