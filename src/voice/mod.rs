//! Voice turn commit: history holds only what the user finished saying and was really given.
//!
//! ```
//! use floorkeeper::Id;
//! use floorkeeper::voice::{ContextOptions, Effect, Event, Message, Options, Session};
//!
//! let (turn, request) = (Id::new("t1")?, Id::new("r1")?);
//! let mut session = Session::new(Options::default())?;
//!
//! let text = "Any trains tonight?".into();
//! let outcome = session.apply(Event::UserFinal { turn_id: turn.clone(), text, segment_id: None, typed: false })?;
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

mod apply;
pub(crate) mod backchannel;
mod barge_in;
mod context;
mod effect;
mod ending;
pub(crate) mod event;
mod invariants;
mod late_result;
mod latency;
mod listening;
mod model;
mod options;
mod record;
mod recovery;
mod reply;
mod speculation;
mod speech;
mod spoken_answer;
pub(crate) mod state;
mod status;
pub(crate) mod stored;
mod stored_reply;
mod timers;
mod tools;
mod turn;
pub(crate) mod turns;
mod utterance;
mod view;

pub use context::{ContextOptions, FunctionCall, Message, ToolCall};
pub use effect::{Change, Effect, Outcome, Reason, Rejection};
pub use event::{Event, Speaker};
pub use latency::{Latencies, Latency, LatencyName};
pub use options::{BargeIn, HistoryMessage, InterruptedPolicy, Options};
pub use state::Session;
pub use status::{Status, StatusCode};
pub use tools::{Call, CallProblem, CallStatus};
pub use turn::{DeliveredVia, Phase, Turn};
pub use view::{Action, Confirmation, Draft, FloorHolder, TranscriptTurn, View};
