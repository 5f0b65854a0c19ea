use super::History;
use crate::Timeout;
use crate::wire::Scalar;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// How the AI comes by the user's consent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ConsentPolicy {
    /// The user opts in, and again after each visit of a person.
    #[default]
    Explicit,
    /// The product's terms cover it: the AI answers unless the user has opted out.
    Implied,
}

/// A count, or `false` for no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
pub struct Limit(#[cfg_attr(feature = "wasm-dm", tsify(type = "number | false"))] pub Option<u32>);

impl Serialize for Limit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Some(count) => serializer.serialize_u32(count),
            None => serializer.serialize_bool(false),
        }
    }
}

impl<'de> Deserialize<'de> for Limit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Scalar::deserialize(deserializer)? {
            Scalar::Bool(false) => Ok(Self(None)),
            Scalar::Number(count) if count >= 1.0 && count == f64::from(count as u32) => {
                Ok(Self(Some(count as u32)))
            }
            _ => Err(de::Error::custom("must be a whole number above zero, or false")),
        }
    }
}

/// The rules of one conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[serde(rename(deserialize = "closed Options"))]
#[non_exhaustive]
pub struct Options {
    /// The message store refuses a stale epoch as it commits, so a claim need not wait for a send. Default `false`.
    pub fenced: bool,
    /// How often new messages may restart one reply before they queue. Default 2.
    pub max_restarts: u32,
    /// The wait for a draft, or for the next piece of a streamed reply. Default 30,000.
    pub model_ms: Timeout,
    /// The wait for moderation. Default 10,000.
    pub moderation_ms: Timeout,
    /// The wait for a send or a look-up. Default 10,000.
    pub send_ms: Timeout,
    /// How long a silent agent keeps the conversation. Default 300,000.
    pub lease_ms: Timeout,
    /// The wait for a claim before the agents are told once more. Default 120,000.
    pub wait_ms: Timeout,
    /// Whether the user must opt in before the AI answers. Default `"explicit"`.
    pub consent: ConsentPolicy,
    /// How far back the model reads. Default `"consent"`.
    pub history: History,
    /// A user's message after the end reopens the conversation. Default `true`.
    pub reopen_on_message: bool,
    /// The AI's most replies in two minutes, with 25 times as many in a day. Past either, a person takes over. Default 40.
    pub max_replies: Limit,
    /// How many requests of one reply may call tools. Default 8.
    pub max_tool_rounds: u32,
    /// The wait for the user to confirm a call. Default 60,000.
    pub confirm_ms: Timeout,
    /// The wait for a tool's result. Default 30,000.
    pub tool_ms: Timeout,
    /// How long a call's device may play the AI's audio after each grant, and so the longest that a claim waits. Default 3,000.
    #[serde(deserialize_with = "lease_length")]
    pub speak_ms: u32,
}

fn lease_length<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        ..=500 => Err(de::Error::custom(
            "must be above 500, as a device stops 500 ms before its lease ends",
        )),
        millis => Ok(millis),
    }
}

/// The options of a stored state. Format 2 writes them all, so one that is absent has format 1's default.
#[derive(Deserialize)]
#[serde(remote = "Options", default = "Options::of_format_1")]
#[serde(deny_unknown_fields, rename_all = "camelCase", rename = "closed Options")]
pub(super) struct StoredOptions {
    fenced: bool,
    max_restarts: u32,
    model_ms: Timeout,
    moderation_ms: Timeout,
    send_ms: Timeout,
    lease_ms: Timeout,
    wait_ms: Timeout,
    consent: ConsentPolicy,
    history: History,
    reopen_on_message: bool,
    max_replies: Limit,
    max_tool_rounds: u32,
    confirm_ms: Timeout,
    tool_ms: Timeout,
    speak_ms: u32,
}

impl Options {
    fn of_format_1() -> Self {
        Self { reopen_on_message: false, max_replies: Limit(None), ..Self::default() }
    }

    /// Under these policies the AI does more than an opt-in asks for, so an opt-out must be remembered.
    pub(super) fn remembers_opt_out(&self) -> bool {
        self.consent == ConsentPolicy::Implied || self.history != History::Consent
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            fenced: false,
            max_restarts: 2,
            model_ms: Timeout::ms(30_000),
            moderation_ms: Timeout::ms(10_000),
            send_ms: Timeout::ms(10_000),
            lease_ms: Timeout::ms(300_000),
            wait_ms: Timeout::ms(120_000),
            consent: ConsentPolicy::Explicit,
            history: History::Consent,
            reopen_on_message: true,
            max_replies: Limit(Some(40)),
            max_tool_rounds: 8,
            confirm_ms: Timeout::ms(60_000),
            tool_ms: Timeout::ms(30_000),
            speak_ms: 3000,
        }
    }
}
