use serde::Serialize;
use std::fmt;

/// Which kind of input was malformed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// An event or a message.
    InvalidEvent,
    /// An option or a rule.
    InvalidOptions,
    /// A state that breaks an invariant or has a newer format.
    InvalidState,
    /// Input past a documented limit.
    LimitExceeded,
}

/// Malformed input. It names the field and never quotes its value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Error {
    /// Which kind of input was malformed.
    pub code: ErrorCode,
    /// The path of the field at fault.
    pub field: String,
    /// What is wrong, as the rest of a sentence that starts with the field.
    pub problem: String,
}

impl Error {
    #[inline(never)]
    pub(crate) fn new(code: ErrorCode, field: &str, problem: &str) -> Self {
        Self { code, field: field.into(), problem: problem.into() }
    }

    pub(crate) fn limit(field: &str, problem: &str) -> Self {
        Self::new(ErrorCode::LimitExceeded, field, problem)
    }

    /// Puts `parent` at the front of the field's path.
    pub(crate) fn within(mut self, parent: &str) -> Self {
        self.field =
            if self.field.is_empty() { parent.into() } else { format!("{parent}.{}", self.field) };
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.field, self.problem)
    }
}

impl std::error::Error for Error {}

/// Checks one invariant of a stored state.
pub(crate) fn invariant(holds: bool, field: &str, problem: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::new(ErrorCode::InvalidState, field, problem)) }
}

/// Checks one condition under which an event applies.
pub(crate) fn require<Refusal>(holds: bool, otherwise: Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(otherwise) }
}
