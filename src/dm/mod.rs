//! DM reply authority: at most one responder may answer, and a change of authority voids the
//! previous owner's unfinished replies.
//!
//! ```
//! use floorkeeper::Id;
//! use floorkeeper::dm::{Effect, Event, Options, Reason, State};
//!
//! let mut dm = State::new(Id::new("dm-42")?, Options::default());
//! dm.apply(Event::UserOptedIn { epoch: None, message_id: None })?;
//! let asked = dm.apply(Event::user_message(Id::new("m1")?))?;
//! let [Effect::Generate { epoch, turn_id, .. }] = &asked.effects[..] else { panic!() };
//!
//! // A person takes over while the model is still writing.
//! dm.apply(Event::RequestHuman)?;
//! let agent_id = Id::new("agent-7")?;
//! dm.apply(Event::HumanClaimed { agent_id, agent_label: None, epoch: None, takeover: false })?;
//! assert_eq!(dm.view().status.text, "A person joined the DM.");
//!
//! let text = "It ships on Monday.".into();
//! let (epoch, turn_id) = (*epoch, turn_id.clone());
//! let late = dm.apply(Event::AiDrafted { epoch, turn_id, text, attached: false })?;
//! assert_eq!(late.rejected.map(|rejection| rejection.reason), Some(Reason::Stale));
//! # Ok::<(), floorkeeper::Error>(())
//! ```

mod accents;
mod agent;
mod apply;
mod authority;
mod call;
pub(crate) mod context;
mod delivery;
mod effect;
mod escalation;
pub(crate) mod event;
mod handoff;
/// For the npm package's hosts, and no part of the crate's API.
#[doc(hidden)]
pub mod job;
mod messages;
mod options;
mod party;
mod reply;
pub(crate) mod state;
mod status;
mod stored;
mod stream;
mod timers;
mod tools;
mod user;
mod view;

pub use apply::Envelope;
pub use authority::{Authority, Draft, HandoffReason, Mode, TurnId};
pub use call::{CallReport, Heard, Played, SpokenReply, SpokenTurn};
pub use context::{Author, Consent, ContextMessage, History, Provenance, compile_ai_context};
pub use effect::{Delivery, Effect, Outcome, Reason, Rejection};
pub use escalation::{EscalationRules, IncomingMessage, requires_human};
pub use event::{Event, ModerationVerdict};
pub use messages::Stored;
pub use options::{ConsentPolicy, Limit, Options};
pub use party::{Agent, Party};
pub use state::State;
pub use status::{Status, StatusCode};
pub use stream::{Ending, Excerpt, Written};
pub use tools::{Approval, CallChange, CallStatus, MadeCall, ToolCall};
pub use view::{Actions, AgentAction, CallView, Confirmation, Responder, Typist, UserAction, View};
