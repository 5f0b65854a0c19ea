//! The options of a session, and the one set of their defaults.

use crate::text::check_length;
use crate::wire::Format;
use crate::{Error, ErrorCode, Id, Millis, Timeout};
use serde::{Deserialize, Serialize};

/// One side of the conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Speaker {
    User,
    Assistant,
}

/// What a reply that was cut short leaves in the context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum InterruptedPolicy {
    /// The part that there is evidence the user heard.
    Heard,
    /// Nothing.
    None,
}

/// What happens to a reply when the user starts to speak over it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BargeIn {
    /// It plays on until the final.
    Final,
    /// It stops at once.
    Interrupt,
    /// It pauses, then stops at real words or resumes without them.
    Pause,
}

/// A message of an earlier conversation.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[allow(missing_docs)]
pub struct HistoryMessage {
    pub role: Speaker,
    pub content: String,
}

/// Sounds of listening in the splitter's languages. "Yes" is left out, and so is any word that can mean no.
const BACKCHANNELS: &str = "mm-hm,mm,hm,uh-huh,aha,oh,ok,okay,yeah,I see,got it,ach so,verstehe,genau,d'accord,je vois,\
    ajá,vale,entiendo,uhum,aham,entendi,capisco,oké,rozumiem,угу,ага,понятно,嗯,哦,うん,ええ,なるほど,हम्म";

/// Declares [`Options`], its defaults and [`GivenOptions`] from one list.
macro_rules! options {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $default:expr,)*) => {
        /// The rules of one session.
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
        #[serde(default, from = "GivenOptions", rename_all = "camelCase")]
        #[non_exhaustive]
        pub struct Options {
            $($(#[$doc])* pub $name: $type,)*
            /// An earlier conversation, which opens the context. The session keeps it as its own `history`.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub history: Option<Vec<HistoryMessage>>,
        }

        impl Default for Options {
            fn default() -> Self {
                GivenOptions::default().into()
            }
        }

        /// The options that an app or a stored session names.
        #[derive(Default, Deserialize)]
        #[serde(default, deny_unknown_fields, rename = "closed Options", rename_all = "camelCase")]
        pub(crate) struct GivenOptions {
            $(#[serde(deserialize_with = "crate::wire::present")] $name: Option<$type>,)*
            history: Option<Vec<HistoryMessage>>,
        }

        impl From<GivenOptions> for Options {
            fn from(mut given: GivenOptions) -> Self {
                // Where the microphone hears the speaker, every reply would pause itself.
                if given.ignore_echo == Some(true) {
                    given.barge_in.get_or_insert(BargeIn::Final);
                }
                Self { $($name: given.$name.unwrap_or_else(|| $default),)* history: given.history }
            }
        }
    };
}

options! {
    /// What a cut reply commits: the `"heard"` part (default) or `"none"`.
    interrupted: InterruptedPolicy = InterruptedPolicy::Heard,
    /// Whether estimated playback progress counts as heard. Default `false`.
    commit_estimated: bool = false,
    /// What speech over a reply does: `"pause"` it, `"interrupt"` it at once, or cut it at the `"final"`. Default `"pause"`, or `"final"` with `ignoreEcho`.
    barge_in: BargeIn = BargeIn::Pause,
    /// Utterances that let a reply go on. Default: "mm-hm", "okay" and the like, in a dozen languages.
    backchannels: Vec<String> = BACKCHANNELS.split(',').map(Into::into).collect(),
    /// Tools that run without confirmation.
    read_only_tools: Vec<Id> = Vec::new(),
    /// Ignores an utterance that only repeats four or more words of the audio under it. Default `false`.
    ignore_echo: bool = false,
    /// Tells a tool's result that arrives after its turn was superseded, once the floor is free. Default `true`.
    tell_late_results: bool = true,
    /// After this many rounds of tool calls in a turn, the model must answer without tools. Default 8.
    max_tool_rounds: u32 = 8,
    /// Drops markdown, code, emoji and `<think>` blocks from the model's text as it arrives. Default `true`.
    speakable: bool = true,
    /// Lets a reply's first piece end at a clause, so that its audio starts sooner. Default `true`.
    early_clause: bool = true,
    /// The silence that ends a turn whose words came in an `early` final. Default 1,200.
    turn_pause_ms: Millis = 1_200.into(),
    /// The wait for a final, from the opening, the last partial or the end of speech. Default 15,000.
    listening_ms: Timeout = Timeout::ms(15_000),
    /// How long the user may talk after a `USER_SPEECH_STARTED`. Default 120,000.
    utterance_ms: Timeout = Timeout::ms(120_000),
    /// With no `USER_SPEECH_STARTED`, how long the user counts as talking after the opening or a partial. Default 2,000.
    resume_ms: Timeout = Timeout::ms(2_000),
    /// How long a reply waits for the user in all, before it plays anyway. Default 120,000.
    held_reply_ms: Timeout = Timeout::ms(120_000),
    /// The wait for the model's next output. Default 20,000.
    model_ms: Timeout = Timeout::ms(20_000),
    /// The wait for playback, on top of 150 ms for each unit not yet heard. Default 10,000.
    speech_ms: Timeout = Timeout::ms(10_000),
    /// The wait for the user to confirm a call. Default 60,000.
    confirm_ms: Timeout = Timeout::ms(60_000),
    /// The wait for a tool's result. Default 30,000.
    tool_ms: Timeout = Timeout::ms(30_000),
}

/// What a stored session gets for an option that it leaves out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Defaults {
    /// Those under which it was written, so that it goes on, or replays, exactly as it did.
    OfItsDay,
    /// A coordinator's choice.
    #[cfg_attr(
        not(feature = "wasm-voice"),
        allow(dead_code, reason = "only the npm package has a coordinator")
    )]
    Todays,
}

impl GivenOptions {
    /// Fills in what a stored session leaves out.
    pub fn complete(mut self, format: Format, defaults: Defaults) -> Options {
        if format == Format::V1 && defaults == Defaults::OfItsDay {
            self.barge_in.get_or_insert(BargeIn::Final);
            self.backchannels.get_or_insert_default();
            self.tell_late_results.get_or_insert(false);
            self.speakable.get_or_insert(false);
            self.early_clause.get_or_insert(false);
        }
        self.into()
    }
}

impl Options {
    pub(crate) fn check(&self) -> Result<(), Error> {
        for backchannel in &self.backchannels {
            check_length("backchannels", backchannel)?;
        }
        for message in self.history.as_deref().unwrap_or_default() {
            check_length("history", &message.content)?;
        }
        if self.turn_pause_ms.get() < 0.0 {
            return Err(Error::new(
                ErrorCode::InvalidOptions,
                "turnPauseMs",
                "must be zero or more",
            ));
        }
        Ok(())
    }
}
