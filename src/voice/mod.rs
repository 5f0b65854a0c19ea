//! Voice turn commit: history holds only what the user finished saying and was really given.
//!
//! ```
//! use floorkeeper::Id;
//! use floorkeeper::voice::{ContextOptions, Effect, Event, Message, Options, Session};
//!
//! let (turn, request) = (Id::new("t1")?, Id::new("r1")?);
//! let mut session = Session::new(Options::default())?;
//!
//! let outcome = session.apply(Event::user_final(turn.clone(), "Any trains tonight?"))?;
//! assert_eq!(outcome.effects, [Effect::Generate { turn_id: turn.clone() }]);
//!
//! let (turn_id, request_id) = (|| turn.clone(), || request.clone());
//! let text = Some("One at nine. Your seat is reserved.".into());
//! session.apply(Event::ModelStarted { turn_id: turn_id(), request_id: request_id(), early: false })?;
//! session.apply(Event::ModelCompleted { turn_id: turn_id(), request_id: request_id(), text })?;
//!
//! // The user cuts in after the first sentence, so the model never learns of a reserved seat.
//! session.apply(Event::SpeechProgress {
//!     turn_id: turn_id(),
//!     request_id: request_id(),
//!     heard: 12,
//!     estimated: false,
//! })?;
//! session.apply(Event::Interrupted { turn_id: turn_id() })?;
//!
//! let heard = Message::Assistant { content: Some("One at nine.".into()), tool_calls: vec![] };
//! assert_eq!(session.compile_context(&ContextOptions::default()).last(), Some(&heard));
//! # Ok::<(), floorkeeper::Error>(())
//! ```

// Each module imports only from those above it in this list.
// What a session is told, holds and answers:
pub(crate) mod options;

pub(crate) mod state;

mod effect;
pub(crate) mod event;
mod status;

// The rules. Each adds its transitions to `Step`, or to `Turn` if they concern one turn alone:
mod step;

mod ending;
mod reply;
mod timers;
mod tools;
pub(crate) mod user;

// The ways in and out:
mod apply;
mod context;
pub(crate) mod storage;
mod view;

pub use context::{ContextOptions, FunctionCall, Message, ToolCall};
pub use effect::{Change, Effect, Latency, LatencyName, Outcome, Reason, Rejection};
pub use event::{Event, Evidence, Reading};
pub use options::{BargeIn, HistoryMessage, InterruptedPolicy, Options, Speaker};
pub use state::Session;
pub use state::call::{Call, CallProblem, CallStatus, SpokenAnswer};
pub use state::turn::{DeliveredVia, Latencies, Phase, Turn};
pub use status::{Status, StatusCode};
pub use view::{Action, Confirmation, Draft, FloorHolder, TranscriptTurn, View};
