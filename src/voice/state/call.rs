//! A tool call that the model made.

use crate::wire::is_zero;
use crate::{Id, Millis};
use serde::{Deserialize, Serialize};

/// Where a tool call stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CallStatus {
    /// Part of a speculation, and not yet announced.
    Held,
    /// Waiting for the user.
    Unconfirmed,
    /// Confirmed, and waiting until the words ahead of it have been heard or cut.
    Confirmed,
    /// Started, with no result yet.
    Running,
    /// It gave its result.
    Finished,
    /// The user refused it.
    Declined,
    /// Its turn stopped before it could run. It never runs.
    Dropped,
}

/// Why a call cannot run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CallProblem {
    /// The app has no tool of that name.
    UnknownTool,
    /// Its arguments are not JSON, or fail the tool's schema.
    BadArguments,
}

/// The words with which the user confirmed or declined a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SpokenAnswer {
    /// The turn that said them. Forgetting it erases them.
    pub turn_id: Id,
    /// The words.
    pub text: String,
}

/// A tool call that the model made.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm-voice", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Call {
    /// The model's id for it.
    pub call_id: Id,
    /// The tool.
    pub name: Id,
    /// JSON text.
    pub arguments: String,
    /// Where it stands.
    pub status: CallStatus,
    /// What the tool gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    /// What the user said to it, if they answered aloud.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<SpokenAnswer>,
    /// Its index in the turn's `rounds`, or their count if the last request made it.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub round: u32,
    /// Bookkeeping: when the wait for confirmation, or for the result, runs out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) deadline: Option<Millis>,
    /// Bookkeeping: the `seq` of the first turn to open after the user was asked.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(crate) shown_before: u32,
}

impl Call {
    pub(crate) fn new(call_id: Id, name: Id, arguments: &str) -> Self {
        let (arguments, status) = (arguments.into(), CallStatus::Held);
        Self {
            call_id,
            name,
            arguments,
            status,
            result: None,
            answer: None,
            round: 0,
            deadline: None,
            shown_before: 0,
        }
    }
}
