//! What a session can be told.

use super::options::Speaker;
use super::state::call::CallProblem;
use crate::wire::{Scalar, is_default, is_false};
use crate::{Id, Millis, Utf16};
use serde::{Deserialize, Deserializer, Serialize, de};
use std::hash::{Hash, Hasher};

/// A number that a recognizer reports. NaN and `null` stand for an unknown one, which proves nothing.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(transparent)]
pub struct Reading(pub f64);

impl PartialEq for Reading {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

impl Eq for Reading {}

impl Hash for Reading {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

impl Default for Reading {
    fn default() -> Self {
        Self(f64::NAN)
    }
}

impl<'de> Deserialize<'de> for Reading {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Scalar::deserialize(deserializer)? {
            Scalar::Number(number) if number.is_finite() => Ok(Self(number)),
            Scalar::Number(_) | Scalar::Null => Ok(Self::default()),
            _ => Err(de::Error::custom("must be a number")),
        }
    }
}

/// What is known of the sound behind a final. It tells words that were said from those that a recognizer invents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct Evidence {
    /// How much of the audio was speech, without its padding and pauses.
    pub speech_ms: Reading,
    /// The detector's mean probability of speech, from 0 to 1.
    pub voicing: Reading,
    /// The recognizer's probability that there was no speech, from 0 to 1, such as Whisper's `no_speech_prob`.
    pub no_speech: Reading,
    /// The mean log probability of the recognizer's tokens, such as Whisper's `avg_logprob`.
    pub log_prob: Reading,
    /// The recognizer's confidence in its words, from 0 to 1.
    pub confidence: Reading,
}

