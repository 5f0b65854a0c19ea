use serde::{Deserialize, Serialize};

/// What the user is told. Later releases may add codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum StatusCode {
    ConsentRequired,
    AiOn,
    AiOff,
    AiWriting,
    AiSending,
    CheckingDelivery,
    PersonRequested,
    StillWaiting,
    RequestCancelled,
    PersonJoining,
    PersonJoined,
    PersonChanged,
    PersonLeft,
    Ended,
    ConfirmationRequired,
    ToolRunning,
    ToolConfirmed,
    ToolDeclined,
    AiSpeaking,
}

/// A status and its English text. Apps replace the text by its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm-dm", derive(tsify::Tsify))]
#[allow(missing_docs)]
pub struct Status {
    pub code: StatusCode,
    pub text: &'static str,
}

impl From<StatusCode> for Status {
    fn from(code: StatusCode) -> Self {
        let text = match code {
            StatusCode::ConsentRequired => "Choose AI assistance or ask for a person.",
            StatusCode::AiOn => "AI assistance is on.",
            StatusCode::AiOff => "AI assistance is off.",
            StatusCode::AiWriting => "The AI is writing a reply…",
            StatusCode::AiSpeaking => "The AI is speaking…",
            StatusCode::AiSending => "Sending the AI's reply…",
            StatusCode::CheckingDelivery => "Checking message delivery…",
            StatusCode::PersonRequested => "A person has been requested.",
            StatusCode::StillWaiting => "Still waiting for a person.",
            StatusCode::RequestCancelled => "The request for a person was cancelled.",
            StatusCode::PersonJoining => "A person is about to join.",
            StatusCode::PersonJoined => "A person joined the DM.",
            StatusCode::PersonChanged => "Another person took over the DM.",
            StatusCode::PersonLeft => "Human assistance ended. Choose whether to use AI again.",
            StatusCode::Ended => "The conversation has ended.",
            StatusCode::ConfirmationRequired => "Confirm or decline the AI's action.",
            StatusCode::ToolRunning => "The AI is working on it…",
            StatusCode::ToolConfirmed => "The action was confirmed.",
            StatusCode::ToolDeclined => "The action was declined.",
        };
        Self { code, text }
    }
}
