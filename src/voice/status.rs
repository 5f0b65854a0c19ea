//! What to tell the user: the statuses, and the failures that have one of their own.

use serde::Serialize;

/// What the session is doing, or how its last turn failed. Later releases may add codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum StatusCode {
    Idle,
    Listening,
    Thinking,
    Speaking,
    Muted,
    Disconnected,
    Reconnected,
    Left,
    RecognitionTimeout,
    RecognitionError,
    ModelTimeout,
    ModelError,
    EmptyReply,
    SpeechTimeout,
    SpeechError,
    ConfirmationTimeout,
    ToolTimeout,
    Failed,
    MicrophoneDenied,
    MicrophoneUnavailable,
    TranscriptionFailed,
    ToolLimit,
    MicrophoneSilent,
}

/// A status and its English text. Apps replace the text by its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[allow(missing_docs)]
pub struct Status {
    pub code: StatusCode,
    pub text: &'static str,
}

pub(crate) const fn status(code: StatusCode, text: &'static str) -> Status {
    Status { code, text }
}

/// Declares [`Failure`] and its table from one list, so that the two cannot disagree.
macro_rules! failures {
    ($($name:ident = $reason:literal => $code:ident $text:literal,)*) => {
        /// A failure that has a status of its own. A turn stores its reason, which an app may also make up.
        #[derive(Clone, Copy)]
        #[allow(dead_code, reason = "only hosts report some of them")]
        pub(crate) enum Failure {
            $($name,)*
        }

        static FAILURES: &[(&str, Status)] = &[$(($reason, status(StatusCode::$code, $text)),)*];
    };
}

failures! {
    RecognitionTimeout = "recognition_timeout" => RecognitionTimeout "That was not caught in full. Please say it again.",
    RecognitionError = "recognition_error" => RecognitionError "Speech recognition failed.",
    MicrophoneDenied = "microphone_denied" => MicrophoneDenied "The microphone is blocked. Allow it, then start again.",
    MicrophoneUnavailable = "microphone_unavailable" => MicrophoneUnavailable "The microphone is unplugged or in use.",
    MicrophoneSilent = "microphone_silent" => MicrophoneSilent "No sound comes from the microphone. Check it, then start again.",
    TranscriptionFailed = "transcription_failed" => TranscriptionFailed "That could not be transcribed. Please say it again.",
    ModelTimeout = "model_timeout" => ModelTimeout "The answer took too long.",
    ModelError = "model_error" => ModelError "The answer failed.",
    EmptyReply = "empty_reply" => EmptyReply "The answer was empty.",
    SpeechTimeout = "speech_timeout" => SpeechTimeout "The audio stalled.",
    SpeechError = "speech_error" => SpeechError "The audio failed.",
    ConfirmationTimeout = "confirmation_timeout" => ConfirmationTimeout "The action was not confirmed, so it did not run.",
    ToolTimeout = "tool_timeout" => ToolTimeout "The action took too long. It may still have happened.",
    ToolLimit = "tool_limit" => ToolLimit "The answer took too many steps.",
    Disconnected = "disconnected" => Reconnected "Connected again. The last turn was cut off.",
}

impl Failure {
    pub fn reason(self) -> &'static str {
        FAILURES[self as usize].0
    }
}

impl Status {
    pub(crate) fn of_failure(reason: &str) -> Self {
        let known = FAILURES.iter().find(|(known, _)| *known == reason);
        known.map_or(status(StatusCode::Failed, "Something went wrong."), |(_, status)| *status)
    }
}