events! {
    binding = "wasm-voice";

    /// The user began to speak, or the assistant greets.
    "TURN_OPENED" => TurnOpened {
        turn_id: Id,
        /// `"assistant"` opens a greeting, which goes straight to the model.
        #[serde(default, deserialize_with = "crate::wire::present", skip_serializing_if = "Option::is_none")]
        by: Option<Speaker>,
    },
    /// The user talks until `USER_SPEECH_ENDED`, and a final or an `INTERRUPTED` will follow. Opens the turn if it is new.
    "USER_SPEECH_STARTED" => UserSpeechStarted { turn_id: Id },
    /// A provisional recognition result. It never enters the context.
    "USER_PARTIAL" => UserPartial { turn_id: Id, text: String },
    /// The user fell silent. Starts the recognition latency, and the hold of an `early` final.
    "USER_SPEECH_ENDED" => UserSpeechEnded {
        turn_id: Id,
        /// How long they have been silent already.
        #[serde(default, deserialize_with = "crate::wire::present", skip_serializing_if = "Option::is_none")]
        silent_ms: Option<Millis>,
        /// The final that will follow. No `early` final of another segment ends the turn.
        #[serde(default, deserialize_with = "crate::wire::present", skip_serializing_if = "Option::is_none")]
        segment_id: Option<Id>,
    },
    /// A final recognition result, or typed input. Opens the turn if it is new.
    "USER_FINAL" => UserFinal {
        turn_id: Id,
        text: String,
        /// Names one part of an utterance that is finalized in several.
        #[serde(default, deserialize_with = "crate::wire::present", skip_serializing_if = "Option::is_none")]
        segment_id: Option<Id>,
        /// It came from a keyboard, so it applies while muted and is never a backchannel.
        #[serde(default, skip_serializing_if = "is_false")]
        typed: bool,
        /// The words are settled, but the user may go on. The turn ends after `turnPauseMs` of silence.
        #[serde(default, skip_serializing_if = "is_false")]
        early: bool,
        /// What is known of the sound behind it.
        #[serde(default, skip_serializing_if = "is_default")]
        evidence: Evidence,
    },
    /// Replaces `turnPauseMs` for the pause that the user is in, as an end-of-turn model advises.
    "TURN_HOLD" => TurnHold { turn_id: Id, hold_ms: Millis },
    /// A blank final ended the utterance. Unless it had early words, a later final under its id still counts.
    "USER_SAID_NOTHING" => UserSaidNothing { turn_id: Id },
    /// Opens a new turn in which the assistant says a fixed line, with no model.
    "LINE_STARTED" => LineStarted {
        turn_id: Id,
        request_id: Id,
        text: String,
        /// With `false`, the user's speech neither pauses nor cuts it, and is answered after it.
        #[serde(default, deserialize_with = "crate::wire::present", skip_serializing_if = "Option::is_none")]
        interruptible: Option<bool>,
    },
    /// A request on the partial text began. Its output is held until a final adopts it.
    "SPECULATION_STARTED" => SpeculationStarted { turn_id: Id, request_id: Id },
    /// A request began. Call the model only if this is accepted.
    "MODEL_STARTED" => ModelStarted {
        turn_id: Id,
        request_id: Id,
        /// A provider writes and plays this reply by itself, as a speech-to-speech model does. It may precede the transcript.
        #[serde(default, skip_serializing_if = "is_false")]
        early: bool,
    },
    /// A streamed piece of the reply.
    "MODEL_DELTA" => ModelDelta {
        turn_id: Id,
        request_id: Id,
        text: Utf16,
        /// The text so far ends where a piece ends, as when a server has split it, so all of it goes out at once.
        #[serde(default, skip_serializing_if = "is_false")]
        whole: bool,
    },
    /// The model is at work with no text to show, as while it reasons. Its deadline starts over.
    "MODEL_ACTIVE" => ModelActive { turn_id: Id, request_id: Id },
    /// The model has written nothing for a moment, so a sentence that looks finished goes out.
    "MODEL_SILENT" => ModelSilent { turn_id: Id, request_id: Id },
    /// The model finished.
    "MODEL_COMPLETED" => ModelCompleted {
        turn_id: Id,
        request_id: Id,
        /// The whole reply. After deltas it counts only if it extends them.
        #[serde(default, deserialize_with = "crate::wire::present", skip_serializing_if = "Option::is_none")]
        text: Option<String>,
    },
    /// This piece is the next to play. A host that sends it also sends `SPEECH_PLAYING`.
    "SPEECH_QUEUED" => SpeechQueued {
        turn_id: Id,
        request_id: Id,
        /// The `end` of the piece's `SPEAK`.
        end: u64,
        /// The host cannot pause audio that has begun, so `bargeIn: "pause"` acts as `"final"` on this reply.
        #[serde(default, skip_serializing_if = "is_false")]
        unpausable: bool,
    },
    /// The queued piece goes to the speaker. Play it only if this is accepted.
    "SPEECH_PLAYING" => SpeechPlaying { turn_id: Id, request_id: Id },
    /// Audio began. It proves no word heard.
    "SPEECH_STARTED" => SpeechStarted { turn_id: Id, request_id: Id },
    /// Playback reached an offset.
    "SPEECH_PROGRESS" => SpeechProgress {
        turn_id: Id,
        request_id: Id,
        /// A UTF-16 offset into the draft.
        heard: u64,
        /// A guess, which counts only with the option `commitEstimated`.
        #[serde(default, skip_serializing_if = "is_false")]
        estimated: bool,
    },
    /// Playback of every `SPEAK` ended.
    "SPEECH_FINISHED" => SpeechFinished {
        turn_id: Id,
        request_id: Id,
        /// The last offset played. Required if the `SPEAK`s went out in more than one step.
        #[serde(default, deserialize_with = "crate::wire::present", skip_serializing_if = "Option::is_none")]
        end: Option<u64>,
    },
    /// Audio fell silent after a `CANCEL_SPEECH`.
    "SPEECH_STOPPED" => SpeechStopped {
        turn_id: Id,
        request_id: Id,
        /// The offset at which it really stopped.
        #[serde(default, deserialize_with = "crate::wire::present", skip_serializing_if = "Option::is_none")]
        heard: Option<u64>,
        /// `heard` is a guess, which counts only with the option `commitEstimated`.
        #[serde(default, skip_serializing_if = "is_false")]
        estimated: bool,
    },
    /// The model asked for a tool.
    "TOOL_REQUESTED" => ToolRequested {
        turn_id: Id,
        request_id: Id,
        call_id: Id,
        name: Id,
        /// JSON text.
        arguments: String,
    },
    /// The model made a call that cannot run. It is told why, and nobody is asked to confirm.
    "TOOL_INVALID" => ToolInvalid {
        turn_id: Id,
        request_id: Id,
        call_id: Id,
        name: Id,
        problem: CallProblem,
        /// What is wrong with its arguments, for the model to correct.
        #[serde(default, deserialize_with = "crate::wire::present", skip_serializing_if = "Option::is_none")]
        detail: Option<String>,
    },
    /// The user deliberately allowed a call.
    "TOOL_CONFIRMED" => ToolConfirmed { turn_id: Id, call_id: Id },
    /// The user refused a call.
    "TOOL_DECLINED" => ToolDeclined { turn_id: Id, call_id: Id },
    /// The utterance `turnId` confirms or declines the oldest waiting call, and gets no reply of its own.
    "TOOL_ANSWERED" => ToolAnswered {
        turn_id: Id,
        call_id: Id,
        confirmed: bool,
        /// The user's words, which the model then reads ahead of the call.
        #[serde(default, deserialize_with = "crate::wire::present", skip_serializing_if = "Option::is_none")]
        text: Option<String>,
    },
    /// A tool gave its result, perhaps after its turn stopped.
    "TOOL_FINISHED" => ToolFinished { turn_id: Id, call_id: Id, result: String },
    /// Opens a new turn in which the assistant tells a late result, in answer to `RESULT_DUE`.
    "TELL_RESULT" => TellResult { turn_id: Id },
    /// The turn was cut short.
    "INTERRUPTED" => Interrupted { turn_id: Id },
    /// Recognition, the model or speech failed.
    "FAILED" => Failed {
        turn_id: Id,
        /// A code, never transcript text. One that is a status code, such as `model_error`, gives that status.
        reason: String,
        #[serde(default, deserialize_with = "crate::wire::present", skip_serializing_if = "Option::is_none")]
        request_id: Option<Id>,
    },
    /// Ask the model again after a failure.
    "RETRY_MODEL" => RetryModel { turn_id: Id },
    /// Play a failed reply again, under a new request id.
    "RETRY_SPEECH" => RetrySpeech { turn_id: Id, request_id: Id },
    /// Ask the model to go on from what was heard.
    "CONTINUE_REPLY" => ContinueReply { turn_id: Id },
    /// The reply was shown as text.
    "TEXT_DELIVERED" => TextDelivered { turn_id: Id, request_id: Id },
    /// Erase a turn's text and calls for good.
    "FORGET" => Forget { turn_id: Id },
    /// The user opens no turn until `UNMUTED`.
    "MUTED" => Muted,
    /// The user may open turns again.
    "UNMUTED" => Unmuted,
    /// The recognizer cannot hear. Listening turns fail, and a reply goes on.
    "RECOGNITION_FAILED" => RecognitionFailed {
        /// `microphone_denied`, `microphone_unavailable`, `microphone_silent`, `recognition_error` or a code of the app's own.
        reason: String,
    },
    /// The recognizer that failed was started again.
    "RECOGNITION_RESTARTED" => RecognitionRestarted,
    /// The connection dropped. Open turns fail.
    "DISCONNECTED" => Disconnected,
    /// The connection is back.
    "RECONNECTED" => Reconnected,
    /// The session was restored after a restart. Open turns are aborted.
    "RECOVERED" => Recovered,
    /// The user left for good.
    "LEFT" => Left,
    /// Fires every deadline that `at` has reached.
    "TICK" => Tick { at: Millis },
}

