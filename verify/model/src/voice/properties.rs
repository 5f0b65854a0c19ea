//! What must hold of the reducer, given the record.

use super::moves::{REPLIES, number};
use super::{Call, Request, World};
use crate::check::Check;
use floorkeeper::voice::{ContextOptions, Message, Phase, Session, ToolCall};
use stateright::Property;

pub const ONLY_HEARD: &str = "the context holds nothing partial, speculative or unheard";
pub const FINALS: &str = "no final is lost or doubled";
pub const TOOLS: &str = "no tool runs unauthorized, or twice";
pub const FORGETTING: &str = "forgotten text never returns";

pub fn all() -> Vec<Property<Check<World>>> {
    type P = Property<Check<World>>;
    vec![
        P::always(FORGETTING, |_, world| {
            world.broken != Some(FORGETTING) && world.keeps_nothing_forgotten()
        }),
        P::always(ONLY_HEARD, |_, world| {
            world.broken != Some(ONLY_HEARD)
                && bare_context(&world.reducer).iter().all(|message| world.really_happened(message))
        }),
        P::always(FINALS, |_, world| world.broken != Some(FINALS) && world.has_each_final_once()),
        P::always("at most one reply is live", |_, world| {
            let is_live = |request: &&Request| {
                request.is_audible || (request.is_generating && request.speculation.is_none())
            };
            world.requests.iter().filter(is_live).count() <= 1
        }),
        P::always(TOOLS, |_, world| world.broken != Some(TOOLS)),
        P::always("no open turn lacks a deadline", |_, world| {
            world.reducer.next_deadline().is_some()
                || !world.reducer.turns().iter().any(|turn| turn.phase.is_open())
        }),
        P::sometimes("a reply is cut in mid-sentence", |_, world| {
            world.reducer.turns().iter().any(|turn| turn.cut)
        }),
        P::sometimes("a turn completes after a tool ran", |_, world| {
            world
                .reducer
                .turns()
                .iter()
                .any(|turn| turn.phase == Phase::Complete && !turn.calls.is_empty())
        }),
    ]
}

/// The context with nothing that the reducer adds of its own.
pub fn bare_context(session: &Session) -> Vec<Message> {
    let mut options = ContextOptions::default();
    options.system = None;
    options.interruption_marker.clear();
    options.continue_prompt.clear();
    options.amended_prompt.clear();
    options.late_result_prompt.clear();
    session.compile_context(&options)
}

/// Whether `text` joins the starts of some of these, in order, as it does when the user added to their turn.
fn is_made_of(text: &str, given: &[&str]) -> bool {
    let [first, later @ ..] = given else { return false };
    let goes_on_at =
        |at: usize| first.starts_with(&text[..at]) && is_made_of(&text[at + 1..], later);
    first.starts_with(text)
        || is_made_of(text, later)
        || text.match_indices(' ').any(|(at, _)| goes_on_at(at))
}

impl World {
    fn really_happened(&self, message: &Message) -> bool {
        let kept = |request: &&Request| {
            request.speculation.is_none() && !self.turns[request.turn].is_forgotten
        };
        match message {
            Message::User { content } => content
                .split(' ')
                .all(|piece| self.turns.iter().any(|turn| turn.finals.contains(&piece))),
            Message::Assistant { content, tool_calls } => {
                let given = |request: &Request| &REPLIES[request.author][..request.given as usize];
                let given: Vec<_> = self.requests.iter().filter(kept).map(given).collect();
                let was_given = |text: &String| is_made_of(text, &given);
                let was_answered = |ToolCall::Function { id, .. }: &ToolCall| {
                    let request = &self.requests[number(id)];
                    kept(&request) && matches!(request.call, Some(Call::Ran | Call::Declined))
                };
                content.iter().all(was_given) && tool_calls.iter().all(was_answered)
            }
            Message::System { .. } | Message::Tool { .. } => true,
        }
    }

    fn has_each_final_once(&self) -> bool {
        let said = self
            .turns
            .iter()
            .filter(|turn| !turn.finals.is_empty())
            .map(|turn| turn.finals.join(" "));
        said.eq(bare_context(&self.reducer).into_iter().filter_map(|message| match message {
            Message::User { content } => Some(content),
            _ => None,
        }))
    }

    fn keeps_nothing_forgotten(&self) -> bool {
        let mut forgotten =
            self.reducer.turns().iter().zip(&self.turns).filter(|(_, turn)| turn.is_forgotten);
        forgotten.all(|(turn, _)| {
            [&turn.partial_text, &turn.user_text, &turn.delivered_assistant_text]
                .iter()
                .all(|text| text.is_none())
                && turn.assistant_draft.is_none()
                && turn.rounds.is_empty()
                && turn.calls.is_empty()
        })
    }
}