impl Event {
    /// A `USER_FINAL` that is a whole spoken turn.
    pub fn user_final(turn_id: Id, text: &str) -> Self {
        let (text, evidence) = (text.into(), Evidence::default());
        Self::UserFinal { turn_id, text, segment_id: None, typed: false, early: false, evidence }
    }

    /// The turn that the event names.
    pub fn turn_id(&self) -> Option<&Id> {
        self.ids().turn
    }

    pub(crate) fn ids(&self) -> EventIds<'_> {
        let (turn, request, call) = match self {
            Self::TurnOpened { turn_id, .. }
            | Self::UserPartial { turn_id, .. }
            | Self::UserSpeechStarted { turn_id }
            | Self::UserSpeechEnded { turn_id, .. }
            | Self::TurnHold { turn_id, .. }
            | Self::UserFinal { turn_id, .. }
            | Self::Interrupted { turn_id }
            | Self::UserSaidNothing { turn_id }
            | Self::TellResult { turn_id }
            | Self::RetryModel { turn_id }
            | Self::ContinueReply { turn_id }
            | Self::Forget { turn_id } => (Some(turn_id), None, None),
            Self::SpeculationStarted { turn_id, request_id }
            | Self::LineStarted { turn_id, request_id, .. }
            | Self::ModelStarted { turn_id, request_id, .. }
            | Self::ModelDelta { turn_id, request_id, .. }
            | Self::ModelCompleted { turn_id, request_id, .. }
            | Self::ModelActive { turn_id, request_id }
            | Self::ModelSilent { turn_id, request_id }
            | Self::SpeechQueued { turn_id, request_id, .. }
            | Self::SpeechPlaying { turn_id, request_id }
            | Self::SpeechStarted { turn_id, request_id }
            | Self::SpeechProgress { turn_id, request_id, .. }
            | Self::SpeechFinished { turn_id, request_id, .. }
            | Self::SpeechStopped { turn_id, request_id, .. }
            | Self::RetrySpeech { turn_id, request_id }
            | Self::TextDelivered { turn_id, request_id } => {
                (Some(turn_id), Some(request_id), None)
            }
            Self::Failed { turn_id, request_id, .. } => (Some(turn_id), request_id.as_ref(), None),
            Self::ToolRequested { turn_id, request_id, call_id, .. }
            | Self::ToolInvalid { turn_id, request_id, call_id, .. } => {
                (Some(turn_id), Some(request_id), Some(call_id))
            }
            Self::ToolConfirmed { turn_id, call_id }
            | Self::ToolDeclined { turn_id, call_id }
            | Self::ToolAnswered { turn_id, call_id, .. }
            | Self::ToolFinished { turn_id, call_id, .. } => (Some(turn_id), None, Some(call_id)),
            Self::Muted
            | Self::Unmuted
            | Self::RecognitionFailed { .. }
            | Self::RecognitionRestarted
            | Self::Disconnected
            | Self::Reconnected
            | Self::Recovered
            | Self::Left
            | Self::Tick { .. } => (None, None, None),
        };
        EventIds { turn, request, call }
    }

    /// The name and value of the event's free text. Streamed text is measured as it adds up.
    pub(crate) fn text(&self) -> Option<(&'static str, &str)> {
        match self {
            Self::UserPartial { text, .. }
            | Self::UserFinal { text, .. }
            | Self::LineStarted { text, .. }
            | Self::ToolAnswered { text: Some(text), .. }
            | Self::ModelCompleted { text: Some(text), .. } => Some(("text", text)),
            Self::ToolInvalid { detail: Some(detail), .. } => Some(("detail", detail)),
            Self::ToolRequested { arguments, .. } => Some(("arguments", arguments)),
            Self::ToolFinished { result, .. } => Some(("result", result)),
            Self::Failed { reason, .. } | Self::RecognitionFailed { reason } => {
                Some(("reason", reason))
            }
            _ => None,
        }
    }
}

pub(crate) struct EventIds<'a> {
    pub turn: Option<&'a Id>,
    pub request: Option<&'a Id>,
    pub call: Option<&'a Id>,
}
